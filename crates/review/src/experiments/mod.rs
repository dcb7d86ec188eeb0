//! Playing a bot's maps again with the champion taking over one part of its play.

mod arm;
mod results;

use std::{fs, path::Path};

use rayon::prelude::*;
use saltern_analysis::review::{Conduct, GameSource};
use saltern_arena::{Error, Finish, Job, Keep, NamedBot, Result};
use saltern_bots::{Part, Spawning, Takeover};
use saltern_formats::replay::Replay;
use saltern_game::PlayerId;

use self::arm::Arm;
pub use self::results::{Experiment, Experiments};
use crate::{Climb, Session, climb::SavedGame};

/// So many replays at most are in memory at once.
const BATCH: usize = 96;
/// Two parts need no more games if their gains differ by less than this share of the bot's score.
const NEGLIGIBLE: f64 = 0.03;

/// What is kept of a game.
struct Played {
    conduct: Conduct,
    score: f64,
    /// Why the bot was terminated, if it was.
    error: Option<String>,
}

/// The experiments so far.
struct Trials<'a, 'b> {
    session: &'a mut Session<'b>,
    opponent: &'a NamedBot,
    /// By map, the game that the bot played by itself.
    own: Vec<Played>,
    arms: Vec<Arm>,
    games: usize,
}

impl Session<'_> {
    /// Tries each part on the maps of `climb`, and then spends further games on the best parts
    /// whose order is in doubt. It plays at most `games_per_map` games for each of those maps, of
    /// which the first round takes up to 8.
    pub fn experiments(&mut self, climb: &Climb, games_per_map: usize) -> Result<Experiments> {
        let own =
            climb.games.par_iter().enumerate().map(|(index, game)| Played::saved(game, index));
        let own = own.collect::<Result<Vec<_>>>()?;
        let maps = own.len();
        if 2 * own.iter().filter(|game| game.error.is_some()).count() > maps {
            return Ok(Experiments::skipped());
        }
        let budget = games_per_map * maps;
        self.begin_stage("experiments", budget as u64);
        let arms = Part::ALL.map(|part| Arm::new(part, Spawning::Champion)).into();
        let mut trials = Trials { session: self, opponent: &climb.opponent, own, arms, games: 0 };
        trials.extend(&Vec::from_iter(0..Part::ALL.len()), maps)?;
        // A bot that buys just as the champion does has nothing to learn from other rules.
        if trials.arms[Part::Spawns as usize].changed_anything() {
            trials
                .arms
                .extend([Spawning::More, Spawning::Fewer].map(|way| Arm::new(Part::Spawns, way)));
            trials.extend(&Vec::from_iter(Part::ALL.len()..trials.arms.len()), maps)?;
        }
        let negligible =
            NEGLIGIBLE * trials.own.iter().map(|game| game.score).sum::<f64>() / maps as f64;
        while let Some(rivals) = arm::in_doubt(&trials.arms, negligible) {
            let fewest = rivals.iter().map(|&arm| trials.arms[arm].maps()).min().unwrap_or(maps);
            let mut counts = (fewest + 1..=fewest + maps.div_ceil(2)).rev();
            match counts.find(|&count| trials.games + trials.cost(&rivals, count) <= budget) {
                Some(count) => trials.extend(&rivals, count)?,
                None => break,
            }
        }
        let reviewed = trials.own[..maps].iter().filter(|game| game.error.is_none());
        let habits = reviewed.map(|game| &game.conduct.habits).collect();
        Ok(Experiments::new(&climb.opponent.name, &trials.arms, &habits))
    }
}

impl Trials<'_, '_> {
    /// The most games that [`Self::extend`] would play.
    fn cost(&self, arms: &[usize], maps: usize) -> usize {
        let played = arms.iter().map(|&arm| self.arms[arm].maps()).chain([self.own.len()]);
        played.map(|played| maps.saturating_sub(played)).sum()
    }

    /// Plays each of `arms` until it has had `maps` maps.
    fn extend(&mut self, arms: &[usize], maps: usize) -> Result {
        let new: Vec<_> = (self.own.len()..maps).map(|map| (map, None)).collect();
        let own = self.play(&new)?;
        self.own.extend(own);
        let missing = |&arm: &usize| (self.arms[arm].maps()..maps).map(move |map| (map, Some(arm)));
        let mut games: Vec<_> = arms.iter().flat_map(missing).collect();
        games.retain(|&(map, _)| self.own[map].error.is_none());
        let own_failures = self.own.iter().filter(|game| game.error.is_some()).count();
        let results = self.play(&games)?;
        arms.iter().for_each(|&arm| self.arms[arm].reach(maps));
        for ((map, arm), played) in games.into_iter().zip(results) {
            let arm = &mut self.arms[arm.expect("these games have arms")];
            match played.error {
                Some(error) => arm.add_failure(error, own_failures),
                None => arm.add(
                    map,
                    played.conduct.lead - self.own[map].conduct.lead,
                    &played.conduct.habits,
                ),
            }
        }
        Ok(())
    }

    /// Plays each map with its arm, or else as the bot's own game.
    fn play(&mut self, games: &[(usize, Option<usize>)]) -> Result<Vec<Played>> {
        let mut all = Vec::new();
        for batch in games.chunks(BATCH) {
            let jobs = batch.iter().map(|&(map, arm)| self.job(map, arm)).collect();
            let results = self.session.play(jobs, |_, result| Ok(result))?;
            let seats: Vec<_> = batch.iter().map(|&(map, _)| self.session.seat(map)).collect();
            let played = results.into_par_iter().zip(seats).map(|(result, seat)| {
                let replay = result.replay.unwrap_or_default();
                Played::new(&replay, seat, &result.seats[seat], &GameSource::default())
            });
            all.extend(played.collect::<Result<Vec<_>>>()?);
        }
        self.games += games.len();
        Ok(all)
    }

    fn job(&self, map: usize, arm: Option<usize>) -> Job {
        let mut job = self.session.job(self.opponent, map);
        job.keep = vec![Keep::All];
        job.takeover = arm.map(|arm| Takeover {
            seat: self.session.seat(map) as u8,
            part: self.arms[arm].part,
            spawning: self.arms[arm].spawning,
            own: self.own[map].conduct.own_game.clone(),
        });
        job
    }
}

impl Played {
    fn saved(SavedGame { replay, seat, seats }: &SavedGame, index: usize) -> Result<Self> {
        let bytes = fs::read(replay).map_err(|cause| Error::in_file(Path::new(replay), cause))?;
        Self::new(
            &bytes,
            *seat,
            &seats[*seat],
            &GameSource::new(replay.display().to_string(), index),
        )
    }

    fn new(replay: &[u8], seat: usize, finish: &Finish, source: &GameSource) -> Result<Self> {
        let failure = |cause: String| Error::Run(format!("a game cannot be read back: {cause}"));
        let replay = Replay::from_bytes(replay).map_err(|cause| failure(cause.to_string()))?;
        let conduct = Conduct::new(&replay, PlayerId(seat as u8), source);
        Ok(Self {
            conduct: conduct.map_err(|cause| failure(cause.to_string()))?,
            score: finish.score as f64,
            error: finish.fault.as_ref().map(|fault| fault.message.clone()),
        })
    }
}
