//! The chances of the players through a game.

mod position;
#[cfg(test)]
mod tests;

use saltern_formats::{
    replay::Replay,
    timeline::{Playback, PositionError},
};
use saltern_game::{Halite, State};
use saltern_models::value::Evaluation;
use serde::Serialize;

/// The share of the way from the last turn's evaluation to the position's own that one turn goes,
/// and the share after a turn in which a ship was lost.
const QUIET_STEP: f32 = 0.12;
const EVENTFUL_STEP: f32 = 0.6;
/// The same share for the slow mean that follows the smoothed evaluation, and shows its trend.
const SLOW_STEP: f32 = 0.03;
/// With this many turns left the share is 1. It falls in proportion before that.
const LAST_TURNS: f32 = 3.0;
/// Until the last [`ENDING`] turns, about this many of a game's positions are evaluated afresh.
const SAMPLES: u32 = 130;
const ENDING: u32 = 40;

/// What to expect before one turn of a game.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TurnEvaluation {
    /// The coming turn, from 1. The result of the game has the turn after the last.
    pub turn: u32,
    /// By seat, the chance of coming first.
    pub win_chance: Vec<f32>,
    /// By seat, the expected final score.
    pub score: Vec<Halite>,
}

impl TurnEvaluation {
    /// Evaluates a position by itself. [`evaluate_game`] is steadier, since it knows the turns before.
    pub fn of(state: &State) -> Self {
        let evaluation = position::evaluate(state);
        Self::new(state, &evaluation, &evaluation)
    }

    fn new(state: &State, evaluation: &Evaluation, slow: &Evaluation) -> Self {
        let score = evaluation.score.iter().map(|score| score.round() as Halite).collect();
        Self {
            turn: state.turn(),
            win_chance: position::sharpened(&evaluation.win_chance, &slow.win_chance),
            score,
        }
    }
}

/// Evaluates the positions of one game, in order. A single position's evaluation swings with
/// passing details, such as which ships are inspired, so each turn only moves towards it.
#[derive(Default)]
pub(crate) struct Evaluator {
    turns: Vec<TurnEvaluation>,
    /// The latest position's own evaluation, the smoothed one, and the slow mean of that.
    latest: Option<[Evaluation; 3]>,
    ships: usize,
    able: usize,
    is_over: bool,
}

impl Evaluator {
    pub fn add(&mut self, state: &State) {
        let (ships, able) =
            (state.ships().count(), state.player_ids().filter(|&id| state.is_able(id)).count());
        let stride = (state.constants().max_turns / SAMPLES).max(1);
        let is_due = state.turn().is_multiple_of(stride) || state.turns_left() <= ENDING;
        let [own, smooth, slow] = match self.latest.take().filter(|_| able == self.able) {
            None => [(); 3].map(|()| position::evaluate(state)),
            Some([own, mut smooth, mut slow]) => {
                let own = if is_due { position::evaluate(state) } else { own };
                let step = if ships < self.ships { EVENTFUL_STEP } else { QUIET_STEP };
                let ending = LAST_TURNS / state.turns_left() as f32;
                position::blend(&mut smooth, &own, ending.clamp(step, 1.0));
                position::blend(&mut slow, &smooth, ending.clamp(SLOW_STEP, 1.0));
                [own, smooth, slow]
            }
        };
        self.turns.push(TurnEvaluation::new(state, &smooth, &slow));
        self.latest = Some([own, smooth, slow]);
        (self.ships, self.able) = (ships, able);
        self.is_over = state.turns_left() == 0 || able < 2 || state.halite_left() == 0;
    }

    /// Unless the game was broken off, the last entry becomes the recorded result.
    pub fn finish(mut self, replay: &Replay) -> Vec<TurnEvaluation> {
        let results = replay.game_statistics.player_statistics.iter();
        if let Some(last) = self.turns.last_mut().filter(|_| self.is_over) {
            (last.win_chance, last.score) = results
                .map(|result| (f32::from(result.rank == 1), result.final_production))
                .unzip();
        }
        self.turns
    }
}

/// The evaluation before each turn of a replay of any engine, and then its result.
pub fn evaluate_game(replay: &Replay) -> Result<Vec<TurnEvaluation>, PositionError> {
    let (mut evaluator, mut playback) = (Evaluator::default(), Playback::new(replay)?);
    loop {
        evaluator.add(playback.state());
        if !playback.advance()? {
            return Ok(evaluator.finish(replay));
        }
    }
}
