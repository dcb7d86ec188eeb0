//! The eight ways to turn and mirror the map around a ship.

use saltern_game::{Direction, Ship, State};

/// Translates from the turned view around a ship to the map.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    transposed: bool,
    signs: (i32, i32),
}

impl Symmetry {
    /// The view that is the map itself.
    pub const IDENTITY: Self = Self { transposed: false, signs: (1, 1) };

    /// The view in which an offset on the map lies between east and south-east.
    pub fn facing((dx, dy): (i32, i32)) -> Self {
        let sign = |along: i32| if along < 0 { -1 } else { 1 };
        Self { transposed: dy.abs() > dx.abs(), signs: (sign(dx), sign(dy)) }
    }

    /// Any of the eight, with equal chances.
    pub fn random(rng: &mut fastrand::Rng) -> Self {
        let transposed = rng.bool();
        let mut sign = || if rng.bool() { -1 } else { 1 };
        Self { transposed, signs: (sign(), sign()) }
    }

    /// An offset in the view, on the map.
    #[inline]
    pub fn offset(self, (dx, dy): (i32, i32)) -> (i32, i32) {
        let (dx, dy) = if self.transposed { (dy, dx) } else { (dx, dy) };
        (dx * self.signs.0, dy * self.signs.1)
    }

    /// A direction in the view, on the map.
    #[inline]
    pub fn direction(self, seen: Direction) -> Direction {
        match self.offset(seen.offset()) {
            (0, 0) => Direction::Still,
            (0, ..0) => Direction::North,
            (0, _) => Direction::South,
            (..0, _) => Direction::West,
            _ => Direction::East,
        }
    }
}

/// The offset from `ship` to its owner's nearest structure.
pub fn way_home(state: &State, ship: &Ship) -> (i32, i32) {
    let ways =
        state.player(ship.owner).structures().map(|home| state.torus().offset(ship.cell, home));
    ways.min_by_key(|(dx, dy)| dx.abs() + dy.abs()).unwrap_or_default()
}
