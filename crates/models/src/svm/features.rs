//! The 78 features of lnmangione's study. The cargo is not among them.

use saltern_game::{Cell, Direction, Halite, Ship, State};

use crate::ship::{Symmetry, way_home};

pub(super) const NAME: &str = "compass-v1";
/// The number of features.
pub const FEATURES: usize = 78;
const SIGHT: i32 = 12;
const POOR_CELLS: [Halite; 4] = [0, 50, 100, 150];

/// What the machine sees of one ship.
pub type Features = [f32; FEATURES];

/// What `ship` sees when the map is turned by `symmetry`.
pub fn encode(state: &State, ship: &Ship, symmetry: Symmetry) -> Features {
    let (torus, halite) = (state.torus(), state.halite());
    let ways = Direction::CARDINAL.map(|way| symmetry.direction(way));
    let beside = ways.map(|way| torus.step(ship.cell, way));
    let towards = |(dx, dy): (i32, i32)| {
        ways.map(|way| f32::from(way.offset().0 * dx + way.offset().1 * dy > 0))
    };
    let amount = |cell: Cell| halite[cell].min(1500) as f32 / 250.0;

    let mut features = Vec::with_capacity(FEATURES);
    features.push(state.turn() as f32 / state.constants().max_turns.max(1) as f32);
    for cell in beside {
        for owner in [state.ship_at(cell).map(|other| other.owner), state.structure_at(cell)] {
            let is_own = owner.map(|owner| owner == ship.owner);
            features.extend([true, false].map(|own| f32::from(is_own == Some(own))));
        }
    }
    let mut richest = (halite[ship.cell], (0, 0));
    for radius in 1..=SIGHT {
        let quarter = (0..radius).map(|aside| (radius - aside, aside));
        for offset in quarter.flat_map(|(a, b)| [(a, b), (-b, a), (-a, -b), (b, -a)]) {
            let (dx, dy) = symmetry.offset(offset);
            let found = halite[torus.shift(ship.cell, dx, dy)];
            if found > richest.0 {
                richest = (found, (dx, dy));
            }
        }
        features.extend(towards(richest.1));
    }
    features.extend(towards(way_home(state, ship)));
    features.extend(beside.map(amount));
    features.extend(POOR_CELLS.map(|poor| f32::from(halite[ship.cell] <= poor)));
    features.push(amount(ship.cell));
    features.try_into().expect("the parts add up")
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    #[test]
    fn the_features_of_compass_v1_never_change() {
        let state = Setup::drawn_on(32, 32, 0, "a/100 b/250 . B\nA\n500").into_state();
        let features = encode(&state, state.ships().next().unwrap(), Symmetry::IDENTITY);
        let mut expected = [0.0; FEATURES];
        expected[0] = 1.0 / 400.0;
        // Our shipyard to the south, an enemy to the east, and the richest cell east and then south.
        let south = (1..12).map(|radius| 18 + 4 * radius);
        [7, 10, 19, 66, 71, 75, 76]
            .into_iter()
            .chain(south)
            .for_each(|place| expected[place] = 1.0);
        expected[77] = 0.4;
        assert_eq!(features, expected);
    }
}
