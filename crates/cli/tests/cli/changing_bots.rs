//! A stored result names the bot that earned it.
#![cfg(unix)]

use std::fs;

use saltern_arena::Archive;

use crate::support::{Folder, Run, SALTERN, words};

/// It idles, and writes files under names that do not say so.
const BOT: &str = r#"
. ./lib/brain.sh
echo "$$ $(cat greed.txt)" | tee -a trace.txt "game-$$.csv" > /dev/null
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
fn a_shell_command_is_resumed_only_on_request() {
    let folder = bot_folder();
    arena(&folder, "--games 2 --seed 1 --resume").fails(0, "Beginning run 1");
    let again = arena(&folder, "--games 2 --seed 1");
    again.fails(0, "To go on with run 1, which has 2 games, add --resume --run 1");
    again.fails(0, "Beginning run 2");
    arena(&folder, "--games 4 --resume --run 1").fails(0, "Resuming run 1, seed 1, with 2 games");
    arena(&folder, "--games 2 --resume").fails(0, "Resuming run 2");
    arena(&folder, "--games 2 --resume --run 7").fails(2, "it has no run 7 with these bots");
    let runs = folder.run(SALTERN, &["arena", "--runs", "--db=a.db", "--json"]).json();
    let games: Vec<_> = runs["runs"].as_array().unwrap().iter().map(|run| &run["games"]).collect();
    assert_eq!(games, [4, 2]);
    assert_eq!(runs["runs"][0]["bots"][0], "sh bot.sh");
}

#[test]
fn listed_files_are_changes_and_logs_and_outputs_are_none() {
    let folder = bot_folder();
    folder.write(".salternignore", "*.md\r\n");
    let outputs = "--report r.html --export games.csv --export games.json --keep all";
    arena(&folder, &format!("--games 2 {outputs}")).fails(0, "Beginning run 1");
    folder.run(SALTERN, &["play", "sh bot.sh", "idle", "--turns=3"]).fails(0, "");
    for name in ["ideas.md", ".hidden", "bot-0.log"] {
        folder.write(name, "Mine more.");
    }
    arena(&folder, "--games 4 --resume").fails(0, "with 2 games stored");
    for (number, (file, text)) in
        [("lib/brain.sh", "think() { true; }"), ("greed.txt", "2")].into_iter().enumerate()
    {
        folder.write(file, text);
        let changed = arena(&folder, "--games 2 --resume");
        changed.fails(0, &format!("`sh bot.sh` has changed ({file}) since run {}", number + 1));
        changed.fails(0, &format!("Beginning run {}", number + 2));
    }
    folder.write("greed.txt", "1");
    arena(&folder, "--games 2 --resume").fails(0, "Resuming run 2");
    folder.write("new.sh", "echo a module");
    arena(&folder, "--games 2 --allow-changes").fails(0, "(greed.txt, new.sh): run 3 now mixes");
}

#[test]
fn what_a_bot_writes_for_each_seat_or_beside_a_rival_stops_no_run() {
    let folder = Folder::new();
    let writer = "read rules; read players seat; echo $$ >> seat-$seat.txt; echo $$ >> cache.json";
    let idle = "echo bot; yes '' | head -9; cat >/dev/null";
    folder.write("writer.sh", format!("{writer}; {idle}"));
    folder.write("quiet.sh", idle);
    ["seat-0.txt", "seat-1.txt", "cache.json"].iter().for_each(|name| folder.write(name, "old"));
    let command =
        "\"$0\" arena 'sh quiet.sh' idle 'sh writer.sh' --games 12 --sizes 8 --turns 3 -j 2";
    let piped = folder.run("sh", &["-c", &format!("{command} 2>&1 | tee out.txt"), SALTERN]);
    assert!(piped.stdout.contains("12 games on 6 maps"), "{}", piped.stdout);
}

#[test]
fn a_bot_among_many_files_starts_and_its_code_is_still_watched() {
    let folder = bot_folder();
    (0..2100).for_each(|number| folder.write(&format!("a{number}.txt"), "x"));
    folder.write("zebra.sh", ":");
    folder.write("lib/brain.sh", "think() { echo >> zebra.sh; }");
    let stopped = arena(&folder, "--games 2");
    stopped.fails(1, "is large, so only 2000 files are watched");
    stopped.fails(1, "has changed (zebra.sh)");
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
            "-p x=0:1 --against idle --games 2 --check 2 --sizes 8 --resume",
        )
    };
    tune().fails(0, "Beginning tuning 1");
    tune().fails(0, "Resuming tuning 1");
    let study =
        |more: &str| run(&folder, "study", "sh bot.sh", &format!("--games 2 --size 8 {more}"));
    study("").fails(0, "Beginning study 1");
    study("").fails(0, "To go on with study 1, which has 2 games, add --resume --run 1");
    study("--resume").fails(0, "Resuming study 2, seed 1, with 2 games stored");
    folder.write("lib/brain.sh", "exit 1");
    tune().fails(1, "has changed (lib/brain.sh) since tuning 1");

    folder.write("lib/brain.sh", "think() { echo | tee -a lib/brain.sh >&2; }");
    study("").fails(1, "has changed (lib/brain.sh), so the run stops");
}

#[test]
fn one_command_in_two_folders_is_two_bots() {
    let (first, second) = (bot_folder(), bot_folder());
    second.write("lib/brain.sh", "think() { true; }");
    let more = format!("idle --sizes 8 --games 2 --resume --db {}", first.path("a.db").display());
    run(&first, "arena", "sh bot.sh", &more).fails(0, "Beginning run 1");
    run(&second, "arena", "sh bot.sh", &more).fails(0, "has changed (lib/brain.sh) since run 1");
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
