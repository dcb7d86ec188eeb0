//! What is done differently on Windows: `cmd.exe`, job objects and files.

use std::{
    fs::{self, File},
    os::windows::fs::OpenOptionsExt,
    process::Stdio,
    time::Duration,
};

use saltern_formats::shell::quote;
use saltern_referee::{ShellCommand, run_command};
use serde_json::{Value, json};

use crate::{
    support::{Folder, HALITE, Run, SALTERN, wait_until, words},
    windows_bot,
};

fn play(folder: &Folder, flags: &str, script: Value) -> Run {
    let flags = words(&format!("play --json --no-replay --seed 1 --size 8 {flags} idle"));
    folder.run(SALTERN, &[flags, folder.bots(&[script])].concat())
}

/// A bot's child holds a lock on `file` for as long as it lives.
fn assert_child_dies(folder: &Folder, file: &str) {
    assert!(folder.path(&format!("{file}.held")).exists());
    let is_free = || File::open(folder.path(file)).unwrap().try_lock().is_ok();
    wait_until("the bot's child is dead", is_free);
}

#[test]
fn a_batch_file_s_line_plays_bots_with_any_path() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("my bots (2)")).unwrap();
    fs::create_dir_all(folder.path("replays")).unwrap();
    fs::create_dir_all(folder.path("debug")).unwrap();
    for copy in [r"my bots (2)\bot.exe", r"debug\bot.exe"] {
        fs::hard_link(SALTERN, folder.path(copy))
            .or_else(|_| fs::copy(SALTERN, folder.path(copy)).map(drop))
            .unwrap();
    }
    let bots = r#""debug\bot bot idle" "\"my bots (2)\bot.exe\" bot \"random\"""#;
    let flags = r"--replay-directory replays\ -vvv --width 32 --height 32 --turn-limit 5";
    folder.write("run_game.bat", format!("@{} {flags} {bots}\r\n", quote(HALITE)));
    let run = folder.run("cmd.exe", &["/C", "run_game.bat"]);
    run.fails(0, "Player 0, 'idle'");
    run.fails(0, "Player 1, 'random'");
    run.fails(0, r"Opening a file at replays\replay-");
}

#[test]
fn quoted_words_reach_a_program_unchanged() {
    let given = ["a b", r"C:\my bots\", "a&b|c>d", "(x)", "^", "{greed}", "é", ""];
    let line = format!("{} --echo {}", windows_bot::command(), given.map(quote).join(" "));
    let (_, output) = run_command(&ShellCommand::new(line), Duration::MAX).unwrap();
    assert_eq!(output.trim(), json!(given).to_string());
}

#[test]
fn lines_may_end_in_crlf() {
    let folder = Folder::new();
    let bots = folder.bots(&[json!({ "name": "dos\r", "turns": ["g\r", "m 0 n \r", "\r"] })]);
    let run = folder.run(HALITE, &["--turn-limit 3", "--no-replay", &bots[0]]);
    run.fails(0, "Player 0, 'dos', was rank 1 with 4000 halite");
}

#[test]
fn each_fault_is_named() {
    let long = "m".repeat((1 << 20) + 1);
    for (flags, turn, explanation) in [
        (
            "--no-timeout",
            json!({ "stderr": "oops\r\n", "exit": 3 }),
            "its last stderr:\n    oops\n",
        ),
        ("--no-timeout", json!({ "child": "lock", "exit": 1 }), "exited on turn 1"),
        ("--turn-timeout-ms 50", json!({ "sleep_ms": 600_000 }), "timed out after 50 ms"),
        ("--no-timeout", json!({ "raw": long }), "longer than the limit of 1 MiB"),
    ] {
        play(&Folder::new(), flags, json!({ "name": "b", "turns": [turn] })).fails(0, explanation);
    }
}

#[test]
fn no_process_outlives_the_game_or_a_killed_engine() {
    let folder = Folder::new();
    let script = json!({ "name": { "child": "first", "raw": "b\n" }, "turns": [] });
    assert_eq!(play(&folder, "--turns 2 --no-timeout", script).json()["terminated"], json!({}));
    assert_child_dies(&folder, "first");

    let bots = folder.bots(&[json!({ "name": { "child": "second" }, "turns": [] })]);
    let mut engine = folder.command(HALITE, &["--no-timeout", &bots[0]]);
    let mut engine = engine.stderr(Stdio::null()).spawn().unwrap();
    wait_until("the bot runs", || folder.path("second.held").exists());
    assert!(File::open(folder.path("second")).unwrap().try_lock().is_err());
    engine.kill().unwrap();
    engine.wait().unwrap();
    assert_child_dies(&folder, "second");
}

#[test]
fn a_killed_arena_leaves_no_process_and_resumes() {
    let folder = Folder::new();
    folder.bots(&[
        json!({ "name": "b", "turns": [] }),
        json!({ "name": { "child": "lock" }, "turns": [] }),
    ]);
    // It hangs in its third game, once.
    let bot = "@echo off\r\nif exist two.log if not exist lock bot1\r\n\
               if exist one.log echo.>two.log\r\necho.>one.log\r\nbot0\r\n";
    folder.write("hangs.bat", bot);
    let arena = words(
        "arena hangs random --sizes 8 --turns 5 --games 4 --jobs 1 --seed 1 --no-timeout --json --resume",
    );
    let mut first = folder.command(SALTERN, &arena).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the third game begins", || folder.path("lock.held").exists());
    first.kill().unwrap();
    first.wait().unwrap();
    assert_child_dies(&folder, "lock");
    let resumed = folder.run(SALTERN, &arena);
    resumed.fails(0, "Resuming run 1");
    assert_eq!(resumed.json()["games"], 4);
}

#[test]
fn a_file_that_is_open_elsewhere_is_named_and_kept() {
    let folder = Folder::new();
    let arena = words("arena idle random --sizes 8 --turns 5 --games 2 --no-db --export games.csv");
    assert_eq!(folder.run(SALTERN, &arena).status, 0);
    let earlier = folder.read("games.csv");
    // As a spreadsheet holds it: others may only read.
    let _open = File::options().read(true).share_mode(1).open(folder.path("games.csv")).unwrap();
    folder.run(SALTERN, &arena).fails(2, "games.csv: it is open in another program");
    assert_eq!(folder.read("games.csv"), earlier);
    assert_eq!(folder.game_files(), [""; 0]);
}

#[test]
fn a_league_says_why_it_needs_no_sandbox_and_then_plays() {
    let folder = Folder::new();
    let league = |arguments: &str| folder.run(SALTERN, &words(&format!("league {arguments}")));
    for step in ["new l", "add l random", "add l idle"] {
        league(step).fails(0, "");
    }
    let refused = league("run l --games 1");
    assert!(refused.status != 0 && refused.stderr.contains("--no-sandbox"), "{}", refused.stderr);
    league("run l --games 1 --no-sandbox").fails(0, "");
}

#[test]
fn a_name_that_windows_cannot_have_is_refused_before_any_game() {
    for name in ["a?b.csv", "12:30.csv", "con.csv"] {
        let arena = words(&format!("arena idle random --no-db --export {name}"));
        Folder::new().run(SALTERN, &arena).fails(2, "Windows does not allow");
    }
}
