//! Reviewing many games: those in files, folders and databases, and those that a bot has just played.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use rayon::prelude::*;
use saltern_analysis::review::{
    GameReview, GameSource, PlayerChoice, PlayerCount, Review, ReviewTotals,
};
use saltern_arena::{Archive, Error, Result, StoredGame};
use saltern_formats::replay::{self, Candidate, Replay};
use saltern_game::PlayerId;
use serde::Serialize;

use crate::climb::SavedGame;

/// So many games at most are in memory at once.
const MOST_IN_MEMORY: usize = 16;

/// The games of a review. They are read a few at a time, when they are reviewed.
#[derive(Default)]
pub struct ReviewGames(Vec<Entry>);

enum Entry {
    File(Candidate),
    Stored(Arc<Database>, StoredGame),
    Played(SavedGame),
    /// A replay in memory, and what to call it.
    Loaded(PathBuf, Box<Replay>),
}

struct Database {
    path: PathBuf,
    /// Its connections that are not in use. Each thread needs its own.
    idle: Mutex<Vec<Archive>>,
}

impl Database {
    fn replay(&self, game: &StoredGame) -> Result<Replay> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let open = idle().pop();
        let archive = open.map_or_else(|| Archive::open(&self.path), Ok)?;
        let replay = archive.replay(game.run, game.number);
        idle().push(archive);
        replay
    }
}

/// A game that could not be reviewed.
#[derive(Clone, Debug, Serialize)]
pub struct Omission {
    /// Its replay or its database.
    pub path: String,
    /// Why not.
    pub reason: String,
}

impl ReviewGames {
    /// The games in replays, folders and databases. A database gives `run`, or else its latest.
    pub fn find(paths: &[PathBuf], run: Option<u64>) -> Result<Self> {
        let mut entries = Vec::new();
        for path in paths {
            if !Archive::is_database(path) {
                let files = replay::find(std::slice::from_ref(path)).map_err(Error::input)?;
                entries.extend(files.into_iter().map(Entry::File));
                continue;
            }
            let (games, before) = (Archive::open(path)?.games()?, entries.len());
            let wanted = run.or(games.iter().map(|game| game.run).max());
            let games = games.into_iter().filter(|game| Some(game.run) == wanted);
            let database = Arc::new(Database { path: path.clone(), idle: Mutex::default() });
            entries.extend(games.map(|game| Entry::Stored(Arc::clone(&database), game)));
            if entries.len() == before {
                let run = run.map(|run| format!(" of run {run}")).unwrap_or_default();
                return Err(Error::input(format!("{}: there are no games{run}", path.display())));
            }
        }
        Ok(Self(entries))
    }

    /// Adds the games of `other` at the end.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// A game that is in memory, which its examples call `path`.
    pub fn loaded(replay: Replay, path: PathBuf) -> Self {
        Self(vec![Entry::Loaded(path, Box::new(replay))])
    }

    pub(crate) fn played(games: &[SavedGame]) -> Self {
        Self(games.iter().cloned().map(Entry::Played).collect())
    }

    /// The replay in a file, or the `game` of a database, as [`Archive::game`] names it.
    pub fn one(path: &Path, game: Option<&str>) -> Result<Replay> {
        match (Archive::is_database(path), game) {
            (false, None) => Replay::read(path).map_err(|cause| Error::in_file(path, cause)),
            (false, Some(_)) => Err(Error::in_file(path, "--game needs an arena database")),
            (true, None) => {
                Err(Error::in_file(path, "it is a database; choose a game with --game"))
            }
            (true, Some(name)) => {
                let archive = Archive::open(path)?;
                let game = archive.game(name).map_err(|cause| Error::in_file(path, cause))?;
                archive.replay(game.run, game.number)
            }
        }
    }

    /// The files that hold the games.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(Entry::path)
    }

    /// Reviews the `player`, by name or seat, and shows `each` every game in order. Games without
    /// that player are skipped. Without one, [`PlayerCount::choice`] decides.
    pub fn review(
        &self,
        player: Option<&str>,
        mut each: impl FnMut(Result<(&GameReview, &Replay), Omission>),
    ) -> Review {
        let choice = player.map_or_else(|| self.choose(), |name| PlayerChoice::Named(name.into()));
        let (mut totals, mut index) = (ReviewTotals::default(), 0);
        self.each(
            |entry| entry.review(&choice),
            |result| match result {
                Ok((mut game, replay)) => {
                    game.set_index(index);
                    index += 1;
                    totals.add(&game);
                    each(Ok((&game, &replay)));
                }
                Err(omission) => each(Err(omission)),
            },
        );
        totals.review()
    }

    /// The games of each name.
    pub fn count_players(&self) -> PlayerCount {
        let mut count = PlayerCount::default();
        self.each(Entry::players, |players| count.add(&players));
        count
    }

    fn choose(&self) -> PlayerChoice {
        if self.0.len() == 1 { PlayerChoice::Loser } else { self.count_players().choice() }
    }

    /// Does `work` on several games at a time, and gives the results to `take` in order.
    fn each<T: Send>(&self, work: impl Fn(&Entry) -> Option<T> + Sync, mut take: impl FnMut(T)) {
        for chunk in self.0.chunks(MOST_IN_MEMORY.min(2 * rayon::current_num_threads())) {
            let results: Vec<_> = chunk.par_iter().filter_map(&work).collect();
            results.into_iter().for_each(&mut take);
        }
    }
}

impl Entry {
    /// Its replay, if that is a file, and otherwise its database.
    fn path(&self) -> &Path {
        match self {
            Self::File(candidate) => &candidate.path,
            Self::Stored(database, game) => {
                game.replay.as_deref().filter(|path| path.is_file()).unwrap_or(&database.path)
            }
            Self::Played(game) => &game.replay,
            Self::Loaded(path, _) => path,
        }
    }

    /// Each seat's name and rank.
    fn players(&self) -> Option<Vec<(String, u32)>> {
        match self {
            Self::Stored(_, game) => {
                Some(game.seats.iter().map(|seat| (seat.bot.clone(), seat.rank)).collect())
            }
            _ => Some(PlayerChoice::players_of(&self.read()?.ok()?)),
        }
    }

    /// `None` for a file in a folder that is something else.
    fn read(&self) -> Option<Result<Replay, String>> {
        Some(match self {
            Self::File(candidate) => candidate.read()?.map_err(|cause| cause.to_string()),
            Self::Loaded(_, replay) => Ok(Replay::clone(replay)),
            Self::Played(game) => Replay::read(&game.replay).map_err(|cause| cause.to_string()),
            Self::Stored(database, game) => {
                database.replay(game).map_err(|cause| cause.to_string())
            }
        })
    }

    fn review(&self, choice: &PlayerChoice) -> Option<Result<(GameReview, Replay), Omission>> {
        let mut source = GameSource::new(self.path().display().to_string(), 0);
        let seat = match self {
            Self::File(_) | Self::Loaded(..) => None,
            Self::Stored(database, game) => {
                source.errors = game.seats.iter().map(|seat| seat.fault.clone()).collect();
                source.stored_game = (self.path() == database.path).then(|| game.name());
                Some(choice.seat(&self.players()?)?)
            }
            Self::Played(game) => {
                let faults = game.seats.iter().map(|seat| seat.fault.as_ref());
                source.errors = faults.map(|fault| Some(fault?.message.clone())).collect();
                Some(PlayerId(game.seat as u8))
            }
        };
        let omission = |reason| Some(Err(Omission { path: source.replay.clone(), reason }));
        let replay = match self.read()? {
            Ok(replay) => replay,
            Err(reason) => return omission(reason),
        };
        let players = PlayerChoice::players_of(&replay);
        let seat =
            seat.filter(|seat| seat.index() < players.len()).or_else(|| choice.seat(&players))?;
        match GameReview::new(&replay, seat, &source) {
            Ok(review) => Some(Ok((review, replay))),
            Err(cause) => omission(cause.to_string()),
        }
    }
}
