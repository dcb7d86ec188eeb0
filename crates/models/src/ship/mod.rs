//! What a lone ship sees, and the Q-network that steers it.

mod network;
mod survey;
mod symmetry;
#[cfg(test)]
mod tests;

pub use network::QNetwork;
use saltern_game::{Direction, Ship, State};
pub use symmetry::{Symmetry, way_home};

use crate::planes::window;

/// A network's five actions, as its encoder shows the directions.
pub(crate) const ACTIONS: [Direction; 5] =
    [Direction::Still, Direction::North, Direction::South, Direction::East, Direction::West];

/// The inputs of a Q-network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShipEncoder {
    /// 64 numbers on the nearby cells, the cargo, home and the time, turned so that home lies
    /// between east and south-east.
    Survey,
    /// The three planes of [`window`].
    Window,
}

impl ShipEncoder {
    /// Every encoder.
    pub const ALL: [Self; 2] = [Self::Survey, Self::Window];

    /// Its name and version, to be stored with weights.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Survey => survey::NAME,
            Self::Window => window::NAME,
        }
    }

    /// The planes, rows and columns of its output.
    pub const fn shape(self) -> [usize; 3] {
        match self {
            Self::Survey => [survey::INPUTS, 1, 1],
            Self::Window => [window::PLANES.len(), window::SIDE, window::SIDE],
        }
    }

    /// Appends what `ship` sees to `inputs`.
    pub fn encode(self, state: &State, ship: &Ship, inputs: &mut Vec<f32>) {
        match self {
            Self::Survey => survey::encode(state, ship, inputs),
            Self::Window => {
                inputs.extend(window::encode(state, ship).as_flattened().as_flattened())
            }
        }
    }

    /// The direction on the map for each of a network's actions.
    pub fn directions(self, state: &State, ship: &Ship) -> [Direction; 5] {
        let symmetry = match self {
            Self::Survey => Symmetry::facing(way_home(state, ship)),
            Self::Window => Symmetry::IDENTITY,
        };
        ACTIONS.map(|action| symmetry.direction(action))
    }
}
