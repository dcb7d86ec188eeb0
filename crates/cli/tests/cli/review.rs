//! `saltern review`, `saltern show` and `saltern train value`

use serde_json::Value;

use crate::support::{Folder, Run, SALTERN, conformance, words};

fn saltern(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(arguments))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Runs the command of each example, which must draw its turn and its ship.
fn assert_examples_open(folder: &Folder, review: &Value) {
    let examples: Vec<_> =
        list(&review["findings"]).iter().map(|finding| &finding["examples"][0]).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let shown = saltern(folder, &example["command"].as_str().unwrap()["saltern ".len()..]);
        assert!(
            shown.stdout.starts_with(&format!("Turn {} of", example["turn"])),
            "{}",
            shown.stderr
        );
    }
}

#[test]
fn one_game_is_reviewed_for_its_loser_with_the_documented_keys() {
    let folder = Folder::new();
    saltern(&folder, "play novice random --size 16 --seed 1 --turns 120 --replay game.hlt");
    let review = saltern(&folder, "review game.hlt --json").json();
    let (game, finding) = (&review["games"][0], &review["findings"][0]);
    assert_eq!((&game["replay"], &game["seat"]), (&"game.hlt".into(), &1.into()));
    assert_eq!(game["findings"], review["findings"]);
    assert!(
        list(&review["findings"]).is_sorted_by_key(|finding| -finding["cost"].as_i64().unwrap())
    );
    assert!(finding["kind"].is_string() && finding["advice"].is_string());
    let example = &finding["examples"][0];
    assert!(["replay", "turn", "x", "y", "ship"].iter().all(|key| example.get(key).is_some()));
    assert_eq!(list(&game["evaluation"]).len(), 121);
    for (entry, turn) in list(&game["evaluation"]).iter().zip(1..) {
        let total: f64 =
            list(&entry["win_chance"]).iter().map(|chance| chance.as_f64().unwrap()).sum();
        assert!(
            entry["turn"] == turn && (total - 1.0).abs() < 1e-4 && list(&entry["score"]).len() == 2
        );
    }
    assert_examples_open(&folder, &review);

    let text = saltern(&folder, "review game.hlt --player novice").stdout;
    assert!(text.starts_with("novice came first with "), "{text}");
    saltern(&folder, "review game.hlt --player nobody").fails(2, "they have random, novice");
}

#[test]
fn a_database_is_reviewed_without_saved_replays() {
    let folder = Folder::new();
    saltern(&folder, "arena random novice --sizes 16 --turns 80 --games 2 --seed 1 --jobs 1");
    let review = saltern(&folder, "review arena.db --json").json();
    assert_eq!((&review["player"], list(&review["games"]).len()), (&"random".into(), 2));
    assert_examples_open(&folder, &review);
    saltern(&folder, "review arena.db --run 9").fails(2, "no games of run 9");
}

#[test]
fn a_bot_climbs_until_it_loses_and_only_those_games_are_kept() {
    let folder = Folder::new();
    folder.write("light.toml", "full_cargo = 150");
    let climb =
        "review --bot novice@light.toml --games 2 --sizes 24 --turns 150 --seed 1 --json --quick";
    let review = saltern(&folder, climb).json();
    let standing = &review["standing"];
    assert_eq!((&standing["above"], &standing["below"]), (&"random".into(), &"novice".into()));
    assert_eq!(folder.game_files().len(), 2);
    assert_examples_open(&folder, &review);
}

#[test]
fn experiments_follow_the_findings_by_falling_gain() {
    let folder = Folder::new();
    let command = "review --bot novice --against adept --games 2 --sizes 16 --turns 80 --seed 1";
    let review = saltern(&folder, &format!("{command} --json --brief --report page.html")).json();
    let experiments = list(&review["experiments"]);
    let mut parts: Vec<_> =
        experiments.iter().map(|result| result["part"].as_str().unwrap()).collect();
    let first = format!("\n1. {}: ", parts[0]);
    parts.sort_unstable();
    assert_eq!(parts, ["dropoffs", "ending", "fights", "hauling", "mining", "spawns"]);
    let figures = |result: &Value| ["low", "gain", "high"].map(|key| result[key].as_i64().unwrap());
    assert!(experiments.is_sorted_by_key(|result| -figures(result)[1]));
    assert!(
        experiments
            .iter()
            .all(|result| figures(result).is_sorted() && result["games"].as_u64() >= Some(2))
    );
    assert!(
        review.get("games").is_none() && review["gap"].is_i64() && review["findings"].is_array()
    );
    let page = folder.read("page.html");
    assert!(page.contains("data-part=\"mining\"") && page.contains("review-1.hlt, turn "));

    let [whole, quick] =
        ["", " --quick"].map(|flag| saltern(&folder, &format!("{command}{flag}")).stdout);
    assert!(whole.contains(&first) && !quick.contains("taking over"), "{whole}");
}

#[cfg(unix)]
#[test]
fn a_shell_bot_is_taken_over_while_its_folder_changes() {
    let folder = Folder::new();
    folder.write(
        "bot.sh",
        format!("echo game >> bot.sh.log; echo '#' >> bot.sh; exec {SALTERN} bot novice\n"),
    );
    let terms = words(
        "--against idle --games 1 --sizes 12 --turns 40 --seed 1 --no-timeout --json --brief",
    );
    let review = |bot: &str| {
        folder
            .run(SALTERN, &[&words("review --bot")[..], &[bot.to_owned()], &terms].concat())
            .json()
    };
    let gains = |review: Value| {
        list(&review["experiments"]).iter().map(|result| result["gain"].clone()).collect::<Vec<_>>()
    };
    let (outside, inside) = (gains(review("sh bot.sh")), gains(review("novice")));
    assert!(outside.len() == 6 && outside == inside, "{outside:?} {inside:?}");
}

#[test]
fn a_graded_bot_is_rated_near_its_own_rating() {
    let folder = Folder::new();
    let rating = saltern(&folder, "rate apprentice --games 30 --sizes 32 --seed 1 --json").json();
    let known = saltern_bots::BuiltIn::named("apprentice").unwrap().rating().unwrap();
    let [low, high] = ["low", "high"].map(|key| rating[key].as_f64().unwrap());
    assert!(
        (low..high).contains(&known) && high - low < 400.0 && rating["games"] == 30,
        "{rating}"
    );
    saltern(&folder, "rate novice --players 4").fails(2, "ratings are of duels");
}

#[cfg(unix)]
#[test]
fn a_crash_is_quoted() {
    let folder = Folder::new();
    let bot = "echo bot; sleep 0.2; echo out of cheese >&2; exit 3";
    let arguments = words("--against idle --games 1 --sizes 8 --no-timeout");
    let run =
        folder.run(SALTERN, &[words("review --bot"), vec![bot.to_owned()], arguments].concat());
    let text = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let quoted = text.split_once("1. Is terminated").map(|(_, finding)| finding);
    assert!(quoted.is_some_and(|text| text.contains("out of cheese")), "{text}{}", run.stderr);
}

#[test]
fn every_unusual_official_game_is_reviewed() {
    let folder = Folder::new();
    let paths =
        ["errors", "games/odd_nonsquare.hlt", "games/turn_limit_zero.hlt", "games/capture_tie.hlt"];
    let paths = paths.map(|part| conformance(part).display().to_string());
    let review =
        folder.run(SALTERN, &[&words("review --player 0 --json")[..], &paths].concat()).json();
    assert!(list(&review["games"]).len() > 40 && list(&review["omitted"]).is_empty());
    assert_eq!(review["findings"][0]["kind"], "terminated");
}

#[test]
fn a_replay_under_other_rules_gets_a_note_and_a_broken_one_is_named() {
    let folder = Folder::new();
    saltern(&folder, "play random novice --size 16 --seed 1 --turns 60 --replay game.json");
    let replay = folder.read("game.json");
    folder.write("old.json", replay.replace("1.2.2.finals", "0.5.beta"));
    folder.write("cut.hlt", &replay[..900]);
    let run = saltern(&folder, "review old.json cut.hlt --player 0 --json");
    run.fails(2, "cut.hlt: not reviewed: ");
    let game = run.json()["games"][0].take();
    assert!(game["notes"][0].as_str().unwrap().contains("cannot be re-simulated"));
    let same = saltern(&folder, "review game.json --player 0 --json").json();
    assert_eq!(game["evaluation"], same["games"][0]["evaluation"]);
}

#[test]
fn show_draws_the_ships_with_their_orders() {
    let folder = Folder::new();
    let game = conformance("games/collision_2way.hlt").display().to_string();
    let show = |arguments: &str| {
        folder.run(SALTERN, &[vec!["show".into(), game.clone()], words(arguments)].concat())
    };
    let first = show("--turn 1").stdout;
    assert!(
        first.contains("a>1 b<1") && first.contains("Ships 2 and 3 sink at (5, 8)."),
        "{first}"
    );
    let close = show("--turn 1 --ship 0").stdout;
    assert!(close.contains("a>100") && close.ends_with("Ship 0, turns 1 to 1: [>]\n"), "{close}");
    show("--turn 0").fails(2, "there is no turn 0");
    show("--turn 2 --ship 99").fails(2, "there is no ship 99 on turn 2");
    show("--turn 2 --around 200,0").fails(2, "(200, 0) is not on its map");
}

#[test]
fn the_evaluation_is_refitted_and_writes_over_nothing_else() {
    let folder = Folder::new();
    for seed in 1..=3 {
        saltern(
            &folder,
            &format!("play novice random --size 16 --turns 60 --seed {seed} --replay {seed}.hlt"),
        );
    }
    let fitted = saltern(&folder, "train value . -o value.safetensors --epochs 60 --json").json();
    assert!(fitted["test"][0]["brier"][2].as_f64().unwrap() < 0.25, "{fitted}");
    let again = saltern(&folder, "train value --weights value.safetensors --test 2.hlt --json");
    assert_eq!(again.json(), fitted);
    let folded = saltern(&folder, "train value . -o value.safetensors --folds 2 --json").json();
    let games = |report: &Value| report["test"][0]["games"].as_u64().unwrap();
    assert!(games(&folded) > games(&fitted), "every replay is judged: {folded}");
    folder.write("bot.py", "print()");
    saltern(&folder, "train value . -o bot.py").fails(2, "is no earlier value model");
}
