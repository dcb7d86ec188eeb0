//! The single-ship study: every bot plays the same maps against one opponent, and is judged by the
//! halite that it deposits.

mod report;

use std::{
    collections::BTreeMap,
    ops::{ControlFlow, RangeInclusive},
    sync::Arc,
};

use report::MapResults;
pub use report::StudyResults;
use saltern_game::Halite;

use saltern_arena::{
    Error, Executor, GameResult, Job, JobSettings, NamedBot, Result, Work, require,
};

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

    /// Plays every game, and tells `progress` how many are done.
    pub fn play(
        mut self,
        executor: &mut dyn Executor,
        progress: &mut (dyn FnMut(u64) + Send),
    ) -> Result<StudyResults> {
        let games = self.games();
        require(games > 0, "a study needs a bot and a map")?;
        require(games <= MOST_GAMES, format!("a study has at most {MOST_GAMES} games"))?;
        self.rules.opening(self.size, 2, *self.seeds.start())?;
        for bot in self.bots.iter().chain([&self.opponent]) {
            bot.program.check_players(&[2])?;
        }
        saltern_arena::tell_apart(&mut self.bots);
        let mut work = Games {
            study: &self,
            players: saltern_arena::shared(&self.bots),
            opponent: Arc::new(self.opponent.clone()),
            rules: Arc::new(self.rules.clone()),
            taken: 0,
            results: BTreeMap::new(),
            progress,
        };
        executor.execute(&mut work)?;
        require(work.results.len() as u64 == games, "the study was broken off")?;

        let games: Vec<_> = work.results.into_values().collect();
        let maps = games.chunks(self.bots.len()).zip(self.seeds.clone());
        let maps = maps.map(|(games, seed)| MapResults {
            seed,
            density: games[0].map_halite as f64 / self.size.pow(2) as f64,
            deposits: games.iter().map(|game| game.deposit).collect(),
            is_void: games.iter().any(|game| game.is_void),
        });
        let terminations =
            |bot| games[bot..].iter().step_by(self.bots.len()).filter(|it| it.failed);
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

struct MapResult {
    map_halite: Halite,
    /// 0 if the bot was terminated.
    deposit: Halite,
    failed: bool,
    /// Whether the opponent's termination ended the game early.
    is_void: bool,
}

/// Tickets count through the bots, map after map.
struct Games<'a> {
    study: &'a Study,
    players: Vec<Arc<NamedBot>>,
    opponent: Arc<NamedBot>,
    rules: Arc<JobSettings>,
    taken: u64,
    results: BTreeMap<u64, MapResult>,
    progress: &'a mut (dyn FnMut(u64) + Send),
}

impl Work for Games<'_> {
    fn take(&mut self) -> Result<Option<(u64, Job)>> {
        let (ticket, bots) = (self.taken, self.players.len() as u64);
        if ticket == self.study.games() {
            return Ok(None);
        }
        self.taken += 1;
        let players = vec![self.players[(ticket % bots) as usize].clone(), self.opponent.clone()];
        let seed = self.study.seeds.start() + (ticket / bots) as u32;
        let job = Job::new(players, self.study.size, seed, self.rules.clone());
        Ok(Some((ticket, job)))
    }

    fn finish(&mut self, ticket: u64, played: GameResult) -> Result<ControlFlow<()>> {
        let players = [&self.players[ticket as usize % self.players.len()], &self.opponent];
        for (player, seat) in players.iter().zip(&played.seats) {
            if let Some(fault) = seat.fault.as_ref().filter(|fault| fault.turn == 0) {
                return Err(Error::Run(format!(
                    "`{}` did not start: {}",
                    player.name, fault.message
                )));
            }
        }
        let ledger = played.seats[0].ledger;
        let deposit = ledger.bank - ledger.start + ledger.ships + ledger.dropoffs - ledger.sites;
        let [failed, opponent_failed] = [0, 1].map(|seat| played.seats[seat].fault.is_some());
        let (deposit, is_void) = (if failed { 0 } else { deposit }, opponent_failed && !failed);
        let result = MapResult { map_halite: played.map_halite, deposit, failed, is_void };
        self.results.insert(ticket, result);
        (self.progress)(self.results.len() as u64);
        Ok(ControlFlow::Continue(()))
    }
}
