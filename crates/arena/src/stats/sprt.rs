//! The sequential test of whether the first bot is better than the others.

use serde::{Deserialize, Serialize};

use crate::error::{Result, require};

/// With fewer observations the variance is too uncertain for any verdict.
const FEWEST_OBSERVATIONS: u64 = 10;

/// What a sequential test looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The share of opponents that the bot finishes ahead of. Bounds are in Elo.
    Wins,
    /// Its lead in halite. Bounds are in percent of the mean score.
    Margin,
}

/// A sequential probability ratio test between two gains for the first bot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sprt {
    /// What it looks at.
    pub measure: Measure,
    /// The gain that should fail, and the gain that should pass.
    pub bounds: [f64; 2],
    /// The chance of passing with the lower gain.
    pub alpha: f64,
    /// The chance of failing with the higher gain.
    pub beta: f64,
}

impl Sprt {
    /// No gain against 30 Elo, or against 1%, with 5% errors of each kind.
    pub fn new(measure: Measure) -> Self {
        let gain = if measure == Measure::Wins { 30.0 } else { 1.0 };
        Self { measure, bounds: [0.0, gain], alpha: 0.05, beta: 0.05 }
    }

    pub(crate) fn check(&self) -> Result {
        let ([low, high], limit) =
            (self.bounds, if self.measure == Measure::Wins { 1000 } else { 100 });
        require(
            low < high && low.abs().max(high.abs()) <= f64::from(limit),
            format!("the test's bounds must rise, and lie between -{limit} and {limit}"),
        )?;
        let sensible = |rate: f64| rate > 0.0 && rate < 0.5;
        require(sensible(self.alpha) && sensible(self.beta), "error rates lie between 0 and 0.5")
    }

    /// The log-likelihood ratios that fail and pass. They are a little wider than Wald's
    /// approximations, and for a true likelihood ratio they bound the errors (Ville's inequality).
    pub(crate) fn thresholds(&self) -> [f64; 2] {
        [self.beta.ln(), -self.alpha.ln()]
    }

    fn mean_at(&self, gain: f64) -> f64 {
        match self.measure {
            Measure::Wins => 1.0 / (1.0 + 10f64.powf(-gain / 400.0)),
            Measure::Margin => gain / 100.0,
        }
    }

    /// One made-up deviation, so that a streak of equal results does not look like certainty.
    fn prior_deviation(&self) -> f64 {
        if self.measure == Measure::Wins { 0.5 } else { 0.05 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Undecided,
    Passed,
    Failed,
}

/// A test under way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Evidence {
    #[serde(flatten)]
    pub test: Sprt,
    pub observations: u64,
    pub llr: f64,
    pub verdict: Verdict,
    /// The sums of squared distances from the mean at each bound.
    #[serde(skip)]
    squares: [f64; 2],
}

impl Evidence {
    pub fn new(test: Sprt) -> Self {
        let squares = [test.prior_deviation().powi(2); 2];
        Self { test, observations: 0, llr: 0.0, verdict: Verdict::Undecided, squares }
    }

    /// The generalised ratio for a normal mean, with the variance fitted under each hypothesis:
    /// n/2 · ln(Σ(x − μ₀)² / Σ(x − μ₁)²).
    pub fn observe(&mut self, value: f64) {
        if self.verdict != Verdict::Undecided {
            return;
        }
        self.observations += 1;
        for (squares, gain) in self.squares.iter_mut().zip(self.test.bounds) {
            *squares += (value - self.test.mean_at(gain)).powi(2);
        }
        self.llr = self.observations as f64 / 2.0 * (self.squares[0] / self.squares[1]).ln();
        let [fail, pass] = self.test.thresholds();
        if self.observations >= FEWEST_OBSERVATIONS && !(fail..=pass).contains(&self.llr) {
            self.verdict = if self.llr > 0.0 { Verdict::Passed } else { Verdict::Failed };
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const RUNS: u32 = 4000;

    fn pass_rate(test: Sprt, mut observation: impl FnMut(&mut Rng) -> f64) -> f64 {
        let mut dice = Rng::with_seed(1);
        let mut passes = || {
            let mut evidence = Evidence::new(test);
            while evidence.verdict == Verdict::Undecided {
                evidence.observe(observation(&mut dice));
            }
            evidence.verdict == Verdict::Passed
        };
        (0..RUNS).filter(|_| passes()).count() as f64 / f64::from(RUNS)
    }

    /// Checks both error rates, allowing two standard errors of the simulation.
    fn check(name: &str, test: Sprt, observation: impl Fn(&mut Rng, f64) -> f64) {
        let [equal, better] =
            test.bounds.map(|gain| pass_rate(test, |dice| observation(dice, test.mean_at(gain))));
        println!("{name}: equal bots pass {equal:.4}, better bots fail {:.4}", 1.0 - better);
        let allowed = |rate: f64| rate + 2.0 * (rate * (1.0 - rate) / f64::from(RUNS)).sqrt();
        assert!(equal <= allowed(test.alpha) && 1.0 - better <= allowed(test.beta), "{name}");
        assert!(equal > test.alpha / 5.0, "{name} wastes games");
    }

    #[test]
    fn errors_on_wins_keep_to_the_stated_rates() {
        let win = |dice: &mut Rng, chance: f64| f64::from(dice.f64() < chance);
        let test = Sprt::new(Measure::Wins);
        check("single games", test, win);
        check("pairs", test, |dice, chance| (win(dice, chance) + win(dice, chance)) / 2.0);
        check("pairs that the seat mostly decides", test, |dice, chance| {
            if dice.f64() < 0.7 { 0.5 } else { win(dice, 0.5 + (chance - 0.5) / 0.3) }
        });
        check("wide bounds", Sprt { bounds: [0.0, 150.0], ..test }, win);
        check("alpha of 1%", Sprt { alpha: 0.01, bounds: [0.0, 60.0], ..test }, win);
    }

    #[test]
    fn errors_on_margin_keep_to_the_stated_rates() {
        let noise = |dice: &mut Rng| (0..3).map(|_| dice.f64() * 2.0 - 1.0).sum::<f64>();
        let test = Sprt::new(Measure::Margin);
        check("margins of ±6%", test, |dice, mean| mean + 0.06 * noise(dice));
        check("margins with rare collapses", test, |dice, mean| {
            mean + noise(dice) * if dice.f64() < 0.03 { 0.4 } else { 0.04 }
        });
    }

    #[test]
    fn the_ratio_follows_its_formula_and_twins_fail() {
        let mut evidence = Evidence::new(Sprt::new(Measure::Margin));
        [0.03, -0.01].into_iter().for_each(|value| evidence.observe(value));
        assert!((evidence.llr - (35f64 / 33.0).ln()).abs() < 1e-12);
        assert_eq!(pass_rate(Sprt::new(Measure::Wins), |_| 0.5), 0.0);
    }
}
