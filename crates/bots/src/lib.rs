//! The built-in bots.
//!
//! ```
//! use saltern_bots::BuiltIn;
//! use saltern_game::{PlayerId, Setup, State};
//!
//! let state = State::new(Setup::standard(32, 2, 7)?)?;
//! let mut bot = BuiltIn::named("random").unwrap().start(&state, PlayerId(0));
//! let commands = bot.play(&state);
//! assert!(state.violations(PlayerId(0), &commands).is_empty());
//! # Ok::<(), saltern_game::SetupError>(())
//! ```

#[macro_use]
mod parameters;

mod champion;
mod hpt;
mod hungarian;
mod idle;
mod intent;
mod priority;
mod random;
mod registry;
mod seat;
mod single_ship;
mod steering;
#[cfg(test)]
mod trial;
mod unet;

use saltern_game::{Cell, Command, State};

pub use parameters::{Kind, Parameter, ParameterError};
pub use registry::BuiltIn;

/// A player of one game. Its commands depend on nothing but its parameters and the states it saw.
pub trait Bot: Send {
    /// The commands for the coming turn.
    fn play(&mut self, state: &State) -> Vec<Command>;

    /// What lay behind the latest commands, which were given in `state`. It is asked only when
    /// someone wants to see, so a bot works the answer out here and not while it plays.
    fn thoughts(&self, _state: &State) -> Vec<Thought> {
        Vec::new()
    }
}

/// A bot's remark about a cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thought {
    /// The cell.
    pub cell: Cell,
    /// What kind of remark it is.
    pub topic: Topic,
    /// The remark.
    pub text: String,
}

/// What a [`Thought`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    /// What the ship on the cell is doing.
    Ship,
    /// A ship is heading for the cell.
    Target,
    /// A ship means to pass through the cell.
    Path,
    /// A dropoff is planned on the cell.
    Dropoff,
    /// An enemy threatens the cell.
    Danger,
}
