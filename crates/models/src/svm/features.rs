//! The 78 features of lnmangione's study. The cargo is not among them.

use saltern_game::{Cell, Direction, Halite, Ship, State};

use crate::ship::{Symmetry, way_home};

pub(super) const NAME: &str = "compass-v1";
pub(super) const FEATURES: usize = 78;
const SIGHT: i32 = 12;
const POOR_CELLS: [Halite; 4] = [0, 50, 100, 150];

pub(super) type Features = [f32; FEATURES];

/// What `ship` sees when the map is turned by `symmetry`.
pub(super) fn encode(state: &State, ship: &Ship, symmetry: Symmetry) -> Features {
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
        for owner in [state.ship_at(cell).map(|it| it.owner), state.structure_at(cell)] {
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
