//! A comparison of bots: one game, or the solo games on one map.

use saltern_stats::margin;

use crate::{Finish, store::GameRecord};

pub(crate) struct Contest {
    /// One for each different bot, in the order of the run's list.
    pub sides: Vec<Side>,
}

/// The seats that one bot has in a contest.
pub(crate) struct Side {
    pub entry: usize,
    ranks: Vec<u32>,
    total_score: f64,
    pub won: bool,
    /// Whether all of its seats were terminated.
    failed: bool,
}

impl Contest {
    pub fn of_game(game: &GameRecord) -> Self {
        Self::of(game.seats().map(|(entry, seat)| (entry, seat.rank, seat)))
    }

    /// The bots are ranked by score, and equal scores share a rank.
    pub fn of_solo_games(games: &[GameRecord]) -> Self {
        let seats = || games.iter().flat_map(GameRecord::seats);
        Self::of(seats().map(|(entry, seat)| {
            let rank = 1 + seats().filter(|(_, other)| other.score > seat.score).count() as u32;
            (entry, rank, seat)
        }))
    }

    fn of<'a>(seats: impl Iterator<Item = (usize, u32, &'a Finish)>) -> Self {
        let mut seats: Vec<_> = seats.collect();
        seats.sort_unstable_by_key(|&(entry, rank, _)| (entry, rank));
        let sides = seats.chunk_by(|a, b| a.0 == b.0).map(|copies| Side {
            entry: copies[0].0,
            ranks: copies.iter().map(|&(_, rank, _)| rank).collect(),
            total_score: copies.iter().map(|(.., seat)| seat.score as f64).sum(),
            won: copies.iter().any(|&(_, rank, seat)| rank == 1 && seat.fault.is_none()),
            failed: copies.iter().all(|(.., seat)| seat.fault.is_some()),
        });
        Self { sides: sides.collect() }
    }

    pub fn side(&self, entry: usize) -> Option<&Side> {
        self.sides.iter().find(|side| side.entry == entry)
    }

    pub fn rivals(&self, side: &Side) -> impl Iterator<Item = &Side> {
        self.sides.iter().filter(|other| other.entry != side.entry)
    }

    /// The mean score of the other bots' seats, or its own if it is alone.
    pub fn rival_score(&self, side: &Side) -> f64 {
        self.over_rivals(side, Side::score).unwrap_or(side.score())
    }

    /// The share of the other bots' seats that it finished ahead of.
    pub fn ahead(&self, side: &Side) -> f64 {
        self.over_rivals(side, |rival| side.ahead_of(rival)).unwrap_or(0.5)
    }

    pub fn relative_margin(&self, side: &Side) -> f64 {
        let has_rival = self.sides.len() == 1 || self.rivals(side).any(|rival| !rival.failed);
        margin(side.earned(), has_rival.then(|| self.rival_score(side)))
    }

    /// Its chance of winning if all seats were equally strong.
    pub fn par(&self, side: &Side) -> f64 {
        side.copies() / self.seats()
    }

    pub fn seats(&self) -> f64 {
        self.sides.iter().map(Side::copies).sum()
    }

    fn over_rivals(&self, side: &Side, value: impl Fn(&Side) -> f64) -> Option<f64> {
        let seats: f64 = self.rivals(side).map(Side::copies).sum();
        (seats > 0.0).then(|| {
            self.rivals(side).map(|rival| rival.copies() * value(rival)).sum::<f64>() / seats
        })
    }
}

impl Side {
    pub fn score(&self) -> f64 {
        self.total_score / self.copies()
    }

    /// Its score, or `None` if it was terminated.
    pub fn earned(&self) -> Option<f64> {
        (!self.failed).then(|| self.score())
    }

    pub fn rank(&self) -> f64 {
        f64::from(self.ranks.iter().sum::<u32>()) / self.copies()
    }

    /// Over all pairs of their seats. A tie counts half.
    pub fn ahead_of(&self, rival: &Self) -> f64 {
        let duels =
            self.ranks.iter().flat_map(|own| rival.ranks.iter().map(move |rank| rank.cmp(own)));
        let points: f64 = duels.map(|order| f64::from(order as i8 + 1) / 2.0).sum();
        points / (self.copies() * rival.copies())
    }

    fn copies(&self) -> f64 {
        self.ranks.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_a_bot_count_as_one_side() {
        let finishes = [900, 600, 300, 0].map(|score| Finish { score, ..Finish::default() });
        let seats = [1, 0, 1, 1].into_iter().zip(1..).zip(&finishes);
        let contest = Contest::of(seats.map(|((entry, rank), finish)| (entry, rank, finish)));
        let figures = |side: &Side| {
            let (ahead, margin) = (contest.ahead(side), contest.relative_margin(side));
            (side.won, side.rank(), side.score(), contest.par(side), ahead, margin)
        };
        assert_eq!(figures(&contest.sides[0]), (false, 2.0, 600.0, 0.25, 2.0 / 3.0, 0.4));
        assert_eq!(figures(&contest.sides[1]), (true, 8.0 / 3.0, 400.0, 0.75, 1.0 / 3.0, -0.4));
    }
}
