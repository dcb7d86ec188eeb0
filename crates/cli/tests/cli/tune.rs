//! `saltern tune`

use serde_json::{Value, json};

use crate::{
    arena::start,
    support::{Folder, Run, SALTERN, words},
};

fn tune(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(&format!("tune {arguments}")))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn each_method_recovers_a_spoiled_parameter() {
    let folder = Folder::new();
    // Its default is 950, and with this it earns about a third as much.
    folder.write("spoiled.toml", "full_cargo = 100");
    for search in [
        "--method spsa --games 160",
        "--method spsa --games 80 --players 4",
        "--method cmaes --generations 8 --games-each 2 --objective margin",
        "--method genetic --generations 4 --population 8 --games-each 3 --against random --against idle --objective share",
    ] {
        let games = "--sizes 16 --turns 80 --seed 1 --check 20 -o tuned.toml --json";
        let found =
            tune(&folder, &format!("hungarian@spoiled.toml -p full_cargo {search} {games}")).json();
        let cargo = &found["parameters"]["full_cargo"];
        assert!(number(cargo) > 550.0 && number(&found["check"]["gain"]["low"]) > 0.0, "{found}");
        let loaded = folder.run(SALTERN, &words("bots hungarian@tuned.toml --json")).json();
        assert_eq!(&loaded["parameters"]["full_cargo"], cargo);
    }
    assert!(folder.read("tune-4.html").contains("<figcaption>full_cargo</figcaption>"));
}

#[test]
fn a_killed_tuning_ends_as_an_unbroken_one_at_any_number_of_jobs() {
    for method in ["spsa", "cmaes", "genetic"] {
        let folder = Folder::new();
        let command = format!(
            "random --method {method} --players 2,4 --sizes 8,12 --turns 60 --games 1500 --seed 4 --json"
        );
        let trials = || {
            let read_only = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
            let database =
                rusqlite::Connection::open_with_flags(folder.path("tune.db"), read_only)?;
            database.query_row("SELECT count(*) FROM trials", [], |row| row.get::<_, u32>(0))
        };
        let is_under_way = || trials().is_ok_and(|count| count > 0);
        let mut child = start(&folder, &format!("tune {command} -j 3"), is_under_way);
        child.kill().unwrap();
        assert_eq!(
            child.wait().unwrap().code(),
            cfg!(windows).then_some(1),
            "it ended before the kill"
        );
        let resumed = tune(&folder, &format!("{command} -j 4"));
        resumed.fails(0, "Resuming tuning 1");
        assert!(!resumed.stderr.contains("with 0 games"));
        assert_eq!(resumed.json(), tune(&folder, &format!("{command} -j 1 --db other.db")).json());
    }
}

#[test]
fn a_shell_command_is_tuned_through_its_placeholders() {
    let folder = Folder::new();
    // Above 2 it buys a ship, which it never uses.
    folder
        .bots(&[json!({"name": "thrifty", "turns": []}), json!({"name": "rash", "turns": ["g"]})]);
    let bot = if cfg!(windows) {
        "if {zeal:int} gtr 2 (bot1) else (bot0)"
    } else {
        "if [ {zeal:int} -gt 2 ]; then ./bot1; else ./bot0; fi"
    };
    let options = "-p zeal=0:5:3 --players 1 --objective halite --sizes 8 --turns 3 --games 16 --check 2 --json";
    let found =
        folder.run(SALTERN, &[vec!["tune".into(), bot.into()], words(options)].concat()).json();
    assert_eq!(
        (&found["parameters"]["zeal"], &found["check"]["gain"]["mean"]),
        (&json!(2), &json!(1000.0))
    );
    let played = folder
        .run(SALTERN, &words("arena --roster tune-1.toml --games 1 --sizes 8 --turns 3 --json"));
    assert_eq!(played.json()["bots"][0]["mean_score"], 5000.0);
}

#[test]
fn an_edited_or_foreign_answer_is_kept() {
    let folder = Folder::new();
    let quick = "--sizes 8 --turns 20 --games 4 --check 2 --seed 1";
    let command = format!("random {quick}");
    for _ in 0..2 {
        tune(&folder, &command).fails(0, "Wrote tune-1.toml and tune-1.html");
    }
    let edited = folder.read("tune-1.toml").replace("salt = ", "salt = 1");
    folder.write("tune-1.toml", &edited);
    for _ in 0..2 {
        tune(&folder, &command).fails(0, "Wrote tune-1-2.toml and tune-1-2.html");
    }
    tune(&folder, &format!("{command} -o tune-1.toml")).fails(2, "is no earlier unedited answer");
    let foreign = ["tune-1-2.toml", "tune-1-2.html"].map(|name| folder.read(name));
    std::fs::remove_file(folder.path("tune.db")).unwrap();
    tune(&folder, &format!("hungarian {quick}")).fails(0, "Wrote tune-1-3.toml and tune-1-3.html");
    assert_eq!(["tune-1-2.toml", "tune-1-2.html"].map(|name| folder.read(name)), foreign);
    assert_eq!(folder.read("tune-1.toml"), edited);
}

#[test]
#[cfg(unix)]
fn the_start_is_the_answer_if_the_check_says_worse() {
    let folder = Folder::new();
    folder
        .bots(&[json!({"name": "thrifty", "turns": []}), json!({"name": "rash", "turns": ["g"]})]);
    // In the search's four games only the start wastes a ship, and afterwards all but the start do.
    let bot = "echo >> games.log; \
        if [ $(($(wc -l < games.log) > 4)) = $(({zeal:int} == 0)) ]; then ./bot0; else ./bot1; fi";
    let options = "-p zeal=0:100:0 --method genetic --population 4 --generations 1 --games-each 1 \
        --players 1 --objective halite --sizes 8 --turns 2 --check 10 --seed 1 -j 1 --json";
    let found =
        folder.run(SALTERN, &[vec!["tune".into(), bot.into()], words(options)].concat()).json();
    assert_eq!(found["check"]["verdict"], "worse", "{found}");
    assert!(found["found"]["zeal"] != 0 && found["parameters"]["zeal"] == 0, "{found}");
    assert!(folder.read("tune-1.toml").contains("zeal = 0\n"));
}

#[test]
fn evidence_tells_a_parameter_that_matters_from_one_that_does_not() {
    let folder = Folder::new();
    folder.write("spoiled.toml", "full_cargo = 100");
    let options = "--sizes 16 --turns 80 --games 100 --check 0 --seed 1 --json";
    let found =
        tune(&folder, &format!("hungarian@spoiled.toml -p full_cargo,dropoff* {options}")).json();
    let evidence = found["evidence"].as_object().unwrap();
    let strongest = evidence.iter().max_by(|a, b| number(a.1).abs().total_cmp(&number(b.1).abs()));
    assert_eq!(strongest.unwrap().0, "full_cargo", "{found}");
    assert!(number(&evidence["full_cargo"]) > 3.0 && evidence.len() > 1, "{found}");
}

#[test]
fn bad_input_is_refused_before_any_game() {
    let folder = Folder::new();
    folder.write("mine.toml", "salt = 1");
    for (arguments, message) in [
        ("random@mine.toml -o ./mine.toml", "it is an input of this command"),
        ("random --against random@mine.toml -o mine.toml", "it is an input of this command"),
        ("random --report mine.toml", "is no earlier tuning report"),
        ("random -o mine.toml", "is no earlier unedited answer"),
        ("random -o both --report both", "another output"),
        ("random --players 1 --objective rank", "a solo game has no margin"),
        ("random --method genetic --games 10", "one generation takes 100 games"),
        ("random --population 10", "SPSA has no population"),
        ("random --step nan", "the step lies between"),
        ("idle", "no parameter is left"),
        ("hungarain", "is no built-in bot"),
        ("random --cluster somewhere", "pip install"),
    ] {
        tune(&folder, arguments).fails(2, message);
    }
    assert!(!folder.path("tune.db").exists());
}
