//! The replays below a folder, which may gain more while it is shown.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

use anyhow::Context;
use indicatif::ProgressBar;
use rayon::prelude::*;
use saltern_formats::replay::{self, Candidate};
use saltern_viewer::Listing;

use super::{Found, Shelf};

pub(super) struct Folder {
    root: PathBuf,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// Game n is the nth replay that was found.
    paths: Vec<PathBuf>,
    files: HashMap<PathBuf, (Stamp, Option<Listing>)>,
}

/// Tells whether a file has changed.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Folder {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), seen: Mutex::default() }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe(&self, candidate: &Candidate) -> Option<Listing> {
        let label = candidate
            .path
            .strip_prefix(&self.root)
            .unwrap_or(&candidate.path)
            .display()
            .to_string();
        Some(match candidate.read()? {
            Ok(replay) => Listing::of(0, label, &replay),
            Err(error) => {
                let mut listing = Listing::new(0, label);
                listing.problem = Some(error.to_string());
                listing
            }
        })
    }
}

impl Shelf for Folder {
    fn list(&self) -> anyhow::Result<Vec<Listing>> {
        let candidates = replay::find(std::slice::from_ref(&self.root))?;
        let seen = &mut *self.seen();
        let is_new = |it: &&Candidate| {
            seen.files.get(&it.path).is_none_or(|known| known.0 != stamp(&it.path))
        };
        let new: Vec<_> = candidates.iter().filter(is_new).collect();
        let progress = ProgressBar::new(new.len() as u64);
        let described = new.par_iter().map(|it| (&it.path, stamp(&it.path), self.describe(it)));
        for (path, stamp, mut listing) in described.inspect(|_| progress.inc(1)).collect::<Vec<_>>()
        {
            if let Some(listing) = &mut listing {
                let known = seen.files.get(path).and_then(|known| Some(known.1.as_ref()?.number));
                listing.number = known.unwrap_or_else(|| {
                    seen.paths.push(path.clone());
                    seen.paths.len() as u64
                });
            }
            seen.files.insert(path.clone(), (stamp, listing));
        }
        progress.finish_and_clear();
        Ok(candidates.iter().filter_map(|it| seen.files.get(&it.path)?.1.clone()).collect())
    }

    fn fetch(&self, number: u64) -> anyhow::Result<Found> {
        let path = self.seen().paths.get((number as usize).wrapping_sub(1)).cloned();
        Found::read(
            &path
                .with_context(|| format!("there is no game {number} in {}", self.root.display()))?,
        )
    }
}
