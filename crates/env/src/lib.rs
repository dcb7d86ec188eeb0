//! Halite III for learners: episodes, observations, rewards, masks and batches.
//!
//! | To | Use |
//! |---|---|
//! | Play many games with learners in some seats | [`Batch`] |
//! | See them as planes, with an action for each cell | [`board`] |
//! | See them ship by ship | [`ships`] |
//! | Record whole games of a trained policy | [`Rollout`] |
//! | Value halite by when and where it was mined | [`harvest`] |
//! | Steer one ship | [`SingleShips`] |
//! | Learn from recorded games | [`samples`] |
//!
//! ```
//! use saltern_bots::BuiltIn;
//! use saltern_env::Episode;
//! use saltern_formats::{Opening, Recording};
//! use saltern_game::{Command, PlayerId};
//!
//! let recording = Recording::new(Opening::standard(32, 2, 7)?);
//! let opponents = [None, BuiltIn::named("random").map(Into::into)];
//! let mut episode = Episode::new(recording, &opponents, &[PlayerId(0)]);
//! episode.order(PlayerId(0), vec![Command::Spawn]);
//! episode.step();
//! assert_eq!(episode.state().ships().count(), 2);
//! # Ok::<(), saltern_game::SetupError>(())
//! ```

mod batch;
pub mod board;
mod episode;
pub mod harvest;
mod neighbours;
mod rewards;
mod rollout;
pub mod samples;
pub mod ships;
mod single_ship;
mod threads;

pub use batch::{Batch, Start};
pub use episode::{Episode, Opponent};
pub use neighbours::nearby_gains;
pub use rewards::{Reward, ShipReward};
pub use rollout::{Rollout, ShipStep};
pub use saltern_game::ShipFlows;
pub use single_ship::SingleShips;
pub use threads::ThreadPool;

/// An array's rows, of which there are `count`.
fn split<T>(values: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
    values.chunks_mut((values.len() / count.max(1)).max(1))
}
