//! Bots that are only their results, with a builder and an executor for them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use saltern_arena::{Executor, Fault, Finish, GameResult, Job, NamedBot, Program, Work};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::{
    Error, FinalTable, Isolation, League, Result, Until,
    builder::{Build, BuiltBot},
    builds::Builds,
    fixture::Rules,
    hand_in::HandIn,
};

/// What the house bot `idle` is taken to be.
pub const HOUSE: Bot = Bot { serial: 0, strength: 3, is_slow: false, is_broken: false };
/// A slow bot times out below this limit.
const SLOW_MS: u64 = 500;

/// A hand-in's one file holds this as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bot {
    pub serial: u32,
    pub strength: i64,
    pub is_slow: bool,
    pub is_broken: bool,
}

impl Bot {
    pub fn new(serial: u32, strength: i64) -> Self {
        Self { serial, strength, ..HOUSE }
    }

    pub fn text(self) -> String {
        serde_json::to_string(&self).unwrap()
    }

    pub fn is_in_time(self, turn_ms: u64) -> bool {
        !self.is_slow || turn_ms >= SLOW_MS
    }

    /// `None` if it times out.
    pub fn score(self, turns: u32, turn_ms: u64, seed: u32) -> Option<i64> {
        self.is_in_time(turn_ms)
            .then(|| 1000 * self.strength + 100 * i64::from(turns + seed % 2 * 5))
    }
}

/// Plays games by the bots' strengths. Like the engine, it breaks ties.
#[derive(Default)]
pub struct Referee {
    /// It is killed during the game after this many.
    pub lasts: Option<usize>,
    /// The bots by seat, and the seed, of each game that ended.
    pub played: Vec<(Vec<Bot>, u32)>,
}

static ANY_RESULT: LazyLock<GameResult> = LazyLock::new(|| {
    let idle = Arc::new(NamedBot::new("idle", Program::parse("idle").unwrap()));
    let rules = Rules { turns: Some(1), turn_ms: 1, memory_mib: 0, processes: 0, disk_mib: 0 };
    Job::new(vec![idle], 8, 1, Arc::new(rules.job_settings())).play().unwrap()
});

impl Executor for Referee {
    fn execute(&mut self, work: &mut dyn Work) -> Result {
        while let Some((ticket, job)) = work.take()? {
            if self.lasts == Some(self.played.len()) {
                return Err(Error::Interrupted);
            }
            let json = serde_json::to_value(&job).unwrap();
            let number = |pointer| json.pointer(pointer).unwrap().as_u64().unwrap();
            let (turns, seed) =
                (number("/rules/constants/MAX_TURNS") as u32, number("/seed") as u32);
            let mut saved = job.saved_bots().map(|bot| serde_json::from_str(&bot.command).unwrap());
            let players = json["players"].as_array().unwrap().iter();
            let bots: Vec<Bot> = players
                .map(|player| if player["name"] == "idle" { HOUSE } else { saved.next().unwrap() })
                .collect();
            let score = |bot: &Bot| bot.score(turns, number("/rules/turn_timeout_ms"), seed);
            let scores: Vec<_> = bots.iter().map(score).collect();
            let finish = |(seat, score): (usize, &Option<i64>)| {
                let is_ahead = |other: &usize| (scores[*other], *other) > (*score, seat);
                let message = format!("too slow on the map {seed}");
                Finish {
                    rank: 1 + (0..scores.len()).filter(is_ahead).count() as u32,
                    score: score.unwrap_or(0),
                    fault: score.is_none().then(|| Fault {
                        kind: "timed_out".into(),
                        turn: 2,
                        message,
                    }),
                    ..Finish::default()
                }
            };
            let mut result = ANY_RESULT.clone();
            result.seats = scores.iter().enumerate().map(finish).collect();
            // A cluster may report a game twice.
            for _ in 0..2 {
                assert!(work.finish(ticket, result.clone())?.is_continue());
            }
            self.played.push((bots, seed));
        }
        Ok(())
    }
}

/// A league in a temporary folder, beside its inputs.
pub struct Course {
    pub league: League,
    root: TempDir,
}

impl Course {
    pub fn new(settings: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        write(&root.path().join("league/league.toml"), settings);
        Self { league: League::create(&root.path().join("league")).unwrap(), root }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        write(&self.path(name), text);
        self.path(name)
    }

    pub fn configure(&mut self, settings: &str) {
        write(&self.league.folder().join("league.toml"), settings);
        self.league.reload().unwrap();
    }

    pub fn add(&self, name: &str, bot: Bot, on_time: bool) {
        self.league
            .hand_ins()
            .add(&self.write("MyBot.py", &bot.text()), Some(name), on_time)
            .unwrap();
    }

    /// Builds all that needs it, and returns the bots that work with the numbers of their versions.
    pub fn build(&self) -> Vec<(Bot, u32)> {
        let (context, mut working) = (self.league.context(), Vec::new());
        let builds = Builds::new(context, Isolation::None);
        while let Some(version) = builds.unbuilt().unwrap().pop() {
            let files = HandIn::unzip(context.store.files(version.id).unwrap().unwrap()).unwrap();
            let bot: Bot = serde_json::from_slice(&files.0["MyBot.py"]).unwrap();
            let (command, hash) = (bot.text(), bot.serial.to_string());
            let built =
                BuiltBot { command, hash, folder: String::new(), sandboxed: false, runtime: None };
            write(&builds.builder.bot(&built).archive(), "");
            let build = Build {
                language: "Python".into(),
                main_file: "MyBot.py".into(),
                notes: Vec::new(),
                log: String::new(),
                outcome: if bot.is_broken { Err("it is broken".into()) } else { Ok(built) },
            };
            let is_slow = !bot.is_in_time(context.settings.limits.turn_ms);
            let version =
                builds.record(version, Ok((build, is_slow.then(|| "slow".into())))).unwrap();
            working.extend(
                (version.status == crate::Status::Playing).then_some((bot, version.number)),
            );
        }
        working
    }

    /// Lets the machine fail in every build that is due.
    pub fn fail_builds(&self) {
        let builds = Builds::new(self.league.context(), Isolation::None);
        for version in builds.unbuilt().unwrap() {
            builds.record(version, Err(Error::Run("the disk is full".into()))).unwrap();
        }
    }

    pub fn run(&self, games: u64, referee: &mut Referee) -> Result {
        self.league.runner(Isolation::None, &|_| {}).run(Until::Games(games), referee)
    }

    pub fn play_final(&self, referee: &mut Referee) -> Result<(FinalTable, usize)> {
        self.league.runner(Isolation::None, &|_| {}).play_final(None, referee)
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
