//! `saltern show`, `saltern play --position` and `saltern rerun --turn`, as an author tests decisions with them.

use serde_json::json;

use crate::support::{Folder, Run, SALTERN, conformance, words};

const POSITION: &str = "size 16\nbackground 40\nbanks 0 5000\n\n# A full ship, two steps from home\nA . a:1000 . . . . . B/b\n";

fn saltern(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(arguments))
}

/// A folder with `game.hlt`, six turns of `novice` against `idle` from [`POSITION`].
fn played() -> Folder {
    let folder = Folder::new();
    folder.write("position.txt", POSITION);
    let run = saltern(
        &folder,
        "play novice idle --position position.txt --turns 6 --replay game.hlt --thoughts",
    );
    assert!(run.stdout.contains("ships bought"), "{}{}", run.stdout, run.stderr);
    folder
}

#[test]
fn a_drawn_position_is_played_and_shown_as_json_with_the_remarks() {
    let folder = played();
    assert_eq!(saltern(&folder, "verify game.hlt").status, 0);
    let shown = saltern(&folder, "show game.hlt --turn 1-3 --ship 0 --json").json();
    assert_eq!((&shown["width"], &shown["last_turn"]), (&json!(16), &json!(6)));
    let [first, _, third] = &shown["turns"].as_array().unwrap()[..] else { panic!("{shown}") };
    let ship = json!({
        "id": 0, "owner": 0, "x": 2, "y": 0, "cargo": 1000, "halite": 40,
        "inspired": false, "can_move": true, "order": "west",
    });
    assert_eq!((&first["ships"][0], &first["players"][0]["bank"]), (&ship, &json!(0)));
    assert_eq!(first["remarks"][0]["message"], "ship 0: recalled, at (0, 0)");
    assert_eq!((&third["turn"], &third["players"][0]["bank"]), (&json!(3), &json!(992)));
    assert_eq!(third["structures"][0], json!({ "owner": 0, "x": 0, "y": 0, "kind": "shipyard" }));

    let text = saltern(&folder, "show game.hlt --turn 1-2").stdout;
    for part in [
        "Turn 2 of 6",
        "The shipyard of b is at (8, 0).",
        "on the shipyard of b",
        "Remark of a at (2, 0): ship 0",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    saltern(&folder, "show game.hlt --turn 3-2").fails(2, "as in 20-25");
    saltern(&folder, "show game.hlt --turn 3-8").fails(2, "there is no turn 8");
}

#[test]
fn a_drawing_reads_the_same_as_people_save_it_and_a_mistake_is_named() {
    let folder = Folder::new();
    let end = |bytes: &[u8]| {
        folder.write("position.txt", bytes);
        saltern(&folder, "play --position position.txt --turns 3 --seed 1 --no-replay --json")
    };
    let expected = end(POSITION.as_bytes()).json()["final_snapshot"].take();
    let windows =
        format!("\u{feff}{}", POSITION.replace('\n', " \r\n").replace(" . ", "\t.\u{a0}"));
    for bytes in
        [windows.as_bytes(), &Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes))]
    {
        assert_eq!(end(bytes).json()["final_snapshot"], expected);
    }
    end(b"A B\na:x .").fails(2, "position.txt: line 2: `a:x` is no cell");
    end(b"A/a/b B").fails(2, "position.txt: two ships share (0, 0)");
    folder.write("position.txt", POSITION);
    saltern(&folder, "play idle --position position.txt")
        .fails(2, "it has 2, and the command names 1");
}

#[test]
fn turns_sets_the_length_of_a_game_that_is_played_on() {
    let folder = played();
    for (turn, turns) in [(3, 4), (7, 9)] {
        let flags = format!("--turn {turn} --turns {turns} --replay {turns}.hlt");
        assert_eq!(saltern(&folder, &format!("play --from game.hlt {flags}")).status, 0);
        let shown = saltern(&folder, &format!("show {turns}.hlt --turn 3 --json")).json();
        assert_eq!(
            (&shown["last_turn"], &shown["turns"][0]["players"][0]["bank"]),
            (&json!(turns), &json!(992))
        );
    }
    saltern(&folder, "play --from game.hlt --turn 5 --turns 2")
        .fails(2, "--turns is the length of the whole game");
}

#[test]
fn show_says_what_became_of_a_ship_that_is_gone() {
    let folder = Folder::new();
    std::fs::copy(conformance("games/collision_2way.hlt"), folder.path("game.hlt")).unwrap();
    saltern(&folder, "show game.hlt --turn 2 --ship 2").fails(2, "it sank at (5, 8) on turn 1");
}

#[test]
fn show_refuses_a_range_that_is_too_large() {
    let folder = Folder::new();
    saltern(&folder, "play idle --size 256 --turns 40 --replay game.hlt");
    saltern(&folder, "show game.hlt --turn 1-33").fails(2, "at most 32 turns of this map");
}

#[test]
fn rerun_prints_one_decision() {
    let folder = played();
    let same = saltern(&folder, "rerun game.hlt novice --turn 2 --ship 0");
    let expected = "turn 2: ship 0 at (1, 0): west in the replay, west from the bot\n\
        remark at (1, 0): ship 0: recalled, at (0, 0)\nremark at (0, 0): target of ship 0\n";
    assert_eq!((same.status, &*same.stdout), (0, expected));
    let other = saltern(&folder, "rerun game.hlt idle --turn 2 --ship 0 --json");
    let decision =
        json!({ "turn": 2, "ship": 0, "x": 1, "y": 0, "recorded": "west", "given": "stay" });
    assert_eq!((other.status, &other.json()["decisions"]), (1, &json!([decision])));
    saltern(&folder, "rerun game.hlt idle --turn 2 --ship 0 --player 1")
        .fails(2, "belongs to player 0");
    saltern(&folder, "rerun game.hlt idle --turn 2 --ship 9")
        .fails(2, "there is no ship 9 on turn 2");
    saltern(&folder, "rerun game.hlt idle --turn 7 --player 0").fails(2, "turns 1 to 6");
}

/// A bot that logs `word` on turn 1, to stderr and to its f-log, and crashes on turn 3.
#[cfg(unix)]
fn talker(word: &str) -> String {
    let remark = json!({ "t": 1, "x": 2, "y": 0, "msg": word });
    format!(
        "echo '{remark}' > seat-0.flog; echo me; while read line; do case $line in \
         1) echo {word} >&2; echo;; 2) echo;; 3) echo dying >&2; exit;; esac; done"
    )
}

#[cfg(unix)]
#[test]
fn a_programs_remarks_stderr_and_error_stay_with_their_game() {
    let folder = Folder::new();
    // No line of a turn but the first is a lone 1, 2 or 3, since no cell changes.
    folder.write("position.txt", "size 16\nA . a:1000 . B 9");
    let play = |bot: &str, replay: &str| {
        let flags =
            format!("idle --position position.txt --turns 5 --thoughts --stderr --replay {replay}");
        folder.run(SALTERN, &[words("play"), vec![bot.to_owned()], words(&flags)].concat())
    };
    assert!(play(&talker("early"), "first.json").stderr.contains("[seat 0, turn 1] early\n"));
    play(&talker("late"), "second.json");
    play("echo silent", "third.json");
    let shown = |replay: &str| {
        saltern(&folder, &format!("show {replay} --turn 1 --json")).json()["turns"][0]["remarks"]
            .take()
    };
    let remark = |word| json!([{ "seat": 0, "x": 2, "y": 0, "message": word, "topic": "" }]);
    assert_eq!(
        ["first.json", "second.json", "third.json"].map(shown),
        [remark("early"), remark("late"), json!([])]
    );

    let replay: serde_json::Value = serde_json::from_str(&folder.read("first.json")).unwrap();
    assert!(replay["players"][0]["error"].as_str().unwrap().contains("dying"));
    assert_eq!(replay["players"][1].get("error"), None);

    let rerun = folder.run(
        SALTERN,
        &[words("rerun first.json --turn 1 --ship 0 --stderr"), vec![talker("anew")]].concat(),
    );
    assert!(rerun.stdout.ends_with("remark at (2, 0): anew\nstderr: anew\n"), "{}", rerun.stdout);
    assert_eq!(rerun.stderr, "[seat 0, turn 1] anew\n");
}
