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

/// A bot's [`relative_margin`], where a score of `None` means that it was terminated. That is the
/// worst result even when the other's bank is empty too.
pub fn margin(own: Option<f64>, other: Option<f64>) -> f64 {
    match (own, other) {
        (None, _) => -2.0,
        (_, None) => 2.0,
        (Some(own), Some(other)) => relative_margin(own, other),
    }
}

/// A lead as a share of the two scores' mean, from -2 to 2.
pub fn relative_margin(own: f64, other: f64) -> f64 {
    if own + other > 0.0 { 2.0 * (own - other) / (own + other) } else { 0.0 }
}
