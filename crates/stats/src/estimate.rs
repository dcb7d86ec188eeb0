//! Means with 95% intervals, from games that come in correlated groups.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The upper end of a two-sided 95% interval.
const QUANTILE: f64 = 0.975;

/// A mean and its 95% interval, which takes two groups or more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The interval's lower end.
    pub low: Option<f64>,
    /// The interval's upper end.
    pub high: Option<f64>,
}

impl Estimate {
    /// Both ends.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    /// 1 if the whole interval is above 0, -1 if it is below, and otherwise 0.
    pub fn sign(&self) -> i8 {
        self.interval().map_or(0, |(low, high)| i8::from(low > 0.0) - i8::from(high < 0.0))
    }

    /// Applies an increasing function to the mean and both ends.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let (low, high) = (self.low.map(&function), self.high.map(&function));
        Self { mean: function(self.mean), low, high }
    }

    /// A share as a percentage.
    pub fn percent(self) -> Self {
        self.map(|value| value * 100.0)
    }

    /// Cuts the interval to the values that are possible.
    pub fn within(self, least: f64, most: f64) -> Self {
        self.map(|value| value.max(least).min(most))
    }

    /// As in `70.0 (60.4-78.1)`, or `1.5 (-2.0 to 4.1)`.
    pub fn with_range(&self, digits: usize) -> String {
        let range = self.interval().map(|(low, high)| {
            format!(" ({low:.digits$}{}{high:.digits$})", if low < 0.0 { " to " } else { "-" })
        });
        format!("{:.digits$}{}", self.mean, range.unwrap_or_default())
    }

    /// As in `5.5 ± 2.2`, or with a range if the interval is longer on one side.
    pub fn with_error(&self, digits: usize) -> String {
        match self.interval() {
            Some((low, high)) if (low.midpoint(high) - self.mean).abs() <= 1e-6 * (high - low) => {
                format!("{:.digits$} ± {:.digits$}", self.mean, high - self.mean)
            }
            _ => self.with_range(digits),
        }
    }

    /// As in `+5.5 ± 2.2`.
    pub fn signed(&self, digits: usize) -> String {
        format!("{}{}", if self.mean > 0.0 { "+" } else { "" }, self.with_error(digits))
    }
}

/// A running mean. Values of one group must come together, and count as one observation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean {
    /// The latest group, with its sum and count.
    open: (u64, f64, f64),
    groups: f64,
    /// Over the closed groups, for sums `y` and counts `n`.
    y: f64,
    n: f64,
    yy: f64,
    yn: f64,
    nn: f64,
}

/// Each value is a group of its own.
impl FromIterator<f64> for Mean {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut mean = Self::default();
        (1..).zip(values).for_each(|(group, value)| mean.add(group, value));
        mean
    }
}

impl Mean {
    /// Adds a value to a group.
    pub fn add(&mut self, group: u64, value: f64) {
        if group != self.open.0 {
            *self = self.closed();
        }
        self.open = (group, self.open.1 + value, self.open.2 + 1.0);
    }

    /// The mean alone, or 0 without values.
    pub fn value(&self) -> f64 {
        self.closed().ratio()
    }

    /// The mean, with Student's interval.
    pub fn estimate(&self) -> Estimate {
        self.estimate_among(1)
    }

    /// The mean, with an interval so wide that all of `comparisons` such intervals hold together 95%
    /// of the time, by Bonferroni's inequality.
    pub fn estimate_among(&self, comparisons: usize) -> Estimate {
        let quantile = 1.0 - (1.0 - QUANTILE) / comparisons as f64;
        let all = self.closed();
        let (mean, freedom) = (all.ratio(), all.groups - 1.0);
        let error = StudentsT::new(0.0, 1.0, freedom).ok().map(|student| {
            student.inverse_cdf(quantile) * (all.variance() * all.groups / freedom).sqrt()
        });
        Estimate {
            mean,
            low: error.map(|error| mean - error),
            high: error.map(|error| mean + error),
        }
    }

    /// The mean of values from 0 to 1, with Wilson's (1927) interval for as many independent games
    /// as would give the same variance (Kish's effective sample size), but no more than were played.
    pub fn proportion(&self) -> Estimate {
        let all = self.closed();
        if all.n == 0.0 {
            return Estimate::default();
        }
        let p = all.ratio();
        let spread = p * (1.0 - p);
        let n = if spread <= 0.0 || all.groups < 2.0 {
            all.groups
        } else {
            (spread / all.variance()).min(all.n)
        };
        let z = Normal::standard().inverse_cdf(QUANTILE);
        let centre = (p + z * z / (2.0 * n)) / (1.0 + z * z / n);
        let error = z * (spread / n + z * z / (4.0 * n * n)).sqrt() / (1.0 + z * z / n);
        let (low, high) = ((centre - error).clamp(0.0, p), (centre + error).clamp(p, 1.0));
        Estimate { mean: p, low: Some(low), high: Some(high) }
    }

    fn closed(&self) -> Self {
        let (_, y, n) = self.open;
        Self {
            open: (0, 0.0, 0.0),
            groups: self.groups + n.min(1.0),
            y: self.y + y,
            n: self.n + n,
            yy: self.yy + y * y,
            yn: self.yn + y * n,
            nn: self.nn + n * n,
        }
    }

    fn ratio(&self) -> f64 {
        self.y / self.n.max(1.0)
    }

    /// Of the mean, as a ratio estimate over clusters: Σ(y − mean·n)² / (Σn)².
    fn variance(&self) -> f64 {
        let mean = self.ratio();
        (self.yy - 2.0 * mean * self.yn + mean * mean * self.nn).max(0.0) / (self.n * self.n)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(groups: impl IntoIterator<Item = Vec<f64>>) -> Mean {
        let mut mean = Mean::default();
        for (group, values) in (0..).zip(groups) {
            values.into_iter().for_each(|value| mean.add(group, value));
        }
        mean
    }

    fn shown(estimate: Estimate) -> String {
        let (low, high) = estimate.interval().unwrap();
        format!("{:.3} {low:.3} {high:.3}", estimate.mean)
    }

    #[test]
    fn intervals_match_the_textbook() {
        let wins = |won, games| of((0..games).map(|game| vec![f64::from(game < won)]));
        assert_eq!(shown(wins(70, 100).proportion()), "0.700 0.604 0.781");
        assert_eq!(shown(wins(10, 10).proportion()), "1.000 0.722 1.000");
        let values = of((1..=10).map(|value| vec![f64::from(value)]));
        assert_eq!(shown(values.estimate()), "5.500 3.334 7.666");
        // Student's 0.995 quantile for nine degrees of freedom is 3.250.
        assert_eq!(shown(values.estimate_among(5)), "5.500 2.389 8.611");
        let many = of((0..1_000_000).map(|value| vec![f64::from(value % 2 * 2000)]));
        assert_eq!(shown(many.estimate()), "1000.000 998.040 1001.960");
        assert_eq!(of([vec![1.0, 2.0]]).estimate().interval(), None);
    }

    #[test]
    fn an_interval_that_is_cut_shows_both_ends() {
        let ranks = of([vec![2.0], vec![4.0]]).estimate();
        assert_eq!(ranks.with_error(1), "3.0 ± 12.7");
        assert_eq!(ranks.within(1.0, 4.0).with_error(1), "3.0 (1.0-4.0)");
        assert_eq!(ranks.within(-2.0, 4.0).signed(0), "+3 (-2 to 4)");
    }

    #[test]
    fn repeating_a_game_within_its_group_adds_no_certainty() {
        let repeated = |times| of((0..30).map(|game| vec![f64::from(game % 3 == 0); times]));
        assert_eq!(shown(repeated(4).proportion()), shown(repeated(1).proportion()));
        assert_eq!(shown(repeated(4).estimate()), shown(repeated(1).estimate()));
    }

    #[test]
    fn intervals_cover_the_truth_when_maps_favour_one_bot() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut covered = [0; 2];
        for _ in 0..4000 {
            let mean = of((0..40).map(|_| {
                let chance = if rng.bool() { 0.95 } else { 0.35 };
                (0..4).map(|_| f64::from(rng.f64() < chance)).collect()
            }));
            for (count, estimate) in covered.iter_mut().zip([mean.proportion(), mean.estimate()]) {
                let (low, high) = estimate.interval().unwrap();
                *count += u32::from((low..=high).contains(&0.65));
            }
        }
        assert!(covered.iter().all(|count| (3740..=3880).contains(count)), "{covered:?}");
    }
}
