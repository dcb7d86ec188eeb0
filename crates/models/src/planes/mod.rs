//! Positions as stacks of planes for convolutional networks, and their answers as commands.
//!
//! | Encoder | Sees | Is answered by |
//! |---|---|---|
//! | [`BoardEncoder`] | the whole map, from one player's [`Side`] | an [`Action`] for each cell, and a spawn |
//! | [`window`] | 33 x 33 cells around one ship | one of the first five actions |
//!
//! An encoder's name ends in its version, and weights record that name. What a name stands for
//! never changes: other planes or scales get a new name.
//!
//! ```
//! use saltern_game::{Command, Direction, PlayerId, Setup, ShipId};
//! use saltern_models::planes::{Action, BoardEncoder, Side};
//!
//! let state = Setup::drawn("A . b B").into_state();
//! let side = Side::of(&state, PlayerId(1));
//! let mut planes = vec![0.0; BoardEncoder::Pooled.planes(2).len() * 4];
//! BoardEncoder::Pooled.encode(side, &mut planes);
//! assert_eq!(planes[8..12], [0.0, 1.0, 0.0, 0.0], "the ship, as in a mirror");
//!
//! let mut commands = Vec::new();
//! side.command(|_cell| Action::East, false, &mut commands);
//! assert_eq!(commands, [Command::Move(ShipId(0), Direction::West)]);
//! ```

mod action;
mod board;
mod coverage;
mod orientation;
mod side;
#[cfg(test)]
mod tests;
pub mod window;

pub use action::Action;
pub use board::{BoardEncoder, Traces};
pub use orientation::{Orientation, Variation};
pub use side::Side;

/// An amount of halite in holds, under the usual constants.
#[inline]
fn holds(amount: saltern_game::Halite) -> f32 {
    amount as f32 / 1000.0
}
