//! The champion on drawn boards. These hold for any sensible tuning.

use saltern_game::Halite;

use crate::{
    Topic,
    scenario::{Scenario, SetupChanges, board, board_on},
};

fn scenario(setup: saltern_game::Setup) -> Scenario {
    Scenario::new("champion", "", setup)
}

#[test]
fn it_stays_on_a_rich_cell_and_leaves_a_poor_one() {
    assert_eq!(scenario(board_on(50, "A . a:100/800 .")).moves(), "o");
    assert_eq!(scenario(board_on(20, "A . a:100/10 900")).moves(), "e");
}

#[test]
fn a_full_ship_goes_home() {
    assert_eq!(scenario(board_on(50, "A . . a:1000 900")).moves(), "w");
}

#[test]
fn two_ships_take_two_cells() {
    let mut targets = scenario(board(
        "A . .   . .
         . a 800 . .
         . a 700 . .",
    ))
    .targets();
    targets.sort_unstable();
    assert_eq!(targets, [(2, 1), (2, 2)]);
}

#[test]
fn an_inspired_cell_beats_a_richer_plain_one() {
    let target = |enemies: &str| {
        let drawing = format!("300 . . A . . 240 . . {enemies}\n. . . a . . . . . . .");
        scenario(board(&drawing).with_four_players()).targets()[0]
    };
    assert_eq!((target("b b"), target(". .")), ((6, 0), (0, 0)));
}

#[test]
fn it_rams_a_laden_enemy_only_where_it_would_recover_the_cargo() {
    let among = |ship: &str| {
        let drawing = format!(
            ". . . .     . . . . . . . A
             . . a b:900/900 {ship} . . . . . . .
             . . {ship} {ship} {ship} . . . . . . ."
        );
        scenario(board_on(20, &drawing).on_turn(200)).after(15)
    };
    assert_eq!(among("a").state.players()[1].ships.len(), 0);
    assert_eq!(among("b").state.players()[0].ships.len(), 1);
}

#[test]
fn a_laden_ship_steers_round_an_empty_enemy() {
    let drawing = ". . . . .       . . . .
                   A . . b a:1000  . . . .
                   . . . b .       . . . .";
    let scenario = scenario(board_on(20, drawing).on_turn(200)).after(14);
    assert!(scenario.bank() > 900 || scenario.state.players()[0].ships.len() > 1);
}

#[test]
fn it_spawns_early_and_not_late() {
    let spawns = |turn| scenario(board_on(200, "A").with_bank(5000).on_turn(turn)).spawns();
    assert_eq!((spawns(10), spawns(390)), (true, false));
}

#[test]
fn a_fleet_plans_a_dropoff_on_a_distant_patch_and_builds_it() {
    let fleet = "a a a a a a a a a a\n".repeat(3) + "A . . . . . . . . .";
    let setup = board_on(60, &fleet).with_patch((10, 10), 5, 700).with_bank(4000).on_turn(100);
    let planning = scenario(setup);
    let [(x, y)] = planning.cells(Topic::Dropoff)[..] else { panic!("no site is planned") };
    assert!(x.abs_diff(10) + y.abs_diff(10) <= 4, "{x} {y}");
    assert!(!planning.after(40).dropoffs().is_empty());
}

#[test]
fn a_queue_at_one_entrance_is_home_by_the_last_turn() {
    let setup = board(&format!("A . {}", "a:500/100 ".repeat(8))).on_turn(380);
    let scenario = scenario(setup);
    let turns = scenario.state.turns_left();
    let end = scenario.after(turns - 1);
    let afloat = end.state.players()[0].ships.iter().filter(|ship| ship.cargo > 100);
    assert!(afloat.count() <= 1 && end.bank() >= 3500, "{}", end.bank());
}

/// Whether the enemy loses a ship within twelve turns, and whether we still have one then.
fn fight(drawing: &str, bank: Halite) -> (bool, bool) {
    let start = scenario(board_on(20, drawing).on_turn(300).with_bank(bank));
    let enemies = start.state.players()[1].ships.len();
    let end = start.after(12).state;
    (end.players()[1].ships.len() < enemies, !end.players()[0].ships.is_empty())
}

#[test]
fn its_last_ship_avoids_a_collision_that_it_would_otherwise_seek() {
    let drawing = "A . a:50 b:90/1000 . . . . . . . . . . b . b";
    assert_eq!(fight(drawing, 0), (false, true));
    assert!(fight(drawing, 20_000).0);
}

#[test]
fn a_small_fleet_trades_ships_only_if_it_would_outlast_the_enemy() {
    let drawing = "A . a:50 b:90/400 . . . . . . a . . . b";
    assert_eq!((fight(drawing, 500).0, fight(drawing, 20_000).0), (false, true));
}

#[test]
fn its_last_money_buys_no_ship_under_an_enemy() {
    let spawns = |drawing, bank| scenario(board_on(200, drawing).with_bank(bank)).spawns();
    assert!(!spawns("A b:99", 1000) && spawns("A . b:99", 1000) && spawns("A b:99", 2000));
}

#[test]
fn laden_ships_break_a_blockade() {
    let drawing = "A/b . . a:1000 a:1000 a:1000 . . . . . . b b b b b b b b";
    let deposited = scenario(board_on(200, drawing).on_turn(40)).after(45).deposited;
    assert!(deposited > 2500, "{deposited}");
}

#[test]
fn ships_do_not_wait_together_at_a_site_that_none_can_pay_for() {
    let fleet = ". . . . . . . . . a:950 a:950 a:950 a:950\n".repeat(4);
    let drawing = format!("A\n{}{fleet}", ".\n".repeat(8));
    let setup = board_on(10, &drawing).with_patch((10, 10), 5, 400).with_bank(2400).on_turn(100);
    assert!(!scenario(setup).after(50).dropoffs().is_empty());
}
