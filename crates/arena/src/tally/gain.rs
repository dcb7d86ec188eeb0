//! How much better a bot did on one map, which is what a sequential test observes.

use saltern_stats::{Mean, Measure};

use super::{Contest, Side};

/// A bot's results over a map's games, less those of an even match, or in a paired run less those
/// of the baseline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gain {
    /// The share of the opponents' seats that it finished ahead of.
    ahead: f64,
    relative_margin: f64,
    score: f64,
}

/// The means of [`Gain`]s.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gains {
    pub groups: u64,
    pub ahead: Mean,
    pub relative_margin: Mean,
    pub score: Mean,
    /// Of the groups that a test observed: how many had a termination, and its statistic in the rest.
    pub faulty_groups: u64,
    pub without_faults: Mean,
}

impl Gain {
    /// `None` if the bot did not play.
    pub fn of(contests: &[Contest], bot: usize, baseline: Option<usize>) -> Option<Self> {
        let difference = |value: fn(&Contest, &Side) -> f64| {
            let mean = |entry| {
                let values = contests
                    .iter()
                    .filter_map(|contest| Some(value(contest, contest.side(entry)?)));
                let values: Vec<f64> = values.collect();
                (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
            };
            Some(mean(bot)? - baseline.map_or(Some(0.0), mean)?)
        };
        Some(Self {
            ahead: difference(|contest, side| contest.ahead(side) - 0.5)?,
            relative_margin: difference(Contest::relative_margin)?,
            score: difference(|_, side| side.score())?,
        })
    }

    pub fn measured_by(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Wins => self.ahead,
            Measure::Margin => self.relative_margin,
        }
    }
}

impl Gains {
    pub fn add(&mut self, group: u64, gain: &Gain) {
        self.groups += 1;
        self.ahead.add(group, gain.ahead);
        self.relative_margin.add(group, gain.relative_margin);
        self.score.add(group, gain.score);
    }
}
