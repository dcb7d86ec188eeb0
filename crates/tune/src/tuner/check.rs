//! The comparison of a search's answer with its start, on fresh maps.

use saltern_stats::{Estimate, MARGIN_CAP, Mean, bounded_mean};
use serde::Serialize;

use super::Objective;

/// The check while it is played.
#[derive(Clone, Debug)]
pub(super) struct Check {
    objective: Objective,
    tuned: Mean,
    start: Mean,
    pub gain: Mean,
    /// [`Objective::checked_gain`] on each map.
    pub gains: Vec<f64>,
}

/// What the check says.
#[derive(Clone, Debug, Serialize)]
pub(super) struct CheckSummary {
    pub maps: usize,
    pub tuned: Estimate,
    pub start: Estimate,
    pub gain: Estimate,
    /// What `capped_gain` is the mean of.
    pub statistic: String,
    pub capped_gain: Estimate,
    pub verdict: &'static str,
    /// Whether the start is the answer.
    pub keeps_start: bool,
}

impl Check {
    pub fn new(objective: Objective) -> Self {
        let none = Mean::default();
        Self { objective, tuned: none, start: none, gain: none, gains: Vec::new() }
    }

    pub fn add(&mut self, tuned: f64, start: f64) {
        self.gains.push(self.objective.checked_gain(tuned, start));
        let map = self.gains.len() as u64;
        self.tuned.add(map, tuned);
        self.start.add(map, start);
        self.gain.add(map, tuned - start);
    }

    /// `None` before the first map.
    pub fn summary(&self) -> Option<CheckSummary> {
        let capped = |what| (MARGIN_CAP, format!("{what}, capped at ±{MARGIN_CAP} a map"));
        let (cap, statistic) = match self.objective {
            Objective::Rank => (100.0, self.objective.label().to_owned()),
            Objective::Margin => capped("margin %"),
            Objective::Halite | Objective::Share => capped("% of halite"),
        };
        let (gain, capped_gain) = (self.gain.estimate(), bounded_mean(&self.gains, cap));
        let verdict = match capped_gain.sign() {
            1 => "better",
            -1 => "worse",
            _ => "not clearly better",
        };
        (!self.gains.is_empty()).then(|| CheckSummary {
            maps: self.gains.len(),
            tuned: self.tuned.estimate(),
            start: self.start.estimate(),
            gain,
            statistic,
            capped_gain,
            verdict,
            // Keeping the start is the safe mistake, so Student's narrower interval is enough for it.
            keeps_start: capped_gain.sign() < 0 || gain.sign() < 0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(gains: impl IntoIterator<Item = f64>) -> (&'static str, bool) {
        let mut check = Check::new(Objective::Margin);
        gains.into_iter().for_each(|gain| check.add(gain, 0.0));
        check.summary().map(|summary| (summary.verdict, summary.keeps_start)).unwrap()
    }

    #[test]
    fn a_verdict_needs_enough_maps_to_rule_out_collapses() {
        assert_eq!(check([2.0; 20]), ("not clearly better", false));
        assert_eq!(check([2.0; 200]), ("better", false));
        assert_eq!(check([-2.0; 20]), ("not clearly better", true));
        assert_eq!(check([-2.0; 200]), ("worse", true));
    }
}
