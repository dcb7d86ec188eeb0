//! What a game is worth to a bot that is being tuned.

use serde::Serialize;

use saltern_arena::{Placing, Trial, stats::relative_margin};

/// What a tuning makes as large as it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Objective {
    /// The lead over the opponents' mean score, in percent of the mean of both.
    Margin,
    /// The percentage of opponents that the bot finishes ahead of.
    Rank,
    /// The final score.
    Halite,
    /// The final score, in percent of the halite that the map began with.
    Share,
}

impl Objective {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Margin => "margin %",
            Self::Rank => "% of opponents beaten",
            Self::Halite => "halite",
            Self::Share => "% of the map's halite",
        }
    }

    /// What a bot gets against itself, if that is known without playing.
    pub(super) fn par(self) -> Option<f64> {
        match self {
            Self::Margin => Some(0.0),
            Self::Rank => Some(50.0),
            Self::Halite | Self::Share => None,
        }
    }

    /// For the bot that has the seats `own`.
    pub(super) fn worth(self, trial: &Trial, own: &[usize]) -> f64 {
        let side = |ours| {
            let seats = trial.seats.iter().enumerate();
            seats.filter(move |(seat, _)| own.contains(seat) == ours).map(|(_, placing)| placing)
        };
        let score = |ours| mean(side(ours).map(|placing| placing.score as f64));
        let beaten = |it: &Placing| mean(side(false).map(|other| f64::from(it.rank < other.rank)));
        match self {
            Self::Margin => 100.0 * relative_margin(score(true), score(false)),
            Self::Rank => 100.0 * mean(side(true).map(beaten)),
            Self::Halite => score(true),
            Self::Share => 100.0 * score(true) / trial.map_halite.max(1) as f64,
        }
    }
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

#[cfg(test)]
mod tests {
    use super::{Objective::*, *};

    #[test]
    fn worths_follow_their_definitions() {
        let seats = [(1, 900), (2, 600), (3, 300), (4, 0)];
        let seats = seats.map(|(rank, score)| Placing { rank, score, failed: false }).into();
        let trial = Trial { map_halite: 3000, seats };
        let worths = |own| [Margin, Rank, Halite, Share].map(|it| it.worth(&trial, own).round());
        assert_eq!(worths(&[1]), [40.0, 67.0, 600.0, 20.0]);
        assert_eq!(worths(&[0, 3]), [0.0, 50.0, 450.0, 15.0]);
    }
}
