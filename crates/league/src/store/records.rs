//! When and how each version was handed in.

use std::{ops::ControlFlow, sync::LazyLock};

use rusqlite::{Row, params};
use saltern_arena::Result;

use super::{
    columns::Columns,
    database::{Store, stored_as_text},
    entrants::Entrant,
    versions::Version,
};
use crate::{
    hand_in::SiteTime,
    ids::{EntrantId, RecordId, VersionId},
    time::Time,
};

/// How a hand-in came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The teacher added it alone.
    Teacher,
    /// It was in a course site's download, or in a folder of hand-ins.
    Download,
    /// The student uploaded it.
    Upload,
    /// The teacher went back to an earlier version.
    Revert,
}

stored_as_text!(Origin {
    Teacher = "teacher",
    Download = "download",
    Upload = "upload",
    Revert = "revert",
});

impl Origin {
    /// The words that tables and pages show.
    pub fn label(self) -> &'static str {
        match self {
            Self::Teacher => "added by the teacher",
            Self::Download => "from a download",
            Self::Upload => "uploaded",
            Self::Revert => "put back by the teacher",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct StoredRecord {
    /// `None` until it is stored.
    pub id: Option<RecordId>,
    pub version: VersionId,
    pub origin: Origin,
    pub received: Time,
    /// Orders an entrant's records.
    pub position: Time,
    pub site_time: Option<SiteTime>,
    pub site_number: Option<u64>,
    /// Whether the course site calls it late.
    pub site_late: bool,
    /// Whether the teacher said that it is on time.
    pub granted: bool,
}

impl StoredRecord {
    pub fn new(version: VersionId, origin: Origin, received: Time, granted: bool) -> Self {
        Self {
            id: None,
            version,
            origin,
            received,
            position: received,
            site_time: None,
            site_number: None,
            site_late: false,
            granted,
        }
    }

    fn read(row: &Columns<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            version: row.get("version")?,
            origin: row.get("origin")?,
            received: row.get("received")?,
            position: row.get("position")?,
            site_time: row.get::<Option<String>>("site_time")?.and_then(|text| {
                let exact = text.parse().map(SiteTime::Exact);
                exact.or_else(|_| text.parse().map(SiteTime::Local)).ok()
            }),
            site_number: row.get("site_number")?,
            site_late: row.get("site_late")?,
            granted: row.get("granted")?,
        })
    }
}

/// An entrant's records, the latest first, each followed by its version.
static RECORDS: LazyLock<String> = LazyLock::new(|| {
    format!(
        "SELECT records.id, version, origin, received, position, site_time, site_number, site_late,
        granted, {} FROM records LEFT JOIN versions ON versions.id = version
        WHERE records.entrant = ? ORDER BY position DESC, records.id DESC",
        Version::COLUMNS
    )
});

impl Store {
    /// The latest first.
    pub fn records(&self, entrant: EntrantId) -> Result<Vec<StoredRecord>> {
        self.rows(&RECORDS, [entrant], |row| StoredRecord::read(&Columns::of(row)))
    }

    /// Shows `visit` the records of each of `entrants` with their versions, from the latest back,
    /// until it has seen enough of that one's.
    pub fn visit_records(
        &self,
        entrants: &mut [Entrant],
        mut visit: impl FnMut(&mut Entrant, StoredRecord, Version) -> ControlFlow<()>,
    ) -> Result {
        let read = |row: &Row<'_>| {
            let row = Columns::of(row);
            Ok((StoredRecord::read(&row)?, Version::read(&row)?))
        };
        let mut run = || {
            let mut query = self.connection.prepare_cached(&RECORDS)?;
            for entrant in entrants.iter_mut() {
                for found in query.query_map([entrant.id], read)? {
                    let (record, version) = found?;
                    if visit(entrant, record, version).is_break() {
                        break;
                    }
                }
            }
            Ok(())
        };
        run().map_err(|cause| self.error(cause))
    }

    /// Adds a record, or replaces the one with its id.
    pub fn put_record(&self, record: &StoredRecord) -> Result {
        let sql =
            "REPLACE INTO records (id, entrant, version, origin, received, position, site_time,
            site_number, site_late, granted) SELECT ?, entrant, id, ?, ?, ?, ?, ?, ?, ?
            FROM versions WHERE id = ?";
        let StoredRecord { id, version, origin, received, position, site_late, granted, .. } =
            record;
        let site_time = record.site_time.map(|time| match time {
            SiteTime::Local(clock) => clock.to_string(),
            SiteTime::Exact(instant) => instant.to_string(),
        });
        let values = params![
            id,
            origin,
            received,
            position,
            site_time,
            record.site_number,
            site_late,
            granted,
            version
        ];
        self.execute(sql, values)
    }
}
