//! What `saltern arena` concludes from its games.

use serde_json::Value;
#[cfg(unix)]
use serde_json::json;

use crate::support::{Folder, Run, SALTERN, words};

fn arena(folder: &Folder, arguments: &str) -> Run {
    let arguments = format!("arena {arguments} --sizes 8 --turns 30 --seed 1 --no-db");
    let run = folder.run(SALTERN, &words(&arguments));
    assert_eq!(run.status, 0, "{}", run.stderr);
    run
}

fn exported(folder: &Folder) -> Vec<Value> {
    let export: Value = serde_json::from_str(&folder.read("games.json")).unwrap();
    export["games"].as_array().unwrap().clone()
}

#[test]
fn a_verdict_names_its_statistic() {
    let text = arena(&Folder::new(), "idle random --sprt margin").stdout;
    let verdict = text.lines().last().unwrap();
    let start = "SPRT passed: idle gains more than 0% in mean margin, capped at ±20% a map.";
    assert!(verdict.starts_with(start) && verdict.contains("without it the mean is"), "{verdict}");
    assert!(!verdict.contains("Faults"), "{verdict}");
}

#[test]
#[cfg(unix)]
fn a_verdict_says_when_faults_decided_it() {
    let folder = Folder::new();
    folder.bots(&[json!({"name": "frail", "turns": [{"exit": 3}]})]);
    let text = arena(&folder, "idle ./bot0 --sprt").stdout;
    assert!(text.contains("Faults decided it, not play. Terminations: ./bot0 "), "{text}");
    assert_eq!(
        arena(&folder, "idle ./bot0 --sprt --json").json()["sprt"]["decided_by_faults"],
        true
    );
}

#[test]
#[cfg(unix)]
fn the_standings_say_who_was_eliminated_and_a_report_shows_a_commands_losses() {
    let folder = Folder::new();
    // It turns its only ship into a dropoff.
    folder.bots(&[json!({"name": "rash", "turns": ["g", "m 0 n", "c 0"]})]);
    let text = arena(&folder, "./bot0 idle --games 12 --report a#b.html").stdout;
    assert!(text.contains("Eliminations: ./bot0 12. A bot with no ship"), "{text}");
    assert!(folder.read("a#b.html").contains(r#"href="a%23b-games/loss-10.html""#));
    assert_eq!(folder.path("a#b-games").read_dir().unwrap().count(), 10);
    assert!(folder.game_files().is_empty(), "no replay was asked for");
}

#[test]
fn a_bot_without_games_is_not_ranked() {
    let text = arena(&Folder::new(), "idle random greedy --names a,b,waiting --games 2").stdout;
    assert_eq!(text.matches("waiting").count(), 1, "{text}");
    assert!(text.contains("Not ranked, for want of games: waiting."), "{text}");
}

#[test]
fn the_intervals_of_two_maps_lie_within_what_is_possible() {
    let results = arena(&Folder::new(), "hungarian random greedy hpt --players 4 --games 8 --json");
    for bot in results.json()["bots"].as_array().unwrap() {
        let limits = [("rank", 1.0, 4.0), ("relative_margin", -2.0, 2.0), ("score", 0.0, f64::MAX)];
        for (key, least, most) in limits {
            let [low, high] = ["low", "high"].map(|end| bot[key][end].as_f64().unwrap());
            assert!(least <= low && high <= most, "{key} of {bot}");
        }
    }
}

#[test]
fn a_bot_against_itself_plays_no_game_twice() {
    let text = arena(&Folder::new(), "hungarian hungarian --games 6").stdout;
    assert!(text.contains("6 games on 6 maps"), "{text}");
    assert!(text.contains("hungarian #2 is the same bot as hungarian."), "{text}");
}

#[test]
fn two_versions_play_the_same_games_against_common_opponents() {
    let folder = Folder::new();
    let options = "--against hungarian greedy --players 2,4 --games 48 --export games.json --json";
    let results = arena(&folder, &format!("idle random {options}")).json();
    let (games, mut differences) = (exported(&folder), [0.0; 8]);
    for pair in games.chunks(2) {
        let seats = |game: &Value| game["seats"].as_array().unwrap().clone();
        let (new, old) = (seats(&pair[0]), seats(&pair[1]));
        assert_eq!(pair[0]["seed"], pair[1]["seed"]);
        let differing: Vec<_> =
            new.iter().zip(&old).filter(|(a, b)| a["bot"] != b["bot"]).collect();
        let [(a, b)] = differing[..] else { panic!("{pair:?}") };
        assert_eq!([&a["bot"], &b["bot"]], ["idle", "random"]);
        let lead = a["score"].as_f64().unwrap() - b["score"].as_f64().unwrap();
        differences[pair[0]["observation"].as_u64().unwrap() as usize - 1] +=
            lead / new.len() as f64;
    }
    assert_eq!(results["paired"]["maps"], 8);
    assert_eq!(results["paired"]["score"]["mean"], differences.iter().sum::<f64>() / 8.0);
}

#[test]
fn a_test_works_on_the_paired_difference() {
    let folder = Folder::new();
    for (bots, verdict) in [("idle random", "passed"), ("random idle", "failed")] {
        for measure in ["wins", "margin"] {
            let results =
                arena(&folder, &format!("{bots} --against greedy --sprt {measure} --json"));
            assert_eq!(results.json()["sprt"]["verdict"], verdict, "{bots} on {measure}");
        }
    }
    folder.run(SALTERN, &words("arena idle --against random")).fails(2, "compares two bots");
    folder.run(SALTERN, &words("arena idle hpt --against random --players 1")).fails(2, "2 or 4");
}

#[test]
fn a_bot_that_always_crashes_is_the_weaker_though_both_banks_are_empty() {
    let folder = Folder::new();
    let script = serde_json::json!({"name": "crash", "turns": ["", "", "", "", "", "", "", "", "", {"exit": 1}]});
    let bot = &folder.bots(&[script])[0];
    let command = format!(
        "arena {bot} novice --names new,old --against adept --sizes 32 --turns 200 --games 20 --seed 2"
    );
    let text = folder.run(SALTERN, &words(&command)).stdout;
    assert!(
        text.contains("new is weaker than old") && text.ends_with("Terminations: new 10.\n"),
        "{text}"
    );
    let results = folder.run(SALTERN, &["arena", "--json"]).json();
    assert_eq!(results["bots"][0]["relative_margin"]["mean"], -2.0);
    assert_eq!(results["worst_losses"][0]["scores"], serde_json::json!([0, 0]));
}

#[test]
fn paired_standings_follow_the_win_rate_and_a_report_has_every_bot_best_first() {
    let folder = Folder::new();
    let quick = "--sizes 16 --turns 100 --games 24 --seed 1";
    let text = folder
        .run(SALTERN, &words(&format!("arena random idle --against novice random {quick}")))
        .stdout;
    let rows = text.lines().skip_while(|&line| line != "Standings").skip(2).take(4);
    let rate = |row: &str| {
        row.split(" (").next().unwrap().rsplit(' ').next().unwrap().parse::<f64>().unwrap()
    };
    assert!(rows.map(rate).collect::<Vec<_>>().is_sorted_by(|a, b| a >= b), "{text}");

    let command = format!("arena random idle hpt novice {quick} --report r.html");
    let text = folder.run(SALTERN, &words(&command)).stdout;
    let names = text.lines().skip_while(|&line| line != "Standings").skip(2).take(4);
    let (page, names) =
        (folder.read("r.html"), Vec::from_iter(names.map(|row| row.split(' ').next().unwrap())));
    let places = names.iter().map(|name| page.find(&format!("Margins of {name}")).unwrap());
    assert!(places.collect::<Vec<_>>().is_sorted() && names[0] != "random", "{text}");
    assert!(names[1..].iter().all(|name| page.contains(&format!("The worst losses of {name}"))));
}
