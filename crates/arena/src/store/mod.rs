//! The SQLite database: opening it, and writing to it without holding up the games.
//!
//! It has a rollback journal. A write-ahead log would commit faster, but does not work on shared
//! file systems or in read-only folders, and holds games outside the one file that people copy.

mod bots;
mod export;
mod games;
mod lock;
mod runs;
mod transcripts;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak, mpsc},
    time::{Duration, Instant},
};

use bots::Entered;
pub use export::ExportFormat;
pub(crate) use games::GameRecord;
use lock::RunLock;
pub(crate) use runs::Run;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::{Error, error::Result};

/// SQLite's `user_version`.
const SCHEMA_VERSION: u32 = 3;
const MIGRATIONS: [&str; SCHEMA_VERSION as usize - 1] =
    [include_str!("version-1-to-2.sql"), include_str!("version-2-to-3.sql")];
/// SQLite's `application_id`.
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"Salt");

pub(crate) type Sql<T = ()> = rusqlite::Result<T>;
type Change = Box<dyn Fn(&Connection) -> Sql + Send>;

/// A database of runs and tunings.
pub(crate) struct Store {
    shared: Arc<Shared>,
    /// Wakes the thread that commits. Only a store that is written to has one.
    committer: Option<mpsc::SyncSender<()>>,
    path: PathBuf,
    is_temporary: bool,
    version: u32,
    entered: Vec<Entered>,
    lock: Option<RunLock>,
    /// The folder of the copy that is read in place of a database that cannot be.
    _copy: Option<TempDir>,
}

struct Shared {
    connection: Mutex<Connection>,
    queue: Mutex<Vec<Change>>,
    /// Why the latest commit failed.
    failure: Mutex<Option<String>>,
}

impl Store {
    /// Opens or makes a database. Without a path it is a temporary file, which SQLite deletes.
    pub(crate) fn create(path: Option<&Path>) -> Result<Self> {
        let mut store = Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        store.check(true)?;
        store.prepare().map_err(|cause| store.refusal(cause))?;
        let (committer, wakes) = mpsc::sync_channel(1);
        let shared = Arc::downgrade(&store.shared);
        let spawned = std::thread::Builder::new().spawn(move || keep_committing(&shared, &wakes));
        spawned.map_err(|cause| Error::Run(format!("no new thread: {cause}")))?;
        (store.committer, store.version) = (Some(committer), SCHEMA_VERSION);
        Ok(store)
    }

    /// Opens a database that exists, to be read.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        path.metadata().map_err(|cause| Error::in_file(path, cause))?;
        let mut store = Self::connect(Some(path), OpenFlags::empty())?;
        let code = header(&store.connection()).err().and_then(|error| error.sqlite_error_code());
        if matches!(code, Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) {
            store = Self::open_copy(path)?;
        }
        store.version = store.check(false)?;
        Ok(store)
    }

    /// To read a write-ahead log, or to undo half a commit, SQLite must write.
    fn open_copy(path: &Path) -> Result<Self> {
        let copy = || {
            let (folder, original) = (TempDir::new()?, path.canonicalize()?);
            for ending in ["", "-wal", "-journal"] {
                if let Ok(mut file) = std::fs::File::open(with_ending(&original, ending)) {
                    let mut copy =
                        std::fs::File::create(folder.path().join(format!("copy{ending}")))?;
                    std::io::copy(&mut file, &mut copy)?;
                }
            }
            std::io::Result::Ok(folder)
        };
        let folder = copy().map_err(|cause| Error::in_file(path, cause))?;
        let mut store = Self::connect(Some(&folder.path().join("copy")), OpenFlags::empty())?;
        (store.path, store._copy) = (path.to_owned(), Some(folder));
        Ok(store)
    }

    fn connect(path: Option<&Path>, flags: OpenFlags) -> Result<Self> {
        // From `.`, so that SQLite reads no meaning into a name such as `:memory:`.
        let name = path.map(|path| Path::new(".").join(path)).unwrap_or_default();
        let is_temporary = path.is_none();
        let path = path.unwrap_or(Path::new("the temporary database")).to_owned();
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(name, flags)
            .and_then(|database| database.busy_timeout(Duration::from_secs(60)).map(|()| database))
            .map_err(|_| Error::in_file(&path, "a database cannot be opened or made there"))?;
        let connection = Mutex::new(connection);
        Ok(Self {
            shared: Arc::new(Shared {
                connection,
                queue: Mutex::default(),
                failure: Mutex::default(),
            }),
            committer: None,
            path,
            is_temporary,
            version: 0,
            entered: Vec::new(),
            lock: None,
            _copy: None,
        })
    }

    /// The version of its schema.
    fn check(&self, may_be_empty: bool) -> Result<u32> {
        let complaint = match self.read(header)? {
            (APPLICATION_ID, version @ 1..=SCHEMA_VERSION, _) => return Ok(version),
            (0, 0, 0) if may_be_empty => return Ok(0),
            (APPLICATION_ID, version, _) => format!(
                "its schema has version {version}, but this Saltern reads up to version {SCHEMA_VERSION}"
            ),
            _ => "it is not a database of Saltern's".to_owned(),
        };
        Err(self.refusal(complaint))
    }

    /// Makes the tables, or brings them up to date.
    fn prepare(&self) -> Sql {
        let database = self.connection();
        // A journal that stays between commits leaves its folder, which may be a bot's, unchanged.
        database.pragma_update(None, "journal_mode", "TRUNCATE")?;
        database.pragma_update(None, "cache_size", -256)?;
        let transaction = Transaction::new_unchecked(&database, TransactionBehavior::Immediate)?;
        match header(&database)?.1 {
            0 => transaction.execute_batch(include_str!("schema.sql"))?,
            SCHEMA_VERSION.. => return Ok(()),
            version => {
                let mut steps = MIGRATIONS.iter().skip(version as usize - 1);
                steps.try_for_each(|step| transaction.execute_batch(step))?;
            }
        }
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
        transaction.commit()
    }

    /// Where the paths in the database start from.
    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.path, cause)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        lock(&self.shared.connection)
    }

    /// Sees what has been committed. `query` must not call the store.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        query(&self.connection()).map_err(|cause| self.refusal(cause))
    }

    /// Commits all of a change or none, after those that are queued.
    pub(crate) fn write<T>(&self, change: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        self.shared.commit(change).map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Has a change committed in a moment. The error is that of an earlier one.
    pub(crate) fn write_soon(
        &self,
        change: impl Fn(&Connection) -> Sql + Send + 'static,
    ) -> Result {
        lock(&self.shared.queue).push(Box::new(change));
        // If it is full, the committer will wake anyway.
        let _ = self.committer.as_ref().map(|committer| committer.try_send(()));
        lock(&self.shared.failure)
            .as_ref()
            .map_or(Ok(()), |cause| Err(Error::writing(&self.path, cause)))
    }

    /// Waits until every game is in the file.
    pub(crate) fn flush(&self) -> Result {
        self.write(|_| Ok(()))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if self.committer.is_some() && self.flush().is_ok() {
            // This removes the empty journal, which does no harm if it stays.
            let _ = self.connection().pragma_update(None, "journal_mode", "DELETE");
            self.lock.take().into_iter().for_each(RunLock::release);
        }
    }
}

impl Shared {
    fn commit<T>(&self, last: impl FnOnce(&Connection) -> Sql<T>) -> Sql<T> {
        let database = lock(&self.connection);
        let transaction = Transaction::new_unchecked(&database, TransactionBehavior::Immediate)?;
        let changes = std::mem::take(&mut *lock(&self.queue));
        let value =
            changes.iter().try_for_each(|change| change(&database)).and_then(|()| last(&database));
        let value = value.and_then(|value| transaction.commit().map(|()| value));
        if value.is_err() {
            lock(&self.queue).splice(..0, changes);
        }
        value
    }
}

/// Commits a game at once, but spends at most a tenth of the time on it, so that others can read.
fn keep_committing(shared: &Weak<Shared>, wakes: &mpsc::Receiver<()>) {
    for () in wakes {
        let began = Instant::now();
        let Some(shared) = shared.upgrade() else { return };
        // A reader that is slow only puts the commit off.
        let error = shared.commit(|_| Ok(())).err();
        let error =
            error.filter(|error| error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy));
        *lock(&shared.failure) = error.map(|error| error.to_string());
        drop(shared);
        std::thread::sleep(
            (began.elapsed() * 9).clamp(Duration::from_millis(50), Duration::from_millis(500)),
        );
    }
}

/// The application, the version and the number of tables.
fn header(database: &Connection) -> Sql<(u32, u32, u32)> {
    let query = "SELECT application_id & 0xFFFFFFFF, user_version & 0xFFFFFFFF,
                 (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    database.query_row(query, [], |row| row.try_into())
}

fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every stored type has text for keys")
}

pub(crate) fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> Sql<T> {
    let column = row.as_ref().column_index(column)?;
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, cause.into())
    })
}
