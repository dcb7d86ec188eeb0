//! The replays below a folder, which may gain more while it is shown.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use anyhow::Context;
use rayon::prelude::*;
use saltern_formats::replay::{self, Candidate};

use super::{GameCollection, LoadedGame};
use crate::ListedGame;

/// Files that were created closer together than this came as one batch, such as a copied folder.
const BATCH_GAP: Duration = Duration::from_secs(1);

/// The replays below a folder, as a source of games.
///
/// They are listed in order of arrival, and each is named by its path below the folder.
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

    fn candidates(&self) -> io::Result<Vec<Candidate>> {
        replay::find(std::slice::from_ref(&self.root))
    }

    /// The path below the folder, with `/` on every system.
    fn id_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.root).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    fn describe(&self, candidate: &Candidate) -> Option<ListedGame> {
        let id = self.id_of(&candidate.path);
        let (label, read) = (id.clone(), candidate.read()?);
        let game = match read {
            Ok(replay) => ListedGame::of(0, label, &replay),
            Err(error) => {
                ListedGame { label, problem: Some(error.to_string()), ..ListedGame::default() }
            }
        };
        Some(ListedGame { id, ..game })
    }
}

impl GameCollection for ReplayFolder {
    fn list(&self) -> anyhow::Result<Vec<ListedGame>> {
        let candidates = by_arrival(self.candidates()?);
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let known: HashMap<_, _> =
            files.iter().map(|file| ((&file.path, file.version), &file.game)).collect();
        let read = |candidate: Candidate| {
            let metadata = candidate.path.metadata().ok();
            let version = metadata.and_then(|file| Some((file.modified().ok()?, file.len())));
            let known = known.get(&(&candidate.path, version));
            let game = known.map_or_else(|| self.describe(&candidate), |&game| game.clone());
            File { path: candidate.path, version, game }
        };
        *files = candidates.into_par_iter().map(read).collect();
        let games = files.iter().filter_map(|file| file.game.clone());
        Ok((1..).zip(games).map(|(number, game)| ListedGame { number, ..game }).collect())
    }

    fn load(&self, id: &str) -> anyhow::Result<LoadedGame> {
        // Only what the list would show is opened, so an address cannot lead out of the folder.
        let found = self.candidates()?.into_iter().find(|file| self.id_of(&file.path) == id);
        let root = self.root.display();
        let missing = || format!("there is no game {id} in {root}; a game is named by its file");
        LoadedGame::read(&found.with_context(missing)?.path)
    }
}

/// Sorts by time of creation, and by name within a batch.
fn by_arrival(candidates: Vec<Candidate>) -> Vec<Candidate> {
    let timed = |candidate: Candidate| {
        let metadata = candidate.path.metadata();
        let time = metadata.and_then(|file| file.created().or_else(|_| file.modified())).ok();
        let age = time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        (age.unwrap_or_default(), candidate)
    };
    let mut timed: Vec<_> = candidates.into_iter().map(timed).collect();
    timed.sort_by_key(|(time, _)| *time);
    for batch in timed.chunk_by_mut(|(earlier, _), (later, _)| *later - *earlier < BATCH_GAP) {
        batch.sort_by(|(_, a), (_, b)| a.path.cmp(&b.path));
    }
    timed.into_iter().map(|(_, candidate)| candidate).collect()
}
