use saltern_game::{Cell, Setup};

use crate::{
    Topic,
    scenario::{Scenario, SetupChanges, board, board_on},
};

fn scenario(setup: Setup) -> Scenario {
    Scenario::new("priority", "", setup)
}

fn target(setup: Setup) -> (u8, u8) {
    scenario(setup).targets()[0]
}

#[test]
fn a_ship_moves_on_for_a_ratio_above_one() {
    assert_eq!(target(board("A . a:50/100 300")), (3, 0));
    assert_eq!(target(board("A . a:50/100 240")), (2, 0));
    assert_eq!(target(board("A . a:50/100 300 . . . 900")), (7, 0));
}

#[test]
fn the_fuel_for_the_way_is_taken_off_a_cell() {
    assert_eq!(target(board("A . a:50/100 255")), (2, 0));
}

#[test]
fn cells_are_compared_within_twenty_steps() {
    assert_eq!(target(board("A a").with_patch((11, 10), 0, 900)), (11, 10));
    assert_eq!(target(board("A a").with_patch((12, 10), 0, 900)), (1, 0));
}

#[test]
fn inspiration_counts_only_next_door() {
    assert_eq!(target(board("A 200 a 100 . . . b b")), (1, 0));
    assert_eq!(target(board("A 200 a 100 . . . b \n . . . . . . b")), (3, 0));
    assert_eq!(target(board("200 . a . 100 . . b b")), (0, 0));
}

#[test]
fn a_full_ship_returns_until_it_is_home_and_then_leaves() {
    assert_eq!(scenario(board_on(500, "A . . a:970")).roles(), ["mining"]);
    let returning = scenario(board_on(500, "A . . a:980")).after(2);
    assert_eq!(returning.roles(), ["returning"]);
    assert_eq!(returning.after(1).roles(), ["leaving"]);
    assert_ne!(scenario(board("A/a")).moves(), "o");
}

#[test]
fn a_ship_that_cannot_move_chooses_first() {
    assert_eq!(scenario(board("A a/900 a:990")).moves(), "oo");
}

#[test]
fn a_returning_ship_chooses_before_a_miner() {
    assert_eq!(scenario(board("A a:100/900 a:990")).moves().chars().last(), Some('w'));
}

#[test]
fn a_leaving_ship_chooses_before_a_returning_one() {
    let moves = scenario(board("A/a . a:990 . 900")).moves();
    assert!(moves.starts_with('e') && !moves.ends_with('w'), "{moves}");
}

#[test]
fn ships_swap_and_never_meet() {
    assert_eq!(scenario(board("A/a a:990 900")).moves(), "ew");
    assert_eq!(scenario(board("a:990 A a:990")).moves(), "eo");
}

#[test]
fn a_ship_with_no_cell_left_makes_an_earlier_one_give_way() {
    // Ships without fuel wall the miner in. One returning ship takes its cell, and the other the
    // cell through which it could have swapped.
    let walled = board(". . a/900 \n A a/900 a:50/100 a:990 a:990 \n . . a/900");
    assert_eq!(scenario(walled).after(1).state.ships().count(), 6);
}

#[test]
fn a_laden_ship_keeps_away_from_an_empty_enemy() {
    assert_ne!(scenario(board("A . . a:990 \n . . b")).moves(), "w");
    assert_eq!(scenario(board("A . . a:990 \n . . b:990")).moves(), "w");
    assert_ne!(scenario(board("A . . a:990 \n . . b:990").with_four_players()).moves(), "w");
}

#[test]
fn a_ram_needs_one_and_a_half_times_the_cargo_and_two_friends() {
    let rams = |setup: Setup| scenario(setup).targets().contains(&(4, 0));
    let scene = |cargo, friends| board(&format!("A . . a:200 b:{cargo} \n . . . {friends}"));
    assert!(rams(scene(300, "a:400 . a:400")));
    assert!(!rams(scene(290, "a:400 . a:400")));
    assert!(!rams(scene(300, "a:400")));
    assert!(!rams(scene(300, "a:900 . a:900")));
    assert!(!rams(scene(300, "a:400 b a:400 \n . . . . b")));
    assert!(!rams(scene(600, "a:400 . a:400").with_four_players()));
    assert!(rams(scene(600, "a:400 . a:400").with_four_players().on_turn(300)));
    assert!(scenario(scene(300, "a:400 . a:400")).moves().starts_with('e'));
}

#[test]
fn ships_are_bought_early_and_while_the_map_is_rich() {
    let spawns =
        |halite, turn| scenario(board_on(halite, "A").with_bank(1000).on_turn(turn)).spawns();
    assert!(spawns(60, 250));
    assert!(!spawns(60, 270));
    assert!(!spawns(40, 250));
    let small_fleet = "ships_per_column = 0.05";
    assert!(
        !Scenario::new("priority", small_fleet, board_on(60, "A a a").with_bank(1000)).spawns()
    );
}

/// Fifteen ships near their shipyard, and the 85 cells within 6 of (11, 8) with `halite` each.
fn settlers(halite: i64) -> Setup {
    board_on(10, &format!("A \n {}", "a:9 a:9 a:9 a:9 a:9 \n".repeat(3))).with_patch(
        (11, 8),
        6,
        halite,
    )
}

#[test]
fn a_dropoff_needs_18000_halite_within_six() {
    assert_eq!(scenario(settlers(212)).cells(Topic::Dropoff), [(11, 8)]);
    assert_eq!(scenario(settlers(211)).cells(Topic::Dropoff), []);
}

#[test]
fn a_dropoff_needs_ships_room_a_ship_in_range_and_time() {
    let plans = |setup| !scenario(setup).cells(Topic::Dropoff).is_empty();
    assert!(!plans(settlers(212).on_turn(345)));
    assert!(!plans(settlers(10).with_patch((14, 14), 6, 212)));
    let mut few = settlers(212);
    few.players[0].ships.remove(0);
    assert!(!plans(few));
    let mut near = settlers(212);
    near.players[0].shipyard = Cell::new(6, 2);
    assert!(!plans(near));
}

#[test]
fn the_nearest_ship_goes_to_the_site_and_waits_for_the_funds() {
    assert_eq!(scenario(settlers(212)).roles()[14], "going");
    assert!(!scenario(settlers(212).with_bank(4000)).spawns());
    let waiting = scenario(settlers(212)).after(22);
    assert_eq!(waiting.roles()[14], "building");
    assert_eq!(scenario(settlers(300).with_bank(4000)).after(25).dropoffs(), [(11, 8)]);
}

#[test]
fn a_new_dropoff_draws_a_ship_for_each_2000_halite() {
    let drawn =
        scenario(settlers(212)).targets().into_iter().filter(|&target| target == (11, 8)).count();
    // The builder, and nine for the 18,980 halite within 9.
    assert_eq!(drawn, 10);
}

#[test]
fn the_final_pile_up_banks_every_cargo() {
    let fleet = || board_on(9, "a:300 a:300 A a:300 a:300 \n . a:300 a:300 a:300");
    assert!(scenario(fleet().on_turn(380)).roles().iter().all(|role| role == "mining"));
    let over = scenario(fleet().on_turn(398)).after(3);
    assert!(over.bank() >= 2100 && over.state.ships().count() < 7);
}

#[test]
fn empty_ships_block_the_busiest_side_of_the_busiest_dropoff() {
    let scene = |cargo, turn| {
        let drawing = format!("A . a:{cargo} B . . . . . . . . B+ . . b:900 b:900");
        scenario(board(&drawing).on_turn(turn))
    };
    assert_eq!(scene(0, 360).roles(), ["blocking"]);
    assert_eq!(scene(0, 360).targets(), [(13, 0)]);
    assert_eq!(scene(0, 340).roles(), ["mining"]);
    assert_eq!(scene(60, 360).roles(), ["mining"]);
}

#[test]
fn blockers_cover_every_side() {
    let mut posts = scenario(board("A a a a a \n . . . . . . B").on_turn(361)).targets();
    posts.sort_unstable();
    assert_eq!(posts, [(5, 1), (6, 0), (6, 2), (7, 1)]);
}

#[test]
fn a_blocker_goes_round_a_dropoff_that_enemies_are_near() {
    assert_eq!(scenario(board("A . a B . . b:900").on_turn(361)).moves(), "e");
    assert_ne!(scenario(board("A . a B . b:900").on_turn(361)).moves(), "e");
}

#[test]
fn a_blocker_keeps_shifting() {
    let posted = |turn| scenario(board("A . . B a . . . b:900").on_turn(turn));
    assert_eq!(posted(361).moves(), "o");
    assert_eq!(posted(364).moves(), "e");
    assert_eq!(posted(364).after(1).moves(), "w");
}
