//! Playing a bot against stronger and stronger opponents, until it meets one that it does not beat.

use std::{env, fmt, fs, path::PathBuf};

use saltern_formats::files;
use serde::Serialize;

use super::{Entry, ReviewGames};
use saltern_arena::{
    Archive, Arena, ArenaEvent, Error, Executor, Fill, Format, Keep, NamedBot, Plan, Result,
    Storage, StoredGame,
};

/// The built-in bots that a climb meets, weakest first.
pub const OPPONENTS: [&str; 8] =
    ["random", "novice", "apprentice", "adept", "priority", "hpt", "hungarian", "champion"];

/// The games that a bot plays in order to be reviewed.
#[derive(Clone, Debug)]
pub struct Climb {
    /// The bot, as the arena names one.
    pub bot: String,
    /// Its opponents, weakest first.
    pub opponents: Vec<String>,
    /// The kinds of game. With four players, the bot meets three copies of an opponent.
    pub format: Format,
    /// The games against each opponent.
    pub games: u64,
    /// The seed from which the maps follow.
    pub seed: u32,
    /// The folder for the replays against the last opponent.
    pub replays: PathBuf,
}

/// How far a bot climbed. It displays as a sentence.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ClimbResult {
    /// The strongest opponent that it beat.
    pub above: Option<String>,
    /// The first that it did not.
    pub below: Option<String>,
    /// Its record against each, in order.
    pub matches: Vec<MatchRecord>,
}

/// A bot's games against one opponent.
#[derive(Clone, Debug, Serialize)]
pub struct MatchRecord {
    opponent: String,
    games: usize,
    wins: usize,
}

impl Climb {
    /// Plays until the bot wins no more than its share of games. Those games are the ones to review.
    pub fn play(
        &self,
        executor: &mut dyn Executor,
        watch: &mut (dyn FnMut(&str, ArenaEvent<'_>) + Send),
    ) -> Result<(ClimbResult, ReviewGames)> {
        fs::create_dir_all(&self.replays).map_err(|cause| Error::in_file(&self.replays, cause))?;
        let scratch = tempfile::tempdir().map_err(|it| Error::writing(&env::temp_dir(), it))?;
        let (mut standing, mut games) = (ClimbResult::default(), Vec::new());
        for (index, opponent) in self.opponents.iter().enumerate() {
            let folder = scratch.path().join(index.to_string());
            games = self.play_match(opponent, folder, executor, &mut |it| watch(opponent, it))?;
            games.retain(|game| game.seats.iter().any(|seat| seat.bot == self.bot));
            let won = |game: &&StoredGame| {
                game.seats.iter().any(|it| it.bot == self.bot && it.rank == 1 && it.fault.is_none())
            };
            let wins = games.iter().filter(won).count();
            let share: f64 = games.iter().map(|game| 1.0 / game.seats.len() as f64).sum();
            standing.matches.push(MatchRecord {
                opponent: opponent.clone(),
                games: games.len(),
                wins,
            });
            if wins as f64 <= share {
                standing.below = Some(opponent.clone());
                break;
            }
            standing.above = Some(opponent.clone());
        }
        let entries = games.into_iter().map(|game| self.keep(game).map(Entry::Played));
        Ok((standing, ReviewGames(entries.collect::<Result<_>>()?)))
    }

    fn play_match(
        &self,
        opponent: &str,
        folder: PathBuf,
        executor: &mut dyn Executor,
        watch: &mut (dyn FnMut(ArenaEvent<'_>) + Send),
    ) -> Result<Vec<StoredGame>> {
        let mut plan = Plan::new(vec![NamedBot::parse(&self.bot)?, NamedBot::parse(opponent)?]);
        plan.format = Format { fill: Fill::OneVsRest, ..self.format.clone() };
        // Different maps show more of a bot than the same map from another seat.
        (plan.games, plan.seed, plan.one_game_per_seed) = (Some(self.games), Some(self.seed), true);
        let database = folder.join("games.db");
        let storage = Storage {
            database: Some(database.clone()),
            keep: vec![Keep::All],
            replays: folder,
            ..Storage::default()
        };
        Arena::open(plan, storage)?.play(executor, watch)?;
        if saltern_referee::is_interrupted() {
            return Err(Error::Interrupted);
        }
        Archive::open(&database)?.games()
    }

    /// Copies a game's replay to the first free name of the form `review-N.hlt`.
    fn keep(&self, mut game: StoredGame) -> Result<StoredGame> {
        let names = (1u64..).map(|number| self.replays.join(format!("review-{number}.hlt")));
        let bytes = fs::read(game.replay.take().unwrap_or_default());
        let kept = bytes.and_then(|bytes| files::create(names, &bytes));
        game.replay = Some(kept.map_err(|cause| Error::writing(&self.replays, cause))?);
        Ok(game)
    }
}

impl fmt::Display for ClimbResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for MatchRecord { opponent, games, wins } in &self.matches {
            writeln!(f, "Against {opponent}: won {wins} of {games}.")?;
        }
        match (&self.above, &self.below) {
            (Some(above), Some(below)) => {
                write!(
                    f,
                    "It stands between {above} and {below}. These are its games against {below}."
                )
            }
            (None, Some(below)) => write!(f, "It stands below {below}, and these are those games."),
            (Some(above), None) => write!(f, "It stands above {above}, and these are those games."),
            (None, None) => Ok(()),
        }
    }
}
