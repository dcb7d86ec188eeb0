use std::time::Duration;

use saltern_bots::BuiltIn;
use saltern_formats::{Opening, Recording, replay::Encoding};
use saltern_game::{
    Command::{self, Construct, Move},
    Direction::{East, West},
    Setup, ShipId,
};
use serde_json::{Value, json};

use super::*;

/// The replay of `turns` from a drawn position.
fn replay(drawing: &str, turns: &[[&[Command]; 2]]) -> Replay {
    let mut setup = Setup::drawn_on(16, 16, 0, drawing);
    setup.constants = setup.constants.with_turn_limit(turns.len() as u32);
    let mut recording = Recording::new(Opening::from_position(setup, 1).unwrap());
    recording.names = ["</script><b>", "b"].map(String::from).into();
    turns.iter().for_each(|orders| recording.step(orders));
    recording.to_replay(Duration::ZERO)
}

fn page_data(replay: &Replay) -> Value {
    serde_json::to_value(PageData::new(&GamePage::new(replay)).unwrap()).unwrap()
}

fn trip() -> Replay {
    replay("A a/100 b b B", &[[&[], &[]], [&[Move(ShipId(0), West)], &[]]])
}

#[test]
fn a_ship_has_its_mining_and_its_delivery() {
    let data = page_data(&trip());
    let expected = json!({
        "id": 0, "owner": 0, "first": 0, "cells": [1, 1, 0], "cargo": [0, 75, 0],
        "inspired": "111", "orders": "owo", "mined": [25, 0, 0], "bonus": [50, 0, 0],
        "deliveries": [[1, 68]], "fate": null,
    });
    assert_eq!(data["ships"][0], expected);
    assert_eq!(data["changes"], json!([[1, -25], []]));
    assert_eq!(data["players"][0]["bank"], json!([5000, 5000, 5068]));
    assert_eq!(data["ledger"][1]["amounts"][0], json!([0, 25, 25]));
}

#[test]
fn events_name_their_ships_with_the_cargo_after_fuel() {
    let orders: [&[Command]; 2] = [&[Move(ShipId(0), East)], &[Construct(ShipId(2))]];
    let data = page_data(&replay("A a:300/100 b:40 b:7 B", &[orders]));
    let expected = json!([
        { "kind": "dropoff", "moment": 0, "cell": 3, "beneficiary": 1, "ships": [{ "id": 2, "owner": 1, "cargo": 7 }] },
        { "kind": "collision", "moment": 0, "cell": 2, "beneficiary": null, "ships": [
            { "id": 0, "owner": 0, "cargo": 290 }, { "id": 1, "owner": 1, "cargo": 40 },
        ] },
    ]);
    assert_eq!(data["events"], expected);
    assert_eq!(data["ships"][0]["fate"], 1);
    assert_eq!(
        data["structures"][2],
        json!({ "owner": 1, "cell": 3, "since": 1, "shipyard": false })
    );
}

#[test]
fn a_terminated_player_is_marked() {
    let data = page_data(&replay("A a/9 B", &[[&[], &[]], [&[Construct(ShipId(9))], &[]]]));
    assert_eq!(
        [&data["players"][0]["terminated"], &data["players"][1]["terminated"]],
        [&json!(2), &Value::Null]
    );
}

#[test]
fn a_replay_of_other_rules_has_its_ships_and_a_reason_for_no_ledger() {
    let mut replay = trip();
    replay.engine_version = "0.5.beta".to_owned();
    let data = page_data(&replay);
    assert_eq!(data["ships"], page_data(&trip())["ships"]);
    assert_eq!(data["ledger"], json!([]));
    assert!(data["rejection"].as_str().unwrap().contains("other rules"));
}

#[test]
fn no_changed_number_in_a_readable_replay_causes_a_panic() {
    let text = String::from_utf8(trip().to_bytes(Encoding::Json)).unwrap();
    let mut shown = 0;
    // The cells of the map are many and alike, so only one of each run of them is changed.
    for (index, key) in
        text.match_indices("\":").filter(|(index, _)| !text[..*index].ends_with("},{\"energy"))
    {
        let (head, tail) = text.split_at(index + key.len());
        let rest = tail.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if rest.len() == tail.len()
            || head.ends_with("\"x\":")
            || head.ends_with("\"y\":")
            || head.ends_with("},{\"production\":")
        {
            continue;
        }
        for number in [0, 1, i64::MAX, i64::MIN] {
            if let Ok(replay) = Replay::from_bytes(format!("{head}{number}{rest}").as_bytes()) {
                shown += usize::from(PageData::new(&GamePage::new(&replay)).is_ok());
            }
        }
    }
    assert!(shown > 200, "only {shown} were readable");
}

#[test]
fn a_page_has_no_users_text_in_its_markup() {
    let page = GamePage {
        name: "<i>source".into(),
        flogs: vec![Flog::new("<u>log")],
        ..GamePage::new(&trip())
    }
    .to_html();
    for absent in ["</script><b>", "<i>source", "<u>log", "<!--"] {
        assert!(!page.contains(absent), "{absent}");
    }
    assert_eq!(page.matches("</script>").count(), 5);
}

#[test]
fn temporary_pages_do_not_pile_up_and_other_files_stay() {
    let (folder, replay) = (tempfile::tempdir().unwrap(), trip());
    let own = folder.path().join("saltern-page-mine.html");
    std::fs::write(&own, "kept").unwrap();
    let files_after = |name: usize| {
        let page = GamePage { name: name.to_string(), ..GamePage::new(&replay) };
        let mut opened = PathBuf::new();
        let open = |path: &Path| {
            assert!(std::fs::read_to_string(path).unwrap().contains("data-analysis-address"));
            opened = path.to_owned();
        };
        page.write_temporary(folder.path(), open).unwrap();
        assert!(std::fs::read_to_string(opened).unwrap() == page.to_html());
        folder.path().read_dir().unwrap().count()
    };
    // The pages, one script, and the user's file.
    assert_eq!([0, 0, 1, 2, 3, 4, 5, 6].map(files_after), [3, 3, 4, 5, 6, 7, 7, 7]);
    assert!(own.exists());
}

#[test]
fn a_page_reviews_the_seats_that_it_is_told_to() {
    let replay = trip();
    for (reviewed, seats) in [
        (Reviewed::Everyone, vec![0, 1]),
        (Reviewed::Seat(PlayerId(1)), vec![1]),
        (Reviewed::Nobody, vec![]),
    ] {
        let analysis = json!(GamePage { reviewed, ..GamePage::new(&replay) }.analysis());
        for part in ["reviews", "champion"] {
            let found =
                analysis[part].as_array().unwrap().iter().map(|review| review["seat"].clone());
            assert_eq!(Value::from_iter(found), json!(seats), "{part}");
        }
        assert_eq!(analysis["chances"][0][2], 1000);
    }
}

#[test]
fn the_champion_would_give_the_orders_that_it_gave() {
    let mut opening = Opening::standard(16, 2, 1).unwrap();
    let mut setup = opening.state.to_setup();
    setup.constants = setup.constants.with_turn_limit(150);
    opening.state = setup.into_state();
    let mut game = Recording::new(opening);
    let start = |(name, seat)| BuiltIn::named(name).unwrap().start(game.state(), PlayerId(seat));
    let mut bots = [("random", 0), ("champion", 1)].map(start);
    while !game.game().is_over() {
        let orders = bots.each_mut().map(|bot| bot.play(game.state()));
        game.step(&orders);
    }
    let replay = game.to_replay(Duration::ZERO);
    let champion = json!(champion::orders(&replay, &[PlayerId(0), PlayerId(1)]).0);
    let agrees = |ship: &Value| {
        let advised = &champion[ship["owner"].as_u64().unwrap() as usize]["ships"];
        let advised = advised[ship["id"].to_string()]["orders"].as_str().unwrap_or_default();
        ship["orders"].as_str().unwrap().starts_with(advised)
    };
    let ships = page_data(&replay)["ships"].take();
    let fleet =
        |seat: u8| ships.as_array().unwrap().iter().filter(move |ship| ship["owner"] == seat);
    assert!(fleet(1).count() > 0 && fleet(1).all(agrees));
    assert!(!fleet(0).all(agrees));
}
