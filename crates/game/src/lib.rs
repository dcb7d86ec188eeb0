//! The rules of Halite III, exactly as the official engine `1.2.2.finals` plays them.
//!
//! A [`State`] is a position: what the protocol tells a bot, cheap to clone and to step. A [`Game`]
//! adds what only the referee knows: who is out, the statistics, and when it is over.
//!
//! ```
//! use saltern_game::{Command, Game, PlayerId, Setup, State};
//!
//! let seed = 42;
//! let mut game = Game::new(State::new(Setup::standard(32, 2, seed)?)?, seed);
//! game.step(&[vec![Command::Spawn], vec![]]);
//! assert_eq!(game.state().player(PlayerId(0)).bank, 4000);
//! assert_eq!(game.state().ships().count(), 1);
//! # Ok::<(), saltern_game::SetupError>(())
//! ```
//!
//! This crate knows nothing of files, clocks, threads or JSON.

mod command;
mod constants;
mod drawing;
mod game;
mod grid;
mod inspiration;
mod map;
mod player;
mod setup;
mod state;
mod statistics;
mod torus;
mod turn;
mod workload;

pub use command::{Command, Violation, Warning};
pub use constants::Constants;
pub use drawing::DrawingError;
pub use game::{Game, Outcome, Standing};
pub use grid::Grid;
pub use map::{Generator, Map, default_size};
pub use player::{Dropoff, Player, PlayerId, Ship, ShipId};
pub use setup::{Setup, SetupError};
pub use state::{NextIds, State};
pub use statistics::PlayerStatistics;
pub use torus::{Cell, Direction, Torus};
pub use turn::{Credit, Event, Fate, Flows, ShipFlows, Turn, Wreck};
pub use workload::Workload;

/// An amount of halite.
pub type Halite = i64;

/// The longest side of a map.
pub const MAX_SIDE: usize = 256;
/// The most players in a game.
pub const MAX_PLAYERS: usize = 16;
/// The most turns in a game.
pub const MAX_TURNS: u32 = 100_000;
