use saltern_game::{Game, Halite, Setup, Turn};

use super::*;
use crate::{
    BuiltIn,
    definition::Definition,
    parameters::ParameterSet,
    scenario::{Scenario, SetupChanges, board},
};

/// What a bot deposits in the study's game, on average over the first maps.
fn mean_deposit(name: &str) -> Halite {
    let (bot, me) = (BuiltIn::named(name).unwrap(), PlayerId(0));
    let deposit = |seed| {
        let mut setup = Setup::standard(32, 2, seed).unwrap();
        setup.constants = setup.constants.with_turn_limit(300);
        let mut game = Game::new(setup.into_state(), seed);
        let mut bot = bot.start(game.state(), me);
        while !game.is_over() {
            game.step(&[bot.play(game.state()), Vec::new()]);
            assert_eq!(game.state().ships().count(), 1);
        }
        game.deposited(me)
    };
    (1..=20).map(deposit).sum::<Halite>() / 20
}

#[test]
fn the_shipped_bots_keep_their_order() {
    let [greedy, genetic, svm, dqn, planner] =
        ["greedy", "genetic", "svm", "dqn", "planner"].map(mean_deposit);
    let all = [greedy, genetic, svm, dqn, planner];
    assert!(10 * svm > 9 * greedy && genetic.min(dqn) > svm.max(greedy).max(7000), "{all:?}");
    assert!(10 * planner > 11 * genetic && planner > dqn, "{all:?}");
}

#[test]
fn greedy_does_as_the_paper_says() {
    for (drawing, expected) in [
        ("A . a:500/100 900", "o"),
        ("A 300 a:500/99 301", "e"),
        ("A 301 a:500/99 300", "w"),
        ("A . a:999/500 900", "o"),
        ("A . a:1000/500 900", "w"),
        ("A . a:8/99 900", "o"),
    ] {
        assert_eq!(Scenario::new("greedy", "", board(drawing)).moves(), expected, "{drawing}");
    }
}

#[test]
fn a_returning_ship_passes_rich_cells_though_it_is_no_longer_full() {
    assert_eq!(Scenario::new("greedy", "", board("A 500 a:1000/500")).after(2).bank(), 900);
}

#[test]
fn a_ship_is_bought_only_when_there_is_none() {
    assert!(Scenario::new("greedy", "", board("A").with_bank(1000)).spawns());
    assert!(!Scenario::new("greedy", "", board("A").with_bank(999)).spawns());
    assert!(!Scenario::new("greedy", "", board("A . a").with_bank(5000)).spawns());
}

#[test]
fn an_enemy_is_rammed_only_on_our_shipyard() {
    assert_eq!(Scenario::new("greedy", "", board("A b a:1000")).moves(), "o");
    assert_eq!(Scenario::new("greedy", "", board("A/b a:1000")).moves(), "w");
}

#[test]
fn genetic_takes_the_nearest_cell_that_is_rich_enough_and_comes_home_at_the_end() {
    assert_eq!(Scenario::new("genetic", "", board("900 . . a 400 . A")).moves(), "e");
    assert_eq!(Scenario::new("genetic", "", board("900 . . a 20 . A")).moves(), "w");
    let laden = || board("A . a:700/400");
    assert_eq!(Scenario::new("genetic", "", laden()).moves(), "o");
    assert_eq!(Scenario::new("genetic", "", laden().on_turn(399)).moves(), "w");
}

#[test]
fn the_planner_finds_the_best_last_trip() {
    // Two turns out, two of mining and two back: 200 + 150, less 45 to leave the cell.
    let scenario = Scenario::new("planner", "", board("100 A/a . 800").on_turn(395));
    assert_eq!(scenario.after(6).bank(), 305);
}

#[test]
fn the_planner_goes_round_a_ship() {
    let scenario = Scenario::new("planner", "", board("A b a:1000").on_turn(397));
    assert_eq!(scenario.after(4).bank(), 1000);
}

#[test]
fn every_step_of_a_plan_is_as_the_engine_plays_it() {
    let mut state = Setup::standard(32, 2, 3).unwrap().into_state();
    let planner = BuiltIn::named("planner").unwrap();
    let mut bot =
        Planner::start(&ParameterSet::for_game(planner.parameters(), &state), &state, PlayerId(0));
    let mut turn = Turn::new(&state);
    for _ in 0..300 {
        state.step(&[bot.play(&state)], &mut turn);
    }
    assert!(!bot.policy.disturbed && state.player(PlayerId(0)).bank > 9000);
}

#[test]
fn weights_load_from_a_file_and_only_into_their_own_bot() {
    let file = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/data/svm.safetensors"));
    let [mut svm, mut dqn] = ["svm", "dqn"].map(|name| BuiltIn::named(name).unwrap());
    svm.load(file).unwrap();
    assert_eq!(svm.weights_files(), [file]);
    let refusal = dqn.load(file).unwrap_err().to_string();
    assert!(
        refusal.ends_with("svm.safetensors: the weights are for \"svm\", not dqn"),
        "{refusal}"
    );
    assert!(dqn.weights_files().is_empty());
}
