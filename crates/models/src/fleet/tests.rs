use saltern_game::{Cell, Direction, Grid, PlayerId, Setup, Ship, ShipId, State, Turn};

use super::*;
use crate::ship::Symmetry;

const ME: PlayerId = PlayerId(0);
const RULES: FleetRules = FleetRules {
    ships: 3,
    spawn_until: 0.5,
    spawn_halite: 0,
    dropoff_ships: 0,
    dropoff_halite: 100,
    avoid_collisions: true,
};

/// The commands when every ship wants `way` most and staying next, as one line.
fn commands(rules: FleetRules, setup: Setup, way: Direction, spawn: Option<bool>) -> String {
    let (state, mut moves) = (setup.into_state(), [0.0, 0.0, 0.0, 0.0, 1.0]);
    moves[way as usize] = 2.0;
    let scores = vec![Scores { moves, construct: 3.0 }; state.player(ME).ships.len()];
    let commands = rules.commands(&state, ME, &scores, spawn);
    assert_eq!(state.violations(ME, &commands), []);
    commands.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

/// Weights depend on every one of these values. A change here needs a new name.
#[test]
fn the_bytes_of_local_v2_never_change() {
    let state = Setup::drawn_on(32, 32, 0, "a:900/250 1000 A\nb:500 b . B").into_state();
    let bytes = Encoder::default().encode(&state, ME);
    let (fine, coarse) =
        (|x: usize, y: usize| 4 * (7 * y + x), |x: usize, y: usize| 196 + 3 * (5 * y + x));
    assert_eq!(bytes.len(), 316);
    assert_eq!(bytes[fine(3, 3)..][..8], [100, 190, 0, 100, 200, 0, 0, 100]);
    assert_eq!(bytes[fine(3, 4)..][..8], [0, 0, 150, 100, 0, 0, 100, 100]);
    assert_eq!(bytes[fine(0, 0)..][..4], [0; 4]);
    assert_eq!(bytes[coarse(2, 2)..][..6], [45, 30, 60, 0, 0, 0]);
    let scalars =
        [180, 120, 200, 100, 100, 25, 0, 0, 100, 0, 200, 0, 0, 11, 0, 2, 10, 100, 100, 0, 0, 0, 0];
    assert_eq!(bytes[271..294], scalars);
    // Staying, the step east and the step south are all in the reach of a lighter enemy.
    let encounters =
        [100, 80, 0, 100, 0, 0, 0, 0, 100, 180, 0, 0, 100, 180, 0, 200, 0, 0, 0, 0, 10, 63];
    assert_eq!(bytes[294..], encounters);
}

fn outlook(state: &State) -> Vec<u8> {
    let (mut bytes, outlook) = (Vec::new(), outlook::Outlook::new(state.torus()));
    outlook.fields(state, ME).encode(&state.player(ME).ships[0], &mut bytes);
    bytes
}

/// Weights depend on every one of these values. A change here needs a new name.
#[test]
fn the_bytes_that_local_v3_adds_never_change() {
    let drawing = "a:900/250 1000 A a b/400\nb:500 . . . . B";
    let bytes = outlook(&Setup::drawn_on(32, 32, 20, drawing).into_state());
    // Only staying and the step east are in the range of the enemy on 400.
    let (still, east) = ([40, 80, 80, 4, 32, 205, 42, 255], [80, 80, 80, 68, 32, 205, 205, 188]);
    let away = [40, 40, 80, 4, 32, 45, 0, 28];
    assert_eq!(bytes[..40], [still, away, away, east, away].concat());
    assert_eq!(bytes[40..], [50, 0, 0, 100, 100, 105, 20, 6, 105, 13, 167, 1]);
}

#[test]
fn a_ship_sees_the_same_however_the_map_is_turned() {
    let turned = |symmetry: Symmetry| -> State {
        let mut setup = Setup::standard(32, 2, 5).unwrap();
        let (torus, home) = (setup.halite.torus(), setup.players[0].shipyard);
        let moved = |cell: Cell| {
            let (dx, dy) = symmetry.offset(torus.offset(home, cell));
            torus.shift(home, dx, dy)
        };
        let mut halite = Grid::filled(torus, 0);
        torus.cells().for_each(|cell| halite[moved(cell)] = setup.halite[cell]);
        setup.halite = halite;
        for (id, seat, dx, dy) in [(0, 0, 2, 1), (1, 1, 4, 0), (2, 1, 1, 3), (3, 1, -7, 9)] {
            let cell = moved(torus.shift(home, dx, dy));
            setup.players[usize::from(seat)].ships.push(Ship::new(
                ShipId(id),
                PlayerId(seat),
                cell,
                300,
            ));
        }
        setup.into_state()
    };
    let expected = Encoder::default().encode(&turned(Symmetry::IDENTITY), ME);
    for offset in [(-2, 1), (2, -1), (-2, -1), (1, 2), (-1, 2), (1, -2), (-1, -2)] {
        assert_eq!(Encoder::default().encode(&turned(Symmetry::facing(offset)), ME), expected);
    }
}

#[test]
fn a_ship_remembers_its_move_and_that_it_was_full_until_it_unloads() {
    let mut state = Setup::drawn_on(16, 16, 0, "A . a:900/500").into_state();
    let (mut encoder, mut turn, mut seen) = (Encoder::default(), Turn::new(&state), Vec::new());
    for _ in 0..3 {
        seen.push(encoder.encode(&state, ME)[288..294].to_vec());
        state.step(&[[saltern_game::Command::Move(ShipId(0), Direction::West)]], &mut turn);
    }
    assert_eq!(seen, [[100, 100, 0, 0, 0, 0], [100, 0, 0, 0, 100, 0], [0, 0, 0, 0, 0, 100]]);
}

#[test]
fn ships_are_bought_while_every_rule_allows_it() {
    let buys = |rules, turn, drawing| {
        let setup = Setup { turn, ..Setup::drawn_on(8, 8, 10, drawing) };
        commands(rules, setup, Direction::Still, None) == "g"
    };
    assert!(buys(RULES, 200, "A a a") && !buys(RULES, 201, "A a a") && !buys(RULES, 1, "A a a a"));
    let sparing = FleetRules { spawn_halite: 400, ..RULES };
    assert!(buys(sparing, 1, "A a") && !buys(sparing, 1, "A a b B"));
}

#[test]
fn an_assignment_keeps_ships_apart_only_if_it_is_asked_for() {
    let setup = || Setup { turn: 300, ..Setup::drawn_on(8, 8, 0, "A . a/500 a") };
    assert_eq!(commands(RULES, setup(), Direction::West, None), "");
    let reckless = FleetRules { avoid_collisions: false, ..RULES };
    assert_eq!(commands(reckless, setup(), Direction::West, None), "m 0 o m 1 w");
}

#[test]
fn dropoffs_are_built_by_the_rule_or_by_the_learner() {
    let setup = |halite| Setup::drawn_on(32, 32, halite, "A . a . . . . . . a");
    let builder = FleetRules { dropoff_ships: 2, ..RULES };
    assert_eq!(commands(builder, setup(200), Direction::Still, None), "c 1");
    assert_eq!(commands(builder, setup(50), Direction::Still, None), "g");
    assert_eq!(commands(RULES, setup(200), Direction::Still, None), "g");
    assert_eq!(commands(builder, setup(200), Direction::Still, Some(true)), "c 0 g");
}
