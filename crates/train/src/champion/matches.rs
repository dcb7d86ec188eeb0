//! Games against the shipped champion, which judge a run.

use rayon::prelude::*;
use saltern_game::Game;
use saltern_stats::{Estimate, Mean, relative_margin};
use serde::Serialize;

use super::{error::Error, player::Player, recipe::Training};

/// No game of a match is on a map of the training, or of the other kind of match.
pub(super) const FIRST_VALIDATION_SEED: u32 = 30_001;
pub(super) const FIRST_FINAL_SEED: u32 = 40_001;

/// The result of one player against copies of the shipped champion.
#[derive(Clone, Debug, Serialize)]
pub struct Match {
    /// The players in each game.
    pub players: usize,
    /// The games, each on its own map.
    pub games: u16,
    /// The percentage of first places.
    pub wins: Estimate,
    /// The lead over the mean opponent, as a percentage of the mean of the two.
    pub margin: Estimate,
}

impl Match {
    /// Seats and sizes rotate.
    pub(super) fn play(
        player: &Player,
        training: &Training,
        players: usize,
        games: u16,
        first_seed: u32,
    ) -> Result<Self, Error> {
        let shipped = Player::shipped();
        let play = |index: usize| {
            let (seat, sizes) = (index % players, &training.sizes);
            let format = (players, sizes[index / players % sizes.len()]);
            let mut game = Game::new(training.opening(format, first_seed + index as u32)?, 0);
            let seated = game.state().player_ids().map(|id| {
                if id.index() == seat { player } else { &shipped }.start(game.state(), id)
            });
            let mut bots: Vec<_> = seated.collect();
            while !game.is_over() {
                game.step(&Vec::from_iter(bots.iter_mut().map(|bot| bot.play(game.state(), None))));
            }
            let results = game.outcome().players;
            let own = results[seat].final_production as f64;
            let total: f64 = results.iter().map(|result| result.final_production as f64).sum();
            Ok((
                results[seat].rank == 1,
                relative_margin(own, (total - own) / (players - 1) as f64),
            ))
        };
        let results: Result<Vec<_>, Error> = (0..games.into()).into_par_iter().map(play).collect();
        let (mut wins, mut margins) = (Mean::default(), Mean::default());
        for (index, (has_won, margin)) in (0..).zip(results?) {
            wins.add(index, has_won.into());
            margins.add(index, margin);
        }
        let (wins, margin) = (wins.proportion().percent(), margins.estimate().percent());
        Ok(Self { players, games, wins, margin })
    }
}
