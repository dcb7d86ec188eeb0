use saltern_game::{Cell, Direction::*, Grid, PlayerId, Setup, Ship, ShipId, State};

use super::*;
use crate::Weights;

/// A map with a ship at (2, 1) from its shipyard, as `symmetry` shows it.
fn turned(symmetry: Symmetry) -> (State, Ship) {
    let mut setup = Setup::standard(32, 2, 5).unwrap();
    let (torus, home) = (setup.halite.torus(), setup.players[0].shipyard);
    let moved = |cell| {
        let (dx, dy) = symmetry.offset(torus.offset(home, cell));
        torus.shift(home, dx, dy)
    };
    let mut halite = Grid::filled(torus, 0);
    torus.cells().for_each(|cell| halite[moved(cell)] = setup.halite[cell]);
    setup.halite = halite;
    let ship = Ship::new(ShipId(0), PlayerId(0), moved(torus.shift(home, 2, 1)), 300);
    setup.players[0].ships.push(ship);
    (setup.into_state(), ship)
}

fn survey(state: &State, ship: &Ship) -> Vec<f32> {
    let mut inputs = Vec::new();
    ShipEncoder::Survey.encode(state, ship, &mut inputs);
    inputs
}

#[test]
fn a_survey_is_the_same_however_the_map_is_turned() {
    let (upright, ship) = turned(Symmetry::IDENTITY);
    let directions = ShipEncoder::Survey.directions(&upright, &ship);
    assert_eq!(directions, [Still, South, North, West, East]);
    for (dx, dy) in [(2, 1), (-2, 1), (2, -1), (-2, -1), (1, 2), (-1, 2), (1, -2), (-1, -2)] {
        let symmetry = Symmetry::facing((dx, dy));
        let (state, other) = turned(symmetry);
        assert_eq!(survey(&state, &other), survey(&upright, &ship));
        let expected = directions.map(|way| symmetry.direction(way));
        assert_eq!(ShipEncoder::Survey.directions(&state, &other), expected);
    }
}

#[test]
fn the_inputs_of_survey_v1_never_change() {
    let mut setup = Setup::drawn_on(32, 32, 0, "a:900/200 400 A");
    setup.halite[Cell::new(0, 4)] = 800;
    let state = setup.into_state();
    let inputs = survey(&state, state.ships().next().unwrap());
    let mut expected = [0.0; 64];
    (expected[12], expected[13]) = (0.5, 1.0);
    (expected[32], expected[33], expected[38], expected[45]) = (0.2, 1.0, 1.0, 1.0);
    expected[53..].copy_from_slice(&[1.8, 0.4, 0.5, 1.0, 2.0 / 6.0, 0.0, 0.0, 1.0, 1.0, 2.0, 2.0]);
    assert_eq!(inputs, expected);
}

#[test]
fn a_network_whose_layers_do_not_fit_is_refused() {
    let with_head = |inputs| {
        Weights::new("dqn", "survey-v1", serde_json::Value::Null)
            .with("head.weight", &[6, inputs], vec![0.0; 6 * inputs])
            .with("head.bias", &[6], vec![10.0, 1.0, 2.0, 3.0, 4.0, 5.0])
    };
    let (state, ship) = turned(Symmetry::IDENTITY);
    let values = QNetwork::new(&with_head(64)).unwrap().values(&state, &ship);
    assert_eq!(values.map(|(_, value)| value), [8.0, 9.0, 10.0, 11.0, 12.0]);
    assert!(QNetwork::new(&with_head(63)).unwrap_err().to_string().contains("head.weight"));
}
