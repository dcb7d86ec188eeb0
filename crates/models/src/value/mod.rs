//! The evaluation of a position: each player's chance of coming first, and its expected score.
//!
//! One small network reads a row for each player. It corrects a first guess at the player's score,
//! and says how much a lead in that score counts at this stage. The chances are a softmax of the two.
//!
//! ```
//! use saltern_game::{Setup, State};
//! use saltern_models::value::ValueModel;
//!
//! let evaluation = ValueModel::shipped().evaluate(&State::new(Setup::standard(32, 2, 7)?)?);
//! assert!((evaluation.win_chance[0] - 0.5).abs() < 0.05);
//! # Ok::<(), saltern_game::SetupError>(())
//! ```

mod features;
mod regions;

use std::sync::LazyLock;

use features::ENCODER;
pub use features::{Encoding, FEATURES, encode};
use libm::expf;
pub use regions::{Fleet, Regions};
use saltern_formats::output::Kind;
use saltern_game::State;

use crate::{Weights, WeightsError, network::Mlp};

const MODEL: &str = "value";
/// For each player: the correction to the logarithm of its score, and the logarithm of sharpness.
pub const OUTPUTS: usize = 2;
/// A fit is too sure of games that it has not seen, so log odds are multiplied by this. It was
/// chosen by cross-validation on real games of four.
const CONFIDENCE: f32 = 0.75;

/// What to expect from a position, by seat.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// The chances of coming first, which add up to 1.
    pub win_chance: Vec<f32>,
    /// The expected final scores.
    pub score: Vec<f32>,
}

/// The network that evaluates positions.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueModel(pub Mlp);

impl ValueModel {
    /// Its file of weights, as an output.
    pub const OUTPUT: Kind = Kind {
        name: "value model",
        recognises: |head| {
            Weights::from_bytes(head).is_ok_and(|weights| Self::new(&weights).is_ok())
        },
    };

    /// The model that Saltern ships with.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<ValueModel> = LazyLock::new(|| {
            let weights = Weights::from_bytes(include_bytes!("../../data/value.safetensors"));
            weights.and_then(|weights| ValueModel::new(&weights)).expect("a test reads it")
        });
        &SHIPPED
    }

    /// The model in a file of weights.
    pub fn new(weights: &Weights) -> Result<Self, WeightsError> {
        weights.check(MODEL, &[ENCODER])?;
        Mlp::read(weights, FEATURES, OUTPUTS).map(Self)
    }

    /// Its file of weights, with an account of its `training`.
    pub fn to_weights(&self, training: serde_json::Value) -> Weights {
        self.0.store(Weights::new(MODEL, ENCODER, training))
    }

    /// Evaluates a position. A player with no ship and too little for one has no chance and no score.
    pub fn evaluate(&self, state: &State) -> Evaluation {
        let able: Vec<bool> = state.player_ids().map(|id| state.is_able(id)).collect();
        if state.turns_left() > 0 && able.contains(&true) {
            return self.predict(&features::encode(state), &able);
        }
        let banks = state.players().iter().zip(&able);
        let score: Vec<_> =
            banks.map(|(player, &able)| f32::from(able) * player.bank as f32).collect();
        let best = score.iter().copied().fold(0.0, f32::max);
        let leaders = score.iter().filter(|&&score| score == best).count() as f32;
        let win_chance = score.iter().map(|&score| f32::from(score == best) / leaders).collect();
        Evaluation { win_chance, score }
    }

    /// Evaluates an encoded position. `able` says which players are still in the game.
    pub fn predict(&self, encoding: &Encoding, able: &[bool]) -> Evaluation {
        let prediction =
            Prediction::new(&self.0.forward(&encoding.rows), &encoding.guesses, able, CONFIDENCE);
        let scores = prediction.log_scores.iter().zip(able);
        let score = scores.map(|(&score, &able)| f32::from(able) * expf(score)).collect();
        Evaluation { win_chance: prediction.chances, score }
    }
}

/// What the network's outputs for one position mean.
pub struct Prediction {
    /// The logarithms of the expected scores.
    pub log_scores: Vec<f32>,
    /// What a difference in `log_scores` is multiplied by to give log odds.
    pub sharpness: f32,
    /// The chances of coming first.
    pub chances: Vec<f32>,
}

impl Prediction {
    /// `confidence` multiplies the log odds.
    pub fn new(outputs: &[f32], guesses: &[f32], able: &[bool], confidence: f32) -> Self {
        let rows = outputs.as_chunks::<OUTPUTS>().0;
        let corrected =
            rows.iter().zip(guesses).map(|(row, guess)| guess + row[0].clamp(-6.0, 6.0));
        let log_scores: Vec<f32> = corrected.collect();
        let sharpness =
            confidence * 8.0 * expf(mean_of_able(rows.iter().map(|row| row[1]), able).min(5.0));
        let logits = log_scores.iter().zip(able);
        let logits = logits
            .map(|(log_score, &able)| if able { sharpness * log_score } else { f32::NEG_INFINITY });
        let highest = logits.clone().fold(f32::MIN, f32::max);
        let odds: Vec<f32> = logits.map(|logit| expf(logit - highest)).collect();
        let total: f32 = odds.iter().sum();
        Self { log_scores, sharpness, chances: odds.iter().map(|odds| odds / total).collect() }
    }
}

/// The mean of the values of the players who are `able`.
pub fn mean_of_able(values: impl Iterator<Item = f32>, able: &[bool]) -> f32 {
    let sum: f32 = values.zip(able).filter(|(_, able)| **able).map(|(value, _)| value).sum();
    sum / able.iter().filter(|able| **able).count().max(1) as f32
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    fn evaluate(turn: u32, banks: [i64; 2]) -> Evaluation {
        let mut setup = Setup::drawn_on(32, 32, 100, "A a a a a . . . . . . . b b b b B");
        setup.turn = turn;
        setup.players.iter_mut().zip(banks).for_each(|(player, bank)| player.bank = bank);
        ValueModel::shipped().evaluate(&setup.into_state())
    }

    #[test]
    fn a_lead_counts_for_more_as_the_end_nears() {
        let [early, late, end] = [150, 390, 401].map(|turn| evaluate(turn, [24_000, 20_000]));
        assert!(0.5 < early.win_chance[0] && early.win_chance[0] < late.win_chance[0]);
        assert!(late.win_chance[0] > 0.9 && (late.score[0] - 24_000.0).abs() < 2500.0, "{late:?}");
        assert_eq!((end.win_chance, end.score), (vec![1.0, 0.0], vec![24_000.0, 20_000.0]));
    }

    #[test]
    fn two_seats_of_a_duel_are_that_duel() {
        let state = Setup::drawn_on(32, 32, 100, "A a:300 a . b B").into_state();
        let encoding = features::encode(&state);
        assert_eq!(encoding.duel([0, 1]).rows, encoding.rows);
        assert_eq!(encoding.duel([1, 0]).rows[..FEATURES], encoding.rows[FEATURES..]);
    }

    #[test]
    fn a_player_who_is_out_has_nothing_and_one_alone_wins() {
        let mut setup = Setup::drawn_on(8, 8, 100, "A a B");
        setup.players[1].bank = 999;
        let evaluation = ValueModel::shipped().evaluate(&setup.into_state());
        assert_eq!((evaluation.win_chance, evaluation.score[1]), (vec![1.0, 0.0], 0.0));
        let alone = ValueModel::shipped().evaluate(&Setup::drawn("A").into_state());
        assert!(alone.win_chance == [1.0] && alone.score[0].is_finite());
    }
}
