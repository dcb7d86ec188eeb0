//! What a game is worth to a bot that is being tuned.

use serde::Serialize;

use saltern_arena::Trial;
use saltern_stats::{margin, relative_margin};

/// What a tuning makes as large as it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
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

    /// A map's gain as the check counts it. Scores are compared in percent, so that one cap suits all.
    pub(super) fn checked_gain(self, tuned: f64, start: f64) -> f64 {
        match self {
            Self::Margin | Self::Rank => tuned - start,
            Self::Halite | Self::Share => 100.0 * relative_margin(tuned, start),
        }
    }

    /// For the bot in `seat`.
    pub(super) fn fitness(self, trial: &Trial, seat: usize) -> f64 {
        let (own, score) = (trial.seats[seat], trial.seats[seat].score as f64);
        let others = || {
            trial
                .seats
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != seat)
                .map(|(_, result)| result)
        };
        match self {
            Self::Margin => {
                let rivals = mean(others().map(|other| other.score as f64));
                let has_rival = trial.seats.len() == 1 || others().any(|other| !other.failed);
                100.0 * margin((!own.failed).then_some(score), has_rival.then_some(rivals))
            }
            Self::Rank => {
                100.0 * mean(others().map(|other| f64::from(!own.failed && own.rank < other.rank)))
            }
            Self::Halite => score,
            Self::Share => 100.0 * score / trial.map_halite.max(1) as f64,
        }
    }
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

#[cfg(test)]
mod tests {
    use saltern_arena::SeatResult;

    use super::{Objective::*, *};

    #[test]
    fn fitnesses_follow_their_definitions() {
        let seats = [(1, 900), (2, 600), (3, 300), (4, 0)];
        let seats = seats
            .map(|(rank, score)| SeatResult { rank, score, failed: false, deposited: 0 })
            .into();
        let trial = Trial { map_halite: 3000, seats };
        let fitnesses = |own| {
            [Margin, Rank, Halite, Share].map(|objective| objective.fitness(&trial, own).round())
        };
        assert_eq!(fitnesses(1), [40.0, 67.0, 600.0, 20.0]);
        assert_eq!(fitnesses(3), [-200.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn a_terminated_bot_has_the_worst_margin_even_against_an_empty_bank() {
        let seat = |rank, failed| SeatResult { rank, score: 0, failed, deposited: 0 };
        let trial = Trial { map_halite: 3000, seats: vec![seat(2, true), seat(1, false)] };
        assert_eq!([0, 1].map(|seat| Margin.fitness(&trial, seat)), [-200.0, 200.0]);
    }
}
