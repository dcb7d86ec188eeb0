//! Fitting the evaluation to the results of games.

use fastrand::Rng;
use libm::{expf, logf, powf, tanhf};
use saltern_game::{Halite, State};
use saltern_models::{
    network::Mlp,
    value::{
        Encoding, Evaluation, FEATURES, OUTPUTS, Prediction, ValueModel, encode, mean_of_able,
    },
};

use crate::network::{self, Adam};

const LAYERS: [usize; 4] = [FEATURES, 32, 16, OUTPUTS];
/// One fit learns some accidents of its games, and the mean of several fewer.
const MEMBERS: u64 = 4;
const BATCH: usize = 64;
const FIRST_RATE: f32 = 0.003;
const LAST_RATE: f32 = 0.0001;

/// A position, and how its game ended.
#[derive(Clone, Debug)]
pub struct ValueExample {
    encoding: Encoding,
    able: Vec<bool>,
    winner: usize,
    /// The logarithms of the final scores. There are none if the game was cut short.
    log_scores: Option<Vec<f32>>,
}

impl ValueExample {
    /// A position whose game has yet to end.
    pub fn new(state: &State) -> Self {
        let able = state.player_ids().map(|id| state.is_able(id)).collect();
        Self { encoding: encode(state), able, winner: 0, log_scores: None }
    }

    /// Adds the winner's seat and, if the game went on to its last turn, the scores.
    pub fn set_result(&mut self, winner: usize, scores: Option<&[Halite]>) {
        let logarithm = |&score: &Halite| logf(score.max(1000) as f32);
        self.winner = winner;
        self.log_scores = scores.map(|scores| scores.iter().map(logarithm).collect());
    }

    /// With more than two players, each pair of them as a duel, which the higher score wins.
    pub fn duels(&self) -> Vec<Self> {
        let Some(scores) = self.log_scores.as_ref().filter(|scores| scores.len() > 2) else {
            return Vec::new();
        };
        let pairs =
            (0..scores.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let duel = |seats: [usize; 2]| Self {
            encoding: self.encoding.duel(seats),
            able: vec![true; 2],
            winner: usize::from(scores[seats[1]] > scores[seats[0]]),
            log_scores: Some(seats.map(|seat| scores[seat]).into()),
        };
        pairs.filter(|seats| seats.iter().all(|&seat| self.able[seat])).map(duel).collect()
    }

    /// What `model` makes of the position.
    pub fn evaluate(&self, model: &ValueModel) -> Evaluation {
        model.predict(&self.encoding, &self.able)
    }

    /// Overwrites the network's outputs with the gradient of the loss, which has three terms: the
    /// cross-entropy of the winner, the logistic loss of each player's lead in score, and the gamma
    /// deviance of each score, whose minimum is the mean. A lead teaches far more than a bare win.
    fn differentiate(&self, outputs: &mut [f32]) {
        let Prediction { log_scores, sharpness, chances } =
            Prediction::new(outputs, &self.encoding.guesses, &self.able, 1.0);
        let expected: f32 =
            chances.iter().zip(&log_scores).map(|(chance, log_score)| chance * log_score).sum();
        let by_sharpness = (sharpness * (expected - log_scores[self.winner])).clamp(-5.0, 5.0);
        let errors: Vec<f32> = self.log_scores.as_ref().map_or_else(
            || vec![0.0; chances.len()],
            |results| {
                log_scores
                    .iter()
                    .zip(results)
                    .map(|(log_score, result)| log_score - result)
                    .collect()
            },
        );
        let shared_error = mean_of_able(errors.iter().copied(), &self.able);
        // Without the limit, the last turns of a game would outweigh all the others.
        let scale = sharpness.min(16.0);
        let lead_slopes = errors.iter().map(|error| tanhf(sharpness * (error - shared_error)));
        let shared_slope = mean_of_able(lead_slopes.clone(), &self.able);
        let rows = outputs.as_chunks_mut::<OUTPUTS>().0.iter_mut().zip(lead_slopes);
        for (seat, (row, lead_slope)) in rows.enumerate() {
            let by_winner = scale * (chances[seat] - f32::from(seat == self.winner));
            let by_lead = scale * (lead_slope - shared_slope);
            let by_score = scale * (1.0 - expf(-errors[seat])).max(-3.0);
            let slopes = [by_winner + by_lead + by_score, 2.0 * by_sharpness];
            *row = if self.able[seat] { slopes } else { [0.0; OUTPUTS] };
        }
    }
}

/// Fits a model in `epochs` passes over `examples`.
pub fn fit(examples: &[ValueExample], epochs: u32, seed: u64) -> ValueModel {
    let members =
        (0..MEMBERS).map(|member| fit_one(examples, epochs, seed.wrapping_mul(MEMBERS) + member));
    ValueModel(network::mean(&Vec::from_iter(members)))
}

fn fit_one(examples: &[ValueExample], epochs: u32, seed: u64) -> Mlp {
    let (mut adam, mut rng) = (Adam::new(network::random(&LAYERS, seed)), Rng::with_seed(seed));
    let mut order: Vec<_> =
        examples.iter().filter(|example| example.able[example.winner]).collect();
    for epoch in 0..epochs {
        let progress = epoch as f32 / (epochs - 1).max(1) as f32;
        let rate = FIRST_RATE * powf(LAST_RATE / FIRST_RATE, progress);
        rng.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            let rows: Vec<f32> =
                batch.iter().flat_map(|example| &example.encoding.rows).copied().collect();
            adam.step(&rows, rate, |mut outputs| {
                for example in batch {
                    let own;
                    (own, outputs) = outputs.split_at_mut(OUTPUTS * example.able.len());
                    example.differentiate(own);
                }
            });
        }
    }
    adam.network().clone()
}
