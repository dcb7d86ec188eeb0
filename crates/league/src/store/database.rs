//! The connection, its transactions, and the league's own row.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, Transaction,
    TransactionBehavior, TransactionState, config::DbConfig, params, types::FromSql,
};
use saltern_arena::{Error, Result};

use crate::time::Time;

/// SQLite's `user_version`.
pub(super) const SCHEMA_VERSION: i32 = 2;
pub(super) const SCHEMA: &str = include_str!("schema.sql");
/// SQLite's `application_id`.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"SaLg");

pub(crate) struct Store {
    pub(super) connection: Connection,
    path: PathBuf,
}

/// See [`Store::revision`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Revision(i64, u64);

/// What a deadline's text meant when it was first read.
pub(crate) struct StoredDeadline {
    pub text: String,
    pub instant: Option<Time>,
    /// The zone of deadlines that name none.
    pub zone: Option<String>,
}

/// A secret number that is small enough for JSON.
pub(crate) fn random_seed() -> Result<u64> {
    getrandom::u64().map(|bits| bits >> 11).map_err(|cause| Error::Run(cause.to_string()))
}

impl Store {
    pub fn create(path: &Path) -> Result {
        let store = Self { connection: Connection::open(path)?, path: path.to_owned() };
        store.transaction(|| {
            store.connection.execute_batch(SCHEMA)?;
            store.connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            store.connection.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            store.execute("INSERT INTO league (practice_seed) VALUES (?)", [random_seed()?])
        })
    }

    /// Opens a database of this version or an earlier one.
    pub fn open(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags);
        let mut connection = connection.map_err(|cause| Error::in_file(path, cause))?;
        connection.busy_handler(Some(wait_for_lock))?;
        connection.set_prepared_statement_cache_capacity(64);
        // Otherwise a query that may use a partial index is planned again for each bound value.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        let store = Self { connection, path: path.to_owned() };
        if store.value("PRAGMA application_id", [])? != Some(APPLICATION_ID) {
            return Err(Error::in_file(path, "it is not a league's database"));
        }
        // The tests make thousands of transactions, and cut no power.
        #[cfg(test)]
        store.connection.pragma_update(None, "synchronous", "OFF")?;
        match store.schema_version()? {
            1..=SCHEMA_VERSION => Ok(store),
            version => Err(Error::in_file(
                path,
                format!("it has version {version}, but this Saltern reads {SCHEMA_VERSION}"),
            )),
        }
    }

    pub(super) fn schema_version(&self) -> Result<i32> {
        Ok(self.value("PRAGMA user_version", [])?.unwrap_or(0))
    }

    /// Reads the whole file, and fails if it is damaged.
    pub fn verify(&self) -> Result {
        self.snapshot(|| {
            let finding: Option<String> = self.value("PRAGMA integrity_check(1)", [])?;
            if let Some(finding) = finding.filter(|finding| finding != "ok") {
                return Err(self.damaged(finding.lines().last().unwrap_or_default()));
            }
            match self.value::<String>("PRAGMA foreign_key_check", [])? {
                Some(table) => Err(self.damaged(&format!("`{table}` refers to a missing row"))),
                None => Ok(()),
            }
        })
    }

    pub(super) fn damaged(&self, detail: &str) -> Error {
        let advice = "`saltern league restore` makes a league from a backup";
        Error::in_file(&self.path, format!("it is damaged ({detail}); {advice}"))
    }

    pub(super) fn error(&self, cause: rusqlite::Error) -> Error {
        let is_damage = match &cause {
            rusqlite::Error::InvalidColumnType(..) => true,
            rusqlite::Error::FromSqlConversionFailure(..) => true,
            _ => matches!(
                cause.sqlite_error_code(),
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
            ),
        };
        match is_damage {
            true => self.damaged(&cause.to_string()),
            false => Error::Run(format!("{}: {cause}", self.path.display())),
        }
    }

    /// Writes the database as it is at one moment to a new or empty file.
    pub fn copy_to(&self, path: &Path) -> Result {
        self.execute("VACUUM INTO ?", [path.to_string_lossy()])
    }

    /// Makes all of `change`, or none of it.
    pub fn transaction<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within(TransactionBehavior::Immediate, change)
    }

    /// Makes many queries see one moment, and wait for a writer only once.
    pub fn snapshot<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within(TransactionBehavior::Deferred, read)
    }

    fn within<T>(&self, kind: TransactionBehavior, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, kind);
        let transaction = transaction.map_err(|cause| self.error(cause))?;
        let value = work()?;
        transaction.commit().map_err(|cause| self.error(cause))?;
        Ok(value)
    }

    /// It differs after any change, by this connection or another. There is none in a transaction
    /// that writes, since that may still be undone.
    pub fn revision(&self) -> Result<Option<Revision>> {
        let state = self.connection.transaction_state(None::<&str>);
        if state.map_err(|cause| self.error(cause))? == TransactionState::Write {
            return Ok(None);
        }
        let others = self.sure_value("PRAGMA data_version", [])?;
        Ok(Some(Revision(others, self.connection.total_changes())))
    }

    pub(super) fn execute(&self, sql: &str, values: impl Params) -> Result {
        let run = || self.connection.prepare_cached(sql)?.execute(values);
        run().map(drop).map_err(|cause| self.error(cause))
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let run = || -> rusqlite::Result<_> {
            self.connection.prepare_cached(sql)?.query_map(values, read)?.collect()
        };
        run().map_err(|cause| self.error(cause))
    }

    /// The first column of the first row, unless there is none or it is NULL.
    pub(super) fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        let run = || self.connection.prepare_cached(sql)?.query_row(values, |row| row.get(0));
        Ok(run().optional().map_err(|cause| self.error(cause))?.flatten())
    }

    /// As [`Self::value`], for a query that always has one.
    pub(super) fn sure_value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<T> {
        self.value(sql, values)?.ok_or_else(|| self.damaged("a row is missing"))
    }

    pub fn practice_seed(&self) -> Result<u64> {
        self.sure_value("SELECT practice_seed FROM league", [])
    }

    pub fn hidden_seed(&self) -> Result<Option<u64>> {
        self.value("SELECT hidden_seed FROM league", [])
    }

    /// Draws the hidden seed, unless there is one.
    pub fn draw_hidden_seed(&self) -> Result {
        if self.hidden_seed()?.is_some() {
            return Ok(());
        }
        self.execute(
            "UPDATE league SET hidden_seed = ? WHERE hidden_seed IS NULL",
            [random_seed()?],
        )
    }

    pub fn forget_hidden_seed(&self) -> Result {
        self.execute("UPDATE league SET hidden_seed = NULL", [])
    }

    pub fn address(&self) -> Result<Option<String>> {
        self.value("SELECT address FROM league", [])
    }

    pub fn set_address(&self, address: &str) -> Result {
        self.execute("UPDATE league SET address = ?", [address])
    }

    pub fn deadline(&self) -> Result<StoredDeadline> {
        let rows = self.rows("SELECT deadline_text, deadline, zone FROM league", [], |row| {
            let (text, instant) = (row.get("deadline_text")?, row.get("deadline")?);
            Ok(StoredDeadline { text, instant, zone: row.get("zone")? })
        });
        rows?.pop().ok_or_else(|| self.damaged("a row is missing"))
    }

    pub fn set_deadline(&self, deadline: &StoredDeadline) -> Result {
        let sql = "UPDATE league SET deadline_text = ?, deadline = ?, zone = ?";
        self.execute(sql, params![deadline.text, deadline.instant, deadline.zone])
    }
}

/// Waits up to two minutes. SQLite's own pauses grow to 100 ms, which a page would feel.
fn wait_for_lock(attempts: i32) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    attempts < 120_000
}

/// Stores an enum's variants under these names.
macro_rules! stored_as_text {
    ($kind:ty { $($variant:ident = $name:literal),* $(,)? }) => {
        impl $kind {
            pub(crate) fn key(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl rusqlite::ToSql for $kind {
            fn to_sql(&self, to: rusqlite::types::Assign) -> rusqlite::Result<()> {
                rusqlite::ToSql::to_sql(self.key(), to)
            }
        }

        impl rusqlite::types::FromSql for $kind {
            fn column_result(
                value: rusqlite::types::ValueRef<'_>,
            ) -> rusqlite::types::FromSqlResult<Self> {
                match value.as_str()? {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(rusqlite::types::FromSqlError::InvalidType),
                }
            }
        }
    };
}
pub(super) use stored_as_text;
