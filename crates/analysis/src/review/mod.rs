//! What a bot should mend next, and what that is worth.
//!
//! ```
//! use saltern_analysis::review::{FindingKind, GameReview, GameSource};
//! use saltern_formats::{Opening, Recording};
//! use saltern_game::{Command, PlayerId};
//!
//! // A bot that never gives an order.
//! let mut game = Recording::new(Opening::standard(32, 1, 7)?);
//! while !game.game().is_over() {
//!     game.step(&[Vec::<Command>::new()]);
//! }
//! let replay = game.to_replay(Default::default());
//! let review = GameReview::new(&replay, PlayerId(0), &GameSource::new("game.hlt", 0))?;
//! assert_eq!(review.findings[0].kind, FindingKind::TooFewShips);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cause;
mod collisions;
mod economy;
mod exits;
mod finding;
mod habits;
mod mining;
mod player;
mod purchases;
mod rollouts;
mod source;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod turning_points;

pub use cause::FindingKind;
use economy::Economy;
use finding::Measurement;
pub use finding::{Example, Finding};
pub use habits::{Conduct, HabitDifference, Habits};
pub use player::{PlayerChoice, PlayerCount};
use saltern_formats::replay::Replay;
use saltern_game::{Halite, PlayerId, State};
use serde::Serialize;
pub use source::GameSource;
pub use summary::{Review, ReviewTotals};
pub use text::{Text, excerpt, thousands};
pub use turning_points::TurningPoint;

use crate::{
    PositionError,
    evaluation::{TurnEvaluation, set_result},
    log::{GameLog, PlayerLog, TimeUse},
};

/// The review of one player in one game.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GameReview {
    /// The game's [`GameSource::replay`].
    pub replay: String,
    /// The reviewed player's seat.
    pub seat: usize,
    /// The players' names, by seat.
    pub names: Vec<String>,
    /// Their places, from 1.
    pub ranks: Vec<u32>,
    /// Their final halite.
    pub scores: Vec<Halite>,
    /// The faults that cost most, by falling cost.
    pub findings: Vec<Finding>,
    /// The moments at which its chance fell most, in the order of the game.
    pub turning_points: Vec<TurningPoint>,
    /// What the review of this game lacks, and why.
    pub notes: Vec<String>,
    /// The evaluation before each turn, and then the result.
    pub evaluation: Vec<TurnEvaluation>,
    /// Where the game comes from.
    #[serde(skip)]
    pub source: GameSource,
    /// Every cause, however small, for the means over many games.
    #[serde(skip)]
    measurements: Vec<Measurement>,
}

impl GameReview {
    /// Reviews the player in `seat`.
    ///
    /// # Panics
    ///
    /// If the game has no such seat.
    pub fn new(
        replay: &Replay,
        seat: PlayerId,
        source: &GameSource,
    ) -> Result<Self, PositionError> {
        let (mut evaluation, mut early) = (Vec::new(), None);
        let log = GameLog::new(replay, |state| {
            evaluation.push(TurnEvaluation::of(state));
            if state.turn() as f32 >= rollouts::TAKEOVER * state.constants().max_turns as f32 {
                early.get_or_insert_with(|| state.clone());
            }
        })?;
        set_result(&mut evaluation, replay);
        let reviewer = Reviewer { log: &log, me: seat, economy: Economy::new(&log, seat) };
        let mut measurements = match reviewer.player().exit {
            Some(exit) => reviewer.exit(exit, &evaluation, source.error(seat).as_deref()),
            None => reviewer.measure(early.as_ref()),
        };
        measurements.iter_mut().flat_map(|it| &mut it.examples).for_each(|it| source.label(it));

        let results = &replay.game_statistics.player_statistics;
        let names: Vec<_> = replay.players.iter().map(|player| player.name.clone()).collect();
        let scores: Vec<_> = results.iter().map(|result| result.final_production).collect();
        Ok(Self {
            replay: source.replay.clone(),
            seat: seat.index(),
            ranks: results.iter().map(|result| result.rank).collect(),
            findings: finding::findings(&measurements, 1, scores[seat.index()] as f32),
            turning_points: turning_points::find(&log, &evaluation, seat, &names),
            notes: reviewer.notes(replay),
            source: source.clone(),
            names,
            scores,
            evaluation,
            measurements,
        })
    }

    /// Changes the [`GameSource::index`] of its examples.
    pub fn set_index(&mut self, index: usize) {
        let listed = self.findings.iter_mut().flat_map(|it| &mut it.examples);
        let measured = self.measurements.iter_mut().flat_map(|it| &mut it.examples);
        listed.chain(measured).for_each(|example| example.game = index);
    }
}

/// What measuring any fault of one player needs. The modules beside this one add the methods.
struct Reviewer<'a> {
    log: &'a GameLog,
    me: PlayerId,
    economy: Economy<'a>,
}

impl Reviewer<'_> {
    /// `early` is the position from which rollouts begin.
    fn measure(&self, early: Option<&State>) -> Vec<Measurement> {
        let time = TimeUse::of(self.log, self.me);
        let mut measurements = vec![self.self_collisions(), self.lost_trades(), self.fuel(&time)];
        measurements.extend(self.wasted_turns(&time).chain(self.missed_inspiration()));
        if !self.log.was_cut_short() {
            measurements.extend([self.cargo_afloat(), self.early_recall(), self.late_ships()]);
            let missing = match early.filter(|_| self.player().dropoffs.is_empty()) {
                Some(state) => self.dropoffs_by_rollouts(state),
                None => self.missing_dropoffs(),
            };
            measurements.extend([self.bad_dropoffs(), missing]);
            measurements.extend(self.too_few_ships());
        }
        measurements
    }

    fn notes(&self, replay: &Replay) -> Vec<String> {
        let unverified = replay.verify().err().map(|cause| {
            format!(
                "It cannot be re-simulated ({cause}). The review reads its frames unchecked, and \
                 the fuel, the costs and the chances assume today's rules."
            )
        });
        let cut_short = (self.log.was_cut_short() && self.player().exit.is_none()).then(|| {
            let turns = self.log.turns;
            format!(
                "It ended early, on turn {turns}, so purchases and the last return are not judged."
            )
        });
        unverified.into_iter().chain(cut_short).collect()
    }

    fn player(&self) -> &PlayerLog {
        &self.log.players[self.me.index()]
    }

    fn ship_price(&self) -> f32 {
        self.log.start.constants().new_entity_energy_cost as f32
    }

    fn last_spawn(&self) -> u32 {
        self.player().spawns.last().map_or(0, |&(turn, _)| turn)
    }
}
