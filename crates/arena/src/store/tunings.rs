//! The tunings in a database. Only their games are stored: the search is run again over them.

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Store, from_json, to_json};
use crate::{Job, Played, error::Result};

pub struct StoredTuning {
    pub id: u64,
    pub settings: Value,
    pub seed: u32,
    /// The ids of the tuned bot and its opponents.
    pub bots: Vec<u64>,
}

/// What a tuning keeps of a game.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The halite on the map at the start.
    pub map_halite: i64,
    /// The result of each seat.
    pub seats: Vec<Placing>,
}

/// The result of one seat in a [`Trial`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Placing {
    /// From 1.
    pub rank: u32,
    /// Its final halite.
    pub score: i64,
    /// Whether it was terminated.
    pub failed: bool,
}

fn key(job: &Job) -> [u8; 16] {
    let hash = Sha256::digest(to_json(job));
    std::array::from_fn(|byte| hash[byte])
}

impl Store {
    /// Every tuning, the latest first.
    pub fn tunings(&self) -> Result<Vec<StoredTuning>> {
        let query = "SELECT id, settings, seed, bots FROM tunings ORDER BY id DESC";
        self.read(|database| {
            let mut statement = database.prepare(query)?;
            let tunings = statement.query_map([], |row| {
                let (settings, bots) = (from_json(row, 1)?, from_json(row, 3)?);
                Ok(StoredTuning { id: row.get(0)?, settings, seed: row.get(2)?, bots })
            })?;
            tunings.collect()
        })
    }

    /// Stores a new tuning, and returns its id.
    pub fn begin_tuning(&self, settings: &Value, seed: u32, bots: &[u64]) -> Result<u64> {
        let insert = "INSERT INTO tunings (settings, seed, bots) VALUES (?, ?, ?) RETURNING id";
        let values = (to_json(settings), seed, to_json(&bots));
        self.write(|database| database.query_row(insert, values, |row| row.get(0)))
    }

    /// How many games a tuning has stored.
    pub fn trial_count(&self, tuning: u64) -> Result<u64> {
        let query = "SELECT count(*) FROM trials WHERE tuning = ?";
        self.read(|database| database.query_row(query, [tuning], |row| row.get(0)))
    }

    /// The stored result of `job` in a tuning.
    pub fn trial(&self, tuning: u64, job: &Job) -> Result<Option<Trial>> {
        let query = "SELECT map_halite, seats FROM trials WHERE tuning = ? AND job = ?";
        let trial = self.read(|database| {
            let trial = |row: &rusqlite::Row<'_>| {
                Ok(Trial { map_halite: row.get(0)?, seats: from_json(row, 1)? })
            };
            database.prepare_cached(query)?.query_row((tuning, key(job)), trial).optional()
        })?;
        Ok(trial.filter(|trial| trial.seats.len() == job.players.len()))
    }

    /// Returns what is stored, which is an earlier result if the same game was out twice. A resumed
    /// search then sees what this one saw, even if the bots are not deterministic.
    pub fn insert_trial(&self, tuning: u64, job: &Job, played: &Played) -> Result<Trial> {
        let seats = played.seats.iter();
        let seats =
            seats.map(|it| Placing { rank: it.rank, score: it.score, failed: it.fault.is_some() });
        let trial = Trial { map_halite: played.map_halite, seats: seats.collect() };
        let inserted = self.write(|database| {
            let mut insert =
                database.prepare_cached("INSERT OR IGNORE INTO trials VALUES (?, ?, ?, ?)")?;
            insert.execute((tuning, key(job), trial.map_halite, to_json(&trial.seats)))
        })?;
        Ok(if inserted == 0 { self.trial(tuning, job)?.unwrap_or(trial) } else { trial })
    }
}
