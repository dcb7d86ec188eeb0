//! Playing a run.

use std::{collections::BTreeSet, ops::ControlFlow, path::PathBuf, sync::Arc};

use saltern_formats::replay::Replay;
use saltern_stats::Verdict;

use crate::{
    Error, Executor, ExportFormat, GameResult, Job, JobSettings, Plan, Storage, Summary, Tally,
    bots::{self, NamedBot},
    error::Result,
    pipeline::{GameSequence, Pipeline},
    resume::find_run,
    schedule::{Fixture, Schedule},
    store::{GameRecord, Run, Store},
};

/// News from a run.
#[derive(Clone, Copy, Debug)]
pub enum ArenaEvent<'a> {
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
    players: Vec<Arc<NamedBot>>,
    games: u64,
    storage: Storage,
    notes: Vec<String>,
}

impl Arena {
    /// Takes up the stored run with the same settings and bots, or else begins one.
    pub fn open(mut plan: Plan, storage: Storage) -> Result<Self> {
        bots::tell_apart(&mut plan.bots);
        let settings = plan.settings()?;
        plan.bots.iter().try_for_each(|bot| bot.program.check_players(&plan.format.players))?;
        let enclosed = plan.format.rules.sandbox.then(|| bots::enclose(&plan.bots)).transpose()?;
        if !storage.keep.is_empty() {
            let folder = &storage.replays;
            std::fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
        }
        let mut store = Store::create(storage.database.as_deref())?;
        let ids = store.enter(&plan.bots)?;
        let (run, notes) = find_run(&mut store, &storage, settings, plan.seed, ids)?;
        let games = plan.games.unwrap_or(u64::MAX).min(*GameRecord::ALL.end());
        let players = bots::shared(enclosed.as_ref().unwrap_or(&plan.bots));
        Ok(Self { store, run, players, games, storage, notes })
    }

    /// The run's number in its database.
    pub fn run(&self) -> u64 {
        self.run.id
    }

    /// What the user should know about how the run was found, such as that a bot has changed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What to add to the same command to go on with this run, which may be nothing. `None` if the
    /// run is not stored.
    pub fn resuming_flags(&self) -> Option<&'static str> {
        self.storage.database.as_ref().map(|_| self.store.resuming_flags())
    }

    /// Plays the games that are not stored yet, and adds up all. If it is interrupted, it adds up those
    /// that have ended.
    pub fn play(
        &mut self,
        executor: &mut dyn Executor,
        watch: &mut (dyn FnMut(ArenaEvent<'_>) + Send),
    ) -> Result<Summary> {
        let (run, (_, last_stored)) = (&self.run, self.store.extent(&self.run)?);
        let mut tournament = Tournament {
            schedule: Schedule::new(run.settings.clone(), run.seed),
            tally: Tally::new(run.settings.clone(), run.id, run.seed),
            rules: Arc::new(run.settings.format.rules.clone()),
            arena: self,
            watch,
            last_stored,
            planned: 0,
            ended: 0,
            group: Vec::new(),
            transcribed: BTreeSet::new(),
        };
        let outcome = executor.execute(&mut Pipeline::new(&mut tournament));
        let (decided, tally) = (tournament.is_decided(), tournament.tally);
        self.store.trim_transcripts()?;
        if outcome == Err(Error::Interrupted) {
            return self.store.summary(&self.run, 1..=self.games);
        }
        outcome?;
        if decided {
            self.store.discard_after(&self.run, tally.games)?;
        }
        self.run.finished = decided || tally.games >= last_stored;
        self.store.update_run(&self.run)?;
        Ok(tally.summary())
    }

    /// A game's replay, if [`Archive::replay`](crate::Archive::replay) gives it.
    pub fn replay(&self, number: u64) -> Result<Replay> {
        self.store.replay(&self.run, number)
    }

    /// The games that [`Self::play`] counted, as the bytes of a file.
    pub fn export(&self, format: ExportFormat) -> Result<Vec<u8>> {
        self.store.export(&self.run, 1..=self.games, format)
    }
}

/// A run while it is played.
struct Tournament<'a> {
    arena: &'a mut Arena,
    watch: &'a mut (dyn FnMut(ArenaEvent<'_>) + Send),
    rules: Arc<JobSettings>,
    schedule: Schedule,
    tally: Tally,
    last_stored: u64,
    planned: u64,
    ended: u64,
    /// The games so far of the group that is being counted.
    group: Vec<GameRecord>,
    /// The counted games that still have transcripts.
    transcribed: BTreeSet<u64>,
}

impl Tournament<'_> {
    fn is_decided(&self) -> bool {
        self.tally.evidence.is_some_and(|evidence| evidence.verdict != Verdict::Undecided)
    }

    fn report_progress(&mut self) {
        (self.watch)(ArenaEvent::Progress { ended: self.ended, tally: &self.tally });
    }

    /// Drops the transcripts of counted games that are no longer among the worst.
    fn keep_notable_transcripts(&mut self) {
        let is_process = |&entry: &usize| !self.arena.players[entry].program.is_built_in();
        let new = self.group.iter().filter(|game| game.fixture.entries.iter().any(is_process));
        self.transcribed.extend(new.map(|game| game.number));
        if self.transcribed.is_empty() {
            return;
        }
        let notable = self.tally.notable_games();
        let others = self.transcribed.difference(&notable).copied().collect();
        self.transcribed.retain(|game| notable.contains(game));
        // A failed commit is reported when the next game is stored, or at the end.
        let _ = self.arena.store.drop_transcripts(&self.arena.run, others);
    }

    /// Runs of different databases may share the folder, so no replay is written over another.
    fn save_replay(&self, number: u64, fixture: &Fixture, bytes: &[u8]) -> Result<PathBuf> {
        let (run, Fixture { seed, size, .. }) = (self.arena.run.id, fixture);
        let folder = &self.arena.storage.replays;
        let paths = (1u32..).map(|attempt| {
            let repeat = if attempt == 1 { String::new() } else { format!("_{attempt}") };
            folder.join(format!("replay-run{run}-game{number}{repeat}-{seed}-{size}-{size}.hlt"))
        });
        self.arena
            .store
            .save_replay(number, paths, bytes)
            .map_err(|cause| Error::writing(folder, cause))
    }
}

impl GameSequence for Tournament<'_> {
    type Fixture = Fixture;
    type Outcome = GameRecord;

    fn plan(&mut self) -> Option<Fixture> {
        let next = (self.planned < self.arena.games).then(|| self.schedule.next_fixture())??;
        self.planned += 1;
        Some(next)
    }

    fn recall(&mut self, number: u64, fixture: &Fixture) -> Result<Option<GameRecord>> {
        if number > self.last_stored {
            return Ok(None);
        }
        let game = self.arena.store.game(&self.arena.run, number)?;
        if game.as_ref().is_some_and(|game| game.fixture != *fixture) {
            let (run, advice) = (self.arena.run.id, "begin another run with --fresh");
            return Err(self.arena.store.refusal(format!(
                "game {number} of run {run} is not the one that is planned: {advice}"
            )));
        }
        self.ended += u64::from(game.is_some());
        Ok(game)
    }

    fn job(&self, Fixture { seed, size, entries, .. }: &Fixture) -> Job {
        let players = entries.iter().map(|&entry| self.arena.players[entry].clone()).collect();
        let job = Job::new(players, *size, *seed, self.rules.clone());
        Job {
            keep: self.arena.storage.keep.clone(),
            watched: (0..entries.len()).filter(|&seat| entries[seat] == 0).collect(),
            transcribe: job.processes() > 0,
            ..job
        }
    }

    fn store(&mut self, number: u64, fixture: &Fixture, played: GameResult) -> Result<GameRecord> {
        let replay = played.replay.as_ref().map(|bytes| self.save_replay(number, fixture, bytes));
        for fault in played.faults() {
            (self.watch)(ArenaEvent::Fault { game: number, message: &fault.message });
        }
        let game = GameRecord {
            number,
            fixture: fixture.clone(),
            bots: fixture.entries.iter().map(|&entry| self.arena.run.bots[entry]).collect(),
            finishes: played.seats,
            map_halite: played.map_halite,
            replay: replay.transpose()?,
        };
        self.arena.store.insert(&self.arena.run, &game, played.transcript)?;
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
            self.keep_notable_transcripts();
            self.group.clear();
            self.schedule.group_counted(|| self.tally.ratings());
        }
        self.report_progress();
        if self.is_decided() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
