//! Positions as stacks of planes for convolutional networks, and their answers as commands.
//!
//! | Encoder | Sees | Is answered by |
//! |---|---|---|
//! | [`BoardEncoder`] | the whole map, from one player's [`SeatView`] | an [`Action`] for each cell, and a spawn |
//! | [`window`] | 33 x 33 cells around one ship | one of the first five actions |
//!
//! An encoder's name ends in its version, and weights record that name. What a name stands for
//! never changes: other planes or scales get a new name.
//!
//! ```
//! use saltern_game::{Command, Direction, PlayerId, Setup, ShipId};
//! use saltern_models::planes::{Action, BoardEncoder, SeatView};
//!
//! let state = Setup::drawn("A . b B").into_state();
//! let view = SeatView::of(&state, PlayerId(1));
//! let mut planes = vec![0.0; BoardEncoder::Pooled.planes(2).len() * 4];
//! BoardEncoder::Pooled.encode(view, &mut planes);
//! assert_eq!(planes[8..12], [0.0, 1.0, 0.0, 0.0], "the ship, as in a mirror");
//!
//! let mut commands = Vec::new();
//! view.command(|_cell| Action::East, false, &mut commands);
//! assert_eq!(commands, [Command::Move(ShipId(0), Direction::West)]);
//! ```

mod action;
mod board;
pub(crate) mod coverage;
mod orientation;
#[cfg(test)]
mod tests;
mod view;
pub mod window;

pub use action::Action;
pub use board::{BoardEncoder, PlaneCache};
pub use orientation::{Augmentation, Orientation};
pub use view::SeatView;

/// An amount of halite in holds, under the usual constants.
#[inline]
fn in_holds(amount: saltern_game::Halite) -> f32 {
    amount as f32 / 1000.0
}
