//! Finding the stored run that a command continues, or beginning one.

use std::path::PathBuf;

use crate::{
    Keep,
    bots::in_words,
    error::Result,
    plan::RunSettings,
    store::{Run, Store},
};

/// Where a run's games go, and which stored run it continues.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    /// The database. Without one, nothing outlives the run.
    pub database: Option<PathBuf>,
    /// Which stored run may be continued.
    pub resume: Resume,
    /// Whether built-in bots take up a finished run too, to report or lengthen it.
    pub reuse_finished: bool,
    /// The games whose replays are saved.
    pub keep: Vec<Keep>,
    /// The folder for them.
    pub replays: PathBuf,
}

/// Which stored run, tuning or study a command may continue.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resume {
    /// What the bots must be for that.
    pub when: Resuming,
    /// The one that is wanted. `None` is the latest with the same settings.
    pub number: Option<u64>,
}

/// When a command continues an earlier one with the same settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Resuming {
    /// It always begins anew.
    Never,
    /// If all bots are built in and unchanged. A shell command may depend on more than its files.
    #[default]
    BuiltInBots,
    /// If no bot's listed files have changed.
    Unchanged,
    /// Even if the bots have changed.
    Always,
}

/// A stored run, tuning or study with the same settings as the new command.
pub(crate) struct Earlier<'a> {
    pub kind: &'a str,
    pub id: u64,
    pub seed: u32,
    pub games: u64,
    /// The ids of its bots, if they are no longer the entered ones.
    pub changed_bots: Option<&'a [u64]>,
}

impl Store {
    /// Whether to go on with `earlier`, which is then locked. The reason is added to `notes`.
    pub(crate) fn take_up(
        &mut self,
        earlier: Earlier<'_>,
        when: Resuming,
        notes: &mut Vec<String>,
    ) -> Result<bool> {
        let Earlier { kind, id, seed, games, changed_bots } = earlier;
        let changes = changed_bots.map(|bots| self.changes_since(bots)).transpose()?;
        match (changes, when) {
            (Some(changes), Resuming::Always) => {
                notes.push(format!("{changes}: {kind} {id} now mixes versions"))
            }
            (Some(changes), _) => {
                let flags = format!("--resume --allow-changes --run {id}");
                notes.push(format!(
                    "{changes} since {kind} {id}. To go on with it even so, add {flags}"
                ));
                return Ok(false);
            }
            (None, Resuming::BuiltInBots) if !self.has_only_built_in_bots() => {
                notes.push(format!(
                    "A {kind} with a shell command is resumed only on request. To go on with {kind} {id}, \
                     which has {games} games, add --resume --run {id}"
                ));
                return Ok(false);
            }
            (None, _) => {}
        }
        self.lock(kind, id)?;
        notes.push(format!("Resuming {kind} {id}, seed {seed}, with {games} games stored"));
        Ok(true)
    }

    /// What to add to a command to go on with what it began.
    pub(crate) fn resuming_flags(&self) -> &'static str {
        if self.has_only_built_in_bots() { "" } else { " with --resume" }
    }

    /// Refuses a command that asks for a number under which nothing like it is stored.
    pub(crate) fn check_number(&self, kind: &str, resume: Resume, is_found: bool) -> Result {
        match resume.number.filter(|_| !is_found) {
            Some(id) => {
                Err(self.refusal(format!("it has no {kind} {id} with these bots and settings")))
            }
            None => Ok(()),
        }
    }
}

/// The run, locked for this process, and lines that tell the user how it was found.
pub(crate) fn find_run(
    store: &mut Store,
    storage: &Storage,
    settings: RunSettings,
    seed: Option<u32>,
    bots: Vec<u64>,
) -> Result<(Run, Vec<String>)> {
    let Resume { when, number } = storage.resume;
    let is_automatic = when == Resuming::BuiltInBots && store.has_only_built_in_bots();
    let mut runs = store.runs()?;
    runs.retain(|run| {
        let is_open = !run.finished || storage.reuse_finished || !is_automatic;
        let is_wanted =
            seed.is_none_or(|seed| seed == run.seed) && number.is_none_or(|id| id == run.id);
        when != Resuming::Never && is_open && is_wanted
    });
    let mut notes = store.listing_notes();
    let alike = || runs.iter().filter(|run| run.settings == settings);
    store.check_number("run", storage.resume, alike().next().is_some())?;
    if let Some(run) = alike().find(|run| run.bots == bots).or(alike().next()) {
        // A run that another process plays may have games that are not in the file yet.
        let is_changed = run.bots != bots
            && (would_mix(store, run, &bots)? || store.lock("run", run.id).is_err());
        let (games, changed_bots) = (store.extent(run)?.0, is_changed.then_some(&run.bots[..]));
        let earlier = Earlier { kind: "run", id: run.id, seed: run.seed, games, changed_bots };
        if store.take_up(earlier, when, &mut notes)? {
            store.remove_stray_replays(run)?;
            let run = Run { bots, finished: false, ..run.clone() };
            return store.update_run(&run).map(|()| (run, notes));
        }
    } else {
        let mut open = runs.iter().filter(|run| !run.finished || storage.reuse_finished);
        notes.extend(open.find_map(|run| difference(run, &settings)));
    }
    let run = store.begin_run(settings, seed.unwrap_or_else(|| fastrand::u32(..)), bots)?;
    store.lock("run", run.id)?;
    store.forget_replays();
    notes.push(format!("Beginning run {}, seed {}", run.id, run.seed));
    Ok((run, notes))
}

/// Whether `run` has a game of a bot that is now another. One that has yet to play may change.
fn would_mix(store: &Store, run: &Run, bots: &[u64]) -> Result<bool> {
    for (entry, _) in
        bots.iter().enumerate().filter(|&(entry, bot)| run.bots.get(entry) != Some(bot))
    {
        if store.has_played(run, entry)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What keeps a run from being resumed, if it is so like the new one that the user may expect that.
fn difference(run: &Run, new: &RunSettings) -> Option<String> {
    let (id, old) = (run.id, &run.settings);
    if old.names == new.names {
        let is_same_command =
            (old.pairing, &old.format, old.one_game_per_seed, old.sprt, old.variants)
                == (new.pairing, &new.format, new.one_game_per_seed, new.sprt, new.variants);
        return Some(match is_same_command {
            true => {
                format!("Run {id} was scheduled in another way, so it can be shown but not resumed")
            }
            false => format!("Run {id} has the same bots, but other settings"),
        });
    }
    let only_in = |these: &[String], those: &[String]| -> Vec<_> {
        these.iter().filter(|name| !those.contains(name)).map(|name| format!("`{name}`")).collect()
    };
    let (joined, left) = (only_in(&new.names, &old.names), only_in(&old.names, &new.names));
    if joined.len() == new.names.len() || (old.pairing, &old.format) != (new.pairing, &new.format) {
        return None;
    }
    let parts =
        [(joined, "joined"), (left, "left")].into_iter().filter(|(names, _)| !names.is_empty());
    let parts: Vec<_> = parts.map(|(names, verb)| format!("{} {verb}", in_words(names))).collect();
    let change = if parts.is_empty() {
        "The bots' order has changed".to_owned()
    } else {
        parts.join(" and ")
    };
    Some(format!("{change} since run {id}"))
}
