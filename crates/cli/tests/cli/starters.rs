//! `saltern new`: each starter, built and played as it says.

use std::{fs, path::Path};

use serde_json::Value;

use crate::support::{Folder, Run, SALTERN, replay_json, words};

/// Runs `script` in the starter's folder, with `saltern` on the PATH.
fn shell(folder: &Folder, script: &str) -> Run {
    let programs = Path::new(SALTERN).parent().unwrap().to_str().unwrap();
    let script = format!("unset CARGO_TARGET_DIR; PATH=$0:$PATH\n{script}");
    let run = folder.run("sh", &["-ec", &script, programs]);
    assert_eq!(run.status, 0, "{script}\n{}{}", run.stdout, run.stderr);
    run
}

/// The frames of a game that the starter plays, with its README's f-log line put before `anchor`.
fn first_game(language: &str, strategy: &str, anchor: &str) -> (Folder, Value) {
    let folder = Folder::new();
    let advice = folder.run(SALTERN, &["new", "my bot", "--lang", language]).stdout;
    let commands: Vec<_> = advice.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    let readme = folder.read("my bot/README.md");
    assert!(readme.contains(&commands[1..].join("\n")), "{readme}");

    let log = readme.lines().find(|line| line.starts_with("game.log")).unwrap();
    let log = log.replace("cargo ", r#"\"é\\ "#);
    let (path, indent) = (format!("my bot/{strategy}"), &anchor[..anchor.find('i').unwrap()]);
    let source = folder.read(&path);
    assert_eq!(source.matches(anchor).count(), 1);
    folder.write(&path, source.replace(anchor, &format!("{indent}{log}\n{anchor}")));

    let flags = "--size 16 --seed 1 --turns 260 --no-timeout --replay ../game.hlt";
    let built = shell(&folder, &format!("export LC_ALL=C.UTF-8; {} {flags}", commands.join("\n")));
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    let remarks: Value = serde_json::from_str(&(folder.read("my bot/seat-0.flog") + "]")).unwrap();
    assert_eq!(remarks[0], serde_json::json!({"t": 2, "x": 4, "y": 8, "msg": "\"é\\ 0"}));

    let mut replay = replay_json(&folder.path("game.hlt"));
    assert_eq!(replay["players"][0]["name"], "starter");
    assert_eq!(replay["game_statistics"]["player_statistics"][0]["rank"], 1);
    (folder, replay["full_frames"].take())
}

#[test]
fn every_starter_builds_logs_and_plays_the_same_game() {
    let (_, expected) = first_game("python", "bot.py", "    if ship.cell == home:");
    for (language, strategy, anchor) in [
        ("cpp", "MyBot.cpp", "    if (ship.cell == home)"),
        ("java", "MyBot.java", "        if (ship.cell().equals(home))"),
        ("javascript", "MyBot.js", "  if (ship.cell === home)"),
        ("rust", "src/main.rs", "        if ship.cell == home {"),
    ] {
        let (folder, frames) = first_game(language, strategy, anchor);
        assert!(frames == expected, "{language}");
        if language == "rust" {
            shell(&folder, "cd 'my bot'; cargo fmt --check; cargo clippy -- -D warnings");
        }
    }
}

#[test]
fn a_starter_writes_over_nothing() {
    let folder = Folder::new();
    folder.write("README.md", "mine");
    folder.write("halite.py", "mine");
    folder.run(SALTERN, &words("new .")).fails(2, "halite.py exists already");
    folder.run(SALTERN, &words("new halite.py")).fails(2, "cannot write halite.py/bot");
    assert_eq!(fs::read_dir(folder.path(".")).unwrap().count(), 2);
    folder.run(SALTERN, &words("new . --lang java")).fails(0, "");
    assert_eq!([folder.read("README.md"), folder.read("halite.py")], ["mine"; 2]);
}
