//! `saltern stats`

use serde_json::{Value, json};

use crate::support::{Folder, HALITE, SALTERN, conformance, replay_json, words};

/// What a ledger adds up to, by this test's own signs.
fn total(ledger: &Value) -> f64 {
    let sum = |keys: &str| keys.split(' ').map(|key| ledger[key].as_f64().unwrap()).sum::<f64>();
    sum("start mined bonus wrecks sites captured")
        - sum("fuel ships dropoffs sunk surrendered forfeited afloat")
}

#[test]
fn every_official_game_that_verifies_has_ledgers_that_balance() {
    let (folder, games) = (Folder::new(), conformance("games").display().to_string());
    let stats = folder.run(SALTERN, &["stats", "--json", &games]).json();
    let matched = folder.run(SALTERN, &["verify", "--json", &games]).json()["matched"].take();
    let games = stats["games"].as_array().unwrap();
    assert!(games.len() > 40 && games.len() == matched, "{} of {matched}", games.len());
    for game in games {
        for player in game["players"].as_array().unwrap() {
            assert_eq!(total(&player["ledger"]), player["ledger"]["bank"], "{}", game["path"]);
        }
    }
}

#[test]
fn one_game_has_a_row_for_each_player_and_several_have_means() {
    let folder = Folder::new();
    let stats = |arguments: &str| folder.run(SALTERN, &words(&format!("stats {arguments}")));
    let mut scores = Vec::new();
    for (size, seed) in [(16, 1), (16, 2), (8, 3)] {
        let play = format!("play random idle --size {size} --seed {seed} --turns 30 --json");
        let results = folder.run(SALTERN, &words(&format!("{play} --replay {seed}.hlt"))).json();
        scores.push(results["stats"]["0"]["score"].as_f64().unwrap());
    }
    let table = stats("1.hlt").stdout;
    let rows: Vec<_> = table.lines().take_while(|line| !line.is_empty()).map(words).collect();
    assert_eq!((rows.len(), &*rows[0][0], &*rows[1][0]), (3, "bot", "random"), "{table}");
    assert_eq!(rows[1].last(), Some(&scores[0].to_string()));

    let means = stats(". --json").json()["means"].take();
    let is_wanted = |mean: &&Value| mean["bot"] == "random" && mean["width"] == 16;
    let mean = means.as_array().unwrap().iter().find(is_wanted).unwrap();
    assert_eq!((means.as_array().unwrap().len(), &mean["seats"]), (4, &json!(2)));
    assert_eq!(total(&mean["ledger"]), (scores[0] + scores[1]) / 2.0);

    let csv = stats(". --by bot --csv").stdout;
    assert!(csv.starts_with("bot,seats,wins,start,mined,") && csv.contains("\nidle,3,"), "{csv}");
    assert_eq!(stats(". --each --csv").stdout.lines().count(), 7);
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    let folder = Folder::new();
    let bot = format!("{SALTERN} bot idle");
    folder.run(HALITE, &["--width", "8", "--turn-limit", "2", "--no-timeout", "-o", "=1,2", &bot]);
    let csv = folder.run(SALTERN, &words("stats . --csv")).stdout;
    assert!(csv.contains(r#","'=1,2",0,1,5000,"#), "{csv}");
}

#[test]
fn a_broken_replay_is_named_and_the_others_still_count() {
    let folder = Folder::new();
    folder.run(SALTERN, &words("play idle --size 8 --turns 2 --replay good.json"));
    folder.write("cut.hlt", &folder.read("good.json")[..900]);
    let run = folder.run(SALTERN, &words("stats ."));
    run.fails(2, "cut.hlt: no ledger: ");
    assert!(run.stdout.contains("idle"), "{}", run.stdout);
}

#[test]
fn every_ship_turn_is_counted_once_and_the_efficiency_is_the_official_one() {
    let folder = Folder::new();
    folder.run(SALTERN, &words("play novice random --size 16 --seed 1 --turns 90 --replay a.hlt"));
    let (stats, replay) = (
        folder.run(SALTERN, &words("stats a.hlt --json")).json(),
        replay_json(&folder.path("a.hlt")),
    );
    let frames = replay["full_frames"].as_array().unwrap();
    for seat in 0..2 {
        let activity = &stats["games"][0]["players"][seat]["activity"];
        let official = &replay["game_statistics"]["player_statistics"][seat];
        let fleet = |frame: &Value| {
            frame["entities"][seat.to_string()].as_object().map_or(0, |it| it.len())
        };
        let turns = ["mining", "travelling", "blocked", "idle"]
            .map(|it| activity[format!("{it}_turns")].as_u64().unwrap());
        assert_eq!(
            turns.iter().sum::<u64>() as usize,
            frames[..=90].iter().map(fleet).sum::<usize>()
        );
        assert_eq!(activity["mining_efficiency"], official["mining_efficiency"]);
        let delivered =
            activity["trips"].as_f64().unwrap() * activity["mean_load"].as_f64().unwrap();
        let wrecks = stats["games"][0]["players"][seat]["ledger"]["wrecks"].as_f64().unwrap();
        assert_eq!(delivered.round() + wrecks, official["total_production"].as_f64().unwrap());
    }
}

#[test]
fn csv_is_harmless_on_a_terminal_and_excel_reads_its_accents() {
    let folder = Folder::new();
    folder.run(SALTERN, &words("play idle --size 8 --turns 2 --replay a.json"));
    folder.write("a.json", folder.read("a.json").replace("\"idle\"", "\"Zo\u{eb}\\u001b[2J\""));
    let csv = folder.run(SALTERN, &words("stats a.json --csv")).stdout;
    assert!(
        csv.starts_with("\u{feff}path,") && csv.contains("Zo\u{eb}") && !csv.contains('\u{1b}')
    );
}

#[test]
fn json_is_one_object_even_if_no_replay_has_a_ledger() {
    let folder = Folder::new();
    folder.run(SALTERN, &words("play idle --size 8 --turns 2 --replay a.json"));
    folder.write("beta.json", folder.read("a.json").replace("1.2.2.finals", "0.5.beta"));
    let stats = folder.run(SALTERN, &words("stats beta.json --json")).json();
    assert_eq!((&stats["games"], &stats["omitted"][0]["path"]), (&json!([]), &json!("beta.json")));
}
