//! Means with 95% intervals, from games that come in correlated groups.

use serde::Serialize;

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// A mean and its 95% interval, which takes two groups or more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Estimate {
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    pub fn percent(self) -> Self {
        let scale = |value: f64| value * 100.0;
        Self { mean: scale(self.mean), low: self.low.map(scale), high: self.high.map(scale) }
    }

    /// As in `70.0 (60.4-78.1)`.
    pub fn with_range(&self, digits: usize) -> String {
        let range = self.interval().map(|(low, high)| format!(" ({low:.digits$}-{high:.digits$})"));
        format!("{:.digits$}{}", self.mean, range.unwrap_or_default())
    }

    /// As in `5.5 ± 2.2`.
    pub fn with_reach(&self, digits: usize) -> String {
        let reach = self.high.map(|high| format!(" ± {:.digits$}", high - self.mean));
        format!("{:.digits$}{}", self.mean, reach.unwrap_or_default())
    }

    /// As in `+5.5 ± 2.2`.
    pub fn signed(&self, digits: usize) -> String {
        format!("{}{}", if self.mean > 0.0 { "+" } else { "" }, self.with_reach(digits))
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

impl Mean {
    pub fn add(&mut self, group: u64, value: f64) {
        if group != self.open.0 {
            *self = self.closed();
        }
        self.open = (group, self.open.1 + value, self.open.2 + 1.0);
    }

    /// The mean, with Student's interval.
    pub fn estimate(&self) -> Estimate {
        let all = self.closed();
        let (mean, freedom) = (all.mean(), all.groups - 1.0);
        let reach = (freedom >= 1.0)
            .then(|| student(freedom) * (all.variance() * all.groups / freedom).sqrt());
        Estimate { mean, low: reach.map(|it| mean - it), high: reach.map(|it| mean + it) }
    }

    /// The mean of values from 0 to 1, with Wilson's (1927) interval for as many independent games
    /// as would give the same variance (Kish's effective sample size), but no more than were played.
    pub fn proportion(&self) -> Estimate {
        let all = self.closed();
        if all.n == 0.0 {
            return Estimate::default();
        }
        let p = all.mean();
        let spread = p * (1.0 - p);
        let n = if spread <= 0.0 || all.groups < 2.0 {
            all.groups
        } else {
            (spread / all.variance()).min(all.n)
        };
        let centre = (p + Z * Z / (2.0 * n)) / (1.0 + Z * Z / n);
        let reach = Z * (spread / n + Z * Z / (4.0 * n * n)).sqrt() / (1.0 + Z * Z / n);
        let (low, high) = ((centre - reach).clamp(0.0, p), (centre + reach).clamp(p, 1.0));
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

    fn mean(&self) -> f64 {
        self.y / self.n.max(1.0)
    }

    /// Of the mean, as a ratio estimate over clusters: Σ(y − mean·n)² / (Σn)².
    fn variance(&self) -> f64 {
        let mean = self.mean();
        (self.yy - 2.0 * mean * self.yn + mean * mean * self.nn).max(0.0) / (self.n * self.n)
    }
}

/// The 97.5th percentile of Student's t: a table, then its Cornish-Fisher expansion.
fn student(freedom: f64) -> f64 {
    let terms = [
        (Z.powi(3) + Z) / 4.0,
        (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0,
        (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / 384.0,
    ];
    let expansion = Z + terms.iter().rfold(0.0, |rest, term| (term + rest) / freedom);
    [12.706, 4.303, 3.182, 2.776, 2.571].get(freedom as usize - 1).copied().unwrap_or(expansion)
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
        for (freedom, t) in [(6.0, 2.447), (10.0, 2.228), (30.0, 2.042), (1e6, 1.960)] {
            assert!((student(freedom) - t).abs() < 2e-3, "{freedom}");
        }
        assert_eq!(of([vec![1.0, 2.0]]).estimate().interval(), None);
    }

    #[test]
    fn repeating_a_game_within_its_group_adds_no_certainty() {
        let repeated = |times| of((0..30).map(|game| vec![f64::from(game % 3 == 0); times]));
        assert_eq!(shown(repeated(4).proportion()), shown(repeated(1).proportion()));
        assert_eq!(shown(repeated(4).estimate()), shown(repeated(1).estimate()));
    }

    #[test]
    fn intervals_cover_the_truth_when_maps_favour_one_bot() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut covered = [0; 2];
        for _ in 0..4000 {
            let mean = of((0..40).map(|_| {
                let chance = if dice.bool() { 0.95 } else { 0.35 };
                (0..4).map(|_| f64::from(dice.f64() < chance)).collect()
            }));
            for (count, estimate) in covered.iter_mut().zip([mean.proportion(), mean.estimate()]) {
                let (low, high) = estimate.interval().unwrap();
                *count += u32::from((low..=high).contains(&0.65));
            }
        }
        assert!(covered.iter().all(|count| (3740..=3880).contains(count)), "{covered:?}");
    }
}
