//! Reading a database without playing in it.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use saltern_formats::replay::Replay;
use saltern_game::Halite;

use super::{ExportFormat, GameRecord, Run, Store};
use crate::{Job, Summary, Tally, bots::Player, error::Result, job::Finish};

/// The stored games of earlier runs, or of one that is still going on.
pub struct Archive(Store);

/// A game in an [`Archive`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
}

/// A seat of a [`StoredGame`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredSeat {
    /// The bot's name.
    pub bot: String,
    /// Its rank, from 1.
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
        let mut games = Vec::new();
        for run in self.0.runs()?.iter().rev() {
            self.0.each_game(run, GameRecord::ALL, |game| {
                games.push(StoredGame::of(run, game));
                Ok(())
            })?;
        }
        Ok(games)
    }

    /// A game's replay: the saved file, or else the game played again if all its bots are built in
    /// and still play it the same. No stored shell command is ever run.
    pub fn replay(&self, run: u64, number: u64) -> Result<Replay> {
        let run = self.0.run(Some(run))?;
        let refusal = |cause: &dyn std::fmt::Display| {
            self.0.refusal(format!("game {number} of run {}: {cause}", run.id))
        };
        let game = self.0.game(&run, number)?.ok_or_else(|| refusal(&"there is no such game"))?;
        let lack = match game.replay.as_deref().map(|path| (path, Replay::read(path))) {
            Some((_, Ok(replay))) => return Ok(replay),
            Some((path, Err(cause))) => format!("{}: {cause}", path.display()),
            None => "no replay was saved (see --keep)".to_owned(),
        };
        self.play_again(&run, &game)?
            .map_err(|obstacle| refusal(&format!("{lack}, and {obstacle}")))
    }

    /// The replay, or what stands in the way.
    fn play_again(&self, run: &Run, game: &GameRecord) -> Result<Result<Replay, String>> {
        let changed = || "its bots have changed since".to_owned();
        let mut players = Vec::new();
        for &bot in &game.bots {
            let description = self.0.identity(bot)?.description;
            if description.parameters.is_none() {
                return Ok(Err(format!("`{}` is not a built-in bot", description.name)));
            }
            let Ok(player) = Player::try_from(description) else { return Ok(Err(changed())) };
            players.push(Arc::new(player));
        }
        let (size, seed) = (game.fixture.size, game.fixture.seed);
        let rules = Arc::new(run.settings.format.rules.clone());
        let job = Job { players, size, seed, rules, keep: Vec::new(), watched: Vec::new() };
        let (played, report) = job.referee(true, &AtomicBool::new(false))?;
        let course = |seat: &Finish| (seat.rank, seat.score, seat.ledger);
        let same = played.seats.iter().map(course).eq(game.finishes.iter().map(course));
        Ok(report.replay.filter(|_| same).ok_or_else(changed))
    }

    /// The results of a run, by default the latest, over all its stored games.
    pub fn summary(&self, run: Option<u64>) -> Result<Summary> {
        let run = self.0.run(run)?;
        let mut tally = Tally::new(run.settings.clone(), run.id, run.seed);
        let mut group: Vec<GameRecord> = Vec::new();
        self.0.each_game(&run, GameRecord::ALL, |game| {
            if group.first().is_some_and(|first| first.fixture.group != game.fixture.group) {
                tally.add_group(&std::mem::take(&mut group));
            }
            group.push(game);
            Ok(())
        })?;
        if !group.is_empty() {
            tally.add_group(&group);
        }
        Ok(tally.summary())
    }

    /// Writes the games of a run, by default the latest, to `path`.
    pub fn export(&self, run: Option<u64>, format: ExportFormat, path: &Path) -> Result {
        self.0.export(&self.0.run(run)?, GameRecord::ALL, format, path)
    }
}

impl StoredGame {
    fn of(run: &Run, game: GameRecord) -> Self {
        let seats = game.seats().map(|(entry, finish)| StoredSeat {
            bot: run.settings.names[entry].clone(),
            rank: finish.rank,
            score: finish.score,
            fault: finish.fault.as_ref().map(|fault| fault.message.clone()),
        });
        let (seats, size, seed) = (seats.collect(), game.fixture.size, game.fixture.seed);
        Self { run: run.id, number: game.number, size, seed, seats, replay: game.replay }
    }
}
