//! Saved versions, and the frozen copies that play in sandboxes.
#![cfg(unix)]

use std::fs;

use saltern_arena::Archive;
use serde_json::Value;

use crate::{
    arena::{results, start},
    support::{Folder, Run, SALTERN, words},
};

/// It buys as many ships as the file `ships` beside it says, and so ends with 1,000 less for each.
const BOT: &str = r#"cd "$(dirname "$0")"; echo >> played; echo bot
yes g | head -$(cat ships); yes '' | head -9; cat >/dev/null"#;

fn write_bot(folder: &Folder, name: &str, script: &str, ships: u32) {
    fs::create_dir_all(folder.path(name)).unwrap();
    folder.write(&format!("{name}/bot.sh"), script);
    folder.write(&format!("{name}/ships"), ships.to_string());
}

fn saltern(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(arguments))
}

fn save(folder: &Folder, name: &str, bot: &str) -> Run {
    folder.run(SALTERN, &["versions", "save", name, bot])
}

fn score(folder: &Folder, bot: &str) -> Value {
    let command = format!("play {bot} idle --size 8 --turns 5 --no-replay --json");
    saltern(folder, &command).json()["stats"]["0"]["score"].clone()
}

#[test]
fn a_version_plays_as_it_was_saved_and_is_never_silently_replaced() {
    let folder = Folder::new();
    write_bot(&folder, "my bot", BOT, 1);
    save(&folder, "v1", "sh 'my bot/bot.sh'").fails(0, "It holds my bot/bot.sh, my bot/ships");
    save(&folder, "v1", "sh 'my bot/bot.sh'").fails(0, "It holds");
    let whole = format!("sh '{}'", folder.path("my bot/bot.sh").canonicalize().unwrap().display());
    save(&folder, "whole", &whole).fails(0, "It holds");
    folder.write("my bot/ships", "0");
    save(&folder, "v1", "sh 'my bot/bot.sh'").fails(2, "`v1` was saved on 20");
    assert_eq!([score(&folder, "saved:v1"), score(&folder, "saved:whole")], [4000, 4000]);
    assert!(!folder.path("my bot/played").exists(), "it plays in a copy");

    folder
        .run(SALTERN, &["versions", "save", "v1", "sh 'my bot/bot.sh'", "--replace"])
        .fails(0, "");
    fs::remove_dir_all(folder.path("my bot")).unwrap();
    assert_eq!(score(&folder, "saved:v1"), 5000);
    saltern(&folder, "play saved:v2").fails(2, "there is no saved version `v2`");
    save(&folder, "../v", "idle").fails(2, "`../v` cannot name a version");
    save(&folder, "gone", "./gone").fails(2, "there is no file `./gone`");
    save(&folder, "vague", "sh $HOME/bot.sh")
        .fails(2, "only the shell knows what `$HOME/bot.sh` is");
}

#[test]
fn a_damaged_version_is_named() {
    let folder = Folder::new();
    write_bot(&folder, "ada", BOT, 1);
    save(&folder, "v1", "sh ada/bot.sh").fails(0, "");
    let mut archives = fs::read_dir(folder.path(".saltern/versions/files")).unwrap();
    fs::write(archives.next().unwrap().unwrap().path(), "").unwrap();
    saltern(&folder, "arena saved:v1 idle").fails(2, ".tar: it is damaged");
    save(&folder, "v1", "sh ada/bot.sh").fails(0, "");
    assert_eq!(score(&folder, "saved:v1"), 4000);
}

#[test]
fn a_large_folder_is_refused_with_its_largest_parts() {
    let folder = Folder::new();
    write_bot(&folder, "ada", BOT, 1);
    fs::create_dir(folder.path("ada/data")).unwrap();
    fs::File::create(folder.path("ada/data/games.bin")).unwrap().set_len(101 << 20).unwrap();
    let refused = save(&folder, "v1", "sh ada/bot.sh");
    refused.fails(2, "Its largest parts are:\n  data/: 101.0 MiB in 1 file\n");
    refused.fails(2, "list them in ada/.salternignore");
    folder.write("ada/.salternignore", "data/");
    save(&folder, "v1", "sh ada/bot.sh").fails(0, "It holds ada/bot.sh, ada/ships");
}

#[test]
fn versions_are_compared_with_the_last_and_rated_from_all_runs() {
    let folder = Folder::new();
    for (name, ships) in [("poor", 2), ("rich", 0), ("base", 1)] {
        write_bot(
            &folder,
            "ada",
            &BOT.replace(
                "yes g | head -$(cat ships)",
                "[ $(cat ships) = 0 ] || echo g; [ $(cat ships) != 2 ] || echo g",
            ),
            ships,
        );
        save(&folder, name, "sh ada/bot.sh").fails(0, "");
    }
    folder.write("shy.toml", "spawn_until = 0");
    save(&folder, "shy", "random@shy.toml").fails(0, "");
    fs::remove_file(folder.path("shy.toml")).unwrap();
    let command = "arena saved:poor saved:rich saved:base --against saved:shy --sizes 8 --turns 5";
    let results = saltern(&folder, &format!("{command} --games 18 --json")).json();
    let gains = [0, 1].map(|place| &results["variants"][place]["score"]["mean"]);
    assert_eq!(gains, [-1000.0, 1000.0]);
    assert_eq!(results["variants"][0], results["paired"]);
    let text = saltern(&folder, "arena").stdout;
    assert!(text.contains("saved:rich did best of 2 variants"), "{text}");
    saltern(&folder, &format!("{command} --sprt")).fails(2, "a sequential test compares two");

    saltern(&folder, "arena saved:rich saved:poor --names a,b --sizes 8 --turns 5 --games 4")
        .fails(0, "");
    let listed = saltern(&folder, "versions --json").json();
    let of = |name: &str| {
        let row = listed["versions"].as_array().unwrap().iter().find(|row| row["name"] == name);
        (row.unwrap()["games"].clone(), row.unwrap()["rating"]["mean"].as_f64().unwrap())
    };
    assert_eq!([of("rich").0, of("poor").0, of("base").0, of("shy").0], [10, 10, 6, 18]);
    assert!(of("rich").1 > of("poor").1);
}

#[test]
fn a_run_of_versions_that_is_edited_and_killed_ends_as_an_unbroken_one() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(1));
    write_bot(&folder, "ada", &format!("exec '{SALTERN}' bot novice"), 0);
    save(&folder, "v1", "sh ada/bot.sh").fails(0, "");
    let command = "arena saved:v1 random --sizes 8,12 --turns 30 --seed 5 --games 60 --json -j 2";
    let unbroken = results(&saltern(&folder, &format!("{command} --no-db")));
    let stored = || Archive::open(&folder.path("arena.db")).and_then(|games| games.games());
    for _ in 0..3 {
        let games = (stored().map_or(0, |games| games.len()) + rng.usize(1..12)).min(60);
        let is_far = || stored().is_ok_and(|stored| stored.len() >= games);
        let mut child = start(&folder, &format!("{command} --resume"), is_far);
        folder.write("ada/bot.sh", format!("exit {games}"));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let resumed = saltern(&folder, &format!("{command} --resume"));
    resumed.fails(0, "Resuming run 1");
    assert_eq!(results(&resumed), unbroken);
}

#[test]
fn a_database_shows_a_shell_bots_worst_losses_and_terminations() {
    let folder = Folder::new();
    folder.write("bot.sh", format!("exec '{SALTERN}' bot random"));
    folder.write("crash.sh", "echo bot; echo g; echo; echo 'm 0 n m 0 s'; cat >/dev/null");
    folder.write("quit.sh", "echo bot; echo g; echo; exec >&-; cat >/dev/null");
    let play = |bot: &str, more: &str| {
        let rest = words(&format!("idle --sizes 8 --turns 30 --seed 1 {more}"));
        folder.run(SALTERN, &[vec!["arena".to_owned(), bot.to_owned()], rest].concat())
    };
    let losses = play("sh bot.sh", "--games 24 --json").json()["worst_losses"].clone();
    ["sh crash.sh", "sh quit.sh"].iter().for_each(|bot| play(bot, "--games 2").fails(0, "game 1:"));
    let archive = Archive::open(&folder.path("arena.db")).unwrap();
    let mut kept = archive.games().unwrap();
    kept.retain(|game| game.problem.is_none());
    for loss in losses.as_array().unwrap() {
        assert!(kept.iter().any(|game| (game.run, &game.number.into()) == (1, &loss["game"])));
    }
    assert_eq!(kept.len(), 10 + 2 + 2);

    for game in kept {
        let recording = |replay| saltern_formats::Recording::from_replay(&replay).unwrap();
        let stored = recording(archive.replay(game.run, game.number).unwrap());
        let outcome = stored.game().outcome();
        let scores = outcome.players.iter().map(|player| (player.rank, player.final_production));
        assert!(scores.eq(game.seats.iter().map(|seat| (seat.rank, seat.score))), "{game:?}");
        assert_eq!(stored.turns() == 30, game.run == 1);
    }
}

#[cfg(target_os = "linux")]
mod sandbox {
    use super::*;

    /// What a script in `ada/` prints in its sandbox, which it does as it crashes.
    fn seen(folder: &Folder, script: &str, rival: &str) -> Run {
        folder.write("ada/bot.sh", format!("({script}) >&2 2>/dev/null; exit 1"));
        folder.run(SALTERN, &["play", "--sandbox", "sh ada/bot.sh", rival, "--no-replay"])
    }

    #[test]
    fn a_bot_sees_its_own_files_and_no_others_and_changes_none() {
        let folder = Folder::new();
        for name in ["ada", "ada/notes", "ada/rival", "bob"] {
            write_bot(&folder, name, BOT, 1);
        }
        for name in ["marks.csv", "ada/.env", "ada/notes/.env"] {
            folder.write(name, "secret");
        }
        (0..250).for_each(|number| folder.write(&format!("ada/replay-{number}.hlt"), "{}"));
        std::os::unix::fs::symlink(folder.path("marks.csv"), folder.path("ada/link")).unwrap();
        let script = "echo 7 >ada/ships; cat ada/link; find . -type f | sort | tr '\\n' ' '";
        let files = "\n    ./ada/bot.sh ./ada/notes/bot.sh ./ada/notes/ships ./ada/ships";
        let run = seen(&folder, script, "sh ada/rival/bot.sh");
        assert!(run.stderr.lines().any(|line| line.trim() == files.trim()), "{}", run.stderr);
        assert!(!run.stderr.contains("secret"), "{}", run.stderr);
        assert_eq!(folder.read("ada/ships"), "1");
    }

    #[test]
    fn rivals_that_share_a_folder_are_refused() {
        let folder = Folder::new();
        write_bot(&folder, "ada", BOT, 1);
        folder.write("ada/other.sh", BOT);
        seen(&folder, "true", "sh ada/other.sh").fails(2, "share the folder");
        seen(&folder, "echo twins", "sh ada/bot.sh --again").fails(1, "twins");
    }

    #[test]
    fn nothing_that_a_bot_mentions_runs_outside_and_a_version_plays_inside() {
        let folder = Folder::new();
        write_bot(&folder, "ada", &format!("if false; then ada/python3; fi; {BOT}"), 1);
        folder.write("script", format!("#!/bin/sh\ntouch {}", folder.path("marker").display()));
        folder.run("install", &["script", "ada/python3"]).fails(0, "");
        save(&folder, "v1", "sh ada/bot.sh").fails(0, "");
        let rest = words("saved:v1 --sandbox --sizes 8 --turns 5 --games 2 --json");
        let results =
            folder.run(SALTERN, &[words("arena"), vec!["sh ada/bot.sh".into()], rest].concat());
        assert_eq!(
            [0, 1].map(|bot| results.json()["bots"][bot]["mean_score"].clone()),
            [4000.0; 2]
        );
        assert!(!folder.path("marker").exists());
    }
}
