//! Games with their replays and logs, requests for games, and finals.

use rusqlite::params;
use saltern_arena::{Fault, Finish, GameResult};

use super::Store;
use crate::{Result, fixture::Fixture, settings::now};

/// How much of the end of a bot's log is kept.
const LOG_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub(crate) struct StoredGame {
    pub id: i64,
    pub at: i64,
    pub key: Option<String>,
    pub size: usize,
    pub has_replay: bool,
    pub seats: Vec<StoredSeat>,
}

#[derive(Clone, Debug)]
pub(crate) struct StoredSeat {
    pub entrant: i64,
    pub version: i64,
    pub rank: u32,
    pub score: i64,
    pub fault: Option<String>,
}

impl Store {
    /// Stores a game, unless one with its key is there, and drops the oldest replays past `budget`.
    pub fn add_game(&self, fixture: &Fixture, played: &GameResult, budget: u64) -> Result {
        let Fixture { key, versions, size, seed, .. } = fixture;
        self.transaction(|| {
            let sql = "INSERT OR IGNORE INTO games (at, key, size, seed) VALUES (?, ?, ?, ?)";
            if self.execute(sql, params![now(), key, size, seed])? == 0 {
                return Ok(());
            }
            let game = self.0.last_insert_rowid();
            let replay = played.replay.as_deref().unwrap_or_default();
            let mut bytes = replay.len();
            for (seat, (finish, version)) in played.seats.iter().zip(versions).enumerate() {
                let sql = "INSERT INTO seats SELECT ?, ?, id, entrant, ?, ?, ? FROM versions WHERE id = ?";
                let fault = finish.fault.as_ref().map(public_words);
                self.execute(sql, params![game, seat, finish.rank, finish.score, fault, version])?;
                let log = log_of(finish);
                if !log.is_empty() {
                    bytes += log.len();
                    self.execute("INSERT INTO logs VALUES (?, ?, ?)", params![game, seat, log])?;
                }
            }
            self.execute("INSERT INTO replays VALUES (?, ?, ?)", params![game, bytes, replay])?;
            self.execute("UPDATE league SET kept_bytes = kept_bytes + ?", [bytes])?;
            self.drop_replays_past(budget)?;
            match key {
                None => self.rate_game(versions, played.seats.iter().map(|it| it.rank).collect()),
                Some(key) => {
                    let sql = "UPDATE requests SET played = 1 WHERE NOT played AND 'request/' || id = ?";
                    self.execute(sql, [key]).map(drop)
                }
            }
        })
    }

    fn drop_replays_past(&self, budget: u64) -> Result {
        while self.value("SELECT kept_bytes FROM league", [])? > Some(budget)
            && let Some(game) = self.value::<i64>("SELECT min(game) FROM replays", [])?
        {
            let sql = "UPDATE league
                SET kept_bytes = kept_bytes - (SELECT bytes FROM replays WHERE game = ?)";
            self.execute(sql, [game])?;
            self.execute("DELETE FROM replays WHERE game = ?", [game])?;
            self.execute("DELETE FROM logs WHERE game = ?", [game])?;
        }
        Ok(())
    }

    pub fn game(&self, id: i64) -> Result<Option<StoredGame>> {
        Ok(self.games(None, id.saturating_add(1), 1)?.pop().filter(|game| game.id == id))
    }

    /// The latest games before the game `before`, of one entrant or of all.
    pub fn games(&self, entrant: Option<i64>, before: i64, most: u32) -> Result<Vec<StoredGame>> {
        self.snapshot(|| {
            let ids = match entrant {
                Some(entrant) => {
                    let query = "SELECT DISTINCT game FROM seats WHERE entrant = ? AND game < ?
                        ORDER BY game DESC LIMIT ?";
                    self.rows(query, params![entrant, before, most], |row| row.get(0))
                }
                None => {
                    let query = "SELECT id FROM games WHERE id < ? ORDER BY id DESC LIMIT ?";
                    self.rows(query, params![before, most], |row| row.get(0))
                }
            };
            let query = "SELECT at, key, size, EXISTS (SELECT 1 FROM replays WHERE game = id)
                FROM games WHERE id = ?";
            let mut games = Vec::new();
            for id in ids? {
                for (at, key, size, has_replay) in self.rows(query, [id], |row| row.try_into())? {
                    games.push(StoredGame {
                        id,
                        at,
                        key,
                        size,
                        has_replay,
                        seats: self.seats(id)?,
                    });
                }
            }
            Ok(games)
        })
    }

    fn seats(&self, game: i64) -> Result<Vec<StoredSeat>> {
        let query =
            "SELECT entrant, version, rank, score, fault FROM seats WHERE game = ? ORDER BY seat";
        self.rows(query, [game], |row| {
            let (entrant, version, rank, score, fault) = row.try_into()?;
            Ok(StoredSeat { entrant, version, rank, score, fault })
        })
    }

    /// The seats of the game with `key`, if it has been played.
    pub fn result(&self, key: &str) -> Result<Option<Vec<StoredSeat>>> {
        let game = self.value("SELECT id FROM games WHERE key = ?", [key])?;
        game.map(|game| self.seats(game)).transpose()
    }

    pub fn replay(&self, game: i64) -> Result<Option<Vec<u8>>> {
        self.value("SELECT data FROM replays WHERE game = ?", [game])
    }

    pub fn log(&self, game: i64, entrant: i64) -> Result<Option<String>> {
        let query =
            "SELECT text FROM logs JOIN seats USING (game, seat) WHERE game = ? AND entrant = ?";
        self.value(query, [game, entrant])
    }

    pub fn add_request(&self, version: i64, opponent: i64, size: usize) -> Result {
        let sql = "INSERT INTO requests (at, version, opponent, size) VALUES (?, ?, ?, ?)";
        self.execute(sql, params![now(), version, opponent, size]).map(drop)
    }

    /// The id, the version, its opponent and the size of each request still to be played.
    pub fn open_requests(&self) -> Result<Vec<(i64, i64, i64, usize)>> {
        let query = "SELECT r.id, version, opponent, size FROM requests r
            JOIN versions v ON v.id = version WHERE NOT played AND status = 'playing'";
        self.rows(query, [], |row| row.try_into())
    }

    pub fn add_final(&self, plan: &str) -> Result<i64> {
        self.insert("INSERT INTO finals (plan) VALUES (?)", [plan])
    }

    pub fn finish_final(&self, id: i64, result: &str) -> Result {
        self.execute("UPDATE finals SET result = ? WHERE id = ?", params![result, id]).map(drop)
    }

    /// The id, plan and result of each final, the latest first.
    pub fn finals(&self) -> Result<Vec<(i64, String, Option<String>)>> {
        self.rows("SELECT * FROM finals ORDER BY id DESC", [], |row| row.try_into())
    }
}

/// What anyone may know of a fault. Its message quotes the bot, and is for the author alone.
fn public_words(fault: &Fault) -> String {
    let kind = fault.kind.replace('_', " ");
    match fault.turn {
        0 => format!("{kind} at its start"),
        turn => format!("{kind} on turn {turn}"),
    }
}

fn log_of(finish: &Finish) -> String {
    let log = crate::builder::end_of(&finish.log, LOG_BYTES);
    match finish.fault.as_ref().and_then(|fault| fault.message.lines().next()) {
        Some(cause) => format!("{cause}\n\n{log}"),
        None => log,
    }
}
