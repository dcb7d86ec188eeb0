//! The sequential test of whether the first bot is better than the others.

use serde::{Deserialize, Serialize};

use super::betting::{Moments, log_return};

/// The most that one map's margin counts for in a test, in percent. No test of the uncapped margin
/// can be short: a 2% gain is cancelled by a collapse on one map in 100, which takes 300 to rule out.
pub const MARGIN_CAP: f64 = 20.0;
/// The share of the best stake that is bet. At the best, a gain midway between the bounds would
/// grow neither wealth, and the test might never end.
const KELLY_FRACTION: f64 = 0.8;
/// The error rates would hold with fewer, but the figures beside the verdict would say little.
const FEWEST_OBSERVATIONS: u64 = 10;

/// What a sequential test looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The share of opponents that the bot finishes ahead of. Bounds are in Elo.
    Wins,
    /// Its lead in halite, capped on each map. Bounds are in percent of the mean score.
    Margin,
}

/// A sequential test between two gains for the first bot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

    /// Says what is wrong with the bounds or the error rates, if anything is.
    pub fn check(&self) -> Result<(), String> {
        let require =
            |holds: bool, complaint: &str| holds.then_some(()).ok_or(complaint.to_owned());
        let ([low, high], limit) =
            (self.bounds, if self.measure == Measure::Wins { 1000 } else { 100 });
        require(
            low < high && low.abs().max(high.abs()) <= f64::from(limit),
            &format!("the test's bounds must rise, and lie between -{limit} and {limit}"),
        )?;
        let sensible = |rate: f64| rate > 0.0 && rate < 0.5;
        require(sensible(self.alpha) && sensible(self.beta), "error rates lie between 0 and 0.5")
    }

    /// The values of [`Evidence::llr`] that fail and pass.
    pub fn thresholds(&self) -> [f64; 2] {
        [self.beta.ln(), -self.alpha.ln()]
    }

    /// The mean observation of a bot with this gain. An even match gives 0.
    pub fn mean_at(&self, gain: f64) -> f64 {
        match self.measure {
            Measure::Wins => 1.0 / (1.0 + 10f64.powf(-gain / 400.0)) - 0.5,
            Measure::Margin => gain / 100.0,
        }
    }
}

/// What a test has concluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It needs more games.
    Undecided,
    /// The gain is above the low bound.
    Passed,
    /// The gain is below the high bound.
    Failed,
}

/// A test under way: one bet against each bound.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Evidence {
    /// The bounds and error rates.
    #[serde(flatten)]
    pub test: Sprt,
    /// The number of maps that have been counted.
    pub observations: u64,
    /// The logarithm of the leading bet's wealth, negative if it is the bet against the high bound.
    pub llr: f64,
    /// It changes only at the end of a round.
    pub verdict: Verdict,
    /// Observations are capped at plus or minus this.
    pub cap: f64,
    /// The observations that were cut to the cap.
    pub capped: u64,
    /// The mean observation.
    pub mean: f64,
    #[serde(skip)]
    moments: Moments,
    /// Against the low bound, and against the high one.
    #[serde(skip)]
    log_wealths: [f64; 2],
    #[serde(skip)]
    stakes: [f64; 2],
}

impl Evidence {
    /// `is_paired` says that an observation is the difference between two bots' results.
    pub fn new(test: Sprt, is_paired: bool) -> Self {
        let widest = test.bounds[0].abs().max(test.bounds[1].abs());
        let cap = match test.measure {
            Measure::Wins if is_paired => 1.0,
            Measure::Wins => 0.5,
            Measure::Margin => MARGIN_CAP.max(2.0 * widest) / 100.0,
        };
        let guessed_deviation = if test.measure == Measure::Wins { 0.4 } else { 0.05 };
        let mut evidence = Self {
            test,
            observations: 0,
            llr: 0.0,
            verdict: Verdict::Undecided,
            cap,
            capped: 0,
            mean: 0.0,
            moments: Moments::new(guessed_deviation),
            log_wealths: [0.0; 2],
            stakes: [0.0; 2],
        };
        evidence.end_round();
        evidence
    }

    /// Counts the result of one map, unless there is a verdict already.
    pub fn observe(&mut self, value: f64) {
        if self.verdict != Verdict::Undecided {
            return;
        }
        self.observations += 1;
        self.capped += u64::from(value.abs() > self.cap);
        let value = value.clamp(-self.cap, self.cap);
        self.moments.add(value);
        self.mean = self.moments.mean;
        let [low, high] = self.test.bounds.map(|gain| self.test.mean_at(gain));
        self.log_wealths[0] += log_return(self.stakes[0], value - low, low + self.cap);
        self.log_wealths[1] += log_return(self.stakes[1], high - value, self.cap - high);
        let ([fail, pass], [above, below]) = (self.test.thresholds(), self.log_wealths);
        self.llr = if above / pass >= below / -fail { above } else { -below };
    }

    /// Gives a verdict if one is due, and sets the stakes of the next round.
    ///
    /// The formats and opponents of a round have different means, and the bounds are about the mean
    /// of all. With one stake for the whole round, its product is still a fair bet (by the
    /// inequality of arithmetic and geometric means).
    pub fn end_round(&mut self) {
        let [fail, pass] = self.test.thresholds();
        if self.observations >= FEWEST_OBSERVATIONS && !(fail..=pass).contains(&self.llr) {
            self.verdict = if self.llr > 0.0 { Verdict::Passed } else { Verdict::Failed };
        }
        let [low, high] = self.test.bounds.map(|gain| self.test.mean_at(gain));
        let variance = self.moments.variance();
        let uncertainty = 2.0 * (variance / self.moments.count).sqrt();
        // Kelly's stake for a mean at the other bound, or beyond it where the results clearly are.
        self.stakes = [self.mean - low, high - self.mean].map(|seen| {
            let edge = (seen - uncertainty).max(high - low);
            KELLY_FRACTION * edge / (variance + edge * edge)
        });
    }
}

#[cfg(test)]
mod tests;
