//! What the games say: means with intervals, ratings and the sequential test.

mod contest;
mod estimate;
mod ratings;
mod series;
mod sprt;
mod tally;

pub(crate) use contest::{Contest, relative_margin};
pub(crate) use estimate::{Estimate, Mean};
pub(crate) use ratings::{Rating, Ratings};
pub(crate) use series::Series;
pub(crate) use sprt::{Evidence, Verdict};
pub use sprt::{Measure, Sprt};
pub use tally::Tally;
pub(crate) use tally::{Checkpoint, Loss, Showing};
