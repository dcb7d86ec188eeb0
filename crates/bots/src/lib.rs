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
mod definition;
mod fleet;
mod graded;
mod handicap;
mod hpt;
mod hungarian;
mod idle;
mod intent;
mod novice;
mod priority;
mod random;
mod registry;
#[cfg(test)]
mod scenario;
mod signature;
mod single_ship;
mod sparring;
mod steering;
mod takeover;
mod unet;
mod view;

/// What training the champion's corrections needs.
pub mod training {
    pub use crate::champion::{
        Corrections, Explorer, FEATURES, Features, Networks, Shortlisted, Trainable,
    };
}

pub use parameters::{Kind, Parameter, ParameterError, file::flatten};
pub use registry::BuiltIn;
pub use saltern_kit::{Bot, Thought, Topic};
pub use takeover::{OwnGame, Part, RunningTakeover, Spawning, Takeover};
