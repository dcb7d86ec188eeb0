//! Many games: bots and their saved versions, schedules, executors, the store and its summaries.
//!
//! ```
//! use saltern_arena::{Arena, NamedBot, Plan, Storage, Threads};
//!
//! let mut plan = Plan::new(vec![NamedBot::parse("random")?, NamedBot::parse("idle")?]);
//! (plan.games, plan.seed) = (Some(4), Some(7));
//! let mut arena = Arena::open(plan, Storage::default())?;
//! let summary = arena.play(&mut Threads::new(2), &mut |_| {})?;
//! assert_eq!(serde_json::to_value(&summary)?["bots"][1]["mean_score"], 5000.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Games end in any order, but are counted in the order in which they were planned, and whatever is
//! decided during a run depends only on what has been counted. So a run's results do not depend on
//! the [`Executor`], and resuming is running again with the stored games looked up.

mod archive;
mod arena;
mod bots;
mod error;
mod executor;
mod job;
mod overview;
mod pipeline;
mod plan;
mod resume;
mod schedule;
mod store;
mod summary;
mod tally;
mod transcript;
mod trials;

pub use archive::{Archive, StoredGame, StoredSeat};
pub use arena::{Arena, ArenaEvent};
pub use bots::{
    NamedBot, Program, SavedBot, Seating, Version, Versions, enclose, placeholders, sha256, shared,
    tell_apart,
};
pub use error::{Error, Result, require};
pub use executor::{Executor, Threads, Work};
pub use job::{Fault, Finish, GameResult, Job, JobSettings, Keep};
pub use overview::ListedRun;
pub use pipeline::{GameSequence, Pipeline};
pub use plan::{Fill, Format, Pairing, Plan};
pub use resume::{Resume, Resuming, Storage};
pub use schedule::{Lineups, default_games, map_seed};
pub use store::ExportFormat;
pub use summary::Summary;
pub use tally::Tally;
pub use trials::{SeatResult, Trial, Trials};

/// The version, and a hash of the built-in bots' revisions. Where it is the same, a [`Job`] gives the
/// same game.
pub fn build() -> String {
    let revisions =
        saltern_bots::BuiltIn::all().map(|bot| format!("{} {} ", bot.name(), bot.revision()));
    format!("{}+{:.16}", env!("CARGO_PKG_VERSION"), bots::sha256(revisions.collect::<String>()))
}
