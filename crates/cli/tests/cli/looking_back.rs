//! `view`, `rerun`, and the flags of `play` and `bot` that go with them. The page itself is tested
//! in crates/viewer/browser.

use std::fs;

use saltern_bots::BuiltIn;
use serde_json::{Value, json};

use crate::support::{Folder, Run, SALTERN, conformance, replay_json, words};

fn saltern(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(arguments))
}

/// A folder with `game.json`, a short game between `bots`.
fn folder_with_game(bots: &str) -> Folder {
    let folder = Folder::new();
    let play = format!("play {bots} --size 16 --seed 5 --turns 60 --no-timeout --replay game.json");
    assert_eq!(saltern(&folder, &play).status, 0);
    folder
}

fn frames(folder: &Folder, file: &str) -> Vec<Value> {
    serde_json::from_value(replay_json(&folder.path(file))["full_frames"].take()).unwrap()
}

#[test]
fn rerun_finds_no_difference_for_any_built_in_bot_in_its_own_replay() {
    for bot in BuiltIn::all().map(|bot| bot.name()) {
        let folder = folder_with_game(&format!("random {bot}"));
        // A bot that sinks its own fleet ends the game early.
        let turns = frames(&folder, "game.json").len() - 2;
        let expected = format!("No difference in {turns} turns\n");
        for command in [bot.to_owned(), format!("{SALTERN} bot {bot}")] {
            let arguments = ["rerun", "game.json", "--player", "1", "--no-timeout", &command];
            let run = folder.run(SALTERN, &arguments);
            assert_eq!((run.status, &*run.stdout), (0, &*expected), "{command}");
        }
    }
}

#[test]
fn rerun_finds_the_turn_at_which_a_changed_parameter_first_tells() {
    let folder = folder_with_game("random idle");
    folder.write("p.toml", "spawn_until = 0.03");
    saltern(&folder, "play random@p.toml idle --size 16 --seed 5 --turns 60 --replay other.json");
    let (game, other) = (frames(&folder, "game.json"), frames(&folder, "other.json"));
    let parting = game.iter().zip(&other).position(|(a, b)| a["moves"] != b["moves"]).unwrap();
    assert!(parting > 1);

    let run = saltern(&folder, "rerun game.json --player 0 random@p.toml --json --first");
    let (found, turn) = (run.json(), json!(parting));
    assert_eq!((run.status, &found["first_turn"], &found["turns"]), (1, &turn, &turn));
    let difference = &found["differences"][0];
    assert_eq!([&difference["recorded"], &difference["given"]], ["spawn", "no spawn"]);

    let text = saltern(&folder, "rerun game.json --player 0 idle --all --flog d.flog").stdout;
    assert!(text.starts_with("turn 1: shipyard: spawn in the replay, no spawn from the bot\n"));
    assert!(text.contains(": ship 0 at ") && folder.read("d.flog").contains("stay from the bot"));
}

#[test]
#[cfg(unix)]
fn rerun_writes_the_very_bytes_that_the_bot_was_sent() {
    let (folder, bot) = (Folder::new(), format!("{SALTERN} bot random"));
    // Each line is on the disk before the bot has it, since the engine kills it at the end.
    let spy =
        r#"while IFS= read -r line; do printf '%s\n' "$line" >>sent; printf '%s\n' "$line"; done"#;
    let flags = words("--width 8 --height 8 -s 2 --turn-limit 40 --no-timeout");
    folder.run(
        crate::support::HALITE,
        &[flags, vec![bot.clone(), format!("{spy} | {bot}")]].concat(),
    );
    saltern(&folder, &format!("rerun {} --player 1 --input fed", folder.game_files()[0]));
    assert_eq!(folder.read("fed"), folder.read("sent"));
}

#[test]
fn rerun_reports_a_bot_that_crashes_or_breaks_the_rules() {
    let folder = folder_with_game("idle idle");
    let bots = folder.bots(&[json!({ "name": "x", "turns": ["m 7 n", { "exit": 3 }] })]);
    let run =
        saltern(&folder, &format!("rerun game.json --player 0 --no-timeout --json {}", bots[0]));
    assert_eq!((run.status, &run.json()["fault"]["turn"]), (1, &json!(2)));
    assert_eq!(run.json()["differences"][0]["given"], "illegal");
}

#[test]
fn playing_on_keeps_the_past_the_turn_and_the_length() {
    let folder = folder_with_game("hungarian random");
    saltern(&folder, "play --from game.json --turn 31 idle idle --replay on.json");
    let (game, on) = (frames(&folder, "game.json"), frames(&folder, "on.json"));
    assert!(game[..31] == on[..31] && game.len() == on.len());
    assert_eq!(on[31]["moves"], json!({ "0": [], "1": [] }));
    assert_eq!(saltern(&folder, "verify on.json").status, 0);

    let idle = json!({ "name": "late", "turns": [] });
    let bots = folder.bots(&[idle]);
    saltern(&folder, &format!("play --from game.json --turn 31 --no-timeout {} idle", bots[0]));
    let input = folder.read("bot0.in");
    assert!(input.contains(r#""MAX_TURNS":60"#), "{input}");
    // The constants, the seat, two shipyards, the size and 16 rows come before the first turn.
    assert_eq!(input.lines().nth(21), Some("31"));
}

#[test]
fn a_built_in_bot_plays_on_the_same_over_the_protocol() {
    let folder = folder_with_game("hungarian hungarian");
    for (file, bot) in [("in.json", "hpt".to_owned()), ("out.json", format!("{SALTERN} bot hpt"))] {
        let flags = words("play --from game.json --turn 25 --no-timeout idle --replay");
        folder.run(SALTERN, &[flags, vec![file.to_owned(), bot]].concat());
    }
    assert!(frames(&folder, "in.json") == frames(&folder, "out.json"));
}

#[test]
fn thoughts_change_no_game_and_are_the_same_over_the_protocol() {
    let folder = folder_with_game("hungarian random");
    let play = |file: &str, bot: &str| {
        let flags = words("play --size 16 --seed 5 --turns 60 --no-timeout --thoughts --replay");
        folder.run(SALTERN, &[flags, vec![file.into(), bot.into(), "random".into()]].concat());
        assert!(frames(&folder, file) == frames(&folder, "game.json"));
    };
    play("in.json", "hungarian");
    play("out.json", &format!("{SALTERN} bot hungarian --flog out.flog"));
    let [inside, outside] = ["in.json.0.flog", "out.flog"].map(|file| folder.read(file));
    assert!(inside.contains(r#""topic":"target""#));
    assert!(inside.trim_end_matches(['\n', ']']) == outside.trim_end_matches(['\n', ']']));
}

#[test]
fn play_with_view_leaves_a_page() {
    let folder = Folder::new();
    let mut command = folder.command(SALTERN, &words("play idle --turns 2 --no-replay --view"));
    let output = command.env("BROWSER", "").env("TMPDIR", folder.path("")).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let page = stderr.trim().strip_prefix("Page: ").unwrap();
    assert!(fs::read_to_string(page).unwrap().contains("data-game"));
    assert!(folder.game_files().is_empty());
}

#[test]
fn bad_input_is_named_with_its_cause_and_nothing_is_written() {
    let folder = folder_with_game("idle idle");
    let game = folder.read("game.json");
    folder.write("cut.json", &game[..game.len() / 2]);
    folder.write("cut.hlt", &fs::read(conformance("games/swap.hlt")).unwrap()[..99]);
    folder.write("bad.flog", "[\n{\"t\":1,\"x\":0,\"y\":0},\n{t:2}]");
    folder.write("bot.log", "INFO:root:started");
    fs::create_dir(folder.path("empty")).unwrap();
    for (arguments, message) in [
        ("view cut.json -o p.html", "cut.json: the replay is truncated"),
        ("view cut.hlt -o p.html", "cut.hlt: the replay is truncated"),
        ("view none.hlt -o p.html", "none.hlt: No such file"),
        ("view empty -o p.html", "there are no replays in empty"),
        ("view game.json -o p.html --flog bad.flog", "bad.flog: line 3 of the f-log is damaged"),
        ("view game.json -o p.html --flog bot.log", "bot.log: not an f-log"),
        ("view game.json -o game.json", "game.json: it is an input"),
        ("view . -o game.json", "game.json: it exists, and is no earlier page"),
        ("view game.json -o nowhere/p.html", "there is no folder nowhere"),
        (
            "review game.json --report bot.log",
            "bot.log: it exists, and is no earlier review report",
        ),
        ("view . --game 9 -o p.html", "there is no game 9 in ."),
        ("rerun game.json --player 2 idle", "game.json: "),
        ("rerun game.json --player 0 --input game.json", "game.json: it is an input"),
        ("play --from game.json --turn 61", "game.json: --turn is 61, but must be 1 to 60"),
        ("play --from game.json --turn 5 idle", "it has 2, and the command names 1"),
    ] {
        saltern(&folder, arguments).fails(2, message);
    }
    assert!(!folder.path("p.html").exists() && folder.read("game.json") == game);
}
