//! Games against the shipped champion, which judge a run.

use rayon::prelude::*;
use saltern_game::{Game, PlayerStatistics, State};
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
        let judge = |index: usize| {
            let (seat, sizes) = (index % players, &training.sizes);
            let format = (players, sizes[index / players % sizes.len()]);
            let seated: Vec<_> =
                (0..players).map(|it| if it == seat { player } else { &shipped }).collect();
            let results = play(training.opening(format, first_seed + index as u32)?, &seated);
            let own = results[seat].final_production as f64;
            let total: f64 = results.iter().map(|result| result.final_production as f64).sum();
            Ok((
                results[seat].rank == 1,
                relative_margin(own, (total - own) / (players - 1) as f64),
            ))
        };
        let results: Result<Vec<_>, Error> = (0..games.into()).into_par_iter().map(judge).collect();
        let (mut wins, mut margins) = (Mean::default(), Mean::default());
        for (index, (has_won, margin)) in (0..).zip(results?) {
            wins.add(index, has_won.into());
            margins.add(index, margin);
        }
        let (wins, margin) = (wins.proportion().percent(), margins.estimate().percent());
        Ok(Self { players, games, wins, margin })
    }
}

/// The results of one game, with a player for each seat.
pub(super) fn play(opening: State, players: &[&Player]) -> Vec<PlayerStatistics> {
    let mut bots: Vec<_> =
        opening.player_ids().map(|id| players[id.index()].start(&opening, id)).collect();
    let mut game = Game::new(opening, 0);
    while !game.is_over() {
        game.step(&Vec::from_iter(bots.iter_mut().map(|bot| bot.play(game.state(), None))));
    }
    game.outcome().players
}
