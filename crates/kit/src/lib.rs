//! What a Halite III bot in Rust needs: the rules, parts to build with, and the protocol.
//!
//! ```no_run
//! use saltern_kit::{Bot, ServeError, game::{Command, State}};
//!
//! #[derive(Clone)]
//! struct OneShip;
//!
//! impl Bot for OneShip {
//!     fn play(&mut self, state: &State) -> Vec<Command> {
//!         if state.turn() == 1 { vec![Command::Spawn] } else { Vec::new() }
//!     }
//! }
//!
//! fn main() -> Result<(), ServeError> {
//!     saltern_kit::serve("one ship", |_state, _seat| OneShip)
//! }
//! ```

mod bot;
mod serve;
mod thought;

pub use bot::{Bot, Fork};
pub use saltern_game as game;
pub use saltern_tactics as tactics;
pub use serve::{ServeError, serve, serve_on};
pub use thought::{Role, Thought, Topic};
