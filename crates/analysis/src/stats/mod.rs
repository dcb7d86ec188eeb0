//! The figures of recorded games, for each player and as means over groups of players.

mod activity;
mod groups;
mod table;

pub use activity::Activity;
pub use groups::{GroupKey, GroupStats, group};
use saltern_formats::replay::{Rejection, Replay};
use saltern_game::{Halite, PlayerId};
use serde::Serialize;
pub use table::StatsTable;

use crate::{Ledger, LedgerRecorder, PositionError, log::GameLog};

/// The figures of one game.
#[derive(Clone, Debug, Serialize)]
pub struct GameStats {
    /// Where its replay is.
    pub path: String,
    /// The seed of its map.
    pub seed: u32,
    /// The columns of its map.
    pub width: usize,
    /// The rows of its map.
    pub height: usize,
    /// The players, by seat.
    pub players: Vec<PlayerStats>,
}

/// The figures of one player in one game.
#[derive(Clone, Debug, Serialize)]
pub struct PlayerStats {
    /// Its seat, from 0.
    pub seat: usize,
    /// The name that its bot gave.
    pub name: String,
    /// Its place, from 1.
    pub rank: u32,
    /// Its final halite.
    pub score: Halite,
    /// Where its halite came from and went.
    pub ledger: Ledger,
    /// What its ships did.
    pub activity: Activity,
}

/// Why a replay has no figures.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StatsError {
    /// It does not re-simulate.
    #[error(transparent)]
    Rejected(#[from] Rejection),
    /// Its frames are not positions.
    #[error(transparent)]
    Position(#[from] PositionError),
    /// A ledger's entries do not add up to its bank.
    #[error("it does not balance, which is a fault in Saltern")]
    Unbalanced,
}

impl GameStats {
    /// The figures of the `replay` that was read from `path`.
    pub fn of(path: &str, replay: &Replay) -> Result<Self, StatsError> {
        let (recorder, recording) = LedgerRecorder::follow(replay, |_| {})?;
        if !recorder.ledgers().iter().all(Ledger::balances) {
            return Err(StatsError::Unbalanced);
        }
        let log = GameLog::new(replay, |_| {})?;
        // Older engines did not record the mining efficiency.
        let official = recording.game().outcome().players;
        let players = recorder.ledgers().iter().enumerate().map(|(seat, &ledger)| {
            let result = &replay.game_statistics.player_statistics[seat];
            let name = replay.players[seat].name.clone();
            let activity = Activity::of(&log, PlayerId(seat as u8), &official[seat]);
            PlayerStats {
                seat,
                name,
                rank: result.rank,
                score: result.final_production,
                ledger,
                activity,
            }
        });
        let torus = replay.production_map.torus();
        Ok(Self {
            path: path.to_owned(),
            seed: replay.map_generator_seed,
            width: torus.width(),
            height: torus.height(),
            players: players.collect(),
        })
    }
}
