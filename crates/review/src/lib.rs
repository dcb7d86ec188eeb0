//! A bot over many games: its findings, its place among the graded bots, and experiments on it.
//!
//! ```
//! use saltern_arena::{Format, NamedBot, Threads};
//! use saltern_review::Session;
//!
//! let format = Format { sizes: vec![32], ..Format::default() };
//! let mut session = Session::new(NamedBot::parse("idle")?, format, 7, Box::new(Threads::new(1)))?;
//! assert!(session.rate(8)?.rating < 1000.0);
//! # Ok::<(), saltern_arena::Error>(())
//! ```

mod climb;
mod experiments;
mod games;
mod rate;
mod session;

pub use climb::{Climb, Standing};
pub use experiments::{Experiment, Experiments};
pub use games::{Omission, ReviewGames};
pub use rate::BotRating;
pub use session::{MatchRecord, Progress, Session};
