//! Entrants, their ids and their tokens.

use std::collections::HashMap;

use rusqlite::{Row, params};
use saltern_arena::Result;
use serde::Serialize;

use super::{
    columns::Columns,
    database::{Store, stored_as_text},
    records::StoredRecord,
    versions::{Status, Version},
};
use crate::{hand_in::CourseSite, identity::Identity, ids::EntrantId, time::Time};

/// Why a bot is in the league.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It is a student's, and gets a rank and a mark.
    Entrant,
    /// It is a built-in bot that was added for comparison.
    Yardstick,
    /// It is a built-in bot that only `league.toml` names.
    House,
}

stored_as_text!(Role { Entrant = "entrant", Yardstick = "yardstick", House = "house" });
stored_as_text!(CourseSite {
    Moodle = "moodle",
    Canvas = "canvas",
    Blackboard = "blackboard",
    Brightspace = "brightspace",
    Gradescope = "gradescope",
    Folder = "folder",
});

/// A student, or a built-in bot.
#[derive(Clone, Debug)]
pub struct Entrant {
    /// The league's own number, which may be shown in public.
    pub id: EntrantId,
    /// Whether it is a student.
    pub role: Role,
    /// The real name, which other students may share.
    pub name: String,
    /// What public pages call the entrant.
    pub alias: String,
    pub(crate) alias_by_student: bool,
    pub(crate) student_id: String,
    /// Whether it is out of games, ranks and marks.
    pub withdrawn: bool,
    /// The student's own deadline.
    pub extension: Option<Time>,
    /// Whether a private link works.
    pub has_link: bool,
    pub(crate) revoked: bool,
    /// The ranked games of all its versions.
    pub games: u64,
    /// The latest version that works.
    pub playing: Option<Version>,
    /// The latest version, whether it works or not.
    pub latest: Option<Version>,
    pub(crate) latest_record: Option<StoredRecord>,
    /// The latest version that works and was on time.
    pub(crate) marked: Option<(Version, StoredRecord)>,
    /// The later versions that were on time, the latest first. Each has failed or is waiting.
    pub(crate) passed_over: Vec<Version>,
}

impl Entrant {
    /// The versions are left empty.
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let row = Columns::of(row);
        Ok(Self {
            id: row.get("id")?,
            role: row.get("role")?,
            name: row.get("name")?,
            alias: row.get("alias")?,
            alias_by_student: row.get("alias_by_student")?,
            student_id: row.get("student_id")?,
            withdrawn: row.get("withdrawn")?,
            extension: row.get("extension")?,
            has_link: row.get("has_link")?,
            revoked: row.get("revoked")?,
            games: row.get("games")?,
            playing: None,
            latest: None,
            latest_record: None,
            marked: None,
            passed_over: Vec::new(),
        })
    }

    /// The id from the class list or the course site. It is empty for one who is known only by name.
    pub fn site_id(&self) -> &str {
        &self.student_id
    }

    /// The real name, with the id if there is one.
    pub fn name_and_id(&self) -> String {
        match self.site_id() {
            "" => self.name.clone(),
            // Saltern 0.2.0 put a namesake's id into the name.
            id if self.name.ends_with(&format!("({id})")) => self.name.clone(),
            id => format!("{} ({id})", self.name),
        }
    }

    /// It is `Playing` while any of its versions works.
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

    /// Whether it is a student who is not withdrawn.
    pub(crate) fn gets_mark(&self) -> bool {
        self.role == Role::Entrant && !self.withdrawn
    }

    pub(crate) fn marked_version(&self) -> Option<&Version> {
        self.marked.as_ref().filter(|_| self.gets_mark()).map(|(version, _)| version)
    }

    /// The versions that play or are marked, and the later ones that would if they worked.
    pub(crate) fn into_candidates(self) -> impl Iterator<Item = Version> {
        let marked = self.marked.map(|(version, _)| version);
        [self.latest, self.playing, marked].into_iter().flatten().chain(self.passed_over)
    }

    /// A version that will be the marked one if it turns out to work.
    pub(crate) fn awaited(&self) -> Option<&Version> {
        let waiting = self.passed_over.iter().find(|version| version.status == Status::Waiting);
        waiting.filter(|_| self.gets_mark())
    }
}

const ENTRANTS: &str = "SELECT id, role, name, alias, alias_by_student, student_id, withdrawn,
    extension, token NOT NULL AS has_link, revoked,
    (SELECT coalesce(sum(games), 0) FROM versions WHERE entrant = entrants.id) AS games
    FROM entrants";

impl Store {
    /// All entrants, without their versions.
    pub fn entrants(&self) -> Result<Vec<Entrant>> {
        self.rows(&format!("{ENTRANTS} ORDER BY id"), [], Entrant::read)
    }

    /// An entrant without its versions.
    pub fn entrant(&self, id: EntrantId) -> Result<Option<Entrant>> {
        Ok(self.rows(&format!("{ENTRANTS} WHERE id = ?"), [id], Entrant::read)?.pop())
    }

    /// All that is known of who each student is.
    pub fn identities(&self) -> Result<Vec<(EntrantId, Identity)>> {
        let mut site_ids = HashMap::<EntrantId, Vec<_>>::new();
        let read = |row: &Row<'_>| Ok((row.get("entrant")?, (row.get("site")?, row.get("id")?)));
        for (entrant, id) in self.rows("SELECT * FROM site_ids ORDER BY rowid", [], read)? {
            site_ids.entry(entrant).or_default().push(id);
        }
        self.rows("SELECT * FROM entrants WHERE role = 'entrant' ORDER BY id", [], |row| {
            let id = row.get("id")?;
            let identity = Identity {
                name: row.get("name")?,
                site_ids: site_ids.remove(&id).unwrap_or_default(),
                number: row.get("number")?,
                username: row.get("username")?,
                email: row.get("email")?,
                section: row.get("section")?,
            };
            Ok((id, identity))
        })
    }

    pub fn add_entrant(&self, role: Role, name: &str, alias: &str) -> Result<EntrantId> {
        let sql = "INSERT INTO entrants (role, name, alias) VALUES (?, ?, ?) RETURNING id";
        self.sure_value(sql, params![role, name, alias])
    }

    pub fn update_entrant(&self, entrant: &Entrant) -> Result {
        let Entrant { id, role, alias, alias_by_student, withdrawn, extension, .. } = entrant;
        let sql = "UPDATE entrants
            SET role = ?, alias = ?, alias_by_student = ?, withdrawn = ?, extension = ? WHERE id = ?";
        self.execute(sql, params![role, alias, alias_by_student, withdrawn, extension, id])
    }

    /// Adds what `identity` tells. A class list also corrects the name, and the id that is shown.
    pub fn add_identity(&self, id: EntrantId, identity: &Identity, is_listed: bool) -> Result {
        let Identity { name, site_ids, number, username, email, section } = identity;
        let sql = "UPDATE entrants SET name = iif(?1, ?2, name),
            student_id = iif(?3 != '' AND (?1 OR student_id = ''), ?3, student_id),
            number = iif(?4 = '', number, ?4), username = iif(?5 = '', username, ?5),
            email = iif(?6 = '', email, ?6), section = iif(?7 = '', section, ?7) WHERE id = ?8";
        let shown = identity.main_id();
        self.execute(sql, params![is_listed, name, shown, number, username, email, section, id])?;
        site_ids.iter().try_for_each(|(site, site_id)| {
            self.execute("REPLACE INTO site_ids VALUES (?, ?, ?)", params![site, site_id, id])
        })
    }

    /// Gives all that `from` has to `into`, whose own details stay, and removes `from`.
    pub fn merge_entrants(&self, from: EntrantId, into: EntrantId) -> Result {
        let query = "SELECT count(*) FROM versions WHERE entrant = ?";
        let earlier: u32 = self.sure_value(query, [into])?;
        let sql = "UPDATE versions SET entrant = ?, number = number + ? WHERE entrant = ?";
        self.execute(sql, params![into, earlier, from])?;
        for table in ["records", "seats", "site_ids", "OR IGNORE history"] {
            self.execute(
                &format!("UPDATE {table} SET entrant = ? WHERE entrant = ?"),
                [into, from],
            )?;
        }
        for column in ["student_id", "number", "username", "email", "section"] {
            let sql = format!(
                "UPDATE entrants SET {column} = (SELECT {column} FROM entrants WHERE id = ?)
                 WHERE id = ? AND {column} = ''"
            );
            self.execute(&sql, [from, into])?;
        }
        self.execute("DELETE FROM history WHERE entrant = ?", [from])?;
        let sql = "DELETE FROM entrants WHERE id = ? RETURNING token, extension";
        let read = |row: &Row<'_>| Ok((row.get("token")?, row.get("extension")?));
        let removed: Vec<(Option<Vec<u8>>, Option<Time>)> = self.rows(sql, [from], read)?;
        let sql =
            "UPDATE entrants SET token = coalesce(token, ?), extension = coalesce(extension, ?)
            WHERE id = ?";
        removed.iter().try_for_each(|(token, time)| self.execute(sql, params![token, time, into]))
    }

    pub fn last_extension(&self) -> Result<Option<Time>> {
        self.value("SELECT max(extension) FROM entrants WHERE NOT withdrawn", [])
    }

    /// Sets or removes the hash of an entrant's token, or without an entrant the teacher's.
    pub fn set_token(&self, entrant: Option<EntrantId>, hash: Option<&[u8]>) -> Result {
        let sql = "UPDATE entrants SET token = ?1, revoked = ?1 IS NULL WHERE id = ?2";
        match entrant {
            Some(id) => self.execute(sql, params![hash, id]),
            None => self.execute("UPDATE league SET teacher_token = ?", [hash]),
        }
    }

    /// Whether any student has a link, or once had one.
    pub fn has_invited(&self) -> Result<bool> {
        self.sure_value(
            "SELECT EXISTS (SELECT 1 FROM entrants WHERE token NOT NULL OR revoked)",
            [],
        )
    }

    pub fn is_teacher_token(&self, hash: &[u8]) -> Result<bool> {
        Ok(self.value("SELECT teacher_token = ? FROM league", [hash])?.unwrap_or(false))
    }

    pub fn entrant_with_token(&self, hash: &[u8]) -> Result<Option<EntrantId>> {
        self.value("SELECT id FROM entrants WHERE token = ?", [hash])
    }
}
