//! The tunings in a database. Only their games are stored: the search is run again over them.

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Store, from_json, lock, to_json};
use crate::{GameResult, Job, JobSettings, NamedBot, bots::Identity, error::Result};

/// A tuning that this process may play.
#[derive(Clone, Debug)]
pub struct OpenTuning {
    /// Its number in the database.
    pub id: u64,
    /// The seed of its maps and its search.
    pub seed: u32,
    /// What the user should know about how it was found. The last line says which tuning it is.
    pub notes: Vec<String>,
    /// A hash of each bot's version.
    pub hashes: Vec<String>,
}

/// What a tuning keeps of a game.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The halite on the map at the start.
    pub map_halite: i64,
    /// The result of each seat.
    pub seats: Vec<SeatResult>,
}

/// The result of one seat in a [`Trial`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SeatResult {
    /// From 1.
    pub rank: u32,
    /// Its final halite.
    pub score: i64,
    /// Whether it was terminated.
    pub failed: bool,
}

/// What a trial is looked up by. A change to its JSON would lose the games of stored tunings.
#[derive(Serialize)]
struct TrialKey<'a> {
    players: Vec<Identity>,
    size: usize,
    seed: u32,
    rules: &'a JobSettings,
    keep: [(); 0],
    watched: [(); 0],
}

fn key(Job { players, size, seed, rules, .. }: &Job) -> [u8; 16] {
    let players = players.iter().map(|player| Identity::of(player)).collect();
    let key = TrialKey { players, size: *size, seed: *seed, rules, keep: [], watched: [] };
    let hash = Sha256::digest(to_json(&key));
    std::array::from_fn(|byte| hash[byte])
}

impl Store {
    /// Takes up the tuning with these settings and this seed, if one is given, of the same `bots`:
    /// the tuned one and its opponents. If there is none or a `fresh` one is wanted, it begins one.
    pub fn open_tuning<'a>(
        &mut self,
        settings: &Value,
        seed: Option<u32>,
        bots: impl IntoIterator<Item = &'a NamedBot>,
        fresh: bool,
    ) -> Result<OpenTuning> {
        let bots = self.enter(bots)?;
        let query = "SELECT id, seed, bots, settings FROM tunings ORDER BY id DESC";
        let mut alike: Vec<(u64, u32, Vec<u64>, Value)> = self.read(|database| {
            let read = |row: &rusqlite::Row<'_>| {
                Ok((row.get(0)?, row.get(1)?, from_json(row, 2)?, from_json(row, 3)?))
            };
            database.prepare(query)?.query_map([], read)?.collect()
        })?;
        alike.retain(|it| !fresh && it.3 == *settings && seed.is_none_or(|seed| seed == it.1));

        let hash = |id| {
            self.read(|it| {
                it.query_row("SELECT hash FROM bots WHERE id = ?", [id], |row| row.get(0))
            })
        };
        let hashes = bots.iter().map(hash).collect::<Result<_>>()?;
        let mut notes = self.listing_notes();
        if let Some(&(id, seed, ..)) = alike.iter().find(|it| it.2 == bots) {
            self.lock("tuning", id)?;
            let query = "SELECT count(*) FROM trials WHERE tuning = ?";
            let stored: u64 =
                self.read(|database| database.query_row(query, [id], |row| row.get(0)))?;
            notes.push(format!("Resuming tuning {id}, seed {seed}, with {stored} games stored"));
            return Ok(OpenTuning { id, seed, notes, hashes });
        }
        if let Some((id, _, earlier, _)) = alike.first() {
            let changes = self.changes_since(earlier)?;
            let changes =
                if earlier.len() == bots.len() { &changes } else { "The opponents have changed" };
            notes.push(format!("{changes} since tuning {id}"));
        }
        let seed = seed.unwrap_or_else(|| fastrand::u32(..));
        let insert = "INSERT INTO tunings (settings, seed, bots) VALUES (?, ?, ?) RETURNING id";
        let values = (to_json(settings), seed, to_json(&bots));
        let id = self.write(|database| database.query_row(insert, values, |row| row.get(0)))?;
        self.lock("tuning", id)?;
        notes.push(format!("Beginning tuning {id}, seed {seed}"));
        Ok(OpenTuning { id, seed, notes, hashes })
    }

    /// The stored result of `job` in a tuning.
    pub fn trial(&self, tuning: u64, job: &Job) -> Result<Option<Trial>> {
        Ok(self
            .find_trial(tuning, key(job))?
            .filter(|trial| trial.seats.len() == job.players.len()))
    }

    fn find_trial(&self, tuning: u64, key: [u8; 16]) -> Result<Option<Trial>> {
        if let Some(trial) = lock(&self.new_trials).get(&key) {
            return Ok(Some(trial.clone()));
        }
        let query = "SELECT map_halite, seats FROM trials WHERE tuning = ? AND job = ?";
        self.read(|database| {
            let trial = |row: &rusqlite::Row<'_>| {
                Ok(Trial { map_halite: row.get(0)?, seats: from_json(row, 1)? })
            };
            database.prepare_cached(query)?.query_row((tuning, key), trial).optional()
        })
    }

    /// Returns what is stored, which is an earlier result if the same game was out twice. A resumed
    /// search then sees what this one saw, even if the bots are not deterministic.
    pub fn insert_trial(&self, tuning: u64, job: &Job, played: &GameResult) -> Result<Trial> {
        let key = key(job);
        if let Some(earlier) =
            self.find_trial(tuning, key)?.filter(|it| it.seats.len() == played.seats.len())
        {
            return Ok(earlier);
        }
        let seats = played.seats.iter();
        let seats = seats.map(|it| SeatResult {
            rank: it.rank,
            score: it.score,
            failed: it.fault.is_some(),
        });
        let trial = Trial { map_halite: played.map_halite, seats: seats.collect() };
        let (new_trials, seats) = (self.new_trials.clone(), to_json(&trial.seats));
        lock(&new_trials).insert(key, trial.clone());
        self.store_outputs()?;
        self.write_soon(move |database| {
            let mut insert = database.prepare_cached("REPLACE INTO trials VALUES (?, ?, ?, ?)")?;
            insert.execute((tuning, key, trial.map_halite, &seats))?;
            lock(&new_trials).remove(&key);
            Ok(())
        })?;
        Ok(trial)
    }
}
