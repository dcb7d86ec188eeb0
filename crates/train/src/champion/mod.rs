//! Trains the champion's corrections, and tunes its terms for spawns and dropoffs in the same
//! games. It then tunes its duels for the finished network. `docs/champion.md` has the method.

mod checkpoint;
mod credit;
mod episode;
mod error;
mod exploration;
mod learner;
mod matches;
mod player;
mod recipe;
mod run;
mod step;
mod terms;
#[cfg(test)]
mod tests;

pub use checkpoint::Point;
pub use error::Error;
pub use matches::Match;
pub use recipe::{Recipe, Retuning, Training};
pub use run::Run;
