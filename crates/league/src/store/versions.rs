//! The versions of entrants' bots, with their files and verdicts.

use rusqlite::{Params, params};
use saltern_arena::Result;
use saltern_stats::rating::Rating;
use serde::Serialize;

use super::{
    columns::Columns,
    database::{Store, stored_as_text},
};
use crate::{
    builder::BuiltBot,
    ids::{EntrantId, VersionId},
    time::Time,
};

/// The language of a built-in bot.
pub(crate) const BUILT_IN: &str = "built-in";

/// Where an entrant or a version stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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

stored_as_text!(Status {
    Invited = "invited",
    Waiting = "waiting",
    Playing = "playing",
    BuildFailed = "build_failed",
    CheckFailed = "check_failed",
    Withdrawn = "withdrawn",
});

impl Status {
    /// The words that tables and pages show.
    pub fn label(self) -> &'static str {
        match self {
            Self::Invited => "no hand-in",
            Self::BuildFailed => "build failed",
            Self::CheckFailed => "check failed",
            _ => self.key(),
        }
    }

    /// Whether the build or the check failed.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::BuildFailed | Self::CheckFailed)
    }
}

/// One set of files that an entrant handed in, and how it fared.
#[derive(Clone, Debug)]
pub struct Version {
    /// Unique in the league.
    pub id: VersionId,
    /// Whose it is.
    pub entrant: EntrantId,
    /// Counts the entrant's versions from 1.
    pub number: u32,
    /// When the league first got these files.
    pub at: Time,
    pub(crate) digest: Vec<u8>,
    /// The verdict, or `Waiting`.
    pub status: Status,
    /// Why it failed, in the compiler's or the bot's own words.
    pub reason: String,
    /// `None` if no build was tried.
    pub(crate) build_rules: Option<String>,
    /// Why the league's machine could not build it, which is for the teacher alone. Else empty.
    pub league_error: String,
    /// Empty until it is built.
    pub language: String,
    /// The path in the hand-in of the file that was taken as the bot, once it is built.
    pub source: String,
    /// Whether the teacher chose that file.
    pub(crate) is_picked: bool,
    /// What its author and the teacher should look at even if it plays, such as a second bot.
    pub notes: Vec<String>,
    /// Of a built-in bot: `NAME` or `NAME@FILE`.
    pub(crate) command: String,
    /// [`Self::built`] as JSON, since pages read many versions and no build.
    pub(crate) build: Option<String>,
    /// Its strength, from all ranked games.
    pub rating: Rating,
    /// How many ranked games it has played.
    pub games: u64,
    /// How many games it has played, apart from those on hidden maps.
    pub played: u64,
    /// In how many of those it was terminated.
    pub faults: u64,
    /// The error of the latest such game, or nothing.
    pub last_fault: String,
}

impl Version {
    pub(super) const COLUMNS: &str = "versions.id, versions.entrant, number, at, digest, status,
        reason, build_rules, league_error, language, source, is_picked, notes, command, build, rating,
        deviation, games, played, faults, last_fault";

    pub(super) fn read(row: &Columns<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            entrant: row.get("entrant")?,
            number: row.get("number")?,
            at: row.get("at")?,
            digest: row.get("digest")?,
            status: row.get("status")?,
            reason: row.get("reason")?,
            build_rules: row.get("build_rules")?,
            league_error: row.get("league_error")?,
            language: row.get("language")?,
            source: row.get("source")?,
            is_picked: row.get("is_picked")?,
            notes: row.get::<String>("notes")?.lines().map(str::to_owned).collect(),
            command: row.get("command")?,
            build: row.get("build")?,
            rating: Rating { mean: row.get("rating")?, deviation: row.get("deviation")? },
            games: row.get("games")?,
            played: row.get("played")?,
            faults: row.get("faults")?,
            last_fault: row.get("last_fault")?,
        })
    }

    /// A build is only a cache, so one that cannot be read is made again.
    pub(crate) fn built(&self) -> Option<BuiltBot> {
        serde_json::from_str(self.build.as_ref()?).ok()
    }

    pub(crate) fn set_built(&mut self, built: Option<&BuiltBot>) -> Result {
        self.build = built.map(serde_json::to_string).transpose()?;
        Ok(())
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.language == BUILT_IN
    }

    /// A version that failed under other limits or languages than today's waits for another try.
    pub(crate) fn under(mut self, build_rules: &str) -> Self {
        let is_stale = self.build_rules.as_ref().is_some_and(|rules| rules != build_rules);
        if self.status.is_failure() && is_stale {
            (self.status, self.reason) = (Status::Waiting, String::new());
        }
        self
    }
}

impl Store {
    pub fn version(&self, id: VersionId) -> Result<Version> {
        let found = self.versions_where("id = ?", [id])?.pop();
        found.ok_or_else(|| self.damaged("a version is missing"))
    }

    /// The newest first.
    pub fn versions(&self, entrant: EntrantId) -> Result<Vec<Version>> {
        self.versions_where("entrant = ? ORDER BY number DESC", [entrant])
    }

    pub fn waiting_versions(&self) -> Result<Vec<Version>> {
        self.versions_where("status = 'waiting' ORDER BY id", [])
    }

    fn versions_where(&self, condition: &str, values: impl Params) -> Result<Vec<Version>> {
        let query = format!("SELECT {} FROM versions WHERE {condition}", Version::COLUMNS);
        self.rows(&query, values, |row| Version::read(&Columns::of(row)))
    }

    /// Adds a version that waits for its build.
    pub fn add_version(
        &self,
        entrant: EntrantId,
        digest: &[u8],
        zip: Option<&[u8]>,
    ) -> Result<Version> {
        let sql = "INSERT INTO versions (entrant, number, at, digest, status, rating, deviation)
            SELECT ?1, count(*) + 1, ?2, ?3, 'waiting', ?4, ?5 FROM versions WHERE entrant = ?1
            RETURNING id";
        let Rating { mean, deviation } = Rating::after(None);
        let id = self.sure_value(sql, params![entrant, Time::now(), digest, mean, deviation])?;
        if let Some(zip) = zip {
            self.execute("INSERT INTO hand_ins VALUES (?, ?)", params![id, zip])?;
        }
        self.version(id)
    }

    /// Stores all but its files, its rating and its counts of games.
    pub fn update_version(&self, version: &Version) -> Result {
        let sql = "UPDATE versions SET digest = ?, status = ?, reason = ?, build_rules = ?,
            league_error = ?, language = ?, source = ?, is_picked = ?, notes = ?, command = ?,
            build = ? WHERE id = ?";
        let Version { id, digest, status, reason, build_rules, league_error, .. } = version;
        let Version { language, source, is_picked, command, build, .. } = version;
        let notes = version.notes.join("\n");
        let values = params![
            digest,
            status,
            reason,
            build_rules,
            league_error,
            language,
            source,
            is_picked,
            notes,
            command,
            build,
            id
        ];
        self.execute(sql, values)
    }

    /// Starts the rating of a version that has no games from that of an earlier one.
    pub fn start_rating(&self, version: VersionId, previous: &Version) -> Result {
        let Rating { mean, deviation } = Rating::after(Some(previous.rating));
        let sql = "UPDATE versions SET previous = ?1, rating = ?, deviation = ?
            WHERE id = ? AND id > ?1 AND games = 0";
        self.execute(sql, params![previous.id, mean, deviation, version])
    }

    /// A version's files as a zip. One that was refused has none.
    pub fn files(&self, version: VersionId) -> Result<Option<Vec<u8>>> {
        self.value("SELECT zip FROM hand_ins WHERE version = ?", [version])
    }

    pub fn stored_bytes(&self, entrant: EntrantId) -> Result<u64> {
        let query = "SELECT sum(length(zip)) FROM versions JOIN hand_ins ON version = id
            WHERE entrant = ?";
        Ok(self.value(query, [entrant])?.unwrap_or(0))
    }

    pub fn build_log(&self, version: VersionId) -> Result<String> {
        let query = "SELECT text FROM build_logs WHERE version = ?";
        Ok(self.value(query, [version])?.unwrap_or_default())
    }

    pub fn set_build_log(&self, version: VersionId, log: &str) -> Result {
        self.execute("REPLACE INTO build_logs VALUES (?, ?)", params![version, log])
    }
}
