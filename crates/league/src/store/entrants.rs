//! Entrants, their versions and their tokens.

use std::collections::HashMap;

use rusqlite::{
    Row, params,
    types::{FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use saltern_stats::rating::Rating;
use serde::{Deserialize, Serialize, de::IntoDeserializer};

use super::Store;
use crate::{Error, Result, settings::now};

/// The language of a built-in bot.
pub(crate) const BUILT_IN: &str = "built-in";

/// Why a bot is in the league.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It was handed in, and gets a rank and a mark.
    Entrant,
    /// It is a built-in bot that was added for comparison.
    Yardstick,
    /// It is a built-in bot that only `league.toml` names.
    House,
}

/// Where an entrant or a version stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing has been handed in.
    Invited,
    /// It is still to be built or checked.
    Waiting,
    /// It works.
    Playing,
    /// It was refused, or did not build.
    BuildFailed,
    /// It failed in its check game.
    CheckFailed,
    /// The teacher took it out.
    Withdrawn,
}

impl Status {
    /// In words.
    pub fn label(self) -> &'static str {
        ["no hand-in", "waiting", "playing", "build failed", "check failed", "withdrawn"]
            [self as usize]
    }

    /// Whether it is one of the two failures.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::BuildFailed | Self::CheckFailed)
    }
}

/// Stores these enums under the names that they have in JSON.
macro_rules! stored_as_text {
    ($($kind:ty),*) => {$(
        impl $kind {
            pub(crate) fn key(self) -> String {
                serde_json::json!(self).as_str().unwrap_or_default().to_owned()
            }
        }

        impl FromSql for $kind {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                Self::deserialize(value.as_str()?.into_deserializer())
                    .map_err(|_: serde::de::value::Error| FromSqlError::InvalidType)
            }
        }
    )*};
}
stored_as_text!(Role, Status);

#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub withdrawn: bool,
    pub has_link: bool,
    /// The ranked games of all its versions.
    pub games: u64,
    /// The last chosen version that works.
    pub playing: Option<Version>,
    /// The last chosen version, whether it works or not.
    pub latest: Option<Version>,
}

impl Entrant {
    pub fn status(&self) -> Status {
        match self.playing.as_ref().or(self.latest.as_ref()) {
            _ if self.withdrawn => Status::Withdrawn,
            Some(version) => version.status,
            None => Status::Invited,
        }
    }

    /// Its version in games, unless it is withdrawn.
    pub fn active(&self) -> Option<&Version> {
        self.playing.as_ref().filter(|_| !self.withdrawn)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub id: i64,
    pub entrant: i64,
    pub number: u32,
    pub at: i64,
    pub digest: Vec<u8>,
    pub status: Status,
    pub language: String,
    pub command: String,
    pub rating: Rating,
    pub games: u64,
    pub reason: String,
}

impl Version {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            entrant: row.get(1)?,
            number: row.get(2)?,
            at: row.get(3)?,
            digest: row.get(4)?,
            status: row.get(5)?,
            language: row.get(6)?,
            command: row.get(7)?,
            rating: Rating { mean: row.get(9)?, deviation: row.get(10)? },
            games: row.get(11)?,
            reason: row.get(12)?,
        })
    }

    pub fn is_built_in(&self) -> bool {
        self.language == BUILT_IN
    }
}

pub(crate) struct NewVersion<'a> {
    pub entrant: i64,
    pub digest: &'a [u8],
    pub zip: Option<&'a [u8]>,
    /// When it counts as handed in.
    pub at: i64,
}

impl Store {
    /// All entrants, with the versions that they had at `time`.
    pub fn entrants(&self, time: i64) -> Result<Vec<Entrant>> {
        self.entrants_between(0, i64::MAX, time)
    }

    pub fn entrant(&self, id: i64) -> Result<Option<Entrant>> {
        Ok(self.entrants_between(id, id, i64::MAX)?.pop())
    }

    pub fn entrant_named(&self, name: &str) -> Result<Option<Entrant>> {
        let id = self.value("SELECT id FROM entrants WHERE folded_name = ?", [name.to_lowercase()]);
        id?.map_or(Ok(None), |id| self.entrant(id))
    }

    fn entrants_between(&self, first: i64, last: i64, time: i64) -> Result<Vec<Entrant>> {
        let query = "SELECT id, name, role, withdrawn, token NOT NULL,
            (SELECT coalesce(sum(games), 0) FROM versions WHERE entrant = e.id),
            (SELECT version FROM choices c JOIN versions v ON v.id = version
             WHERE c.entrant = e.id AND c.at <= ?3 AND status = 'playing' ORDER BY c.id DESC),
            (SELECT version FROM choices WHERE entrant = e.id AND at <= ?3 ORDER BY id DESC)
            FROM entrants e WHERE id BETWEEN ?1 AND ?2 ORDER BY id";
        let version = |id: Option<i64>| id.map(|id| self.version(id)).transpose();
        self.snapshot(|| {
            let rows = self.rows(query, [first, last, time], |row| row.try_into())?.into_iter();
            let entrants = rows.map(|(id, name, role, withdrawn, has_link, games, a, b)| {
                let playing = version(a)?;
                let latest = if a == b { playing.clone() } else { version(b)? };
                Ok(Entrant { id, name, role, withdrawn, has_link, games, playing, latest })
            });
            entrants.collect()
        })
    }

    pub fn names(&self) -> Result<HashMap<i64, String>> {
        let rows = self.rows("SELECT id, name FROM entrants", [], |row| row.try_into())?;
        Ok(rows.into_iter().collect())
    }

    pub fn add_entrant(&self, name: &str, role: Role) -> Result<i64> {
        let sql = "INSERT INTO entrants (name, folded_name, role) VALUES (?, ?, ?)";
        self.insert(sql, [name, &name.to_lowercase(), &role.key()])
    }

    pub fn update_entrant(&self, entrant: &Entrant) -> Result {
        let Entrant { id, name, role, withdrawn, .. } = entrant;
        let sql =
            "UPDATE entrants SET name = ?, folded_name = ?, role = ?, withdrawn = ? WHERE id = ?";
        self.execute(sql, params![name, name.to_lowercase(), role.key(), withdrawn, id]).map(drop)
    }

    pub fn version(&self, id: i64) -> Result<Version> {
        let found = self.rows("SELECT * FROM versions WHERE id = ?", [id], Version::read)?.pop();
        found.ok_or_else(|| Error::Run(format!("league.db: version {id} is missing")))
    }

    /// The newest first.
    pub fn versions(&self, entrant: i64) -> Result<Vec<Version>> {
        let query = "SELECT * FROM versions WHERE entrant = ? ORDER BY number DESC";
        self.rows(query, [entrant], Version::read)
    }

    pub fn waiting_versions(&self) -> Result<Vec<Version>> {
        self.rows("SELECT * FROM versions WHERE status = 'waiting' ORDER BY id", [], Version::read)
    }

    /// Adds a version that waits for its build, and chooses it.
    pub fn add_version(&self, new: &NewVersion<'_>) -> Result<Version> {
        let sql = "INSERT INTO versions (entrant, number, at, digest, status, rating, deviation)
            SELECT ?1, count(*) + 1, ?2, ?3, 'waiting', ?4, ?5 FROM versions WHERE entrant = ?1";
        let Rating { mean, deviation } = Rating::after(None);
        let id = self.insert(sql, params![new.entrant, now(), new.digest, mean, deviation])?;
        if let Some(zip) = new.zip {
            self.execute("INSERT INTO hand_ins VALUES (?, ?)", params![id, zip])?;
        }
        let version = self.version(id)?;
        self.choose(&version, new.at).map(|()| version)
    }

    pub fn choose(&self, version: &Version, at: i64) -> Result {
        let sql = "INSERT INTO choices (entrant, version, at) VALUES (?, ?, ?)";
        self.execute(sql, [version.entrant, version.id, at]).map(drop)
    }

    /// Stores how a build went. A version that is new to games starts from the one that played.
    pub fn update_version(&self, version: &Version, log: &str) -> Result {
        let Version { id, status, language, command, reason, .. } = version;
        self.transaction(|| {
            let playing = self.entrant(version.entrant)?.and_then(|it| it.playing);
            if let Some(previous) = playing.filter(|previous| previous.id < *id) {
                let Rating { mean, deviation } = Rating::after(Some(previous.rating));
                let sql = "UPDATE versions SET previous = ?, rating = ?, deviation = ?
                    WHERE id = ? AND games = 0";
                self.execute(sql, params![previous.id, mean, deviation, id])?;
            }
            let sql =
                "UPDATE versions SET status = ?, language = ?, command = ?, reason = ? WHERE id = ?";
            self.execute(sql, params![status.key(), language, command, reason, id])?;
            self.execute("REPLACE INTO build_logs VALUES (?, ?)", params![id, log]).map(drop)
        })
    }

    pub fn hand_in(&self, version: i64) -> Result<Vec<u8>> {
        Ok(self.value("SELECT zip FROM hand_ins WHERE version = ?", [version])?.unwrap_or_default())
    }

    pub fn stored_bytes(&self, entrant: i64) -> Result<u64> {
        let query = "SELECT sum(length(zip)) FROM versions JOIN hand_ins ON version = id
            WHERE entrant = ?";
        Ok(self.value(query, [entrant])?.unwrap_or(0))
    }

    pub fn build_log(&self, version: i64) -> Result<String> {
        let query = "SELECT text FROM build_logs WHERE version = ?";
        Ok(self.value(query, [version])?.unwrap_or_default())
    }

    /// Sets or removes the hash of an entrant's token, or without an entrant the teacher's.
    pub fn set_token(&self, entrant: Option<i64>, hash: Option<&[u8]>) -> Result {
        match entrant {
            Some(id) => {
                self.execute("UPDATE entrants SET token = ? WHERE id = ?", params![hash, id])
            }
            None => self.execute("UPDATE league SET teacher_token = ?", [hash]),
        }
        .map(drop)
    }

    pub fn is_teacher_token(&self, hash: &[u8]) -> Result<bool> {
        Ok(self.value("SELECT teacher_token = ? FROM league", [hash])?.unwrap_or(false))
    }

    pub fn entrant_with_token(&self, hash: &[u8]) -> Result<Option<Entrant>> {
        let id = self.value("SELECT id FROM entrants WHERE token = ?", [hash])?;
        id.map_or(Ok(None), |id| self.entrant(id))
    }
}
