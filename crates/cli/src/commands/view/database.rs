//! The games of an arena database, which a run may still be adding to.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::Context;
use saltern_arena::{Archive, StoredGame};
use saltern_viewer::Listing;

use super::{Found, Shelf};

pub(super) struct Database {
    path: PathBuf,
    seen: Mutex<Seen>,
}

/// For each run and game of it, its number in the list and its saved replay.
type Seen = BTreeMap<(u64, u64), (u64, Option<PathBuf>)>;

impl Database {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), seen: Mutex::default() }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shelf for Database {
    fn list(&self) -> anyhow::Result<Vec<Listing>> {
        let games = Archive::open(&self.path)?.games()?;
        let mut seen = self.seen();
        let describe = |game: StoredGame| {
            let StoredGame { run, number, size, seed, seats, replay, .. } = game;
            let kept = if replay.is_some() { ", saved" } else { "" };
            let next = seen.len() as u64 + 1;
            let place = seen.entry((run, number)).or_insert((next, replay)).0;
            let mut listing = Listing::new(place, format!("Run {run}, game {number}{kept}"));
            (listing.size, listing.seed) = ((size, size), seed);
            listing.players = seats.into_iter().map(|it| (it.bot, it.rank, it.score)).collect();
            listing
        };
        Ok(games.into_iter().map(describe).collect())
    }

    fn fetch(&self, wanted: u64) -> anyhow::Result<Found> {
        let ((run, number), file) = (self.seen().iter())
            .find_map(|(&game, (place, file))| (*place == wanted).then(|| (game, file.clone())))
            .with_context(|| format!("there is no game {wanted} in {}", self.path.display()))?;
        let replay = Archive::open(&self.path)?.replay(run, number)?;
        Ok(Found::new(replay, file.as_deref().filter(|file| file.is_file())))
    }
}
