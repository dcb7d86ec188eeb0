//! One number for each bot: Weng and Lin's Bayesian ratings, also known as OpenSkill.

use serde::Serialize;
use skillratings::{
    MultiTeamOutcome,
    weng_lin::{WengLinConfig, WengLinRating, expected_score, weng_lin_multi_team},
};

/// One bot's rating.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rating {
    /// It starts at 25.
    pub mean: f64,
    /// The uncertainty, σ.
    pub deviation: f64,
}

/// The ratings of bots that are numbered from 0.
#[derive(Clone, Debug)]
pub struct Ratings(Vec<WengLinRating>);

impl Ratings {
    /// Before any game.
    pub fn new(bots: usize) -> Self {
        Self(vec![WengLinRating::new(); bots])
    }

    /// One bot's rating.
    pub fn of(&self, bot: usize) -> Rating {
        Rating { mean: self.0[bot].rating, deviation: self.0[bot].uncertainty }
    }

    /// The chance that `a` finishes ahead of `b`.
    pub fn chance(&self, a: usize, b: usize) -> f64 {
        expected_score(&self.0[a], &self.0[b], &WengLinConfig::new()).0
    }

    /// Learns from one game, given each different bot in it and its mean rank.
    pub fn update(&mut self, ranks: &[(usize, f64)]) {
        let place = |rank| MultiTeamOutcome::new(ranks.iter().filter(|it| it.1 < rank).count());
        let teams: Vec<_> =
            ranks.iter().map(|&(bot, rank)| (&self.0[bot..=bot], place(rank))).collect();
        let updated = weng_lin_multi_team(&teams, &WengLinConfig::new());
        ranks.iter().zip(updated).for_each(|(&(bot, _), team)| self.0[bot] = team[0]);
    }
}
