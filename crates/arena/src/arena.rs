//! A run: finding it in the database or beginning it, and playing it.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

use saltern_formats::files;

use crate::{
    Contender, Error, Executor, ExportFormat, Job, Keep, Plan, Played, Rules, Summary, Tally,
    bots::{self, Player},
    error::Result,
    pipeline::{Course, Pipeline},
    plan::Settings,
    schedule::{Fixture, Schedule},
    stats::Verdict,
    store::{GameRecord, Run, Store},
};

/// Where a run's games go, and which stored run it continues.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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
}

/// News from a run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A bot was terminated.
    Fault {
        /// The number of the game.
        game: u64,
        /// Who, when and why, with its last stderr.
        message: &'a str,
    },
    /// A game has ended, or has been counted.
    Progress {
        /// The games that have ended, some of which wait for earlier ones before they are counted.
        ended: u64,
        /// The results so far.
        tally: &'a Tally,
    },
}

/// A run that is ready to be played.
pub struct Arena {
    store: Store,
    run: Run,
    players: Vec<Arc<Player>>,
    games: u64,
    storage: Storage,
    notes: Vec<String>,
}

impl Arena {
    /// Takes up the stored run with the same settings and bots, or else begins one.
    pub fn open(mut plan: Plan, storage: Storage) -> Result<Self> {
        bots::tell_apart(&mut plan.bots);
        let settings = plan.settings()?;
        let identities: Vec<_> =
            plan.bots.iter().map(Contender::identity).collect::<Result<_>>()?;
        if !storage.keep.is_empty() {
            let folder = &storage.replays;
            std::fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
        }
        let store = Store::create(storage.database.as_deref())?;
        let ids = store.register(&identities)?;
        let (run, notes) = find_run(&store, &storage, settings, plan.seed, ids)?;
        let games = plan.games.unwrap_or(u64::MAX).min(*GameRecord::ALL.end());
        Ok(Self { store, run, players: bots::players(&plan.bots), games, storage, notes })
    }

    /// The run's number in its database.
    pub fn run(&self) -> u64 {
        self.run.id
    }

    /// What the user should know about how the run was found, such as that a bot has changed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Plays the games that are not stored yet, and adds up all.
    pub fn play(
        &mut self,
        executor: &mut dyn Executor,
        watch: &mut (dyn FnMut(Event<'_>) + Send),
    ) -> Result<Summary> {
        let (run, (_, last_stored)) = (&self.run, self.store.extent(&self.run)?);
        let mut course = Tournament {
            schedule: Schedule::new(run.settings.clone(), run.seed),
            tally: Tally::new(run.settings.clone(), run.id, run.seed),
            rules: Arc::new(run.settings.format.rules.clone()),
            arena: self,
            watch,
            last_stored,
            planned: 0,
            ended: 0,
            group: Vec::new(),
        };
        executor.execute(&mut Pipeline::new(&mut course))?;
        let (decided, tally) = (course.is_decided(), course.tally);
        if decided {
            self.store.discard_after(&self.run, tally.games)?;
        }
        self.run.finished = decided || tally.games >= last_stored;
        self.store.update_run(&self.run)?;
        Ok(tally.summary())
    }

    /// Writes the games that [`Self::play`] counted to `path`.
    pub fn export(&self, format: ExportFormat, path: &Path) -> Result {
        self.store.export(&self.run, 1..=self.games, format, path)
    }
}

fn find_run(
    store: &Store,
    storage: &Storage,
    settings: Settings,
    seed: Option<u32>,
    bots: Vec<u64>,
) -> Result<(Run, Vec<String>)> {
    let mut alike = store.runs()?;
    alike.retain(|run| {
        let available = !storage.fresh && (storage.reuse_finished || !run.finished);
        available && run.settings == settings && seed.is_none_or(|seed| seed == run.seed)
    });
    let mut notes = Vec::new();
    if let Some(earlier) = alike.iter().find(|run| run.bots == bots).or(alike.first()) {
        let (id, unchanged) = (earlier.id, earlier.bots == bots);
        let changes = store.changes(&earlier.bots, &bots)?;
        if unchanged || storage.allow_changes {
            notes.extend((!unchanged).then(|| format!("{changes}: run {id} now mixes versions")));
            let (stored, _) = store.extent(earlier)?;
            notes.push(format!(
                "Resuming run {id}, seed {}, with {stored} games stored",
                earlier.seed
            ));
            let run = Run { bots, finished: false, ..earlier.clone() };
            return store.update_run(&run).map(|()| (run, notes));
        }
        notes.push(format!("{changes} since run {id}, which only --allow-changes resumes"));
    }
    let run = store.begin_run(settings, seed.unwrap_or_else(|| fastrand::u32(..)), bots)?;
    notes.push(format!("Beginning run {}, seed {}", run.id, run.seed));
    Ok((run, notes))
}

/// A run while it is played.
struct Tournament<'a> {
    arena: &'a mut Arena,
    watch: &'a mut (dyn FnMut(Event<'_>) + Send),
    rules: Arc<Rules>,
    schedule: Schedule,
    tally: Tally,
    last_stored: u64,
    planned: u64,
    ended: u64,
    /// The games so far of the group that is being counted.
    group: Vec<GameRecord>,
}

impl Tournament<'_> {
    fn is_decided(&self) -> bool {
        self.tally.evidence.is_some_and(|evidence| evidence.verdict != Verdict::Undecided)
    }

    fn report_progress(&mut self) {
        (self.watch)(Event::Progress { ended: self.ended, tally: &self.tally });
    }

    /// Runs of different databases may share the folder, so no replay is written over another.
    fn save_replay(&self, number: u64, fixture: &Fixture, bytes: &[u8]) -> Result<PathBuf> {
        let (run, Fixture { seed, size, .. }) = (self.arena.run.id, fixture);
        let folder = &self.arena.storage.replays;
        let paths = (1u32..).map(|attempt| {
            let repeat = if attempt == 1 { String::new() } else { format!("_{attempt}") };
            folder.join(format!("replay-run{run}-game{number}{repeat}-{seed}-{size}-{size}.hlt"))
        });
        files::create(paths, bytes).map_err(|cause| Error::writing(folder, cause))
    }
}

impl Course for Tournament<'_> {
    type Fixture = Fixture;
    type Outcome = GameRecord;

    fn plan(&mut self) -> Option<Fixture> {
        let next = (self.planned < self.arena.games).then(|| self.schedule.next_fixture())??;
        self.planned += 1;
        Some(next)
    }

    fn recall(&mut self, number: u64, _: &Fixture) -> Result<Option<GameRecord>> {
        if number > self.last_stored {
            return Ok(None);
        }
        let game = self.arena.store.game(&self.arena.run, number)?;
        self.ended += u64::from(game.is_some());
        Ok(game)
    }

    fn job(&self, Fixture { seed, size, entries, .. }: &Fixture) -> Job {
        Job {
            players: entries.iter().map(|&entry| self.arena.players[entry].clone()).collect(),
            size: *size,
            seed: *seed,
            rules: self.rules.clone(),
            keep: self.arena.storage.keep.clone(),
            watched: (0..entries.len()).filter(|&seat| entries[seat] == 0).collect(),
        }
    }

    fn store(&mut self, number: u64, fixture: &Fixture, played: Played) -> Result<GameRecord> {
        let replay = played.replay.as_ref().map(|bytes| self.save_replay(number, fixture, bytes));
        for fault in played.faults() {
            (self.watch)(Event::Fault { game: number, message: &fault.message });
        }
        let game = GameRecord {
            number,
            fixture: fixture.clone(),
            bots: fixture.entries.iter().map(|&entry| self.arena.run.bots[entry]).collect(),
            finishes: played.seats,
            map_halite: played.map_halite,
            replay: replay.transpose()?,
        };
        self.arena.store.insert(&self.arena.run, &game)?;
        self.ended += 1;
        // A game that is next in order is reported in a moment, with its result counted.
        if number > self.tally.games + self.group.len() as u64 + 1 {
            self.report_progress();
        }
        Ok(game)
    }

    fn count(&mut self, fixture: Fixture, game: GameRecord) -> ControlFlow<()> {
        let is_last = game.number == self.arena.games;
        self.group.push(game);
        if is_last || self.group.len() == self.tally.settings.group_size(fixture.entries.len()) {
            self.tally.add_group(&self.group);
            self.group.clear();
            self.schedule.group_counted(&self.tally.ratings);
        }
        self.report_progress();
        if self.is_decided() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
