//! Reviewing many games: those in files, folders and databases, and those that a bot plays now.

mod climb;

use std::{
    path::{Path, PathBuf},
    thread,
};

pub use climb::{Climb, ClimbResult, OPPONENTS};
use saltern_analysis::review::{
    GameReview, GameSource, PlayerChoice, PlayerCount, Review, ReviewTotals,
};
use saltern_formats::replay::{self, Candidate, Replay};
use saltern_game::PlayerId;
use serde::Serialize;

use saltern_arena::{Archive, Error, Result, StoredGame};

/// So many games at most are in memory at once.
const MOST_THREADS: usize = 8;

/// The games of a review. They are read one by one, when they are reviewed.
pub struct ReviewGames(Vec<Entry>);

enum Entry {
    File(Candidate),
    /// A game of a database, with its number in the list of all the games there.
    Stored(PathBuf, u64, StoredGame),
    /// A game that was just played and saved.
    Played(StoredGame),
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
            let games = games.into_iter().zip(1..).filter(|(game, _)| Some(game.run) == wanted);
            entries.extend(games.map(|(game, number)| Entry::Stored(path.clone(), number, game)));
            if entries.len() == before {
                let run = run.map(|run| format!(" of run {run}")).unwrap_or_default();
                return Err(Error::input(format!("{}: there are no games{run}", path.display())));
            }
        }
        Ok(Self(entries))
    }

    /// The replay in a file, or the game with that `number` in a database's list of games.
    pub fn one(path: &Path, number: Option<u64>) -> Result<Replay> {
        let complaint =
            |cause: &dyn std::fmt::Display| Error::input(format!("{}: {cause}", path.display()));
        match (Archive::is_database(path), number) {
            (false, None) => Replay::read(path).map_err(|cause| complaint(&cause)),
            (false, Some(_)) => Err(complaint(&"--game needs an arena database")),
            (true, None) => Err(complaint(&"it is a database; choose a game with --game")),
            (true, Some(number)) => {
                let archive = Archive::open(path)?;
                let game = archive.games()?.into_iter().zip(1..).find(|it| it.1 == number);
                let (game, _) =
                    game.ok_or_else(|| complaint(&format!("there is no game {number}")))?;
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
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        for chunk in self.0.chunks(threads) {
            thread::scope(|scope| {
                let workers: Vec<_> = chunk.iter().map(|it| scope.spawn(|| work(it))).collect();
                for worker in workers {
                    let result = worker.join().unwrap_or_else(|it| std::panic::resume_unwind(it));
                    result.into_iter().for_each(&mut take);
                }
            });
        }
    }
}

impl Entry {
    fn stored(&self) -> Option<&StoredGame> {
        match self {
            Self::File(_) => None,
            Self::Stored(.., game) | Self::Played(game) => Some(game),
        }
    }

    /// Its replay, if that is a file, and otherwise its database.
    fn path(&self) -> &Path {
        match self {
            Self::File(candidate) => &candidate.path,
            Self::Stored(database, _, game) => {
                game.replay.as_deref().filter(|path| path.is_file()).unwrap_or(database)
            }
            Self::Played(game) => game.replay.as_deref().unwrap_or(Path::new("")),
        }
    }

    /// Each seat's name and rank.
    fn players(&self) -> Option<Vec<(String, u32)>> {
        match self.stored() {
            Some(game) => Some(game.seats.iter().map(|it| (it.bot.clone(), it.rank)).collect()),
            None => Some(PlayerChoice::players_of(&self.read()?.ok()?)),
        }
    }

    /// `None` for a file in a folder that is something else.
    fn read(&self) -> Option<Result<Replay, String>> {
        Some(match self {
            Self::File(candidate) => candidate.read()?.map_err(|cause| cause.to_string()),
            Self::Played(_) => Replay::read(self.path()).map_err(|cause| cause.to_string()),
            Self::Stored(database, _, game) => Archive::open(database)
                .and_then(|archive| archive.replay(game.run, game.number))
                .map_err(|cause| cause.to_string()),
        })
    }

    fn review(&self, choice: &PlayerChoice) -> Option<Result<(GameReview, Replay), Omission>> {
        let mut source = GameSource::new(self.path().display().to_string(), 0);
        let mut seat: Option<PlayerId> = None;
        if let Some(game) = self.stored() {
            seat = Some(choice.seat(&self.players()?)?);
            source.errors = game.seats.iter().map(|seat| seat.fault.clone()).collect();
        }
        if let Self::Stored(database, number, _) = self {
            source.stored_game = (self.path() == database).then_some(*number);
        }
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
