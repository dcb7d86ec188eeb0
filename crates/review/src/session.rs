//! One bot, and the maps on which it is played.

use std::{fmt, ops::ControlFlow, sync::Arc};

use saltern_analysis::review;
use saltern_arena::{
    Executor, Finish, Format, GameResult, GameSequence, Job, JobSettings, NamedBot, Pipeline,
    Program, Result, map_seed, require,
};
use saltern_bots::BuiltIn;
use saltern_formats::files::printable;
use serde::Serialize;

/// Plays one bot on a sequence of maps. Each map has its size, its number of players and the bot's
/// seat, so that games on the same map can be compared.
pub struct Session<'a> {
    pub(crate) bot: Arc<NamedBot>,
    format: Format,
    rules: Arc<JobSettings>,
    seed: u32,
    executor: Box<dyn Executor + 'a>,
    watch: Box<dyn FnMut(&Progress) + Send + 'a>,
    progress: Progress,
}

/// How far a stage of a [`Session`] has come.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// What is being played, such as "against novice".
    pub stage: String,
    /// The games that have ended.
    pub ended: u64,
    /// The most games that the stage will take.
    pub most: u64,
}

/// A bot's games against one opponent. It displays as a sentence.
#[derive(Clone, Debug, Serialize)]
pub struct MatchRecord {
    pub(crate) opponent: String,
    pub(crate) games: usize,
    pub(crate) wins: usize,
}

impl<'a> Session<'a> {
    /// The maps follow from `seed`. With four players, the bot meets three copies of an opponent.
    pub fn new(
        bot: NamedBot,
        format: Format,
        seed: u32,
        executor: Box<dyn Executor + 'a>,
    ) -> Result<Self> {
        format.check()?;
        require(!format.players.contains(&1), "the bot needs opponents: --players must be 2 or 4")?;
        Ok(Self {
            bot: Arc::new(bot),
            rules: Arc::new(format.rules.clone()),
            format,
            seed,
            executor,
            watch: Box::new(|_| {}),
            progress: Progress::default(),
        })
    }

    /// Tells `watch` of the start of each stage and the end of each game.
    pub fn on_progress(&mut self, watch: impl FnMut(&Progress) + Send + 'a) {
        self.watch = Box::new(watch);
    }

    pub(crate) fn begin_stage(&mut self, stage: impl Into<String>, most: u64) {
        self.progress = Progress { stage: stage.into(), ended: 0, most };
        (self.watch)(&self.progress);
    }

    pub(crate) fn has_only_duels(&self) -> bool {
        self.format.players.iter().all(|&players| players == 2)
    }

    /// The number of players, the size and the bot's seat on map number `map`, from 0.
    fn layout(&self, map: usize) -> (usize, usize, usize) {
        let Format { players, sizes, .. } = &self.format;
        let (count, round) = (players[map % players.len()], map / players.len());
        let (size, pass) = (round % sizes.len(), round / sizes.len());
        (count, sizes[size], (size + pass) % count)
    }

    pub(crate) fn seat(&self, map: usize) -> usize {
        self.layout(map).2
    }

    /// The bot's game against `opponent` on a map.
    pub(crate) fn job(&self, opponent: &NamedBot, map: usize) -> Job {
        let (count, size, seat) = self.layout(map);
        let mut players = vec![opponent.clone(); count];
        players[0] = NamedBot::clone(&self.bot);
        saltern_arena::tell_apart(&mut players);
        players.swap(0, seat);
        let players = players.into_iter().map(Arc::new).collect();
        Job::new(players, size, map_seed(self.seed, map as u64), self.rules.clone())
    }

    /// Plays `jobs`, and returns what `keep` makes of each one's index and result, in their order.
    pub(crate) fn play<T: Send>(
        &mut self,
        jobs: Vec<Job>,
        mut keep: impl FnMut(usize, GameResult) -> Result<T> + Send,
    ) -> Result<Vec<T>> {
        let Self { executor, watch, progress, .. } = self;
        let keep = |index, played| {
            progress.ended += 1;
            watch(progress);
            keep(index, played)
        };
        let mut batch = Batch { jobs, planned: 0, keep, results: Vec::new() };
        executor.execute(&mut Pipeline::new(&mut batch))?;
        match batch.results.len() == batch.jobs.len() {
            true => Ok(batch.results),
            false => Err(saltern_arena::Error::Interrupted),
        }
    }
}

pub(crate) fn named(bot: BuiltIn) -> NamedBot {
    NamedBot::new(bot.name(), Program::BuiltIn(bot))
}

/// As [`review::has_won`]. A bot that was terminated neither wins nor ties.
pub(crate) fn has_won(seats: &[Finish], seat: usize) -> bool {
    let results = seats.iter().map(|it| (it.rank, if it.fault.is_some() { -1 } else { it.score }));
    seats[seat].fault.is_none() && review::has_won(&Vec::from_iter(results), seat)
}

struct Batch<T, F> {
    jobs: Vec<Job>,
    planned: usize,
    keep: F,
    results: Vec<T>,
}

impl<T: Send, F: FnMut(usize, GameResult) -> Result<T> + Send> GameSequence for Batch<T, F> {
    type Fixture = usize;
    type Outcome = T;

    fn plan(&mut self) -> Option<usize> {
        let index = (self.planned < self.jobs.len()).then_some(self.planned)?;
        self.planned += 1;
        Some(index)
    }

    fn recall(&mut self, _: u64, _: &usize) -> Result<Option<T>> {
        Ok(None)
    }

    fn job(&self, &index: &usize) -> Job {
        self.jobs[index].clone()
    }

    fn store(&mut self, _: u64, &index: &usize, played: GameResult) -> Result<T> {
        (self.keep)(index, played)
    }

    fn count(&mut self, _: usize, result: T) -> ControlFlow<()> {
        self.results.push(result);
        ControlFlow::Continue(())
    }
}

impl fmt::Display for MatchRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Against {}: won {} of {}.", printable(&self.opponent), self.wins, self.games)
    }
}
