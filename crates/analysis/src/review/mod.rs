//! What a bot should mend next, and an estimate of what that is worth.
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
mod dropoffs;
mod economy;
mod exits;
mod fights;
mod finding;
mod gap;
mod habits;
mod mining;
mod opportunities;
mod player;
mod source;
mod spawns;
mod summary;
#[cfg(test)]
pub(crate) mod tests;
mod text;
mod turning_points;

pub use cause::FindingKind;
use economy::Economy;
use finding::Measurement;
pub use finding::{Example, Finding};
use gap::GameGap;
pub use gap::{Gap, LedgerDifference};
pub use habits::{Conduct, HabitDifference, Habits};
use opportunities::Opportunities;
pub use player::{PlayerChoice, PlayerCount};
use saltern_formats::replay::Replay;
use saltern_game::{Halite, PlayerId};
use serde::Serialize;
pub use source::GameSource;
pub use summary::{Review, ReviewTotals};
pub use text::{Text, excerpt, thousands};
pub use turning_points::TurningPoint;

use crate::{
    LedgerRecorder, PositionError,
    evaluation::{Evaluator, TurnEvaluation},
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
    #[serde(skip)]
    gap: GameGap,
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
        Ok(Self::of_seats(replay, &[seat], source)?.remove(0))
    }

    /// Reviews the players in `seats`, and goes through the game only once.
    ///
    /// # Panics
    ///
    /// If the game lacks one of the seats.
    pub fn of_seats(
        replay: &Replay,
        seats: &[PlayerId],
        source: &GameSource,
    ) -> Result<Vec<Self>, PositionError> {
        let mut evaluator = Evaluator::default();
        let mut missed: Vec<_> = seats.iter().map(|&seat| Opportunities::new(seat)).collect();
        let log = GameLog::new(replay, |state| {
            evaluator.add(state);
            missed.iter_mut().for_each(|missed| missed.add(state));
        })?;
        let evaluation = evaluator.finish(replay);
        let ledgers = LedgerRecorder::of_replay(replay).map(|recorder| recorder.ledgers().to_vec());
        let unverified = ledgers.as_ref().err().map(|cause| {
            format!(
                "It cannot be re-simulated ({cause}). The review reads its frames unchecked, and \
                 the fuel, the costs and the chances assume today's rules."
            )
        });
        let results = &replay.game_statistics.player_statistics;
        let names: Vec<_> = replay.players.iter().map(|player| player.name.clone()).collect();
        let scores: Vec<_> = results.iter().map(|result| result.final_production).collect();

        let review = |(&seat, missed): (&PlayerId, &Opportunities)| {
            let reviewer = Reviewer { log: &log, me: seat, economy: Economy::new(&log, seat) };
            let mut measurements = match reviewer.player().exit {
                Some(exit) => reviewer.exit(exit, &evaluation, source.error(replay, seat)),
                None => reviewer.measure(missed),
            };
            measurements.iter_mut().for_each(|measurement| reviewer.finish(measurement, source));
            Self {
                replay: source.replay.clone(),
                seat: seat.index(),
                names: names.clone(),
                ranks: results.iter().map(|result| result.rank).collect(),
                scores: scores.clone(),
                findings: finding::findings(&measurements, 1, scores[seat.index()] as f32),
                turning_points: turning_points::find(&log, &evaluation, seat, &names),
                notes: reviewer.early_end().into_iter().chain(unverified.clone()).collect(),
                evaluation: evaluation.clone(),
                source: source.clone(),
                gap: GameGap::new(replay, seat, ledgers.as_ref().ok().cloned()),
                measurements,
            }
        };
        Ok(seats.iter().zip(&missed).map(review).collect())
    }

    /// Changes the [`GameSource::index`] of its examples.
    pub fn set_index(&mut self, index: usize) {
        let listed = self.findings.iter_mut().flat_map(|finding| &mut finding.examples);
        let measured = self.measurements.iter_mut().flat_map(|cause| &mut cause.examples);
        listed.chain(measured).for_each(|example| example.game = index);
    }

    /// See [`has_won`].
    pub fn has_won(&self) -> bool {
        has_won(
            &Vec::from_iter(self.ranks.iter().copied().zip(self.scores.iter().copied())),
            self.seat,
        )
    }
}

/// Whether `seat` came first among several players, given each one's rank and score, and no other has
/// the same score. The engine ranks even a tie.
pub fn has_won(results: &[(u32, Halite)], seat: usize) -> bool {
    let (rank, score) = results[seat];
    rank == 1 && results.len() > 1 && results.iter().filter(|other| other.1 == score).count() == 1
}

/// What measuring any fault of one player needs. The modules beside this one add the methods.
struct Reviewer<'a> {
    log: &'a GameLog,
    me: PlayerId,
    economy: Economy<'a>,
}

impl Reviewer<'_> {
    fn measure(&self, missed: &Opportunities) -> Vec<Measurement> {
        let time = TimeUse::of(self.log, self.me);
        let mut measurements = vec![self.self_collisions(), self.lost_trades(), self.attrition()];
        measurements.extend([
            self.missed_attacks(&missed.attacks),
            self.missed_inspiration(&missed.inspiration),
        ]);
        measurements.extend(self.wasted_turns(&time).chain([self.fuel(&time)]));
        if reached_its_end(self.log) {
            measurements.extend(self.cargo_afloat());
            measurements.extend([self.early_recall(), self.late_ships()]);
            measurements.extend([self.bad_dropoffs(), self.missing_dropoffs()]);
            measurements.extend(self.too_few_ships());
        }
        measurements.iter_mut().for_each(Measurement::weigh);
        measurements
    }

    /// Limits the cost, and tells the examples their game.
    fn finish(&self, measurement: &mut Measurement, source: &GameSource) {
        measurement.cost = measurement.cost.min(self.highest_cost());
        for example in &mut measurement.examples {
            example.ship = example.ship.filter(|&ship| self.has_ship(ship, example.turn));
            source.label(example);
        }
    }

    fn early_end(&self) -> Option<String> {
        let (turns, limit) = (self.log.turns, self.log.start.constants().max_turns);
        (!reached_its_end(self.log) && self.player().exit.is_none()).then(|| {
            format!("It ended early, on turn {turns} of {limit}, so purchases and the last return are not judged.")
        })
    }

    /// No fault costs more than the map's halite and what the player began with.
    fn highest_cost(&self) -> f32 {
        let player = self.log.start.player(self.me);
        (self.log.start.halite_left() + player.bank + player.cargo()) as f32
    }

    /// Whether `show` finds the player's ship before `turn`. One that is bought or captured then is not there.
    fn has_ship(&self, id: i64, turn: u32) -> bool {
        let ship = self.player().ships.iter().find(|ship| ship.id.0 == id);
        ship.and_then(|ship| ship.turns.first()).is_some_and(|first| first.turn <= turn)
    }

    fn player(&self) -> &PlayerLog {
        &self.log.players[self.me.index()]
    }

    fn last_spawn(&self) -> u32 {
        self.player().spawns.last().map_or(0, |&(turn, _)| turn)
    }
}

/// Whether the game went on to its last turn.
fn reached_its_end(log: &GameLog) -> bool {
    log.turns >= log.start.constants().max_turns
}
