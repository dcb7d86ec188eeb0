//! Making sure that a game was played by the files that a run began with.
//!
//! A bot's files are looked at before and after each game. Changed code ends the run. Any other
//! file that was written meanwhile may be the bot's own log, so the game is played once more: what is
//! written again is the bot's output, and what is not was changed by someone else.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fmt,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock},
    time::Instant,
};

use serde::{Deserialize, Serialize};

use super::{
    FileKind, Fingerprints, Link, Origin, Outputs, Part, Scan,
    fingerprint::without_date,
    outputs::{any_name, numbered},
    search::{Cache, scan},
};
use crate::{Error, bots::identity::in_words, error::Result};

/// The most times that one game is played.
const ATTEMPTS: usize = 3;
/// A worker outlives its runs, and forgets the bots of the oldest.
const KEPT_WATCHES: usize = 1024;

/// Held for reading by each watched game, so that holding it for writing waits until none is on.
static GAMES: RwLock<()> = RwLock::new(());
/// What any bot has written, since bots in one folder see each other's logs.
static ALL_OUTPUTS: Mutex<Outputs> = Mutex::new(Outputs(BTreeSet::new()));

/// The files of one bot, from when they were first looked at.
pub(crate) struct FileWatch {
    /// The same on the workers.
    id: u64,
    origin: Origin,
    /// On a worker, the files on the machine that sent the game.
    client: Option<Manifest>,
    state: OnceLock<Mutex<WatchState>>,
}

/// What a worker needs to tell whether it has the same bot.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    id: u64,
    origin: Origin,
    /// `None` if the sender has no copy of the bot.
    files: Option<Vec<(String, String, Link)>>,
    outputs: BTreeSet<String>,
}

struct WatchState {
    first: Arc<Scan>,
    latest: Arc<Scan>,
    expected: Fingerprints,
    cache: Cache,
    outputs: Outputs,
    /// Files that the bot writes anew with the same contents.
    rewritten: BTreeSet<String>,
    has_played: bool,
}

impl FileWatch {
    pub fn new(origin: Origin) -> Self {
        Self { id: fastrand::u64(..), origin, client: None, state: OnceLock::new() }
    }

    /// A worker's watch, which all the games of this bot in this run share.
    pub fn of_manifest(manifest: Manifest) -> Arc<Self> {
        static WATCHES: Mutex<VecDeque<Arc<FileWatch>>> = Mutex::new(VecDeque::new());
        let (id, origin, outputs) =
            (manifest.id, manifest.origin.clone(), Outputs(manifest.outputs.clone()));
        let mut watches = lock(&WATCHES);
        let watch = watches.iter().find(|watch| watch.id == id).cloned().unwrap_or_else(|| {
            watches.truncate(KEPT_WATCHES);
            watches.push_front(Arc::new(Self {
                id,
                origin,
                client: Some(manifest),
                state: OnceLock::new(),
            }));
            watches[0].clone()
        });
        drop(watches);
        watch.add_outputs(&outputs);
        watch
    }

    pub fn manifest(&self) -> Manifest {
        let state = self.state();
        let shared = state.first.parts.iter().filter(|(_, part)| part.link > Link::Installed);
        let files: Vec<_> =
            shared.map(|(key, it)| (key.clone(), it.fingerprint.clone(), it.link)).collect();
        let is_absent = files.is_empty() && state.first.doubt.is_some();
        let (origin, outputs) = (self.origin.clone(), state.outputs.0.clone());
        Manifest { id: self.id, origin, files: (!is_absent).then_some(files), outputs }
    }

    pub fn fingerprints(&self) -> Fingerprints {
        self.state().first.fingerprints()
    }

    /// Why the fingerprints may not cover the whole bot.
    pub fn doubt(&self) -> Option<String> {
        self.state().first.doubt.clone()
    }

    pub fn is_on_worker(&self) -> bool {
        self.client.is_some()
    }

    /// The files in which the bot differs from an `earlier` one, which wrote `outputs`.
    pub fn differences(&self, earlier: &Fingerprints, outputs: &Outputs) -> Vec<String> {
        differences(&self.state().first, earlier, outputs)
    }

    pub fn outputs(&self) -> Outputs {
        self.state().outputs.clone()
    }

    pub fn add_outputs(&self, outputs: &Outputs) {
        self.state().outputs.0.extend(outputs.0.iter().cloned());
    }

    fn state(&self) -> MutexGuard<'_, WatchState> {
        lock(self.state.get_or_init(|| {
            let mut cache = Cache::default();
            let first = Arc::new(scan(&self.origin, &mut cache, &|_, _| false));
            let files = self.client.as_ref().and_then(|client| client.files.as_ref());
            let expected =
                files.map_or_else(|| first.fingerprints(), |it| expected_of_copy(&first, it));
            let (latest, outputs, rewritten) = (first.clone(), Outputs::default(), BTreeSet::new());
            Mutex::new(WatchState {
                first,
                latest,
                expected,
                cache,
                outputs,
                rewritten,
                has_played: false,
            })
        }))
    }

    /// The files as they are now, unless the code among them has changed.
    fn look(&self, name: &str) -> Result<Arc<Scan>> {
        let state = &mut *self.state();
        if !state.latest.is_current() {
            let WatchState { outputs, expected, cache, latest, .. } = state;
            let is_output =
                |key: &str, link| outputs.covers(key, link, !expected.contains_key(key));
            *latest = Arc::new(scan(&self.origin, cache, &is_output));
            lock(&ALL_OUTPUTS).0.extend(state.latest.written.iter().cloned());
        }
        let mut code = state.differences();
        code.retain(|key| state.is_code(key));
        if code.is_empty() { Ok(state.latest.clone()) } else { Err(self.refusal(name, &code)) }
    }

    fn refusal(&self, name: &str, files: &[String]) -> Error {
        let files = in_words(files.to_vec());
        Error::Run(if self.client.is_some() {
            format!("its copy of `{name}` is not the one that the run began with ({files})")
        } else {
            format!(
                "`{name}` has changed ({files}), so the run stops. No game since then is counted"
            )
        })
    }
}

impl fmt::Debug for FileWatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.fmt(f)
    }
}

impl WatchState {
    fn differences(&self) -> Vec<String> {
        differences(&self.latest, &self.expected, &self.outputs)
    }

    fn part(&self, key: &str) -> Option<&Part> {
        self.latest.parts.get(key).or(self.first.parts.get(key))
    }

    fn link(&self, key: &str) -> Link {
        self.part(key).map_or(Link::Matched, |part| part.link)
    }

    /// A command that compiles the bot writes compiled code itself.
    fn is_code(&self, key: &str) -> bool {
        let kind = self.part(key).map_or_else(|| FileKind::of(Path::new(key)), |part| part.kind);
        kind.is_code()
            && !(kind.is_compiled() && self.first.builds && self.link(key) > Link::Installed)
    }

    fn is_new(&self, key: &str) -> bool {
        !self.first.parts.contains_key(key)
    }

    fn learn(&mut self, key: &str) {
        let link = self.link(key);
        self.outputs.learn(key, link);
        lock(&ALL_OUTPUTS).learn(key, link);
    }

    /// The files written since `before`, other than known outputs.
    fn written_since(&self, before: &Scan) -> Vec<String> {
        let stamp = |scan: &Scan, key: &str| match scan.parts.get(key) {
            Some(part) => Some((part.stamp, part.fingerprint.clone())),
            // A bot may empty its old log, and be ended before it writes the new one.
            None => scan
                .empty
                .get(key)
                .filter(|_| self.expected.contains_key(key))
                .map(|&it| (Some(it), String::new())),
        };
        let keys: BTreeSet<_> = before
            .parts
            .keys()
            .chain(self.latest.parts.keys())
            .chain(self.expected.keys())
            .collect();
        let is_known = |key: &str| {
            self.rewritten.contains(key)
                || self.outputs.covers(key, self.link(key), self.is_new(key))
        };
        let is_written =
            |key: &&String| stamp(before, key) != stamp(&self.latest, key) && !is_known(key);
        keys.into_iter().filter(is_written).cloned().collect()
    }
}

/// One bot in one game.
struct Observation<'a> {
    name: &'a str,
    watch: &'a FileWatch,
    is_first_game: bool,
    /// What was written during the latest attempt, and is not explained.
    written: Vec<String>,
    /// What was written during two attempts, but is of a kind that a trainer also writes again and again.
    suspects: Vec<String>,
}

impl Observation<'_> {
    /// Sorts out what was written during an attempt.
    fn judge(&mut self, before: &Scan) -> Result {
        self.watch.look(self.name)?;
        let state = &mut *self.watch.state();
        let earlier = std::mem::take(&mut self.written);
        for key in state.written_since(before) {
            let (link, is_new) = (state.link(&key), state.is_new(&key));
            let is_built = state.part(&key).is_some_and(|part| part.kind.is_compiled())
                && !state.is_code(&key);
            let has_kin = |form: fn(&str) -> String| {
                link < Link::Named && earlier.iter().any(|it| form(it) == form(&key))
            };
            let is_repeated = earlier.contains(&key) || has_kin(numbered);
            let is_same = state.part(&key).map(|part| &part.fingerprint)
                == state.expected.get(&key)
                && state.latest.parts.contains_key(&key);
            if is_built || is_new && (self.is_first_game || link == Link::Nearby) {
                state.learn(&key);
            } else if is_repeated && is_same {
                state.rewritten.insert(key);
            } else if is_repeated && state.first.parts.get(&key).is_some_and(may_be_trained) {
                self.suspects.push(key);
            } else if is_repeated {
                state.learn(&key);
            } else if is_new && has_kin(any_name) {
                state.outputs.learn_any_name(&key);
                lock(&ALL_OUTPUTS).learn_any_name(&key);
            } else {
                self.written.push(key);
            }
        }
        state.has_played = true;
        Ok(())
    }

    fn is_clear(&self) -> bool {
        self.written.is_empty()
            && self.suspects.is_empty()
            && self.watch.state().differences().is_empty()
    }

    /// Decides while no game is on, when every other game has explained what it can.
    fn settle(&self, before: &Scan) -> Result {
        self.watch.look(self.name)?;
        let state = &mut *self.watch.state();
        let written_without_us = state.written_since(before);
        self.suspects
            .iter()
            .filter(|key| !written_without_us.contains(key))
            .for_each(|key| state.learn(key));
        let mut changed: BTreeSet<_> = self.written.iter().chain(&self.suspects).cloned().collect();
        changed.extend(state.differences());
        for key in std::mem::take(&mut changed) {
            let (link, is_new) = (state.link(&key), state.is_new(&key));
            if link < Link::Named && lock(&ALL_OUTPUTS).covers(&key, link, is_new) {
                state.learn(&key);
            } else if !state.outputs.covers(&key, link, is_new) {
                changed.insert(key);
            }
        }
        if changed.is_empty() {
            Ok(())
        } else {
            Err(self.watch.refusal(self.name, &Vec::from_iter(changed)))
        }
    }
}

/// Calls `play`, more than once if need be, and gives a result that the named bots' files earned.
pub(crate) fn play_watched<T>(
    bots: &[(&str, &FileWatch)],
    play: impl Fn() -> Result<T>,
) -> Result<T> {
    if bots.is_empty() {
        return play();
    }
    let look = || bots.iter().map(|(name, watch)| watch.look(name)).collect::<Result<Vec<_>>>();
    let playing = GAMES.read().unwrap_or_else(PoisonError::into_inner);
    let observe = |&(name, watch)| {
        let is_first_game = !FileWatch::state(watch).has_played;
        Observation { name, watch, is_first_game, written: Vec::new(), suspects: Vec::new() }
    };
    let mut observations: Vec<_> = bots.iter().map(observe).collect();
    let (began, mut attempts) = (Instant::now(), 0);
    let result = loop {
        let before = look()?;
        let result = play()?;
        observations.iter_mut().zip(&before).try_for_each(|(it, before)| it.judge(before))?;
        attempts += 1;
        if attempts == ATTEMPTS || observations.iter().all(|it| it.written.is_empty()) {
            break result;
        }
    };
    if observations.iter().all(Observation::is_clear) {
        return Ok(result);
    }
    let duration = began.elapsed();
    drop(playing);
    let _alone = GAMES.write().unwrap_or_else(PoisonError::into_inner);
    let before = look()?;
    if observations.iter().any(|it| !it.suspects.is_empty()) {
        // Another program that wrote during both attempts writes in this pause too.
        std::thread::sleep(duration);
    }
    observations.iter().zip(&before).try_for_each(|(it, before)| it.settle(before))?;
    Ok(result)
}

fn may_be_trained(part: &Part) -> bool {
    part.kind == FileKind::Settings || part.is_binary
}

fn differences(scan: &Scan, earlier: &Fingerprints, outputs: &Outputs) -> Vec<String> {
    // A search that was cut short finds other files from one time to the next.
    let is_sure = |key: &str, part: &Part| {
        scan.doubt.is_none() || part.link == Link::Named || earlier.contains_key(key)
    };
    let changed =
        scan.parts.iter().filter(|&(key, part)| is_sure(key, part)).filter(|&(key, part)| {
            earlier.get(key) != Some(&part.fingerprint)
                && !outputs.covers(key, part.link, !earlier.contains_key(key))
        });
    let is_gone = |key: &str| {
        !scan.parts.contains_key(key) && (scan.doubt.is_none() || !Path::new(key).exists())
    };
    let gone =
        earlier.keys().filter(|key| is_gone(key) && !outputs.covers(key, Link::Matched, false));
    changed.map(|(key, _)| key).chain(gone).cloned().collect()
}

/// What a worker's files must be. They may lie elsewhere than the client's, so names are compared.
fn expected_of_copy(own: &Scan, client: &[(String, String, Link)]) -> Fingerprints {
    let name = |key: &str| key.rsplit('/').next().unwrap_or_default().to_owned();
    let mut missing: BTreeMap<_, Vec<_>> = BTreeMap::new();
    client.iter().for_each(|file| missing.entry(name(&file.0)).or_default().push(file));
    let (mut expected, mut unequal) = (Fingerprints::new(), Vec::new());
    for (key, part) in &own.parts {
        let namesakes = missing.entry(name(key)).or_default();
        match namesakes
            .iter()
            .position(|file| without_date(&file.1) == without_date(&part.fingerprint))
        {
            Some(place) => drop(namesakes.remove(place)),
            None if part.link > Link::Installed => {
                unequal.push((key, part));
                continue;
            }
            None => {}
        }
        expected.insert(key.clone(), part.fingerprint.clone());
    }
    for (key, part) in unequal {
        let theirs = missing.get_mut(&name(key)).and_then(Vec::pop).map(|file| file.1.clone());
        let is_harmless = part.link == Link::Nearby || part.stamp.is_none();
        expected.extend(
            theirs.or(is_harmless.then(|| part.fingerprint.clone())).map(|it| (key.clone(), it)),
        );
    }
    let needed = missing.into_values().flatten().filter(|file| file.2 > Link::Nearby);
    expected.extend(needed.map(|file| (file.0.clone(), file.1.clone())));
    expected
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
