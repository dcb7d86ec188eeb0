//! Each rule on a drawn board. Ships are numbered in reading order.

use saltern_game::{Cell, Command, Direction::*, Halite, Setup, ShipId, State, Turn};

fn picture(state: &State) -> impl PartialEq + std::fmt::Debug + use<> {
    let ships: Vec<_> = state
        .torus()
        .cells()
        .filter_map(|cell| state.ship_at(cell))
        .map(|ship| (ship.cell, ship.owner, ship.cargo))
        .collect();
    let structures: Vec<_> =
        state.torus().cells().filter_map(|cell| Some((cell, state.structure_at(cell)?))).collect();
    (ships, structures, state.halite().values().to_vec())
}

#[track_caller]
fn check(before: &str, orders: [&[Command]; 2], after: &str, banks: [Halite; 2]) {
    let mut state = Setup::drawn_on(12, 12, 0, before).into_state();
    state.step(&orders, &mut Turn::new(&state));
    assert_eq!(picture(&state), picture(&Setup::drawn_on(12, 12, 0, after).into_state()));
    assert_eq!([0, 1].map(|seat| state.players()[seat].bank), banks);
}

fn go(ship: i64, direction: saltern_game::Direction) -> Command {
    Command::Move(ShipId(ship), direction)
}

#[test]
fn mining_takes_a_quarter_rounded_up_as_far_as_there_is_room() {
    check("A B a/101 a:990/400", [&[], &[]], "A B a:26/75 a:1000/390", [5000, 5000]);
}

#[test]
fn a_move_burns_a_tenth_and_a_ship_without_it_mines() {
    check(
        "A B a:19/199 . a:18/199 .",
        [&[go(0, East), go(1, East)], &[]],
        "A B 199 a a:68/149 .",
        [5000, 5000],
    );
}

#[test]
fn two_enemies_within_four_triple_the_gain() {
    check("a/100 . . b b A B", [&[], &[]], "a:75/75 . . b b A B", [5000, 5000]);
    check("a/100 . . b . b A B", [&[], &[]], "a:25/75 . . b . b A B", [5000, 5000]);
}

#[test]
fn ships_swap_safely_and_sink_when_they_meet() {
    check("A B a:1 b:2", [&[go(0, East)], &[go(1, West)]], "A B b:2 a:1", [5000, 5000]);
    check("A B a:700 900 b:800", [&[go(0, East)], &[go(1, West)]], "A B . 2400 .", [5000, 5000]);
}

#[test]
fn a_wreck_on_a_structure_pays_its_owner() {
    check("A a:700 B b:800", [&[go(0, East)], &[go(1, West)]], "A . B .", [5000, 6500]);
    check("A/b:300 B", [&[Command::Spawn], &[]], "A B", [4300, 5000]);
}

#[test]
fn cargo_that_sinks_on_a_structure_is_deposited_by_its_owner_and_lost_by_others() {
    let mut state = Setup::drawn_on(12, 12, 0, "a:700/100 A b:800 B").into_state();
    let mut turn = Turn::new(&state);
    state.step(&[[go(0, East)], [go(1, West)]], &mut turn);
    let flows = turn.all_ships().map(|flows| (flows.fuel, flows.deposited, flows.lost));
    assert_eq!(Vec::from_iter(flows), [(10, 690, 0), (0, 0, 800)]);
}

#[test]
fn cell_and_cargo_pay_towards_a_dropoff() {
    check(
        "A B a:500/700 a:90",
        [&[Command::Construct(ShipId(0)), go(1, West)], &[]],
        "A B A+/a .",
        [2290, 5000],
    );
}

#[test]
fn an_illegal_command_costs_the_fleet_and_the_bank() {
    check("A B a:500 b", [&[go(1, East)], &[]], "A B . b", [0, 5000]);
}

#[test]
fn moves_wrap_around() {
    let mut state = Setup::drawn("a A\n B .").into_state();
    for (direction, cell) in [(North, Cell::new(0, 1)), (West, Cell::new(1, 1))] {
        state.step(&[[go(0, direction)]], &mut Turn::new(&state));
        assert!(state.ship_at(cell).is_some());
    }
}
