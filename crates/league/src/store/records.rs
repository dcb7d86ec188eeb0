//! When and how each version was handed in.

use std::ops::ControlFlow;

use rusqlite::{Row, params};
use saltern_arena::Result;

use super::{
    columns::Columns,
    database::{Store, stored_as_text},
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

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let row = Columns::of(row);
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

const RECORDS: &str = "SELECT * FROM records WHERE entrant = ? ORDER BY position DESC, id DESC";

impl Store {
    /// The latest first.
    pub fn records(&self, entrant: EntrantId) -> Result<Vec<StoredRecord>> {
        self.rows(RECORDS, [entrant], StoredRecord::read)
    }

    /// Reads records from the latest back, until `visit` has seen enough.
    pub fn visit_records(
        &self,
        entrant: EntrantId,
        mut visit: impl FnMut(StoredRecord) -> Result<ControlFlow<()>>,
    ) -> Result {
        let failed = |cause| self.error(cause);
        let mut query = self.connection.prepare_cached(RECORDS).map_err(failed)?;
        for record in query.query_map([entrant], StoredRecord::read).map_err(failed)? {
            if visit(record.map_err(failed)?)?.is_break() {
                break;
            }
        }
        Ok(())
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
