//! The stored games of a tuning or a study. Resuming one is running it again over them.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex},
};

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    Finish, GameResult, Job, JobSettings, NamedBot, Result, Resume, Resuming,
    bots::Identity,
    resume::Earlier,
    store::{Store, from_json, lock, to_json},
};

/// A tuning or a study that this process may play. Its games are looked up by their bots and maps.
pub struct Trials {
    /// Its number in the database.
    pub id: u64,
    /// The seed of its maps and its search.
    pub seed: u32,
    /// What the user should know about how it was found. The last line says which one it is.
    pub notes: Vec<String>,
    /// A hash of each bot's version.
    pub hashes: Vec<String>,
    store: Store,
    uncommitted: Arc<Mutex<HashMap<[u8; 16], Trial>>>,
}

/// What a tuning or a study keeps of a game.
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
    /// The halite that it brought home. Tunings of earlier releases have 0.
    #[serde(default)]
    pub deposited: i64,
}

impl SeatResult {
    fn of(seat: &Finish) -> Self {
        let ledger = seat.ledger;
        let deposited = ledger.bank - ledger.start + ledger.ships + ledger.dropoffs - ledger.sites;
        Self { rank: seat.rank, score: seat.score, failed: seat.fault.is_some(), deposited }
    }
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

struct Stored {
    id: u64,
    seed: u32,
    bots: Vec<u64>,
    settings: Value,
}

impl Trials {
    /// Takes up the stored `kind` of search with these settings and bots, and this seed if one is
    /// given, as far as `resume` allows. Otherwise it begins one. Without a database nothing is kept.
    pub fn open<'a>(
        database: Option<&Path>,
        kind: &str,
        settings: &Value,
        seed: Option<u32>,
        bots: impl IntoIterator<Item = &'a NamedBot>,
        resume: Resume,
    ) -> Result<Self> {
        let mut store = Store::create(database)?;
        let bots = store.enter(bots)?;
        let mut alike = stored(&store)?;
        alike.retain(|old| {
            let is_wanted = seed.is_none_or(|seed| seed == old.seed)
                && resume.number.is_none_or(|id| id == old.id);
            resume.when != Resuming::Never
                && is_wanted
                && old.settings == *settings
                && old.bots.len() == bots.len()
        });
        store.check_number(kind, resume, !alike.is_empty())?;
        let (mut notes, mut found) = (store.listing_notes(), None);
        if let Some(old) = alike.iter().find(|old| old.bots == bots).or(alike.first()) {
            let count = "SELECT count(*) FROM trials WHERE tuning = ?";
            let games =
                store.read(|database| database.query_row(count, [old.id], |row| row.get(0)))?;
            let changed_bots = (old.bots != bots).then_some(&old.bots[..]);
            let earlier = Earlier { kind, id: old.id, seed: old.seed, games, changed_bots };
            found = store.take_up(earlier, resume.when, &mut notes)?.then_some((old.id, old.seed));
        }
        let (id, seed) = match found {
            Some((id, seed)) => {
                let update = "UPDATE tunings SET bots = ? WHERE id = ?";
                store.write(|database| database.execute(update, (to_json(&bots), id)))?;
                (id, seed)
            }
            None => {
                let seed = seed.unwrap_or_else(|| fastrand::u32(..));
                let insert =
                    "INSERT INTO tunings (settings, seed, bots) VALUES (?, ?, ?) RETURNING id";
                let values = (to_json(settings), seed, to_json(&bots));
                let id =
                    store.write(|database| database.query_row(insert, values, |row| row.get(0)))?;
                store.lock(kind, id)?;
                notes.push(format!("Beginning {kind} {id}, seed {seed}"));
                (id, seed)
            }
        };
        let query = "SELECT hash FROM bots WHERE id = ?";
        let hash = |id| store.read(|database| database.query_row(query, [id], |row| row.get(0)));
        let hashes = bots.iter().map(hash).collect::<Result<_>>()?;
        Ok(Self { id, seed, notes, hashes, store, uncommitted: Arc::default() })
    }

    /// The stored result of `job`.
    pub fn get(&self, job: &Job) -> Result<Option<Trial>> {
        let key = key(job);
        if let Some(trial) = lock(&self.uncommitted).get(&key) {
            return Ok(Some(trial.clone()));
        }
        let query = "SELECT map_halite, seats FROM trials WHERE tuning = ? AND job = ?";
        let trial = self.store.read(|database| {
            let trial = |row: &rusqlite::Row<'_>| {
                Ok(Trial { map_halite: row.get("map_halite")?, seats: from_json(row, "seats")? })
            };
            database.prepare_cached(query)?.query_row((self.id, key), trial).optional()
        })?;
        Ok(trial.filter(|trial| trial.seats.len() == job.players.len()))
    }

    /// Returns what is stored, which is an earlier result if the same game was out twice. A resumed
    /// search then sees what this one saw, even if the bots are not deterministic.
    pub fn insert(&self, job: &Job, played: &GameResult) -> Result<Trial> {
        if let Some(earlier) = self.get(job)? {
            return Ok(earlier);
        }
        let seats = played.seats.iter().map(SeatResult::of).collect();
        let trial = Trial { map_halite: played.map_halite, seats };
        let values = (self.id, key(job), trial.map_halite, to_json(&trial.seats));
        let uncommitted = self.uncommitted.clone();
        lock(&uncommitted).insert(values.1, trial.clone());
        self.store.store_outputs()?;
        self.store.write_soon(move |database| {
            let mut insert = database.prepare_cached("REPLACE INTO trials VALUES (?, ?, ?, ?)")?;
            insert.execute(values.clone())?;
            lock(&uncommitted).remove(&values.1);
            Ok(())
        })?;
        Ok(trial)
    }

    /// Waits until every game is in the file.
    pub fn flush(&self) -> Result {
        self.store.flush()
    }
}

/// The latest first.
fn stored(store: &Store) -> Result<Vec<Stored>> {
    let read = |row: &rusqlite::Row<'_>| {
        let (bots, settings) = (from_json(row, "bots")?, from_json(row, "settings")?);
        Ok(Stored { id: row.get("id")?, seed: row.get("seed")?, bots, settings })
    };
    let query = "SELECT id, seed, bots, settings FROM tunings ORDER BY id DESC";
    store.read(|database| database.prepare(query)?.query_map([], read)?.collect())
}
