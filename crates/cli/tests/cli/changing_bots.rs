//! A stored result names the bot that earned it.
#![cfg(unix)]

use std::fs;

use saltern_arena::Archive;

use crate::support::{Folder, Run, SALTERN, words};

/// It idles, and logs under names that do not say so.
const BOT: &str = r#"
. ./lib/brain.sh
trace=trace.txt
echo "$$ $(cat greed.txt)" | tee -a "$trace" "game-$$.csv" > /dev/null
think
exec "$SALTERN_PROGRAM" bot idle
"#;

fn bot_folder() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("lib")).unwrap();
    folder.write("bot.sh", BOT.replace("$SALTERN_PROGRAM", SALTERN));
    folder.write("lib/brain.sh", "think() { :; }");
    folder.write("greed.txt", "1");
    folder.write("trace.txt", "from an earlier day\n");
    folder
}

fn run(folder: &Folder, command: &str, bot: &str, more: &str) -> Run {
    let rest = words(&format!("{more} --turns 3 -j 1"));
    folder.run(SALTERN, &[vec![command.to_owned(), bot.to_owned()], rest].concat())
}

fn arena(folder: &Folder, more: &str) -> Run {
    run(folder, "arena", "sh bot.sh", &format!("idle --sizes 8 --db a.db {more}"))
}

fn stored(folder: &Folder) -> usize {
    Archive::open(&folder.path("a.db")).unwrap().games().unwrap().len()
}

#[test]
fn modules_and_data_are_changes_and_logs_outputs_and_notes_are_none() {
    let folder = bot_folder();
    let outputs = "--report r.html --export games.csv --export games.json --keep all";
    arena(&folder, &format!("--games 2 {outputs}")).fails(0, "Beginning run 1");
    folder.run(SALTERN, &["play", "sh bot.sh", "idle", "--turns=3"]).fails(0, "");
    folder.write("ideas.md", "Mine more.");
    folder.write("other.sh", "echo a new bot");
    arena(&folder, "--games 4").fails(0, "with 2 games stored");
    for (number, (file, text)) in
        [("lib/brain.sh", "think() { true; }"), ("greed.txt", "2")].into_iter().enumerate()
    {
        folder.write(file, text);
        let changed = arena(&folder, "--games 2");
        changed.fails(0, &format!("`sh bot.sh` has changed ({file}) since run {}", number + 1));
        changed.fails(0, &format!("Beginning run {}", number + 2));
    }
    folder.write("greed.txt", "1");
    arena(&folder, "--games 2").fails(0, "Resuming run 2");
}

#[test]
fn a_change_in_mid_run_stops_it_and_keeps_only_earlier_games() {
    for file in ["lib/brain.sh", "greed.txt"] {
        let folder = bot_folder();
        let edit = format!(
            "think() {{ if [ $(wc -l < trace.txt) = 5 ]; then echo | tee -a {file} >&2; fi; }}"
        );
        folder.write("lib/brain.sh", edit);
        folder.write("trace.txt", "");
        arena(&folder, "--games 10")
            .fails(1, &format!("`sh bot.sh` has changed ({file}), so the run stops"));
        assert_eq!(stored(&folder), 4);
    }
}

#[test]
fn tunings_and_studies_notice_too() {
    let folder = bot_folder();
    let tune = || {
        run(
            &folder,
            "tune",
            "sh bot.sh {x}",
            "-p x=0:1 --against idle --games 2 --check 2 --sizes 8",
        )
    };
    tune().fails(0, "Beginning tuning 1");
    tune().fails(0, "Resuming tuning 1");
    folder.write("lib/brain.sh", "exit 1");
    tune().fails(1, "has changed (lib/brain.sh) since tuning 1");

    folder.write("lib/brain.sh", "think() { echo | tee -a lib/brain.sh >&2; }");
    run(&folder, "study", "sh bot.sh", "--games 2 --size 8").fails(1, "has changed (lib/brain.sh)");
}

#[test]
fn one_command_in_two_folders_is_two_bots() {
    let (first, second) = (bot_folder(), bot_folder());
    second.write("lib/brain.sh", "think() { true; }");
    let more = format!("idle --sizes 8 --games 2 --db {}", first.path("a.db").display());
    run(&first, "arena", "sh bot.sh", &more).fails(0, "Beginning run 1");
    run(&second, "arena", "sh bot.sh", &more).fails(0, "has changed (lib/brain.sh) since run 1");
}

#[test]
fn a_python_module_counts_wherever_python_finds_it() {
    let folder = Folder::new();
    folder.run(SALTERN, &["new", "ada", "--lang=python"]).fails(0, "");
    let play = || {
        let arguments =
            ["arena", "python3 -m bot", "idle", "--db=a.db", "--games=1", "--sizes=8", "--turns=3"];
        folder.run("env", &[&["PYTHONPATH=ada", SALTERN], &arguments[..]].concat())
    };
    play().fails(0, "Beginning run 1");
    play().fails(0, "Resuming run 1");
    folder.write("ada/halite.py", folder.read("ada/halite.py") + "\n");
    play().fails(0, "has changed (ada/halite.py) since run 1");
}

#[test]
fn an_environment_variable_that_the_bot_reads_is_part_of_it() {
    let folder = bot_folder();
    folder.write("lib/brain.sh", "think() { : $GREED; }");
    let with = |greed: &str| {
        let arguments =
            ["arena", "sh bot.sh", "idle", "--db=a.db", "--games=1", "--sizes=8", "--turns=3"];
        folder.run("env", &[&[greed, SALTERN], &arguments[..]].concat())
    };
    with("GREED=1").fails(0, "Beginning run 1");
    with("GREED=1").fails(0, "Resuming run 1");
    with("GREED=2").fails(0, "has changed ($GREED)");
}

#[test]
fn a_bot_that_cannot_be_recognised_has_no_game_reused() {
    let folder = Folder::new();
    let play = || run(&folder, "arena", "yes ''", "idle --sizes 8 --games 2 --db a.db");
    play().fails(0, "`yes ''` cannot be recognised later (its code was not found)");
    play().fails(0, "may have changed (its code was not found) since run 1");
    assert_eq!(stored(&folder), 4);
}

#[test]
fn a_new_run_names_the_entrant_that_made_it_so() {
    let folder = Folder::new();
    let play = |more: &str| {
        run(&folder, "arena", "idle", &format!("{more} --games 2 --sizes 8 --db a.db"))
    };
    play("random").fails(0, "Beginning run 1");
    play("hpt").fails(0, "`hpt` joined and `random` left since run 1");
}

#[test]
fn a_command_that_is_no_program_gets_advice() {
    let folder = Folder::new();
    fs::create_dir(folder.path("ada")).unwrap();
    for name in ["ada/bot.py", "MyBot.cpp", "my bot.js", "tool"] {
        folder.write(name, "#");
    }
    for (bot, advice) in [
        ("ada", "`ada` is a folder: give \"python3 ada/bot.py\" as the bot"),
        ("ada/bot.py", "is not a program: give \"python3 ada/bot.py\""),
        ("MyBot.cpp", "build it with `c++ -O2 -o bot MyBot.cpp`"),
        ("my bot.js", "give \"node 'my bot.js'\""),
        ("./tool", "try `chmod +x ./tool`"),
        ("./gone --fast", "there is no file `./gone`"),
        ("hungarain", "is no program on the PATH; the built-in bots are champion"),
    ] {
        run(&folder, "arena", bot, "idle --no-db").fails(1, advice);
        folder.run(SALTERN, &["play", bot, "idle", "--turns=1", "--no-replay"]).fails(1, advice);
    }
    run(&folder, "tune", "ada/bot.py {x}", "-p x=0:1").fails(1, "give \"python3 ada/bot.py\"");
}
