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
    /// Whether to begin a new run in any case.
    pub fresh: bool,
    /// Whether to take up a run that has finished, to report or lengthen it.
    pub reuse_finished: bool,
    /// Whether to go on with a run whose bots have changed, and not begin a new one.
    pub allow_changes: bool,
    /// The games whose replays are saved.
    pub keep: Vec<Keep>,
    /// The folder for them.
    pub replays: PathBuf,
    /// Whether to hold the replays of the worst losses in memory, for a report.
    pub holds_worst_losses: bool,
}

/// The run, locked for this process, and lines that tell the user how it was found.
pub(crate) fn find_run(
    store: &mut Store,
    storage: &Storage,
    settings: RunSettings,
    seed: Option<u32>,
    bots: Vec<u64>,
) -> Result<(Run, Vec<String>)> {
    let mut runs = store.runs()?;
    runs.retain(|run| {
        let available = !storage.fresh && (storage.reuse_finished || !run.finished);
        available && seed.is_none_or(|seed| seed == run.seed)
    });
    let mut notes = store.listing_notes();
    let alike = || runs.iter().filter(|run| run.settings == settings);
    if let Some(earlier) = alike().find(|run| run.bots == bots).or(alike().next()) {
        let (id, changes) = (earlier.id, store.changes_since(&earlier.bots)?);
        // A run that another process plays may have games that are not in the file yet.
        let is_free = store.lock("run", id);
        let is_mixed =
            earlier.bots != bots && (is_free.is_err() || would_mix(store, earlier, &bots)?);
        if !is_mixed || storage.allow_changes {
            is_free?;
            store.remove_stray_replays(earlier)?;
            notes.extend(is_mixed.then(|| format!("{changes}: run {id} now mixes versions")));
            let (seed, (stored, _)) = (earlier.seed, store.extent(earlier)?);
            notes.push(format!("Resuming run {id}, seed {seed}, with {stored} games stored"));
            let run = Run { bots, finished: false, ..earlier.clone() };
            return store.update_run(&run).map(|()| (run, notes));
        }
        notes.push(format!("{changes} since run {id}, which only --allow-changes resumes"));
    } else {
        notes.extend(runs.iter().find_map(|run| difference(run, &settings)));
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
        let is_same_command = (old.pairing, &old.format, old.one_game_per_seed, old.sprt)
            == (new.pairing, &new.format, new.one_game_per_seed, new.sprt);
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
