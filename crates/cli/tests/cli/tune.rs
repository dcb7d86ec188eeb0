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
        let is_under_way =
            || folder.path("tune.db-wal").metadata().is_ok_and(|it| it.len() > 500_000);
        let mut child = start(&folder, &format!("tune {command} -j 3"), is_under_way);
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None, "it ended before the kill");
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
    let bot = "if [ {zeal:int} -gt 2 ]; then ./bot1; else ./bot0; fi";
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
fn bad_input_is_refused_before_any_game() {
    let folder = Folder::new();
    folder.write("mine.toml", "salt = 1");
    for (arguments, message) in [
        ("random@mine.toml -o ./mine.toml", "the tuning reads it"),
        ("random --against random@mine.toml -o mine.toml", "the tuning reads it"),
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
