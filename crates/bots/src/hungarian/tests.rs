use saltern_game::Setup;

use crate::{
    Topic,
    scenario::{Scenario, SetupChanges, board, board_on},
};

fn scenario(setup: Setup) -> Scenario {
    Scenario::new("hungarian", "", setup)
}

#[test]
fn a_path_goes_round_dear_fuel() {
    let way = scenario(board("A 900 900 900 900 a:990")).cells(Topic::Path);
    assert!(way.iter().all(|&(x, y)| y != 0 || !(1..=4).contains(&x)), "{way:?}");
    assert_eq!(scenario(board("A 90 90 90 90 a:990")).moves(), "w");
}

#[test]
fn a_path_goes_round_traffic() {
    assert_eq!(scenario(board("A a/900 \n . a:990")).moves(), "ow");
    assert_eq!(scenario(board("A . \n a/900 a:990")).moves(), "on");
}

#[test]
fn only_a_ship_with_more_to_lose_fears_an_enemy() {
    let laden = scenario(board("A . . . . a:990 \n . . . . b:100"));
    assert_eq!(laden.moves(), "n");
    assert!(laden.cells(Topic::Danger).contains(&(4, 0)));
    assert_eq!(scenario(board("A . . 900 . a \n . . . . b:990").with_four_players()).moves(), "w");
}

#[test]
fn an_enemy_at_our_door_is_ignored() {
    assert_eq!(scenario(board("A/b a:990")).moves(), "w");
}

#[test]
fn a_ship_takes_the_best_rate_and_not_the_most_halite() {
    assert_eq!(scenario(board("A/a 300 . . . . . . 500")).targets(), [(1, 0)]);
    assert_eq!(scenario(board("A/a 100 . . . . . . 900")).targets(), [(8, 0)]);
}

#[test]
fn a_good_neighbour_adds_to_a_cell() {
    assert_eq!(scenario(board("200 . . . . A/a . . . . 200 220")).targets()[0].0 / 10, 1);
}

#[test]
fn halite_beyond_the_search_is_found() {
    assert_eq!(scenario(board("A/a").with_patch((15, 15), 0, 900)).targets(), [(15, 15)]);
}

#[test]
fn inspiration_multiplies_a_cell() {
    assert_eq!(scenario(board("400 A/a 200 . . . b")).targets(), [(0, 0)]);
    assert_eq!(scenario(board("400 A/a 200 . . b b")).targets(), [(2, 0)]);
}

#[test]
fn a_cell_under_an_enemy_is_marked_down() {
    assert_eq!(scenario(board("300 . . A/a . . 700")).targets(), [(6, 0)]);
    assert_eq!(scenario(board("300 . . A/a . . b/700")).targets(), [(0, 0)]);
}

#[test]
fn the_trip_home_counts() {
    assert_eq!(scenario(board("A . 400 . . a:400 . . 440")).targets(), [(2, 0)]);
}

#[test]
fn no_destination_is_chosen_twice() {
    assert_eq!(scenario(board("A 300 . a . a . 400")).targets(), [(1, 0), (7, 0)]);
    assert_eq!(scenario(board("A 100 . a 900 a:9")).targets(), [(1, 0), (4, 0)]);
}

#[test]
fn a_laden_enemy_in_friendly_territory_is_cut_off() {
    let hunt = || board("A . . . . . . . \n . . . . a . . . \n . . . a b:900 . . . \n . . . a");
    let mut targets = scenario(hunt()).targets();
    targets.sort_unstable();
    assert_eq!(targets, [(4, 2), (4, 3), (5, 2)]);
    let keeps_peace = |setup: Setup| scenario(setup.with_patch((1, 1), 1, 20)).targets()[0].0 < 3;
    assert!(keeps_peace(hunt().with_four_players()));
    assert!(!keeps_peace(hunt().with_four_players().on_turn(320)));
    assert!(keeps_peace(board("A . . . . \n . . . . a \n . . . . b:900 b")));
}

#[test]
fn a_ship_returns_when_full_or_when_the_trip_pays_better() {
    assert_eq!(scenario(board_on(900, "A . . a:960")).roles(), ["returning"]);
    assert_eq!(scenario(board_on(900, "A . . a:600")).roles(), ["mining"]);
    assert_eq!(scenario(board_on(100, "A . . a:600")).roles(), ["returning"]);
    assert_eq!(scenario(board_on(100, "A . . a:400")).roles(), ["mining"]);
}

#[test]
fn a_return_lasts_until_the_ship_is_home() {
    let scenario = scenario(board_on(900, "A . . a:960")).after(2);
    assert_eq!(scenario.roles(), ["returning"]);
    assert_eq!(scenario.after(1).roles(), ["mining"]);
}

#[test]
fn the_shipyard_counts_as_farther_early_on() {
    let home = |turn| scenario(board("A . . a:990 . . . . A+").on_turn(turn)).targets();
    assert_eq!(home(100), [(8, 0)]);
    assert_eq!(home(200), [(0, 0)]);
}

#[test]
fn ships_swap_and_never_meet() {
    assert_eq!(scenario(board("A/a a:990 900")).moves(), "ew");
    assert_eq!(scenario(board("a:990 A a:990")).moves().matches(['e', 'w']).count(), 1);
}

#[test]
fn a_ship_with_nothing_left_to_earn_defends() {
    let late =
        |turn| scenario(board_on(20, "A . a . . b:900/0 b").with_four_players().on_turn(turn));
    assert_eq!(late(100).roles(), ["mining"]);
    assert_eq!((late(390).roles(), late(390).targets()), (vec!["defending".into()], vec![(5, 0)]));
}

#[test]
fn the_final_recall_banks_every_cargo() {
    let fleet = || board_on(9, "a:300 a:300 A a:300 a:300 \n . a:300 a:300 a:300");
    assert!(scenario(fleet().on_turn(380)).roles().iter().all(|role| role == "mining"));
    assert!(scenario(fleet().on_turn(398)).after(3).bank() >= 2100);
}

#[test]
fn a_ship_is_bought_while_it_pays_or_we_are_behind() {
    let spawns =
        |drawing, turn| scenario(board_on(50, drawing).with_bank(1000).on_turn(turn)).spawns();
    assert!(spawns("A a a b", 100));
    assert!(!spawns("A a a b", 250));
    assert!(spawns("A a b b", 250));
    assert!(!spawns("A a b b", 320));
    assert!(!spawns("b b b b b b a a a a a A", 250));
}

#[test]
fn we_keep_up_with_the_median_fleet_early_and_the_smallest_later() {
    let spawns = |drawing, turn| scenario(board(drawing).with_bank(1000).on_turn(turn)).spawns();
    assert!(spawns("A a a b c c c d d d", 150));
    assert!(!spawns("A a a b c c c d d d", 170));
    assert!(spawns("A a a b b c c c d d d", 170));
}

/// Ten laden ships far from home, on the edge of a rich patch around (12, 9).
fn settlers() -> Setup {
    let fleet = ". . . . . . . . . . a:700 a:700 a:700 a:700 a:700 \n";
    board_on(30, &format!("A \n . \n . \n . \n . \n {fleet} {fleet}")).with_patch((12, 9), 5, 400)
}

#[test]
fn a_dropoff_is_planned_on_the_densest_halite_and_built_by_the_first_to_arrive() {
    let planned = scenario(settlers()).then(settlers().with_bank(3500));
    assert_eq!(planned.cells(Topic::Dropoff), [(12, 9)]);
    assert_eq!(planned.after(12).dropoffs().len(), 1);
}

#[test]
fn funds_are_held_back_for_a_planned_dropoff() {
    let spawns = |bank| scenario(settlers()).then(settlers().with_bank(bank)).spawns();
    assert!(!spawns(3500));
    assert!(spawns(5000));
}

#[test]
fn a_planned_dropoff_drifts_one_step_a_turn() {
    let shifted = || settlers().with_patch((17, 9), 3, 1000);
    let planned = scenario(settlers()).then(settlers()).then(shifted());
    assert_eq!(planned.cells(Topic::Dropoff), [(13, 9)]);
    assert_eq!(planned.then(shifted()).cells(Topic::Dropoff), [(14, 9)]);
}

#[test]
fn a_dropoff_needs_ships_halite_room_control_and_time() {
    let plans = |parameters: &str, setup: Setup| {
        let scenario = Scenario::new("hungarian", parameters, setup.clone()).then(setup);
        !scenario.cells(Topic::Dropoff).is_empty()
    };
    assert!(plans("", settlers()));
    assert!(!plans("", settlers().on_turn(330)));
    assert!(!plans("", settlers().with_patch((12, 9), 5, 60)));
    assert!(!plans("dropoff_customers = 11", settlers()));
    let mut few = settlers();
    few.players[0].ships.truncate(8);
    assert!(!plans("", few));
    let mut near = settlers();
    near.players[0].shipyard = saltern_game::Cell::new(12, 9);
    assert!(!plans("", near));
    let mut overrun = settlers();
    let horde = board(&format!(
        "{} {}",
        ". \n".repeat(7),
        ". . . . . . . b b b b b b b b b b b \n".repeat(6)
    ));
    overrun.players[1].ships.clone_from(&horde.players[1].ships);
    overrun.players[1].ships.iter_mut().for_each(|ship| ship.id.0 += 100);
    assert_ne!(scenario(overrun.clone()).then(overrun).cells(Topic::Dropoff), [(12, 9)]);
}
