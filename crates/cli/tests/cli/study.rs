//! `saltern study`, `saltern train svm`, and weights of one's own.

use std::fs;

use serde_json::json;

use crate::support::{Folder, Run, SALTERN, words};

fn saltern(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(arguments))
}

#[test]
fn the_study_plays_five_bots_on_the_maps_of_play_and_draws_both_figures() {
    let folder = Folder::new();
    let study = saltern(&folder, "study --games 17 --turns 80 --json").json();
    let bots = study["bots"].as_object().unwrap();
    assert_eq!(Vec::from_iter(bots.keys()), ["dqn", "genetic", "greedy", "planner", "svm"]);
    assert!(bots["planner"]["lead"]["low"].as_f64().unwrap() > 0.0);

    let game = saltern(&folder, "play planner idle --size 32 --seed 2 --turns 80 --json").json();
    let score = game["stats"]["0"]["score"].as_i64().unwrap();
    assert_eq!(bots["planner"]["deposits"][1], score - 4000);
    let density = game["map_total_halite"].as_f64().unwrap() / 1024.0;
    assert_eq!(study["maps"][1], json!({ "seed": 2, "density": density }));

    let page = folder.read("study.html");
    assert_eq!([page.matches("<circle").count(), page.matches("<figure").count()], [5 * 17, 6]);
}

#[test]
fn the_study_takes_other_sizes_and_live_opponents_at_any_number_of_jobs() {
    let folder = Folder::new();
    let study = |flags| {
        saltern(&folder, &format!("study planner --games 3 --size 24 --turns 120 {flags}")).stdout
    };
    let live = study("--against priority -j1");
    assert!(live.starts_with("Seeds 1 to 3, 24x24, 120 turns, against priority."), "{live}");
    assert_eq!(live, study("--against priority -j3"));
    assert_ne!(live.replace("priority", "idle"), study(""));
}

#[test]
#[cfg(unix)]
fn a_bot_that_crashes_in_the_study_scores_0() {
    let folder = Folder::new();
    folder.bots(&[json!({"name": "frail", "turns": ["", {"exit": 3}]})]);
    let study = saltern(&folder, "study ./bot0 --games 2 --size 8 --turns 5 --json").json();
    let bot = &study["bots"]["./bot0"];
    assert_eq!([&bot["games"], &bot["terminations"]], [2, 2]);
    assert_eq!(bot["deposits"], json!([0, 0]));
}

#[test]
fn the_study_refuses_what_it_cannot_play() {
    let folder = Folder::new();
    saltern(&folder, "study --size 0").fails(2, "0");
    saltern(&folder, "study --seed 4294967295").fails(2, "no seed is greater");
    saltern(&folder, "study --games 300000").fails(2, "at most 1000000 games");
    saltern(&folder, "study --report none/study.html").fails(2, "there is no folder none");
    saltern(&folder, "study ./gredy --games 1")
        .fails(1, "a bot cannot start: player 0 (`./gredy`)");
    folder.write("notes.txt", "no weights at all");
    saltern(&folder, "study --report notes.txt").fails(2, "is no earlier study report");
    saltern(&folder, "study --turns 100001").fails(2, "--turns");
    saltern(&folder, "study svm@notes.txt").fails(2, "notes.txt: this is not a file of Saltern's");
}

#[test]
fn an_svm_learns_from_replays_resumes_and_plays() {
    let folder = Folder::new();
    fs::create_dir(folder.path("games")).unwrap();
    for seed in 1..=4 {
        let flags = format!("--size 32 --turns 250 --seed {seed} --replay games/{seed}.hlt");
        assert_eq!(saltern(&folder, &format!("play priority genetic {flags}")).status, 0);
    }
    folder.write("games/0.hlt", "damaged");
    let train = "train svm games -o own --teacher priority --teacher genetic --moves 800 --json";
    let first = saltern(&folder, train);
    assert!(first.stderr.contains("0.hlt: skipped"), "{}", first.stderr);
    let results = first.json();
    assert_eq!(results["teachers"], json!({ "genetic": 3, "priority": 3 }));
    assert!(results["curve"][3]["balanced_accuracy"].as_f64().unwrap() > 0.4, "{results}");

    let again = saltern(&folder, train);
    assert!(again.stderr.contains("resuming after 800 moves"), "{}", again.stderr);
    assert_eq!(again.json(), results);
    saltern(&folder, "train svm games -o own --teacher nobody").fails(2, "\"nobody\"");

    let bots = &saltern(&folder, "study svm svm@own --games 3 --json").json()["bots"];
    assert!(bots["svm@own"]["mean"].as_f64().unwrap() > 500.0, "{bots}");
    assert_ne!(bots["svm@own"]["deposits"], bots["svm"]["deposits"]);

    // The arena must not take retrained weights for the bot that it has met.
    let arena = "arena svm@own idle --games 2 --sizes 32 --turns 20 --db runs.db";
    saltern(&folder, arena).fails(0, "Beginning run 1");
    saltern(&folder, &format!("{train} --seed 2"));
    saltern(&folder, arena).fails(0, "`svm@own` has changed (own)");

    let weights = fs::read(folder.path("own")).unwrap();
    folder.write("own", &weights[..weights.len() - 1]);
    saltern(&folder, "bot svm@own").fails(2, "own: the weights are damaged");
}
