//! Noticing that a bot's listed files have changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{Program, folder, in_words, listing::Listing, sha256};
use crate::{Error, Result};

/// The most files of one bot that are watched. Each is looked at after every game.
pub(crate) const MOST_FILES: usize = 2000;
/// Past this many bytes a file is known by its length and date, so that a run starts promptly.
const HASHED_BYTES: u64 = 32 << 20;
/// The coarsest dates that file systems keep, which are FAT's.
const DATE_RESOLUTION: Duration = Duration::from_secs(2);

/// The SHA-256 of each file, or its `LENGTH@DATE`, by its path from the current folder.
pub(crate) type Fingerprints = BTreeMap<String, String>;

/// Bots may share a folder, so what one of them writes must be no change to the others either.
static WRITERS: Mutex<Writers> =
    Mutex::new(Writers { outputs: BTreeSet::new(), starting: Vec::new() });

struct Writers {
    outputs: BTreeSet<PathBuf>,
    /// The files of the bots whose first games are under way.
    starting: Vec<Arc<Fingerprints>>,
}

/// The files that a bot writes. `#` stands for any number, since a bot may write one for each seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outputs(pub BTreeSet<String>);

impl Outputs {
    pub fn covers(&self, key: &str) -> bool {
        self.0.contains(key) || self.0.contains(&numbered(key))
    }
}

/// Only the file's own name loses its numbers: the folders `v1` and `v2` are different bots'.
fn numbered(key: &str) -> String {
    let (folder, name) = key.split_at(key.rfind('/').map_or(0, |slash| slash + 1));
    let hide = |letter: char| if letter.is_ascii_digit() { '#' } else { letter };
    let mut pattern: Vec<_> = name.chars().map(hide).collect();
    pattern.dedup_by(|letter, before| (*letter, *before) == ('#', '#'));
    folder.chars().chain(pattern).collect()
}

/// What the file system says of a file. It differs after a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    length: u64,
    modified: SystemTime,
    /// It shows a replacement that keeps the length and the date, as `cp -p` may make.
    replaced: (i64, i64),
}

impl Stamp {
    fn of(key: &str) -> Option<Self> {
        let metadata = fs::metadata(key).ok()?;
        #[cfg(unix)]
        let replaced = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let replaced = (0, 0);
        Some(Self { length: metadata.len(), modified: metadata.modified().ok()?, replaced })
    }

    /// Whether a later write is sure to give another stamp.
    fn is_settled(&self) -> bool {
        self.modified.elapsed().unwrap_or_else(|ahead| ahead.duration()) > DATE_RESOLUTION
    }

    fn fingerprint(&self, key: &str, is_hashed: bool) -> String {
        let date = self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let hash = is_hashed.then(|| fs::read(key).ok()).flatten().map(sha256);
        hash.unwrap_or_else(|| format!("{}@{}", self.length, date.as_nanos()))
    }
}

/// A bot's listed files as they were at the start of a run.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FileWatch {
    pub files: Arc<Fingerprints>,
    main: Option<PathBuf>,
    /// The files and folders that a worker must have. The rest of the folder may not be the bot's.
    named: Vec<PathBuf>,
    /// Whether its folders have more files than are watched.
    #[serde(skip)]
    pub is_cut_short: bool,
    /// A worker has none.
    #[serde(skip)]
    listing: Option<Listing>,
    #[serde(skip)]
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// The stamp of each file when it last had its fingerprint, and whether that stamp was settled.
    stamps: BTreeMap<String, (Stamp, bool)>,
    outputs: Outputs,
    has_started: bool,
    has_played: bool,
}

impl FileWatch {
    /// Lists a bot's files. A saved bot, and a built-in one without weights, have none to watch.
    pub(super) fn of(program: &Program, extra_files: &[PathBuf]) -> Result<Option<Self>> {
        let listing = match program {
            Program::Command { line, folder } => Listing::of(line, folder, extra_files),
            Program::BuiltIn(bot) => {
                let weights =
                    bot.weights_files().iter().map(|file| super::listing::normalised(file));
                let main = weights.clone().next();
                let named = weights.chain(extra_files.iter().cloned()).collect();
                Listing { named, main, ..Listing::default() }
            }
            Program::Saved(_) => return Ok(None),
        };
        if program.is_built_in() && listing.named.is_empty() {
            return Ok(None);
        }
        let walk = folder::walk(&listing, MOST_FILES, true)?;
        let (mut files, mut state, mut budget) =
            (Fingerprints::new(), State::default(), HASHED_BYTES);
        for path in &walk.files {
            let key = key_of(path);
            let Some(stamp) = Stamp::of(&key) else { continue };
            // The shell has just made an empty file for `> out.txt` or `tee out.txt`.
            let is_redirection = stamp.length == 0 && !stamp.is_settled();
            if is_redirection && !Listing::is_code(listing.main.as_deref(), path) {
                state.outputs.0.insert(key);
            } else if listing.named.contains(path) || !folder::is_saltern_output(path) {
                let is_hashed = stamp.length <= budget;
                budget -= if is_hashed { stamp.length } else { 0 };
                state.stamps.insert(key.clone(), (stamp, stamp.is_settled()));
                files.insert(key.clone(), stamp.fingerprint(&key, is_hashed));
            }
        }
        let (files, main, state) = (Arc::new(files), listing.main.clone(), Mutex::new(state));
        let named = listing.named.clone();
        Ok(Some(Self {
            named,
            files,
            main,
            is_cut_short: walk.is_cut_short,
            listing: Some(listing),
            state,
        }))
    }

    pub fn is_on_worker(&self) -> bool {
        self.listing.is_none()
    }

    pub fn outputs(&self) -> Outputs {
        lock(&self.state).outputs.clone()
    }

    /// Learns outputs from the database, or from a worker.
    pub fn add_outputs(&self, outputs: &Outputs) {
        lock(&self.state).outputs.0.extend(outputs.0.iter().cloned());
    }

    /// The files that differ from those of an earlier run, in which the bot wrote `outputs`.
    pub fn differences(&self, earlier: &Fingerprints, outputs: &Outputs) -> Vec<String> {
        let own = self.outputs();
        let is_output = |key: &str| !self.is_code(key) && (outputs.covers(key) || own.covers(key));
        let keys: BTreeSet<_> = self.files.keys().chain(earlier.keys()).collect();
        let differs = |key: &&String| self.files.get(*key) != earlier.get(*key) && !is_output(key);
        keys.into_iter().filter(differs).cloned().collect()
    }

    fn is_code(&self, key: &str) -> bool {
        Listing::is_code(self.main.as_deref(), Path::new(key))
    }

    /// From now until its first game ends, what is written counts as the bot's output.
    fn start(&self) -> Vec<String> {
        let mut state = lock(&self.state);
        if std::mem::replace(&mut state.has_started, true) {
            return Vec::new();
        }
        let changed = if self.is_on_worker() {
            // Its copies are compared after the first game, when it is known which ones it writes.
            let stamp = |key: &String| Some((key.clone(), (Stamp::of(key)?, false)));
            state.stamps = self.files.keys().filter_map(stamp).collect();
            Vec::new()
        } else {
            self.changes(&mut state)
        };
        lock(&WRITERS).starting.push(self.files.clone());
        changed
    }

    fn end_game(&self) -> Vec<String> {
        let mut state = lock(&self.state);
        let changed = self.changes(&mut state);
        if !std::mem::replace(&mut state.has_played, true) {
            let walk = self.listing.as_ref().map(|listing| folder::walk(listing, MOST_FILES, true));
            let now = walk.and_then(Result::ok).map(|walk| walk.files).unwrap_or_default();
            let new =
                now.iter().map(|path| key_of(path)).filter(|key| !self.files.contains_key(key));
            state.outputs.0.extend(new.filter(|key| !self.is_code(key)).map(|key| numbered(&key)));
            lock(&WRITERS).starting.retain(|files| !Arc::ptr_eq(files, &self.files));
        }
        changed
    }

    /// The listed files that are no longer as they were, apart from outputs.
    fn changes(&self, state: &mut State) -> Vec<String> {
        let mut changed = Vec::new();
        for (key, expected) in self.files.iter() {
            let (now, before) = (Stamp::of(key), state.stamps.get(key).copied());
            let is_untouched = now == before.map(|(stamp, _)| stamp);
            let is_named = || self.named.iter().any(|named| Path::new(key).starts_with(named));
            let may_be_missing = || self.is_on_worker() && !is_named();
            if is_untouched && before.map_or_else(may_be_missing, |(_, was_settled)| was_settled) {
                continue;
            }
            let is_code = self.is_code(key);
            if !is_code && (state.outputs.covers(key) || !is_untouched && is_written_by_a_bot(key))
            {
                state.outputs.0.insert(numbered(key));
                continue;
            }
            // A copy on another machine has another date.
            let comparable = |fingerprint: &'_ str| match fingerprint.split_once('@') {
                Some((length, _)) if self.is_on_worker() && is_untouched => length.to_owned(),
                _ => fingerprint.to_owned(),
            };
            let is_same = |stamp: &Stamp| {
                comparable(&stamp.fingerprint(key, !expected.contains('@'))) == comparable(expected)
            };
            match now.map(|stamp| (stamp, stamp.is_settled())).filter(|(stamp, _)| is_same(stamp)) {
                Some(stamp) => drop(state.stamps.insert(key.clone(), stamp)),
                None => changed.push(key.clone()),
            }
        }
        // One seat's file may have come before that of the seat which showed it to be an output.
        changed.retain(|key| self.is_code(key) || !state.outputs.covers(key));
        changed
    }
}

impl Drop for FileWatch {
    fn drop(&mut self) {
        lock(&WRITERS).starting.retain(|files| !Arc::ptr_eq(files, &self.files));
    }
}

/// Whether a file that has just changed is the output of any bot.
fn is_written_by_a_bot(key: &str) -> bool {
    let (mut writers, path) = (lock(&WRITERS), super::listing::absolute(Path::new(&numbered(key))));
    if writers.starting.iter().any(|files| files.contains_key(key)) {
        writers.outputs.insert(path.clone());
    }
    writers.outputs.contains(&path)
}

/// Plays a game, and refuses its result if a listed file of one of `bots` has changed.
pub(crate) fn play_watched<T>(
    bots: &[(&str, &FileWatch)],
    play: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let check = |step: fn(&FileWatch) -> Vec<String>| {
        let changes: Vec<_> =
            bots.iter().map(|&(name, watch)| (name, watch, step(watch))).collect();
        match changes.into_iter().find(|(.., changed)| !changed.is_empty()) {
            Some((name, watch, changed)) => Err(refusal(name, watch, changed)),
            None => Ok(()),
        }
    };
    check(FileWatch::start)?;
    let played = play()?;
    check(FileWatch::end_game).map(|()| played)
}

fn refusal(name: &str, watch: &FileWatch, changed: Vec<String>) -> Error {
    let files = in_words(changed);
    let advice = "A version from `saltern versions save` plays in a copy of its own";
    Error::Run(if watch.is_on_worker() {
        format!("its copy of `{name}` is not yours ({files}). {advice}, which is sent to workers")
    } else {
        format!(
            "`{name}` has changed ({files}), so the run stops. Its earlier games are kept.\n\
             {advice}, so you can edit meanwhile. List files that are not the bot's in {}",
            folder::IGNORE_FILE
        )
    })
}

fn key_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A watch in a job. A worker keeps one for all games of a run, to remember the bot's outputs.
pub(super) mod sent {
    use std::sync::{Arc, Mutex};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{FileWatch, lock};

    static RECEIVED: Mutex<Vec<Arc<FileWatch>>> = Mutex::new(Vec::new());

    pub fn serialize<S: Serializer>(
        watch: &Option<Arc<FileWatch>>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        watch.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Arc<FileWatch>>, D::Error> {
        let Some(new) = Option::<FileWatch>::deserialize(from)? else { return Ok(None) };
        let mut received = lock(&RECEIVED);
        let known =
            received.iter().position(|old| (&old.files, &old.main) == (&new.files, &new.main));
        let index = known.unwrap_or_else(|| {
            received.push(Arc::new(new));
            received.len() - 1
        });
        Ok(Some(received[index].clone()))
    }
}
