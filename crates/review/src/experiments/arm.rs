//! The games of one way to take over a part, and which of those ways need more games.

use saltern_analysis::review::Habits;
use saltern_bots::{Part, Spawning};
use saltern_stats::{Estimate, Mean};

/// One way to take over a part, with its results.
pub(super) struct Arm {
    pub part: Part,
    pub spawning: Spawning,
    /// By map, the gain in lead. There is none where the bot was terminated.
    gains: Vec<Option<f64>>,
    /// The habits of the bot and the champion together.
    pub habits: Habits,
    failures: usize,
    /// An error of the bot, once it has failed more often than in its own games.
    pub error: Option<String>,
}

impl Arm {
    pub fn new(part: Part, spawning: Spawning) -> Self {
        Self {
            part,
            spawning,
            gains: Vec::new(),
            habits: Habits::default(),
            failures: 0,
            error: None,
        }
    }

    /// The maps that it has been given.
    pub fn maps(&self) -> usize {
        self.gains.len()
    }

    /// The maps that gave it a gain.
    pub fn games(&self) -> usize {
        self.gains.iter().flatten().count()
    }

    pub fn reach(&mut self, maps: usize) {
        self.gains.resize(maps.max(self.maps()), None);
    }

    pub fn add(&mut self, map: usize, gain: f64, habits: &Habits) {
        self.gains[map] = Some(gain);
        self.habits.add(habits);
    }

    pub fn add_failure(&mut self, error: String, own_failures: usize) {
        self.failures += 1;
        if self.failures > own_failures {
            self.error.get_or_insert(error);
        }
    }

    pub fn changed_anything(&self) -> bool {
        self.gains.iter().flatten().any(|&gain| gain != 0.0)
    }

    pub fn gain(&self) -> Mean {
        Mean::from_iter(self.gains.iter().flatten().copied())
    }

    /// By how much its gain exceeds that of `other`, on the maps that both have.
    pub fn lead_over(&self, other: &Self) -> Estimate {
        let pairs = self.gains.iter().zip(&other.gains);
        Mean::from_iter(pairs.filter_map(|(&own, &other)| Some(own? - other?))).estimate()
    }
}

/// The index of the best arm of each part that has a figure, by falling gain.
pub(super) fn ranking(arms: &[Arm]) -> Vec<usize> {
    let gain = |&index: &usize| arms[index].gain().value();
    let best = |part: Part| {
        let usable = |arm: &Arm| arm.part == part && arm.error.is_none() && arm.games() > 0;
        (0..arms.len())
            .filter(|&index| usable(&arms[index]))
            .min_by(|a, b| gain(b).total_cmp(&gain(a)))
    };
    let mut ranking: Vec<_> = Part::ALL.into_iter().filter_map(best).collect();
    ranking.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
    ranking
}

/// The best arm whose place is in doubt, and the later arms that may yet gain more than it does.
pub(super) fn in_doubt(arms: &[Arm], negligible: f64) -> Option<Vec<usize>> {
    let ranking = ranking(arms);
    let rivals = |place: usize| {
        let may_pass = |&other: &usize| {
            let lead = arms[ranking[place]].lead_over(&arms[other]);
            lead.interval().is_none_or(|(low, high)| low < 0.0 && high.max(-low) > negligible)
        };
        let later = ranking[place + 1..].iter().copied().filter(may_pass);
        [ranking[place]].into_iter().chain(later).collect::<Vec<_>>()
    };
    (0..ranking.len()).map(rivals).find(|rivals| rivals.len() > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arm(part: Part, gains: [f64; 4]) -> Arm {
        Arm { gains: gains.map(Some).into(), ..Arm::new(part, Spawning::Champion) }
    }

    #[test]
    fn games_go_to_the_best_parts_whose_order_is_in_doubt() {
        let arms = [
            arm(Part::Mining, [900.0, 910.0, 890.0, 900.0]),
            arm(Part::Hauling, [300.0, 100.0, 350.0, 90.0]),
            arm(Part::Fights, [100.0, 340.0, 120.0, 300.0]),
            arm(Part::Spawns, [-500.0, -510.0, -490.0, -500.0]),
        ];
        assert_eq!(ranking(&arms), [0, 2, 1, 3]);
        assert_eq!(in_doubt(&arms, 50.0), Some(vec![2, 1]));
        assert_eq!(in_doubt(&arms, 1000.0), None);
    }

    #[test]
    fn a_part_has_no_figure_once_the_bot_fails_more_often_than_alone() {
        let mut arms = [arm(Part::Mining, [1.0; 4])];
        arms[0].add_failure("first".into(), 1);
        assert_eq!(ranking(&arms), [0]);
        arms[0].add_failure("second".into(), 1);
        assert!(ranking(&arms).is_empty());
    }
}
