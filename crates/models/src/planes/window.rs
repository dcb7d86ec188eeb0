//! The encoder of the single-ship study: three planes centred on one ship, with north at the top.
//!
//! The window wraps, so on a map of 32 its first and last rows are the same, as are its first and
//! last columns.

use saltern_game::{Cell, Ship, State};

use super::in_holds;

/// Its name and version, to be stored with weights.
pub const NAME: &str = "window-v1";
/// The names of its planes: every cell's halite, every ship's cargo, and where the ship can unload.
pub const PLANES: [&str; 3] = ["halite", "cargo", "home"];
/// The side of a plane.
pub const SIDE: usize = 33;

/// The planes, each in reading order.
pub type Window = [[[f32; SIDE]; SIDE]; PLANES.len()];

/// What `ship` sees.
pub fn encode(state: &State, ship: &Ship) -> Window {
    let torus = state.torus();
    let reach = SIDE as i32 / 2;
    let corner = torus.shift(ship.cell, -reach, -reach);
    let mut planes = [[[0.0; SIDE]; SIDE]; PLANES.len()];
    let [halite, cargo, home] = &mut planes;

    let columns: [u8; SIDE] = std::array::from_fn(|x| torus.shift(corner, x as i32, 0).x);
    for (row, y) in halite.iter_mut().zip(0..) {
        let first = usize::from(torus.shift(corner, 0, y).y) * torus.width();
        let amounts = &state.halite().values()[first..];
        *row = columns.map(|x| in_holds(amounts[usize::from(x)]));
    }

    let places = |coordinate: u8, first: u8, length: usize| {
        ((length + usize::from(coordinate) - usize::from(first)) % length..SIDE).step_by(length)
    };
    let paint = |plane: &mut [[f32; SIDE]; SIDE], cell: Cell, value| {
        for y in places(cell.y, corner.y, torus.height()) {
            places(cell.x, corner.x, torus.width()).for_each(|x| plane[y][x] = value);
        }
    };
    state.ships().for_each(|other| paint(cargo, other.cell, in_holds(other.cargo)));
    state.player(ship.owner).structures().for_each(|cell| paint(home, cell, 1.0));
    planes
}
