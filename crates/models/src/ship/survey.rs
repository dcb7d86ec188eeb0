//! A small encoder for one ship. The map is turned so that home lies between east and
//! south-east, so a network learns each position once and not eight times.

use saltern_game::{Direction, Halite, Ship, State};

use super::{Symmetry, way_home};

pub(super) const NAME: &str = "survey-v1";
pub(super) const INPUTS: usize = 64;
/// Up to this distance each cell is an input.
const NEAR: i32 = 3;
/// Beyond it, each direction has the mean and the most in the bands that end at these distances.
const BANDS: [i32; 3] = [5, 7, 10];
const FAR: i32 = BANDS[2];

pub(super) fn encode(state: &State, ship: &Ship, inputs: &mut Vec<f32>) {
    let home = way_home(state, ship);
    let symmetry = Symmetry::facing(home);
    let halite = |offset| {
        let (dx, dy) = symmetry.offset(offset);
        amount(state.halite()[state.torus().shift(ship.cell, dx, dy)], 400.0)
    };
    for dy in -NEAR..=NEAR {
        let reach = NEAR - dy.abs();
        inputs.extend((-reach..=reach).map(|dx| halite((dx, dy))));
    }
    for way in Direction::CARDINAL {
        inputs.extend(quarter(way, halite));
    }

    let (far, near) = (home.0.abs().max(home.1.abs()), home.0.abs().min(home.1.abs()));
    let slack = state.turns_left() as f32 - (far + near) as f32;
    let room = (state.constants().max_energy - ship.cargo).max(0);
    let (_, gain) = state.constants().mine(state.halite()[ship.cell], room, ship.inspired);
    inputs.extend([
        amount(ship.cargo, 500.0),
        amount(room.min(250), 250.0),
        amount(gain, 100.0),
        f32::from(state.can_move(ship)),
        far.min(24) as f32 / 6.0,
        near.min(24) as f32 / 6.0,
        f32::from(far == 0),
        f32::from(near == 0),
        state.turns_left().min(150) as f32 / 150.0,
        (slack / 20.0).clamp(0.0, 2.0),
        (slack / 3.0).clamp(-1.0, 2.0),
    ]);
}

/// The quarter of the surroundings that lies towards `way`: the mean and the most of each band, and
/// the pull of its best cell, which weakens with distance.
fn quarter(way: Direction, halite: impl Fn((i32, i32)) -> f32) -> impl Iterator<Item = f32> {
    let (east, south) = way.offset();
    let (mut bands, mut pull) = ([(0.0, 0.0, 0f32); BANDS.len()], 0f32);
    for distance in 1..=FAR {
        let (mut sum, mut most) = (0.0, 0f32);
        for aside in -(distance / 2)..=distance / 2 {
            let ahead = distance - aside.abs();
            let value = halite((east * ahead + south * aside, south * ahead + east * aside));
            (sum, most) = (sum + value, most.max(value));
        }
        pull = pull.max(most * 3.0 / (distance + 2) as f32);
        if distance > NEAR {
            let band = &mut bands[BANDS.partition_point(|&end| end < distance)];
            *band = (band.0 + sum, band.1 + (distance / 2 * 2 + 1) as f32, band.2.max(most));
        }
    }
    bands.into_iter().flat_map(|(sum, cells, most)| [sum / cells, most / 2.0]).chain([pull])
}

/// Wrecks can leave far more in a cell than any map begins with.
#[inline]
fn amount(halite: Halite, unit: f32) -> f32 {
    halite.min(1500) as f32 / unit
}
