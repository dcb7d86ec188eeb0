//! Statistics that know nothing of games: means with intervals, ratings and sequential tests.

mod betting;
mod estimate;
pub mod rating;
mod series;
mod sprt;

pub use betting::bounded_mean;
pub use estimate::{Estimate, Mean};
pub use series::Series;
pub use sprt::{Evidence, Verdict};
pub use sprt::{MARGIN_CAP, Measure, Sprt};

/// A lead as a share of the two scores' mean, from -2 to 2.
pub fn relative_margin(own: f64, other: f64) -> f64 {
    if own + other > 0.0 { 2.0 * (own - other) / (own + other) } else { 0.0 }
}
