//! The replays below a folder, which may gain more while it is shown.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use anyhow::Context;
use rayon::prelude::*;
use saltern_formats::replay::{self, Candidate};

use crate::{GameCollection, ListedGame, LoadedGame};

/// Files that were created closer together than this came as one batch, such as a copied folder.
const BATCH_GAP: Duration = Duration::from_secs(1);

/// The replays below a folder, as a source of games.
///
/// They are numbered in order of arrival, so a new file changes no other's number.
pub struct ReplayFolder {
    root: PathBuf,
    /// The files of the latest list, in its order. They are read again only if they have changed.
    files: Mutex<Vec<File>>,
}

struct File {
    path: PathBuf,
    /// Its time of change and its length.
    version: Option<(SystemTime, u64)>,
    /// `None` for a file that is no replay.
    game: Option<ListedGame>,
}

impl ReplayFolder {
    /// The folder `root`, which is read when it is listed.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), files: Mutex::default() }
    }

    fn files(&self) -> MutexGuard<'_, Vec<File>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe(&self, candidate: &Candidate) -> Option<ListedGame> {
        let path = &candidate.path;
        let label = path.strip_prefix(&self.root).unwrap_or(path).display().to_string();
        Some(match candidate.read()? {
            Ok(replay) => ListedGame::of(0, label, &replay),
            Err(error) => {
                ListedGame { label, problem: Some(error.to_string()), ..ListedGame::default() }
            }
        })
    }
}

impl GameCollection for ReplayFolder {
    fn list(&self) -> anyhow::Result<Vec<ListedGame>> {
        let candidates = by_arrival(replay::find(std::slice::from_ref(&self.root))?);
        let mut files = self.files();
        let known: HashMap<_, _> =
            files.iter().map(|it| ((&it.path, it.version), &it.game)).collect();
        let read = |candidate: Candidate| {
            let metadata = candidate.path.metadata().ok();
            let version = metadata.and_then(|it| Some((it.modified().ok()?, it.len())));
            let known = known.get(&(&candidate.path, version));
            let game = known.map_or_else(|| self.describe(&candidate), |&game| game.clone());
            File { path: candidate.path, version, game }
        };
        *files = candidates.into_par_iter().map(read).collect();
        let games = files.iter().filter_map(|file| file.game.clone());
        Ok((1..).zip(games).map(|(number, game)| ListedGame { number, ..game }).collect())
    }

    fn load(&self, number: u64) -> anyhow::Result<LoadedGame> {
        let index = (number as usize).wrapping_sub(1);
        let path =
            self.files().iter().filter(|it| it.game.is_some()).nth(index).map(|it| it.path.clone());
        let missing = || format!("there is no game {number} in {}", self.root.display());
        LoadedGame::read(&path.with_context(missing)?)
    }
}

/// Sorts by time of creation, and by name within a batch.
fn by_arrival(candidates: Vec<Candidate>) -> Vec<Candidate> {
    let created = |candidate: &Candidate| {
        let time = candidate.path.metadata().and_then(|it| it.created().or_else(|_| it.modified()));
        time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok())
    };
    let mut timed: Vec<_> =
        candidates.into_iter().map(|it| (created(&it).unwrap_or_default(), it)).collect();
    timed.sort_by_key(|(time, _)| *time);
    for batch in timed.chunk_by_mut(|a, b| b.0 - a.0 < BATCH_GAP) {
        batch.sort_by(|a, b| a.1.path.cmp(&b.1.path));
    }
    timed.into_iter().map(|(_, candidate)| candidate).collect()
}
