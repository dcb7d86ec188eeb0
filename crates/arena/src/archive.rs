//! Reading a database without playing in it.

use std::{
    collections::{HashMap, hash_map::Entry},
    fs::File,
    io::Read,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use saltern_formats::replay::Replay;
use saltern_game::Halite;

use crate::{
    ExportFormat, Job, Summary, Tally,
    bots::Identity,
    error::Result,
    job::Finish,
    store::{GameRecord, Run, Store},
    transcript,
};

const NOT_SAVED: &str = "it is not among the worst losses, no replay was saved (see --keep)";

/// The stored games of earlier runs, or of one that is still going on.
pub struct Archive(pub(crate) Store);

/// A game in an [`Archive`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredGame {
    /// Its run, from 1.
    pub run: u64,
    /// Its number in that run, from 1.
    pub number: u64,
    /// The side of its map.
    pub size: usize,
    /// The seed of its map.
    pub seed: u32,
    /// Who played, and how it went.
    pub seats: Vec<StoredSeat>,
    /// Where its replay was saved, if it was.
    pub replay: Option<PathBuf>,
    /// Why [`Archive::replay`] is not expected to have it.
    pub problem: Option<String>,
}

/// A seat of a [`StoredGame`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredSeat {
    /// The bot's name.
    pub bot: String,
    /// Its rank, from 1. A bot that played alone is ranked among those that played the map.
    pub rank: u32,
    /// Its final halite.
    pub score: Halite,
    /// Why it was terminated, if it was.
    pub fault: Option<String>,
}

impl Archive {
    /// Whether `path` is an SQLite file, and so worth [`Self::open`].
    pub fn is_database(path: &Path) -> bool {
        let mut start = [0; 16];
        let read = |mut file: File| file.read_exact(&mut start);
        path.is_file() && File::open(path).and_then(read).is_ok() && &start == b"SQLite format 3\0"
    }

    /// Opens the database at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        Store::open(path).map(Self)
    }

    /// Every game, by run and number.
    pub fn games(&self) -> Result<Vec<StoredGame>> {
        let (mut games, mut obstacles) = (Vec::new(), HashMap::new());
        for run in self.0.runs()?.iter().rev() {
            let (mut records, transcribed) = (Vec::new(), self.0.transcribed(run)?);
            self.0.each_group(run, GameRecord::ALL, |group| {
                records.extend(group);
                Ok(())
            })?;
            for game in records {
                for &bot in &game.bots {
                    if let Entry::Vacant(place) = obstacles.entry(bot) {
                        place.insert(obstacle(&self.0.identity(bot)?));
                    }
                }
                let lack = game.replay.as_ref().map_or(Some(NOT_SAVED.to_owned()), |path| {
                    (!path.is_file()).then(|| format!("{} is gone", path.display()))
                });
                let obstacle = game.bots.iter().find_map(|bot| obstacles[bot].as_ref());
                let problem = lack
                    .zip(obstacle)
                    .filter(|_| !transcribed.contains(&game.number))
                    .map(|(lack, obstacle)| format!("{lack}, and {obstacle}"));
                games.push(StoredGame::of(run, game, problem));
            }
        }
        Ok(games)
    }

    /// The game with this [`StoredGame::name`]. While there is one run, its number alone will do.
    pub fn game(&self, name: &str) -> Result<StoredGame> {
        let games = self.games()?;
        let latest = games.last().map_or(1, |game| game.run);
        let has_one_run = games.iter().all(|game| game.run == latest);
        let wanted = if name.contains(':') { name.into() } else { format!("{latest}:{name}") };
        if wanted != name && !has_one_run {
            return Err(crate::Error::input(format!(
                "the database has several runs, so name the game as RUN:GAME, such as {latest}:1"
            )));
        }
        let found = games.into_iter().find(|game| game.name() == wanted);
        found.ok_or_else(|| crate::Error::input(format!("there is no game {name} in the database")))
    }

    /// A game's replay: the saved file, the stored commands, or else the game played again if all its bots are built in
    /// and still play it the same. No stored shell command is ever run.
    pub fn replay(&self, run: u64, number: u64) -> Result<Replay> {
        self.0.replay(&self.0.run(Some(run))?, number)
    }

    /// The results of a run, by default the latest, over all its stored games.
    pub fn summary(&self, run: Option<u64>) -> Result<Summary> {
        self.0.summary(&self.0.run(run)?, GameRecord::ALL)
    }

    /// The games of a run, by default the latest, as the bytes of a file.
    pub fn export(&self, run: Option<u64>, format: ExportFormat) -> Result<Vec<u8>> {
        self.0.export(&self.0.run(run)?, GameRecord::ALL, format)
    }
}

impl Store {
    /// The results of a run over its games with these numbers.
    pub(crate) fn summary(&self, run: &Run, numbers: RangeInclusive<u64>) -> Result<Summary> {
        let mut tally = Tally::new(run.settings.clone(), run.id, run.seed);
        self.each_group(run, numbers, |group| {
            tally.add_group(&group);
            Ok(())
        })?;
        Ok(tally.summary())
    }

    pub(crate) fn replay(&self, run: &Run, number: u64) -> Result<Replay> {
        let refusal = |cause: &dyn std::fmt::Display| {
            self.refusal(format!("game {number} of run {}: {cause}", run.id))
        };
        let game = self.game(run, number)?.ok_or_else(|| refusal(&"there is no such game"))?;
        let lack = match game.replay.as_deref().map(|path| (path, Replay::read(path))) {
            Some((_, Ok(replay))) => return Ok(replay),
            Some((path, Err(cause))) => format!("{}: {cause}", path.display()),
            None => NOT_SAVED.to_owned(),
        };
        if let Some(bytes) = self.transcript(run, number)? {
            let rules = &run.settings.format.rules;
            let opening =
                rules.opening(game.fixture.size, game.finishes.len(), game.fixture.seed)?;
            let recording = transcript::read(&bytes, opening);
            let recording = recording.ok_or_else(|| refusal(&"its stored commands are damaged"))?;
            return Ok(recording.to_replay(Duration::ZERO));
        }
        self.play_again(run, &game)?.map_err(|obstacle| refusal(&format!("{lack}, and {obstacle}")))
    }

    /// The replay, or what stands in the way.
    fn play_again(&self, run: &Run, game: &GameRecord) -> Result<Result<Replay, String>> {
        let changed = || "its bots have changed since".to_owned();
        let mut players = Vec::new();
        for &bot in &game.bots {
            let identity = self.identity(bot)?;
            let Some(player) = identity.built_in_bot() else {
                return Ok(Err(obstacle(&identity).unwrap_or_else(changed)));
            };
            players.push(Arc::new(player));
        }
        let (size, seed) = (game.fixture.size, game.fixture.seed);
        let rules = Arc::new(run.settings.format.rules.clone());
        let job = Job::new(players, size, seed, rules);
        let (played, report) = job.referee(true, &AtomicBool::new(false))?;
        let result = |seat: &Finish| (seat.rank, seat.score, seat.ledger);
        let same = played.seats.iter().map(result).eq(game.finishes.iter().map(result));
        Ok(report.replay.filter(|_| same).ok_or_else(changed))
    }
}

/// Why a bot's games cannot be played again.
fn obstacle(bot: &Identity) -> Option<String> {
    let Identity { name, parameters, .. } = bot;
    let reason = if parameters.is_some() { "has changed since" } else { "is not a built-in bot" };
    (!bot.is_current_built_in()).then(|| format!("`{name}` {reason}"))
}

impl StoredGame {
    /// `RUN:GAME`, which names it in `--game` and in addresses however the database grows.
    pub fn name(&self) -> String {
        format!("{}:{}", self.run, self.number)
    }

    fn of(run: &Run, game: GameRecord, problem: Option<String>) -> Self {
        let seats = game.seats().map(|(entry, finish)| StoredSeat {
            bot: run.settings.names[entry].clone(),
            rank: finish.rank,
            score: finish.score,
            fault: finish.fault.as_ref().map(|fault| fault.message.clone()),
        });
        let (seats, size, seed) = (seats.collect(), game.fixture.size, game.fixture.seed);
        Self { run: run.id, number: game.number, size, seed, seats, replay: game.replay, problem }
    }
}
