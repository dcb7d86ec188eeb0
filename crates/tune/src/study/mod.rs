//! The single-ship study: every bot plays the same maps against one opponent, and is judged by the
//! halite that it deposits.

mod report;

use std::{
    ops::{ControlFlow, RangeInclusive},
    path::Path,
    sync::Arc,
};

use report::MapResults;
pub use report::StudyResults;
use saltern_arena::{
    Executor, GameResult, GameSequence, Job, JobSettings, NamedBot, Pipeline, Result, Resume,
    Trial, Trials, require,
};
use serde_json::json;

const MOST_GAMES: u64 = 1_000_000;

/// What to compare, and on which maps.
#[derive(Clone, Debug)]
pub struct Study {
    /// Each plays in seat 0. The others are compared with the first.
    pub bots: Vec<NamedBot>,
    /// It plays in seat 1.
    pub opponent: NamedBot,
    /// The seed of each map.
    pub seeds: RangeInclusive<u32>,
    /// The side of the maps.
    pub size: usize,
    /// The constants and the time limit.
    pub rules: JobSettings,
}

impl Study {
    /// The game of lnmangione's paper: 300 turns on 32 x 32, with the seeds 1 to 500.
    pub fn new(bots: Vec<NamedBot>, opponent: NamedBot) -> Self {
        let mut rules = JobSettings::default();
        rules.constants = rules.constants.with_turn_limit(300);
        Self { bots, opponent, seeds: 1..=500, size: 32, rules }
    }

    /// How many games it takes.
    pub fn games(&self) -> u64 {
        self.seeds.size_hint().0 as u64 * self.bots.len() as u64
    }

    /// Checks the study, and takes up or begins its games in `database`.
    pub fn open(&mut self, database: Option<&Path>, resume: Resume) -> Result<Trials> {
        require(self.games() > 0, "a study needs a bot and a map")?;
        require(self.games() <= MOST_GAMES, format!("a study has at most {MOST_GAMES} games"))?;
        self.rules.opening(self.size, 2, *self.seeds.start())?;
        saltern_arena::tell_apart(&mut self.bots);
        let everyone = self.bots.iter().chain([&self.opponent]);
        everyone.clone().try_for_each(|bot| bot.program.check_players(&[2]))?;
        let names: Vec<_> = everyone.clone().map(|bot| &bot.name).collect();
        let settings = json!({ "study": names, "size": self.size, "rules": self.rules });
        Trials::open(database, "study", &settings, Some(*self.seeds.start()), everyone, resume)
    }

    /// Plays the games that `trials` lacks, and tells `progress` how many are done.
    pub fn play(
        &self,
        trials: &mut Trials,
        executor: &mut dyn Executor,
        progress: &mut (dyn FnMut(u64) + Send),
    ) -> Result<StudyResults> {
        let mut games = Games {
            study: self,
            trials,
            players: saltern_arena::shared(&self.bots),
            opponent: Arc::new(self.opponent.clone()),
            rules: Arc::new(self.rules.clone()),
            planned: 0,
            counted: Vec::new(),
            progress,
        };
        executor.execute(&mut Pipeline::new(&mut games))?;
        games.trials.flush()?;
        let games = games.counted;

        let deposit = |game: &Trial| if game.seats[0].failed { 0 } else { game.seats[0].deposited };
        let maps = games.chunks(self.bots.len()).zip(self.seeds.clone());
        let maps = maps.map(|(games, seed)| MapResults {
            seed,
            density: games[0].map_halite as f64 / self.size.pow(2) as f64,
            deposits: games.iter().map(deposit).collect(),
            is_void: games.iter().any(|game| game.seats[1].failed && !game.seats[0].failed),
        });
        let terminations =
            |bot| games[bot..].iter().step_by(self.bots.len()).filter(|game| game.seats[0].failed);
        Ok(StudyResults {
            names: self.bots.iter().map(|bot| bot.name.clone()).collect(),
            opponent: self.opponent.name.clone(),
            size: self.size,
            turns: self.rules.constants.max_turns,
            maps: maps.collect(),
            terminations: (0..self.bots.len()).map(|bot| terminations(bot).count()).collect(),
        })
    }
}

/// The games go through the bots, map after map.
struct Games<'a> {
    study: &'a Study,
    trials: &'a mut Trials,
    players: Vec<Arc<NamedBot>>,
    opponent: Arc<NamedBot>,
    rules: Arc<JobSettings>,
    planned: u64,
    counted: Vec<Trial>,
    progress: &'a mut (dyn FnMut(u64) + Send),
}

impl GameSequence for Games<'_> {
    type Fixture = Job;
    type Outcome = Trial;

    fn plan(&mut self) -> Option<Job> {
        let (game, bots) = (self.planned, self.players.len() as u64);
        if game == self.study.games() {
            return None;
        }
        self.planned += 1;
        let players = vec![self.players[(game % bots) as usize].clone(), self.opponent.clone()];
        let seed = self.study.seeds.start() + (game / bots) as u32;
        Some(Job::new(players, self.study.size, seed, self.rules.clone()))
    }

    fn recall(&mut self, _: u64, job: &Job) -> Result<Option<Trial>> {
        self.trials.get(job)
    }

    fn job(&self, job: &Job) -> Job {
        job.clone()
    }

    fn store(&mut self, _: u64, job: &Job, played: GameResult) -> Result<Trial> {
        self.trials.insert(job, &played)
    }

    fn count(&mut self, _: Job, trial: Trial) -> ControlFlow<()> {
        self.counted.push(trial);
        (self.progress)(self.counted.len() as u64);
        ControlFlow::Continue(())
    }
}
