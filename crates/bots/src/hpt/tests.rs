use saltern_game::{Cell, Halite, Setup};

use crate::{
    Topic,
    scenario::{Scenario, SetupChanges, board, board_on},
};

fn scenario(setup: Setup) -> Scenario {
    Scenario::new("hpt", "", setup)
}

fn target(setup: Setup) -> (u8, u8) {
    scenario(setup).targets()[0]
}

#[test]
fn a_ship_takes_the_most_halite_per_turn() {
    assert_eq!(target(board("A/a 300 . . . . . . 900")), (1, 0));
    assert_eq!(target(board("A/a 100 . . . . . . 900")), (8, 0));
}

#[test]
fn inspiration_triples_a_cell() {
    assert_eq!(target(board("500 . . A/a . . 200 . . . b")), (0, 0));
    assert_eq!(target(board("500 . . A/a . . 200 . . b b")), (6, 0));
}

#[test]
fn a_rich_neighbourhood_adds_to_a_cell() {
    assert_eq!(target(board("300 . . . A/a . . . 290")), (0, 0));
    assert_eq!(target(board("300 . . . A/a . . . 290 290")), (8, 0));
}

#[test]
fn the_way_home_counts_as_much_as_the_ship_is_full() {
    assert_eq!(target(board("A . 300 . . a . . 400")), (8, 0));
    assert_eq!(target(board("A . 300 . . a:500 . . 400")), (2, 0));
}

#[test]
fn with_four_players_longer_stays_make_a_trip_worth_while() {
    let choice = || board("A . a:20/100 . . . . . . 600");
    assert_eq!(target(choice()), (2, 0));
    assert_eq!(target(choice().with_four_players()), (9, 0));
}

#[test]
fn with_four_players_plain_halite_gets_a_bonus() {
    let choice = || board("600 . . . . . . . A/a . . . . . . . 190 . . b b").with_four_players();
    let unbiased = "uninspired_boost = 1";
    assert_eq!(Scenario::new("hpt", unbiased, choice()).targets(), [(16, 0)]);
    assert_eq!(target(choice()), (0, 0));
}

#[test]
fn targets_are_assigned_for_the_best_total() {
    assert_eq!(scenario(board("A . 300 . a . 400 a:1")).targets(), [(2, 0), (6, 0)]);
}

#[test]
fn moves_are_assigned_so_that_ships_swap_and_never_meet() {
    assert_eq!(scenario(board("A/a a:990 900")).moves(), "ew");
    assert_eq!(scenario(board("a:990 A a:990")).moves().matches(['e', 'w']).count(), 1);
}

#[test]
fn a_ship_without_fuel_is_forced_to_mine() {
    let stuck = scenario(board("A a:5/60 900"));
    assert_eq!((stuck.roles(), stuck.moves()), (vec!["refuelling".into()], "o".into()));
}

#[test]
fn a_ship_returns_when_full_and_sooner_at_the_door() {
    assert_eq!(scenario(board_on(500, "A . . a:950")).roles(), ["returning"]);
    assert_eq!(scenario(board_on(500, "A . . a:910")).roles(), ["exploring"]);
    assert_eq!(scenario(board_on(500, "A . a:910")).roles(), ["returning"]);
    assert_eq!(scenario(board_on(900, "A . . . . a:950")).after(3).roles(), ["returning"]);
}

#[test]
fn with_four_players_ships_return_lighter_from_an_empty_map() {
    let map = |halite| board_on(halite, "A . . a:800");
    assert_eq!(scenario(map(200).with_four_players()).roles(), ["exploring"]);
    assert_eq!(
        scenario(map(200).with_four_players()).then(map(20).with_four_players()).roles(),
        ["returning"]
    );
    assert_eq!(scenario(map(200)).then(map(20)).roles(), ["exploring"]);
}

#[test]
fn the_final_recall_banks_every_cargo() {
    let fleet = || board_on(9, "a:300 a:300 A a:300 a:300 \n . a:300 a:300 a:300");
    assert!(scenario(fleet().on_turn(380)).roles().iter().all(|role| role == "exploring"));
    assert!(scenario(fleet().on_turn(398)).after(3).bank() >= 2100);
}

/// Twelve ships on the edge of a rich patch around (12, 9).
fn settlers() -> Setup {
    let fleet = ". . . . . . . . . a a a a a a \n";
    board_on(30, &format!("A \n . \n . \n . \n . \n . \n {fleet} {fleet}")).with_patch(
        (12, 9),
        5,
        400,
    )
}

fn has_builder(scenario: &Scenario) -> bool {
    scenario.roles().contains(&"building".into())
}

#[test]
fn a_builder_hunts_for_the_richest_cell_and_builds_once_it_can_pay() {
    let hunting = scenario(settlers().with_patch((12, 9), 0, 900).with_bank(2000));
    assert_eq!(hunting.cells(Topic::Dropoff), [(12, 9)]);
    assert!(!hunting.moves().contains('c') && !hunting.spawns());
    assert_eq!(scenario(settlers().with_bank(3600)).after(1).dropoffs().len(), 1);
}

#[test]
fn a_zone_wraps_round_the_map() {
    let fleet = "a a a a a a \n a a a a a a \n";
    let mut corner = board_on(30, fleet).with_patch((0, 0), 4, 400);
    corner.players[0].shipyard = Cell::new(12, 12);
    assert!(has_builder(&scenario(corner.clone())));
    // The quarter of the patch on this side of the edges is not enough.
    let torus = corner.halite.torus();
    torus
        .cells()
        .filter(|cell| cell.x > 16 || cell.y > 16)
        .for_each(|cell| corner.halite[cell] = 30);
    assert!(!has_builder(&scenario(corner)));
}

#[test]
fn a_dropoff_needs_a_zone_ships_room_and_time() {
    assert!(has_builder(&scenario(settlers())));
    assert!(!has_builder(&scenario(settlers().on_turn(330))));
    assert!(!has_builder(&scenario(settlers().with_patch((12, 9), 5, 150))));
    let below_average = settlers().with_patch((0, 0), 32, 600).with_patch((12, 7), 12, 300);
    assert!(!has_builder(&scenario(below_average)));
    let mut few = settlers();
    few.players[0].ships.truncate(11);
    assert!(!has_builder(&scenario(few)));
    let mut near = settlers();
    near.players[0].shipyard = Cell::new(12, 9);
    assert!(!has_builder(&scenario(near)));
    for parameters in ["zone_friends = 12", "zone_halite = 340\nzone_cells = 25"] {
        assert!(!has_builder(&Scenario::new("hpt", parameters, settlers())));
    }
}

/// Whether the bot spawns on `turn`, after turns in which its only ship mined `amounts`.
fn spawns_after(amounts: impl IntoIterator<Item = Halite>, turn: u32) -> bool {
    let position = |halite| board(&format!("A . a/{halite}")).with_bank(1000).on_turn(turn);
    let mut left = 1000;
    let start = scenario(position(left));
    let seen = amounts.into_iter().fold(start, |scenario, amount| {
        left -= amount;
        scenario.then(position(left))
    });
    seen.spawns()
}

#[test]
fn a_ship_is_bought_if_the_mining_rate_would_pay_for_it() {
    assert!(spawns_after([], 50));
    assert!(spawns_after([6; 30], 200));
    assert!(!spawns_after([4; 30], 200));
    assert!(!spawns_after([6; 30], 250));
    assert!(!spawns_after([30; 30], 320));
}

#[test]
fn a_falling_rate_is_extrapolated() {
    assert!(!spawns_after([20; 10].into_iter().chain([6; 20]), 200));
}

#[test]
fn enemies_are_avoided_early_and_passed_later() {
    let passing = |turn| scenario(board("A . . a:990 \n . . b:990").on_turn(turn)).moves();
    assert_ne!(passing(10), "w");
    assert_eq!(passing(200), "w");
}

#[test]
fn a_laden_miner_flees_from_an_empty_enemy() {
    assert_ne!(scenario(board("A . . a:600/900 b")).moves(), "o");
    assert_eq!(scenario(board("A . . a:600/900 b:600")).moves(), "o");
}

#[test]
fn an_attack_needs_a_richer_enemy_and_a_majority() {
    let role = |drawing| scenario(board(drawing).on_turn(200)).roles().remove(0);
    assert_eq!(role("A . a b:500 . a"), "attacking");
    assert_eq!(role("A . a:450 b:500 . a"), "exploring");
    assert_eq!(role("A . a b:500 b a"), "exploring");
    assert_eq!(scenario(board("A . a b:500 . a").on_turn(200)).moves().chars().next(), Some('e'));
}

#[test]
fn with_four_players_attacks_wait_until_the_map_is_nearly_empty() {
    let map = |halite| board_on(halite, "A . a/0 b:500 . a a").with_four_players().on_turn(300);
    assert_eq!(scenario(map(100)).then(map(50)).roles()[0], "exploring");
    assert_eq!(scenario(map(100)).then(map(20)).roles()[0], "attacking");
}
