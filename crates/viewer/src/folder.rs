//! The replays below a folder, which may gain more while it is shown.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

use anyhow::Context;
use rayon::prelude::*;
use saltern_formats::replay::{self, Candidate};

use crate::{GameSource, ListedGame, LoadedGame};

/// The replays below a folder, as a source of games.
pub struct ReplayFolder {
    root: PathBuf,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// Game n is the nth replay that was found.
    paths: Vec<PathBuf>,
    files: HashMap<PathBuf, (Stamp, Option<ListedGame>)>,
}

/// Tells whether a file has changed.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl ReplayFolder {
    /// The folder `root`, which is read when it is listed.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), seen: Mutex::default() }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe(&self, candidate: &Candidate) -> Option<ListedGame> {
        let label = candidate
            .path
            .strip_prefix(&self.root)
            .unwrap_or(&candidate.path)
            .display()
            .to_string();
        Some(match candidate.read()? {
            Ok(replay) => ListedGame::of(0, label, &replay),
            Err(error) => {
                ListedGame { label, problem: Some(error.to_string()), ..ListedGame::default() }
            }
        })
    }
}

impl GameSource for ReplayFolder {
    fn list(&self) -> anyhow::Result<Vec<ListedGame>> {
        let candidates = replay::find(std::slice::from_ref(&self.root))?;
        let seen = &mut *self.seen();
        let is_new = |it: &&Candidate| {
            seen.files.get(&it.path).is_none_or(|known| known.0 != stamp(&it.path))
        };
        let new: Vec<_> = candidates.iter().filter(is_new).collect();
        let described = new.par_iter().map(|it| (&it.path, stamp(&it.path), self.describe(it)));
        for (path, stamp, mut listing) in described.collect::<Vec<_>>() {
            if let Some(listing) = &mut listing {
                let known = seen.files.get(path).and_then(|known| Some(known.1.as_ref()?.number));
                listing.number = known.unwrap_or_else(|| {
                    seen.paths.push(path.clone());
                    seen.paths.len() as u64
                });
            }
            seen.files.insert(path.clone(), (stamp, listing));
        }
        Ok(candidates.iter().filter_map(|it| seen.files.get(&it.path)?.1.clone()).collect())
    }

    fn load(&self, number: u64) -> anyhow::Result<LoadedGame> {
        let path = self.seen().paths.get((number as usize).wrapping_sub(1)).cloned();
        LoadedGame::read(
            &path
                .with_context(|| format!("there is no game {number} in {}", self.root.display()))?,
        )
    }
}
