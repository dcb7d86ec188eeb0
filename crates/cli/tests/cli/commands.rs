//! `play`, `bot`, `bots`, `verify` and `bench`, and what `halite` adds to the official engine.

use std::{fs, path::Path};

use saltern_bots::BuiltIn;
use serde_json::{Value, json};

use crate::support::{Folder, HALITE, SALTERN, conformance, replay_json, words};

fn saltern(folder: &Folder, arguments: &str) -> crate::support::Run {
    folder.run(SALTERN, &words(arguments))
}

#[test]
fn play_needs_no_bots_and_writes_a_replay_that_verifies() {
    let folder = Folder::new();
    let run = saltern(&folder, "play --size 16 --seed 3 --turns 80");
    assert!(
        run.stdout.contains(BuiltIn::all().next().unwrap().name())
            && run.stdout.replace('\\', "/").contains("Replay: ./replay-")
    );
    assert_eq!(saltern(&folder, "verify .").stdout, "1 matched, 0 mismatched, 0 unsupported\n");
}

#[test]
fn play_says_who_was_eliminated_and_why() {
    let folder = Folder::new();
    let mut constants = saltern_formats::constants::to_table(&Default::default());
    constants["INITIAL_ENERGY"] = json!(366);
    folder.write("poor.json", json!(constants).to_string());
    let run = saltern(&folder, "play idle --size 8 --constants poor.json");
    let reason = "was eliminated on turn 1: it had no ship, and 366 halite where one costs 1000";
    assert!(run.stdout.contains(&format!("Seat 0, idle, {reason}")), "{}", run.stdout);
}

#[test]
fn bots_that_play_on_from_their_own_game_play_the_same_game() {
    let folder = Folder::new();
    for bots in ["champion hungarian", "hpt priority random planner"] {
        let frames = |flags: &str, file: &str| {
            saltern(&folder, &format!("play {bots} {flags} --replay {file}")).fails(0, "");
            replay_json(&folder.path(file))["full_frames"].take()
        };
        let whole = frames("--size 32 --seed 11 --turns 160", "whole.hlt");
        assert!(whole == frames("--from whole.hlt --turn 100", "rest.hlt"), "{bots}");
        ["whole.hlt", "rest.hlt"]
            .iter()
            .for_each(|file| fs::remove_file(folder.path(file)).unwrap());
    }
}

#[test]
fn an_output_replaces_only_an_earlier_one_of_its_kind() {
    let folder = Folder::new();
    saltern(&folder, "play random idle --size 8 --turns 5 --replay game.hlt").fails(0, "");
    let constants = json!(saltern_formats::constants::to_table(&Default::default())).to_string();
    folder.write("new.hlt.0.flog", "mine");
    saltern(&folder, "play hpt --thoughts --replay new.hlt").fails(2, "is no earlier f-log");
    for command in ["rerun game.hlt --player 0 --input", "rerun game.hlt --player 0 random --flog"]
    {
        for text in ["import halite", &constants] {
            folder.write("mine", text);
            saltern(&folder, &format!("{command} mine")).fails(2, "cannot write mine: it exists");
            saltern(&folder, "bot idle --flog mine").fails(2, "is no earlier f-log");
            assert_eq!(folder.read("mine"), text);
        }
        saltern(&folder, &format!("{command} game.hlt")).fails(2, "it is an input");
        (0..2).for_each(|_| saltern(&folder, &format!("{command} out")).fails(0, ""));
        fs::remove_file(folder.path("out")).unwrap();
    }
    saltern(&folder, "rerun game.hlt --player 0 random --input x --flog x")
        .fails(2, "another output");
    assert_eq!(folder.game_files(), ["game.hlt"]);
}

#[test]
fn replays_of_other_engines_open() {
    let (folder, replays) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/replays"));
    for (file, verdict, status) in
        [("clone_statistics.hlt", "matched", 0), ("prototype_with_nulls.hlt", "unsupported", 2)]
    {
        let run = folder.run(SALTERN, &["verify", "--json", replays.join(file).to_str().unwrap()]);
        assert_eq!((run.status, &run.json()[verdict]), (status, &json!(1)), "{file}");
    }
}

#[test]
fn verify_fails_a_replay_whose_opening_cannot_be_played() {
    let (folder, mut replay) = (Folder::new(), sample());
    replay["players"][1]["factory_location"] = replay["players"][0]["factory_location"].clone();
    folder.write("game.hlt", replay.to_string());
    let run = saltern(&folder, "verify game.hlt");
    assert!(run.status == 1 && run.stdout.contains("its opening cannot be played: two structures"));
}

#[test]
fn completions_name_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = saltern(&Folder::new(), &format!("completions {shell}")).stdout;
        assert!(script.contains("arena") && script.contains("no-replay"), "{shell}");
    }
}

#[test]
fn every_built_in_bot_plays_the_same_game_over_the_protocol() {
    for bot in BuiltIn::all().map(|bot| bot.name()) {
        let folder = Folder::new();
        let frames = |file: &str, bot: &str| {
            folder.run(
                SALTERN,
                &[
                    words("play --size 16 --seed 5 --turns 120 --no-timeout --replay"),
                    vec![file.into(), bot.into(), bot.into()],
                ]
                .concat(),
            );
            replay_json(&folder.path(file))["full_frames"].take()
        };
        assert!(
            frames("inside.hlt", bot) == frames("outside.json", &format!("{SALTERN} bot {bot}")),
            "{bot}"
        );
    }
}

#[test]
fn printed_parameters_load_and_take_effect() {
    let folder = Folder::new();
    let toml =
        saltern(&folder, "bots random").stdout.replace("spawn_until = 0.5", "spawn_until = 0");
    folder.write("p.toml", format!("\u{feff}{}", toml.replace('\n', "\r\n")));
    assert_eq!(
        saltern(&folder, "play random@p.toml --json --no-replay --size 8").json()["stats"]["0"]["score"],
        5000
    );
}

#[test]
fn bad_input_is_refused_by_name_before_any_game() {
    let folder = Folder::new();
    folder.write("p.toml", "salt = -1");
    folder.write("big.toml", vec![b'#'; (1 << 20) + 1]);
    folder.write("old", "precious");
    for (arguments, message) in [
        ("play random@p.toml", "p.toml: line 1: `salt` is -1"),
        ("play random@big.toml", "big.toml: the file is larger than the limit of 1 MiB"),
        ("play random@none.toml", "none.toml: No such file"),
        ("play idle --size 257", "each side must be 1 to 256"),
        ("play idle idle --size 1", "too small for 2 players"),
        ("play idle --turns 100001", "'--turns <N>': 100001 is not in 0..=100000"),
        ("play idle --constants p.toml", "p.toml: not a JSON object of constants"),
        ("play idle --replay old", "old exists already"),
        ("play idle --replay nowhere/new.hlt", "there is no folder nowhere"),
        ("play idle --sede 1", "--sede"),
        ("bots nobody", "there is no built-in bot `nobody`"),
        ("bot idle", "the engine's input ended where the constants should be"),
        ("verify nothing.hlt", "nothing.hlt: No such file"),
        ("verify .", "there are no replays in ."),
    ] {
        saltern(&folder, arguments).fails(2, message);
    }
    assert_eq!((folder.game_files().len(), folder.read("old").as_str()), (0, "precious"));
}

#[test]
fn halite_takes_no_mistyped_flag_for_a_bot() {
    let folder = Folder::new();
    for (flag, hint) in [
        ("--seed=5", "`--seed SEED`"),
        ("-s5", "`--seed SEED`"),
        ("--no-repaly", "`--no-replay`"),
        ("-", "no such flag"),
    ] {
        folder.run(HALITE, &[flag, "touch ran.log"]).fails(1, hint);
    }
    assert_eq!(folder.game_files(), [""; 0]);
    folder
        .run(HALITE, &["--no-replay", "--", "--seed=5"])
        .fails(0, "Launching with command --seed=5");
}

#[test]
fn halite_refuses_what_crashes_the_official_engine() {
    let snapshot = "--from-snapshot 1.2.2.finals;basic,2,2,1,9;1,2,3,4,;0;50;0-0,;;";
    Folder::new().run(HALITE, &["--width 1", "true", "true"]).fails(1, "too small for 2 players");
    Folder::new()
        .run(HALITE, &[snapshot, "true", "true"])
        .fails(1, "a game of 2 players is not possible");
}

#[test]
fn games_that_end_together_keep_their_own_files() {
    let folder = Folder::new();
    let start = |_| {
        folder
            .command(HALITE, &["-s 1", "--turn-limit 1", "--results-as-json", "true"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    (0..6)
        .map(start)
        .collect::<Vec<_>>()
        .iter_mut()
        .for_each(|engine| assert!(engine.wait().unwrap().success()));
    let files = folder.game_files();
    assert_eq!(files.len(), 12, "{files:?}");
    let replay = fs::read(folder.path(&files[11])).unwrap();
    assert!(
        zstd::zstd_safe::get_frame_content_size(&replay).unwrap().is_some(),
        "one-shot readers need the size"
    );
}

#[test]
fn logs_survive_a_missing_folder() {
    let folder = Folder::new();
    let results =
        folder.run(HALITE, &["--no-replay", "-i missing", "--results-as-json", "true"]).json();
    assert!(
        folder.read(results["error_logs"]["0"].as_str().unwrap()).contains("Initialization Phase")
    );
}

fn sample() -> Value {
    replay_json(&conformance("protocol/four_players/replay.hlt"))
}

#[test]
fn verify_goes_by_content() {
    let (folder, pretty) = (Folder::new(), format!("{:#}", sample()));
    folder.write("compressed.json", zstd::encode_all(pretty.as_bytes(), 1).unwrap());
    folder.write("marked.hlt", format!("\u{feff}{}", pretty.replace('\n', "\r\n")));
    folder.write(
        "wide",
        format!("\u{feff}{pretty}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    folder.write("notes.txt", "not a replay");
    let run = saltern(&folder, "verify . --json");
    assert_eq!(
        (run.status, &run.json()["matched"], &run.json()["skipped"]),
        (0, &json!(3), &json!(1))
    );
}

#[test]
fn verify_names_the_first_doctored_field() {
    let replay = sample();
    let ship =
        replay["full_frames"][20]["entities"]["0"].as_object().unwrap().keys().next().unwrap();
    for (pointer, finding) in [
        ("/full_frames/7/energy/1".to_owned(), "turn 7, energy.1:".to_owned()),
        ("/full_frames/9/deposited/0".into(), "turn 9, deposited.0:".into()),
        ("/full_frames/20/cells/0/production".into(), "turn 20, cells.(".into()),
        ("/full_frames/1/events/0/energy".into(), "turn 1, events:".into()),
        (
            format!("/full_frames/20/entities/0/{ship}/energy"),
            format!("turn 20, entities.0.{ship}.energy:"),
        ),
        (
            "/game_statistics/player_statistics/0/rank".into(),
            "game_statistics.player_statistics.0.rank:".into(),
        ),
        ("/GAME_CONSTANTS/MAX_TURNS".into(), "turn 91, full_frames:".into()),
    ] {
        let (folder, mut doctored) = (Folder::new(), replay.clone());
        let field = doctored.pointer_mut(&pointer).unwrap();
        *field = json!(field.as_i64().unwrap() + 1);
        folder.write("game.hlt", doctored.to_string());
        let run = saltern(&folder, "verify game.hlt");
        assert!(run.status == 1 && run.stdout.contains(&finding), "{pointer}: {}", run.stdout);
    }
}

#[test]
fn other_rules_are_unsupported_and_no_mismatch() {
    let (folder, mut old) = (Folder::new(), sample());
    old["ENGINE_VERSION"] = json!("0.5.beta");
    old["full_frames"][7]["energy"]["1"] = json!(1);
    folder.write("old.hlt", old.to_string());
    saltern(&folder, "verify old.hlt").fails(2, "Nothing was verified");
    folder.write("new.hlt", sample().to_string());
    let run = saltern(&folder, "verify old.hlt new.hlt --json");
    run.fails(0, "old.hlt: unsupported: engine 0.5.beta had other rules");
    assert_eq!((&run.json()["unsupported"], &run.json()["mismatched"]), (&json!(1), &json!(0)));
}

#[test]
fn a_broken_file_gets_one_line() {
    let (compressed, plain) =
        (fs::read(conformance("protocol/four_players/replay.hlt")).unwrap(), sample().to_string());
    for (bytes, cause) in [
        (&compressed[..compressed.len() / 2], "the replay is truncated"),
        (&plain.as_bytes()[..plain.len() / 2], "the replay is truncated"),
        (b"", "the file is empty"),
        (b"\x89PNG\r\n", "not a Halite III replay"),
        (b"{\"frames\": []}", "not a Halite III replay"),
        (plain.replace("\"x\":8,", "\"x\":99,").as_bytes(), "is not on the map"),
        (plain.replace("VERSION\":3", "VERSION\":4").as_bytes(), "format is version 4"),
    ] {
        let folder = Folder::new();
        folder.write("game.hlt", bytes);
        let run = saltern(&folder, "verify game.hlt");
        run.fails(2, cause);
        assert!(
            run.stderr.starts_with("game.hlt: ") && run.stderr.lines().count() == 1,
            "{}",
            run.stderr
        );
    }
}

#[test]
fn the_benchmark_plays_its_stated_workload() {
    let figures = saltern(&Folder::new(), "bench engine --seconds 0 --json").json();
    assert!((190.0..=200.0).contains(&figures["mean_ships"].as_f64().unwrap()));
    assert!(figures["turns_per_second"].is_number());
}

#[test]
fn a_trainer_keeps_a_file_that_is_not_its_weights() {
    let folder = Folder::new();
    saltern(&folder, "play hpt hpt --size 8 --turns 5 --replay game.hlt").fails(0, "");
    folder.write("bot.py", "mine");
    for trainer in ["moves", "svm --teacher hpt"] {
        saltern(&folder, &format!("train {trainer} game.hlt -o bot.py")).fails(2, "is no earlier");
    }
    assert_eq!(folder.read("bot.py"), "mine");
}
