//! The SQLite database: opening it, and recognising bots.

mod archive;
mod export;
mod games;
mod runs;
mod tunings;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

pub use archive::{Archive, StoredGame, StoredSeat};
pub use export::ExportFormat;
pub(crate) use games::GameRecord;
pub(crate) use runs::Run;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, Transaction, TransactionBehavior, params};
use serde::de::DeserializeOwned;
pub use tunings::{Placing, Trial};

use crate::{
    Error,
    bots::{Description, Identity},
    error::Result,
};

/// SQLite's `user_version`.
const SCHEMA_VERSION: u32 = 1;
/// SQLite's `application_id`.
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"Salt");

type Sql<T = ()> = rusqlite::Result<T>;

/// A database of runs and tunings.
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Opens or makes a database. Without a path it is a temporary file, which SQLite deletes.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let store = Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        store.check(true)?;
        store.prepare().map_err(|cause| store.refusal(cause))?;
        Ok(store)
    }

    /// Opens a database that exists.
    pub fn open(path: &Path) -> Result<Self> {
        path.metadata().map_err(|cause| Error::in_file(path, cause))?;
        let store = Self::connect(Some(path), OpenFlags::empty())?;
        store.check(false).map(|()| store)
    }

    fn connect(path: Option<&Path>, flags: OpenFlags) -> Result<Self> {
        // From `.`, so that SQLite reads no meaning into a name such as `:memory:`.
        let name = path.map(|path| Path::new(".").join(path)).unwrap_or_default();
        let path = path.unwrap_or(Path::new("the temporary database")).to_owned();
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(name, flags)
            .and_then(|it| it.busy_timeout(Duration::from_secs(60)).map(|()| it))
            .map_err(|_| Error::in_file(&path, "a database cannot be opened or made there"))?;
        Ok(Self { connection, path })
    }

    fn check(&self, may_be_empty: bool) -> Result {
        let complaint = match self.header().map_err(|cause| self.refusal(cause))? {
            (APPLICATION_ID, SCHEMA_VERSION, _) => return Ok(()),
            (0, 0, 0) if may_be_empty => return Ok(()),
            (APPLICATION_ID, version, _) => format!(
                "its schema has version {version}, but this Saltern reads version {SCHEMA_VERSION}"
            ),
            _ => "it is not a database of Saltern's".to_owned(),
        };
        Err(self.refusal(complaint))
    }

    /// The application, the version and the number of tables.
    fn header(&self) -> Sql<(u32, u32, u32)> {
        let query = "SELECT application_id & 0xFFFFFFFF, user_version & 0xFFFFFFFF,
                     (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        self.connection.query_row(query, [], |row| row.try_into())
    }

    /// A commit to the write-ahead log needs no wait for the disk, and survives any end of the
    /// process. A power cut may take the latest games, which are then played again.
    fn prepare(&self) -> Sql {
        // Changing the journal does not wait for a process that is doing the same.
        let mut attempts = 1..100;
        while let Err(error) = self.connection.pragma_update(None, "journal_mode", "WAL") {
            if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy)
                || attempts.next().is_none()
            {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        self.connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256; PRAGMA wal_autocheckpoint = 4000",
        )?;
        let transaction = self.transaction()?;
        if self.header()?.2 == 0 {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
        }
        transaction.commit()
    }

    fn transaction(&self) -> Sql<Transaction<'_>> {
        Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
    }

    /// Where the paths in the database start from.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.path, cause)
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        query(&self.connection).map_err(|cause| self.refusal(cause))
    }

    /// Makes all of a change, or none.
    fn write<T>(&self, change: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        let attempt = self.transaction().and_then(|transaction| {
            let value = change(&transaction)?;
            transaction.commit().map(|()| value)
        });
        attempt.map_err(|cause| Error::writing(&self.path, cause))
    }

    /// The id of each bot in its present version.
    pub fn register(&self, bots: &[Identity]) -> Result<Vec<u64>> {
        let insert =
            "INSERT INTO bots (name, command, parameters, files, hash) VALUES (?, ?, ?, ?, ?)
                      ON CONFLICT DO UPDATE SET name = name RETURNING id";
        self.write(|database| {
            let register = |bot: &Identity| {
                let Description { name, command, parameters } = &bot.description;
                let parameters = parameters.as_ref().map(to_json);
                let values = params![name, command, parameters, to_json(&bot.files), bot.hash()];
                database.query_row(insert, values, |row| row.get(0))
            };
            bots.iter().map(register).collect()
        })
    }

    pub(crate) fn identity(&self, bot: u64) -> Result<Identity> {
        let query =
            "SELECT name, command, coalesce(parameters, 'null'), files FROM bots WHERE id = ?";
        self.read(|database| {
            database.query_row(query, [bot], |row| {
                let (name, command, parameters) = (row.get(0)?, row.get(1)?, from_json(row, 2)?);
                let description = Description { name, command, parameters };
                Ok(Identity { description, files: from_json(row, 3)? })
            })
        })
    }

    /// How the bots with the ids `now` differ from those with the ids `earlier`, in words.
    pub fn changes(&self, earlier: &[u64], now: &[u64]) -> Result<String> {
        let mut changes = Vec::new();
        for (&earlier, &now) in earlier.iter().zip(now) {
            changes.extend(self.identity(now)?.changes_since(&self.identity(earlier)?));
        }
        Ok(changes.join("; "))
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every stored type has text for keys")
}

fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Sql<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, cause.into())
    })
}
