//! Playing a bot against stronger and stronger opponents, until it meets one that it does not beat.

use std::{
    env, fmt, fs,
    path::{Path, PathBuf},
};

use saltern_arena::{Error, Finish, Keep, NamedBot, Result};
use saltern_bots::BuiltIn;
use saltern_formats::files;
use serde::Serialize;

use crate::{
    MatchRecord, ReviewGames, Session,
    session::{has_won, named},
};

/// A bot's games against the last opponent that it met.
pub struct Climb {
    /// How far it came.
    pub standing: Standing,
    pub(crate) opponent: NamedBot,
    /// One on each of the first maps.
    pub(crate) games: Vec<SavedGame>,
}

/// A game that was just played.
#[derive(Clone)]
pub(crate) struct SavedGame {
    pub replay: PathBuf,
    /// The reviewed bot's.
    pub seat: usize,
    pub seats: Vec<Finish>,
}

/// How far a bot climbed. It displays as a paragraph.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Standing {
    /// The strongest opponent that it beat.
    pub above: Option<String>,
    /// The first that it did not.
    pub below: Option<String>,
    /// Its record against each, in order.
    pub matches: Vec<MatchRecord>,
}

impl Session<'_> {
    /// Plays `games` games against `opponent`, or else against each of [`BuiltIn::milestones`] until
    /// the bot wins no more than its share. The last opponent's games are saved in `folder`.
    pub fn climb(
        &mut self,
        opponent: Option<NamedBot>,
        games: usize,
        folder: &Path,
    ) -> Result<Climb> {
        fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
        let scratch =
            tempfile::tempdir().map_err(|cause| Error::writing(&env::temp_dir(), cause))?;
        let mut opponents = opponent
            .map_or_else(|| BuiltIn::milestones().map(named).collect(), |opponent| vec![opponent])
            .into_iter();
        let mut standing = Standing::default();
        loop {
            let opponent = opponents.next().expect("the last opponent ends the loop");
            let mut played = self.play_match(&opponent, games, scratch.path())?;
            let wins = played.iter().filter(|game| has_won(&game.seats, game.seat)).count();
            let share: f64 = played.iter().map(|game| 1.0 / game.seats.len() as f64).sum();
            standing.matches.push(MatchRecord { opponent: opponent.name.clone(), games, wins });
            let side = if wins as f64 > share { &mut standing.above } else { &mut standing.below };
            *side = Some(opponent.name.clone());
            if standing.below.is_some() || opponents.len() == 0 {
                save(&mut played, folder)?;
                return Ok(Climb { standing, opponent, games: played });
            }
        }
    }

    /// The replays wait in `scratch`, so that memory does not grow with the games.
    fn play_match(
        &mut self,
        opponent: &NamedBot,
        games: usize,
        scratch: &Path,
    ) -> Result<Vec<SavedGame>> {
        self.begin_stage(format!("against {}", opponent.name), games as u64);
        let mut jobs: Vec<_> = (0..games).map(|map| self.job(opponent, map)).collect();
        jobs.iter_mut().for_each(|job| job.keep = vec![Keep::All]);
        let seats: Vec<_> = (0..games).map(|map| self.seat(map)).collect();
        self.play(jobs, |map, played| {
            let replay = scratch.join(map.to_string());
            let written = fs::write(&replay, played.replay.unwrap_or_default());
            written.map_err(|cause| Error::writing(&replay, cause))?;
            Ok(SavedGame { replay, seat: seats[map], seats: played.seats })
        })
    }
}

/// Copies each replay to the first free name of the form `review-N.hlt`.
fn save(games: &mut [SavedGame], folder: &Path) -> Result {
    let mut names = (1u64..).map(|number| folder.join(format!("review-{number}.hlt")));
    for game in games {
        let saved = fs::read(&game.replay).and_then(|bytes| files::create(&mut names, &bytes));
        game.replay = saved.map_err(|cause| Error::writing(folder, cause))?;
    }
    Ok(())
}

impl Climb {
    /// In each game, the bot's score less the best of its opponents'.
    pub fn leads(&self) -> impl Iterator<Item = f64> {
        self.games.iter().map(|SavedGame { seat, seats, .. }| {
            let others = seats.iter().enumerate().filter(|(other, _)| other != seat);
            (seats[*seat].score - others.map(|(_, other)| other.score).max().unwrap_or(0)) as f64
        })
    }

    /// The games to review.
    pub fn games(&self) -> ReviewGames {
        ReviewGames::played(&self.games)
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.matches.iter().try_for_each(|record| writeln!(f, "{record}"))?;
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
