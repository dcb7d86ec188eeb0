//! What the games say: means with intervals, ratings and the sequential test.
#![allow(missing_docs)]

mod contest;
mod estimate;
mod ratings;
mod series;
mod sprt;
mod tally;

pub(crate) use contest::Contest;
pub use contest::relative_margin;
pub use estimate::{Estimate, Mean};
pub(crate) use ratings::{Rating, Ratings};
pub use series::Series;
pub(crate) use sprt::{Evidence, Verdict};
pub use sprt::{Measure, Sprt};
pub use tally::Tally;
pub(crate) use tally::{Checkpoint, Loss, Showing};
