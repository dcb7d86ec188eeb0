//! The file beside the database that a process holds while it plays a run.
//!
//! The system frees its lock however the process ends. It lists each replay before that is saved,
//! so that the next process can remove those whose games a kill has lost.

use std::{
    fs::{self, File, TryLockError},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
};

use saltern_formats::files;

use super::{Run, Store, with_ending};
use crate::{Error, bots::sha256, error::Result};

pub(super) struct RunLock {
    file: File,
    path: PathBuf,
    /// What a killed process left in the file.
    left: String,
}

impl RunLock {
    /// For when every game is committed.
    pub fn release(self) {
        let _ = fs::remove_file(self.path);
    }
}

impl Store {
    /// Keeps other processes from the run or the tuning with this id.
    pub(crate) fn lock(&mut self, kind: &str, id: u64) -> Result {
        if self.is_temporary {
            return Ok(());
        }
        let database = self.path.canonicalize().map_err(|cause| self.refusal(cause))?;
        let path = with_ending(&database, &format!("-{kind}{id}.lock"));
        if self.lock.as_ref().is_some_and(|lock| lock.path == path) {
            return Ok(());
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let mut file = file.map_err(|cause| Error::writing(&path, cause))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(Error::writing(&path, cause)),
            Err(TryLockError::WouldBlock) => {
                let advice = "wait for it, or begin another with --fresh";
                return Err(
                    self.refusal(format!("another process is playing {kind} {id}: {advice}"))
                );
            }
        }
        let mut left = Vec::new();
        file.read_to_end(&mut left).map_err(|cause| Error::in_file(&path, cause))?;
        let new = RunLock { file, path, left: String::from_utf8_lossy(&left).into_owned() };
        self.lock
            .replace(new)
            .into_iter()
            .filter(|old| old.left.is_empty())
            .for_each(RunLock::release);
        Ok(())
    }

    /// Empties the list of a run that has just begun, which is left from another database.
    pub(crate) fn forget_replays(&self) {
        let _ = self
            .lock
            .as_ref()
            .map(|lock| lock.file.set_len(0).and_then(|()| (&lock.file).rewind()));
    }

    /// Saves a game's replay under the first of `paths` that is free.
    pub(crate) fn save_replay(
        &self,
        game: u64,
        paths: impl Iterator<Item = PathBuf>,
        bytes: &[u8],
    ) -> std::io::Result<PathBuf> {
        let list = |path: &PathBuf| {
            if let (Some(lock), Ok(path)) = (&self.lock, std::path::absolute(path)) {
                // Without the line, a kill may leave one replay too many.
                let _ = (&lock.file)
                    .write_all(format!("{game} {} {}\n", sha256(bytes), path.display()).as_bytes());
            }
        };
        files::create(paths.filter(|path| !path.exists()).inspect(list), bytes)
    }

    /// Removes the replays that a killed process saved of games that it did not get to store.
    pub(crate) fn remove_stray_replays(&self, run: &Run) -> Result {
        for line in self.lock.iter().flat_map(|lock| lock.left.lines()) {
            let [game, hash, path] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
            let Ok(game) = game.parse() else { continue };
            let stored = self.game(run, game)?.and_then(|game| game.replay);
            let is_stored =
                stored.is_some_and(|stored| stored.file_name() == Path::new(path).file_name());
            if !is_stored && fs::read(path).is_ok_and(|bytes| sha256(bytes) == hash) {
                fs::remove_file(path).map_err(|cause| Error::writing(Path::new(path), cause))?;
            }
        }
        Ok(())
    }
}
