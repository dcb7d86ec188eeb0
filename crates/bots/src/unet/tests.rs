use fastrand::Rng;
use saltern_game::{Cell, PlayerId, Setup};
use saltern_models::unet::Heads;

use super::{Homeward, Parameters, purchases, sample};
use crate::{
    parameters::ParameterSet,
    scenario::{Scenario, SetupChanges, board, board_on},
    view::PlayerView,
};

fn with(parameters: &str, setup: Setup) -> Scenario {
    Scenario::new("unet", parameters, setup)
}

/// The write-up's rules, with each miner wanting its likeliest move.
fn by_rules(setup: Setup) -> Scenario {
    let rules = include_str!("../../../../bench/unet/write-up.toml");
    with(&rules.replace("temperature = 1.0", "temperature = 0"), setup)
}

#[test]
fn the_shipped_network_finds_the_obvious_moves() {
    for (drawing, expected) in [
        (". . . . . . . \n A . . . a:100/800 . .", "o"),
        (". . . . . . . \n A . . . a:100 800 .", "e"),
        (". . . . 800 . . \n A . . . a:100 . .", "n"),
    ] {
        let scenario = with("temperature = 0", board_on(20, drawing).on_turn(200));
        assert_eq!(scenario.moves(), expected, "{drawing}");
    }
}

#[test]
fn moves_are_drawn_with_the_chances_of_the_policy() {
    let (chances, mut rng) = ([0.5, 0.3, 0.15, 0.05, 0.0f32], Rng::with_seed(1));
    let mut shares = [0.0; 5];
    for _ in 0..10_000 {
        let costs = sample(chances.map(libm::logf), 1.0, &mut rng);
        shares[(0..5).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap()] += 1e-4;
    }
    assert!(
        shares.iter().zip(chances).all(|(share, chance)| (share - chance).abs() < 0.015),
        "{shares:?}"
    );
}

#[test]
fn a_ship_returns_when_mining_would_fill_it_and_until_it_is_home() {
    assert_eq!(by_rules(board("A . a:899/400")).roles(), ["mining"]);
    let full = by_rules(board("A 900 a:900/400"));
    assert_eq!(full.roles(), ["returning"]);
    let home = full.after(2);
    assert_eq!((home.bank(), home.roles()), (770, vec!["mining".to_owned()]));
}

#[test]
fn the_way_home_is_the_one_with_less_halite() {
    assert_eq!(by_rules(board("A 300 \n 200 a:1000")).moves(), "w");
    assert_eq!(by_rules(board("A 200 \n 300 a:1000")).moves(), "n");
}

#[test]
fn ships_of_one_tree_leave_a_turn_apart_and_other_trees_do_not_wait() {
    let recalls = |turns_left: u32| {
        let state = board("a . A . a a a").on_turn(401 - turns_left).into_state();
        let (view, mut homeward) =
            (PlayerView { state: &state, me: PlayerId(0) }, Homeward::new(state.torus()));
        homeward.search(view, &Parameters::for_game(&Parameters::defaults(), &state));
        homeward.recalls(view, 4)
    };
    assert_eq!(recalls(9), [false; 4]);
    assert_eq!(recalls(8), [false, true, true, true]);
    assert_eq!(recalls(6), [true; 4]);
}

#[test]
fn all_cargo_is_banked_by_the_end() {
    let fleet = "A a:100 a:100 a:100 \n a:100 a:100 a:100 a:100 \n a:100 a:100 a:100 a:100";
    assert_eq!(by_rules(board(fleet).on_turn(385)).after(16).bank(), 1100);
}

#[test]
fn ships_ram_on_their_own_side_of_a_duel_and_keep_away_in_a_crowd() {
    assert_eq!(by_rules(board("A . a:50/200 b:900")).moves(), "e");
    assert_ne!(by_rules(board("A . a:950/100 b:900")).moves(), "e");
    assert_ne!(by_rules(board("A . a:50/200 b:900 B")).moves(), "e");
    assert_eq!(by_rules(board("A . a 900 b")).moves(), "e");
    assert_ne!(by_rules(board("A . a 900 b").with_four_players()).moves(), "e");
}

#[test]
fn the_rules_buy_ships_early_and_dropoffs_at_a_distance() {
    let buys = |turn, bank, distance: usize| {
        let drawing = format!("A {} a", ". ".repeat(distance - 1));
        let scenario = by_rules(board_on(200, &drawing).on_turn(turn).with_bank(bank));
        (scenario.spawns(), scenario.moves() == "c")
    };
    assert_eq!([buys(300, 1000, 3), buys(301, 1000, 3)], [(true, false), (false, false)]);
    assert_eq!([buys(99, 4800, 11), buys(99, 4800, 12)], [(true, false), (true, true)]);
    assert_eq!([buys(99, 3799, 12), buys(99, 3800, 12)], [(false, false), (false, true)]);
    assert_eq!(buys(201, 4800, 12), (true, false));
}

#[test]
fn the_heads_buy_what_they_believe_in_unless_it_is_next_door_or_the_fleet_is_small() {
    let state = board("A . a . . . . . . . a . a").on_turn(100).with_bank(5000).into_state();
    let buys = |sites: [f32; 3], spawn, site_fleet| {
        let p = Parameters { site_fleet, ..Parameters::for_game(&Parameters::defaults(), &state) };
        let heads = Heads { sites: sites.into(), spawn };
        let view = PlayerView { state: &state, me: PlayerId(0) };
        let purchases = purchases::decide(view, &p, 0, Some(&heads));
        let site = purchases.builder.and_then(|id| view.player().ship(id)).map(|ship| ship.cell);
        (site, purchases.spawn)
    };
    assert_eq!(buys([1.0, 0.0, 1.0], 0.0, 3), (Some(Cell::new(12, 0)), false));
    assert_eq!(buys([1.0, 0.0, 0.0], 1.0, 3), (None, true));
    assert_eq!(buys([1.0, 0.0, 1.0], 1.0, 4), (None, true));
}
