//! The chances of the players through a game.

use saltern_formats::replay::Replay;
use saltern_game::{Halite, State};
use saltern_models::value::{Evaluation, ValueModel};
use serde::Serialize;

use crate::{PositionError, positions::positions};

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
    /// Evaluates a position with the shipped model.
    pub fn of(state: &State) -> Self {
        let Evaluation { win_chance, score } = ValueModel::shipped().evaluate(state);
        let score = score.iter().map(|score| score.round() as Halite).collect();
        Self { turn: state.turn(), win_chance, score }
    }
}

/// The evaluation before each turn of a replay of any engine, and then its result.
pub fn evaluate_game(replay: &Replay) -> Result<Vec<TurnEvaluation>, PositionError> {
    let turns = positions(replay).map(|state| Ok(TurnEvaluation::of(&state?)));
    let mut evaluation = turns.collect::<Result<Vec<_>, _>>()?;
    set_result(&mut evaluation, replay);
    Ok(evaluation)
}

/// Makes the last entry the recorded result, which also knows ties and early endings.
pub(crate) fn set_result(evaluation: &mut [TurnEvaluation], replay: &Replay) {
    let results = replay.game_statistics.player_statistics.iter();
    if let Some(last) = evaluation.last_mut() {
        (last.win_chance, last.score) =
            results.map(|it| (f32::from(it.rank == 1), it.final_production)).unzip();
    }
}
