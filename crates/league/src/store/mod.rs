//! `league.db`. It keeps SQLite's rollback journal, so that the one file is always the whole league,
//! on a shared file system too.

mod entrants;
mod games;
mod ratings;

use std::{path::Path, time::Duration};

pub(crate) use entrants::{BUILT_IN, Entrant, NewVersion, Version};
pub use entrants::{Role, Status};
pub(crate) use games::{StoredGame, StoredSeat};
use rusqlite::{
    Connection, OpenFlags, OptionalExtension, Params, Row, Transaction, TransactionBehavior,
    types::FromSql,
};

use crate::{Error, Result};

/// SQLite's `user_version`.
const SCHEMA_VERSION: i32 = 1;
/// SQLite's `application_id`.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"SaLg");

pub(crate) struct Store(Connection);

impl Store {
    pub fn create(path: &Path) -> Result {
        let store = Self(Connection::open(path)?);
        store.transaction(|| {
            store.0.execute_batch(include_str!("schema.sql"))?;
            store.0.pragma_update(None, "application_id", APPLICATION_ID)?;
            store.0.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            let secret = getrandom::u32().map_err(|cause| Error::Run(cause.to_string()))?;
            store.execute("INSERT INTO league (secret) VALUES (?)", [secret]).map(drop)
        })
    }

    pub fn open(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let open = || {
            let mut connection = Connection::open_with_flags(path, flags)?;
            connection.busy_handler(Some(wait_for_lock))?;
            connection.set_prepared_statement_cache_capacity(64);
            let query = "SELECT * FROM pragma_application_id, pragma_user_version";
            let header: (i32, i32) = connection.query_row(query, [], |row| row.try_into())?;
            Ok((connection, header))
        };
        match open().map_err(|cause: rusqlite::Error| Error::in_file(path, cause))? {
            (connection, (APPLICATION_ID, SCHEMA_VERSION)) => Ok(Self(connection)),
            (_, (APPLICATION_ID, version)) => Err(Error::in_file(
                path,
                format!("it has version {version}, but this Saltern reads {SCHEMA_VERSION}"),
            )),
            _ => Err(Error::in_file(path, "it is not a league's database")),
        }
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
        if !self.0.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.0, kind)?;
        let value = work()?;
        transaction.commit()?;
        Ok(value)
    }

    /// Returns how many rows changed.
    fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(values)?)
    }

    fn insert(&self, sql: &str, values: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.insert(values)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    /// The first column of the first row, unless there is none or it is NULL.
    fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        let mut query = self.0.prepare_cached(sql)?;
        Ok(query.query_row(values, |row| row.get(0)).optional()?.flatten())
    }

    pub fn secret(&self) -> Result<u32> {
        Ok(self.value("SELECT secret FROM league", [])?.unwrap_or_default())
    }

    pub fn address(&self) -> Result<Option<String>> {
        self.value("SELECT address FROM league", [])
    }

    pub fn set_address(&self, address: &str) -> Result {
        self.execute("UPDATE league SET address = ?", [address]).map(drop)
    }
}

/// Waits up to two minutes. SQLite's own pauses grow to 100 ms, which a page would feel.
fn wait_for_lock(attempts: i32) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    attempts < 120_000
}
