//! `saltern arena`

use std::process::{Child, Stdio};

use saltern_arena::Archive;
use serde_json::{Value, json};

use crate::support::{Folder, Run, SALTERN, replay_json, wait_until, words};

/// Small, short games.
const QUICK: &str = "--sizes 8,12 --turns 30";

fn arena(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(&format!("arena {arguments} {QUICK}")))
}

/// All but the times.
pub fn results(run: &Run) -> Value {
    let mut results = run.json();
    for bot in results["bots"].as_array_mut().unwrap() {
        bot.as_object_mut().unwrap().retain(|key, _| !key.ends_with("_ms"));
    }
    results
}

/// Starts `saltern`, and returns once `ready` holds.
pub fn start(folder: &Folder, arguments: &str, ready: impl Fn() -> bool) -> Child {
    let mut command = folder.command(SALTERN, &words(arguments));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it has played far enough", ready);
    child
}

fn stored(folder: &Folder, database: &str) -> usize {
    Archive::open(&folder.path(database)).and_then(|it| it.games()).map_or(0, |games| games.len())
}

#[test]
fn a_match_reports_the_bots_in_argument_order() {
    let folder = Folder::new();
    let results = arena(&folder, "random idle --games 12 --players 2,4 --seed 1 --json").json();
    let [random, idle] = &results["bots"].as_array().unwrap()[..] else { panic!() };
    assert_eq!((&results["games"], &results["observations"]), (&json!(12), &json!(4)));
    assert_eq!((&random["name"], &random["wins"]), (&json!("random"), &json!(0)));
    let figures = ["games", "wins", "mean_score"].map(|key| idle[key].as_f64().unwrap());
    assert_eq!(figures, [12.0, 12.0, 5000.0]);
    assert_eq!(random["ledger"]["bank"], random["mean_score"]);
    assert!(idle["rating"]["mean"].as_f64() > random["rating"]["mean"].as_f64());
}

#[test]
fn a_loss_is_measured_against_the_best_other_bot() {
    let folder = Folder::new();
    let bot = &folder.bots(&[json!({"name": "rash", "turns": ["g"]})])[0];
    let command = format!("{bot} idle random random --players 4 --games 1 --seed 1 --json");
    let results = arena(&folder, &command).json();
    // 4,000 against 5,000, though both `random`s do far worse.
    assert_eq!(results["worst_losses"][0]["relative_margin"], -1000.0 / 4500.0);
}

#[test]
fn results_do_not_depend_on_the_number_of_jobs() {
    let folder = Folder::new();
    folder.write("a.toml", "spawn_until = 0.1");
    for schedule in ["--players 1,2,4", "--ladder", "--gauntlet --sprt margin --bounds 0,30"] {
        let command =
            format!("random@a.toml random idle --games 90 --seed 5 --no-db --json {schedule}");
        let [one, many] =
            [1, 5].map(|jobs| results(&arena(&folder, &format!("{command} -j {jobs}"))));
        assert_eq!(one, many, "{schedule}");
    }
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    for schedule in ["--players 1,2,4", "--ladder"] {
        let folder = Folder::new();
        let command = format!("random hungarian random -j 3 --seed 9 --json {schedule}");
        // The killed runs are too long to end first, however late their progress is seen.
        let endless = format!("arena {command} --games 999999 --db arena.db {QUICK}");
        for more in [1, 60, 60] {
            let games = stored(&folder, "arena.db") + more;
            let mut child = start(&folder, &endless, || stored(&folder, "arena.db") >= games);
            child.kill().unwrap();
            assert_eq!(
                child.wait().unwrap().code(),
                cfg!(windows).then_some(1),
                "it ended before the kill"
            );
        }
        let games = (stored(&folder, "arena.db") + 200).next_multiple_of(200);
        let command = format!("{command} --games {games}");
        let resumed = arena(&folder, &format!("{command} --db arena.db"));
        assert!(resumed.stderr.contains("Resuming run 1, seed 9"), "{}", resumed.stderr);
        assert_eq!(results(&resumed), results(&arena(&folder, &format!("{command} --no-db"))));
        assert_eq!(stored(&folder, "arena.db"), games);
    }
}

#[test]
#[cfg(unix)]
fn an_interrupted_ladder_shows_its_standings() {
    use rustix::process::{Pid, Signal, kill_process};

    let folder = Folder::new();
    let command = format!("arena random idle random --ladder --report r.html {QUICK}");
    let child = start(&folder, &command, || stored(&folder, "arena.db") >= 10);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), None);
    assert!(String::from_utf8_lossy(&output.stdout).contains("Standings"));
    assert!(folder.read("r.html").contains("random #2"));
}

#[test]
#[cfg(unix)]
fn a_named_database_lengthens_a_run_unless_a_bot_has_changed() {
    let folder = Folder::new();
    folder.bots(&[json!({"name": "calm", "turns": []})]);
    folder.write("a.toml", "");
    let play = |more: &str| arena(&folder, &format!("./bot0 random@a.toml --db x.db {more}"));
    play("--games 2").fails(0, "Beginning run 1");
    play("--games 4 --resume").fails(0, "with 2 games stored");
    folder.write("a.toml", "poor_cell = 5");
    play("--games 2").fails(0, "`random@a.toml` has changed (poor_cell) since run 1");
    assert_eq!(folder.run("sh", &["-c", "echo >> bot0"]).status, 0);
    play("--games 4 --allow-changes").fails(0, "`./bot0` has changed (bot0): run 2 now mixes");
    assert_eq!(stored(&folder, "x.db"), 8);
    let shown = folder.run(SALTERN, &words("arena --db x.db --run 1 --json")).json();
    assert_eq!((&shown["run"], &shown["games"]), (&json!(1), &json!(4)));
}

#[test]
fn a_test_stops_when_it_knows() {
    let folder = Folder::new();
    for (bots, verdict) in [("idle random", "passed"), ("random idle", "failed")] {
        let results = arena(&folder, &format!("{bots} --sprt --seed 1 --json")).json();
        assert_eq!(results["sprt"]["verdict"], verdict);
        assert!((20..200).contains(&results["games"].as_u64().unwrap()));
    }
}

#[test]
fn a_failing_bot_loses_its_game_and_one_that_cannot_start_ends_the_run() {
    let folder = Folder::new();
    folder.bots(&[
        json!({"name": "frail", "turns": ["", {"stderr": "ouch", "exit": 3}]}),
        json!({"name": {"stderr": "no module named hlt", "exit": 1}, "turns": []}),
    ]);
    let run = arena(&folder, "./bot0 idle --games 4 --keep faults --json");
    run.fails(0, "ouch");
    let frail = &run.json()["bots"][0];
    assert_eq!((&frail["wins"], &frail["faults"]["crashed"]), (&json!(0), &json!(4)));
    assert_eq!(folder.game_files().len(), 4);
    arena(&folder, "idle ./bot1 --db y.db").fails(1, "no module named hlt");
    assert_eq!(stored(&folder, "y.db"), 0);
    arena(&folder, "idle hungarain").fails(1, "the built-in bots are");
}

#[test]
fn a_stored_game_has_a_replay_whether_it_was_kept_or_not() {
    let folder = Folder::new();
    arena(&folder, "random idle --games 2 --seed 3 --keep losses").fails(0, "run 1");
    arena(&folder, "idle random --games 2 --seed 3 --keep losses").fails(0, "run 2");
    let kept = folder.game_files();
    assert_eq!(kept, [1, 2].map(|game| format!("replays/replay-run1-game{game}-3-8-8.hlt")));
    assert_eq!(replay_json(&folder.path(&kept[0]))["players"][1]["name"], "idle");
    let archive = Archive::open(&folder.path("arena.db")).unwrap();
    for game in archive.games().unwrap() {
        assert_eq!(game.replay.is_some(), game.run == 1);
        assert_eq!(archive.replay(game.run, game.number).unwrap().map_generator_seed, 3);
    }
    arena(&folder, "random idle --games 2 --seed 3 --keep all --no-db").fails(0, "run 1");
    assert_eq!(folder.game_files().len(), 4, "no replay is written over another");
}

#[test]
fn names_stay_text_in_exports_and_pages() {
    let folder = Folder::new();
    let files = "--export g.csv --export g.json --report r.html";
    let run =
        arena(&folder, &format!("idle random --names =1+1,<script> --games 6 --seed 1 {files}"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    let csv = folder.read("g.csv");
    assert_eq!(csv.lines().count(), 1 + 6 * 2);
    assert!(csv.lines().nth(1).unwrap().contains(",0,'=1+1,1,5000,"), "{csv}");
    let games: Value = serde_json::from_str(&folder.read("g.json")).unwrap();
    assert_eq!(games["games"][5]["seats"][1]["bot"], "=1+1");
    let page = folder.read("r.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
    assert!(["Standings", "Cross table", "Mean ledger", "<svg"].iter().all(|it| page.contains(it)));
}

#[test]
fn bad_input_is_refused_before_any_game() {
    let folder = Folder::new();
    folder.write("notes.db", "These are somebody's notes, and no database at all.");
    for (arguments, message) in [
        ("", "name the bots"),
        ("idle idle --players 3", "1, 2 or 4 players"),
        ("idle --players 2", "one bot can only play alone"),
        ("idle idle --sprt --bounds 5,-5", "bounds must rise"),
        ("idle idle --export games.xlsx", "ends in .csv or .json"),
        ("idle idle --report gone/r.html", "there is no folder gone"),
        ("idle idle --report arena.db", "it is an input"),
        ("idle idle --db notes.db", "notes.db: file is not a database"),
        ("idle --roster gone.txt", "gone.txt: No such file"),
        ("idle idle --cluster somewhere", "pip install"),
    ] {
        arena(&folder, arguments).fails(2, message);
    }
    assert!(!folder.path("arena.db").exists());
}
