//! What `arena` and `tune` of earlier releases stored.

use std::{fs, path::Path};

use saltern_arena::Archive;
use serde_json::Value;

use crate::support::{Folder, Run, SALTERN, words};

const QUICK: &str = "--sizes 8 --turns 20";

pub fn released() -> Folder {
    released_by("7ac0e2e")
}

fn released_by(commit: &str) -> Folder {
    let data = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("../../testdata/released/{commit}/arena"));
    let folder = Folder::new();
    for entry in walkdir::WalkDir::new(&data).min_depth(1).into_iter().map(Result::unwrap) {
        let copy = folder.path(entry.path().strip_prefix(&data).unwrap().to_str().unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir(copy)
        } else {
            fs::copy(entry.path(), copy).map(drop)
        }
        .unwrap();
    }
    folder
}

fn saltern(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(arguments))
}

fn read_json(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

fn check_shown(folder: &Folder) {
    for run in 1..=3 {
        let shown = saltern(folder, &format!("arena --run {run} --json")).json();
        let then = read_json(folder, &format!("run-{run}.json"));
        assert_eq!((&shown["games"], &shown["seed"]), (&then["games"], &then["seed"]));
        assert_eq!(shown["sprt"]["verdict"], then["sprt"]["verdict"]);
        for (place, bot) in then["bots"].as_array().unwrap().iter().enumerate() {
            for key in ["/name", "/games", "/wins", "/mean_score", "/ledger", "/faults/garbled"] {
                assert_eq!(
                    shown["bots"][place].pointer(key),
                    bot.pointer(key),
                    "{key} in run {run}"
                );
            }
        }
    }
}

#[test]
fn runs_are_shown_as_they_were_before_and_after_the_migration() {
    let folder = released();
    let bytes = fs::read(folder.path("arena.db")).unwrap();
    check_shown(&folder);
    assert_eq!(fs::read(folder.path("arena.db")).unwrap(), bytes);
    saltern(&folder, &format!("arena idle idle --games 1 {QUICK}")).fails(0, "Beginning run 4");
    check_shown(&folder);

    let archive = Archive::open(&folder.path("arena.db")).unwrap();
    for game in archive.games().unwrap() {
        let has_script = game.seats.iter().any(|seat| seat.bot == "script");
        assert_eq!(game.problem.is_some(), has_script);
        assert_eq!(archive.replay(game.run, game.number).is_err(), has_script);
    }
}

#[test]
fn exports_are_replaced_and_differ_only_in_the_ranks_of_solo_games() {
    let folder = released();
    let (mut then, csv) = (read_json(&folder, "export.json"), folder.read("export.csv"));
    saltern(&folder, "arena --run 2 --export export.json --export export.csv").fails(0, "");
    // Zoë has 4,945 halite, idle 5,000, and the script is terminated.
    for (game, rank) in [(0, 2), (1, 1), (2, 3)] {
        then["games"][game]["seats"][0]["rank"] = rank.into();
    }
    assert_eq!(read_json(&folder, "export.json"), then);
    let csv = csv.replacen(",Zoë,1,", ",Zoë,2,", 1).replacen(",script,1,", ",script,3,", 1);
    assert_eq!(folder.read("export.csv"), format!("\u{feff}{csv}"));
    let standings = saltern(&folder, "arena --run 2 --json").json();
    let formats = standings["bots"][2]["formats"].as_array().unwrap();
    assert_eq!(formats.iter().find(|it| it["players"] == 1).unwrap()["rank"]["mean"], 3.0);
}

#[test]
fn a_run_that_was_left_in_its_write_ahead_log_is_shown_and_resumed() {
    assert_eq!(saltern(&released(), "arena --db killed.db --json").json()["games"], 9);
    let folder = released();
    let command = "arena hungarian random --games 10 --sizes 32 --db killed.db --json";
    let resumed = saltern(&folder, command);
    resumed.fails(0, "Resuming run 1, seed 7, with 9 games stored");
    assert_eq!(resumed.json()["games"], 10);
    assert!(!folder.path("killed.db-wal").exists());
}

#[test]
fn a_run_goes_on_only_under_its_own_schedule() {
    let folder = released();
    let command = format!("arena --roster roster.txt --games 4 --db arena.db {QUICK}");
    saltern(&folder, &command).fails(0, "Resuming run 1, seed 3, with 2 games stored");
    if cfg!(unix) {
        let command =
            format!("arena --roster roster.toml --players 1,2,4 --games 12 --db arena.db {QUICK}");
        saltern(&folder, &command).fails(0, "Run 2 was scheduled in another way");
        assert_eq!(saltern(&folder, "arena --run 2 --json").json()["games"], 9);
    }
}

#[test]
fn a_tuning_is_taken_up_with_all_its_games() {
    let folder = released();
    let command = format!("tune random -p spawn_until --games 8 --check 2 -o new.toml {QUICK}");
    saltern(&folder, &command).fails(0, "Resuming tuning 1, seed 1, with 10 games stored");
    saltern(&folder, &command).fails(0, "with 10 games stored");
}

#[test]
fn what_17d0f46_stored_is_shown_and_resumed() {
    let folder = released_by("17d0f46");
    let check_shown = || {
        for run in 1..=2 {
            let shown = saltern(&folder, &format!("arena --run {run} --json")).json();
            let then = read_json(&folder, &format!("run-{run}.json"));
            assert_eq!(
                (&shown["games"], &shown["paired"]["score"]),
                (&then["games"], &then["paired"]["score"])
            );
            for (place, bot) in then["bots"].as_array().unwrap().iter().enumerate() {
                for (key, value) in bot.as_object().unwrap() {
                    assert_eq!(&shown["bots"][place][key], value, "{key} in run {run}");
                }
            }
        }
    };
    check_shown();
    let paired = format!("arena random novice --against idle --games 4 --db arena.db {QUICK}");
    saltern(&folder, &paired).fails(0, "Resuming run 2, seed 1, with 4 games stored");
    check_shown();
    let ladder = format!("arena random novice idle --ladder --games 4 --db arena.db {QUICK}");
    saltern(&folder, &ladder).fails(0, "Run 3 was scheduled in another way");
    let tune = format!("tune random -p spawn_until --games 8 --check 2 {QUICK}");
    saltern(&folder, &tune).fails(0, "Resuming tuning 1, seed 1, with 10 games stored");
    if cfg!(unix) {
        let rest = words(&format!("idle --games 4 --resume {QUICK}"));
        let script =
            folder.run(SALTERN, &[words("arena"), vec!["sh bot.sh".into()], rest].concat());
        script.fails(0, "has changed (run-1.json, run-2.json) since run 1");
    }
}

#[test]
fn a_later_version_is_refused() {
    let folder = released();
    let mut bytes = fs::read(folder.path("arena.db")).unwrap();
    // The last byte of `user_version`.
    bytes[63] = 4;
    folder.write("arena.db", bytes);
    saltern(&folder, "arena").fails(2, "has version 4, but this Saltern reads up to version 3");
}
