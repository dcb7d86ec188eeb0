//! Fitting the model to recorded games, by Adam on the cross-entropy.

use fastrand::Rng;
use saltern_formats::{
    Recording,
    replay::{Rejection, Replay},
};
use saltern_game::{Command, Direction, Ship};

use super::{
    MoveModel,
    features::{Choices, Encoder, FEATURES},
    network::{BIAS, HIDDEN, OUTPUT, Weights, softmax},
};

const BATCH: usize = 64;
const FIRST_RATE: f32 = 0.01;
const LAST_RATE: f32 = 0.0003;
const ZERO: Weights = [[0.0; HIDDEN]; FEATURES + 2];

/// Moves that were made by ships with a choice and a foe within two steps.
#[derive(Clone, Debug, Default)]
pub struct Examples(Vec<(Choices, Direction)>);

impl Examples {
    /// Adds a random `share` of a game's moves, or none if the game does not re-simulate.
    pub fn add(&mut self, replay: &Replay, share: f32) -> Result<(), Rejection> {
        let recording = Recording::from_replay(replay)?;
        let mut cursor = recording.seek(1);
        let mut encoder = Encoder::new(cursor.state());
        let (mut found, mut dice) = (Vec::new(), Rng::with_seed(replay.map_generator_seed.into()));
        loop {
            let state = cursor.state();
            encoder.follow(state);
            let near = |ship: &Ship| {
                encoder.neighbours(state, ship).any(|other| other.owner != ship.owner)
            };
            let chosen = state
                .ships()
                .filter(|ship| dice.f32() < share && state.can_move(ship) && near(ship));
            let seen: Vec<_> = chosen.map(|ship| (*ship, encoder.encode(state, ship))).collect();
            if !cursor.advance() {
                self.0.append(&mut found);
                return Ok(());
            }
            for (ship, choices) in seen {
                let order = cursor.orders()[ship.owner.index()]
                    .iter()
                    .find(|order| order.ship() == Some(ship.id));
                found.push((
                    choices,
                    if let Some(Command::Move(_, way)) = order { *way } else { Direction::Still },
                ));
            }
        }
    }

    /// How many moves there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// How well `model` predicts these moves.
    pub fn fit(&self, model: &MoveModel) -> Fit {
        let (mut loss, mut hits, mut counts) = (0.0, 0, [0u32; 5]);
        for (choices, made) in &self.0 {
            let chances = softmax(model.scores(choices));
            loss -= f64::from(chances[*made as usize].max(f32::MIN_POSITIVE)).ln();
            hits += u32::from(
                chances.iter().filter(|&&chance| chance >= chances[*made as usize]).count() == 1,
            );
            counts[*made as usize] += 1;
        }
        let (total, commonest) =
            (self.count().max(1) as f64, counts.into_iter().max().unwrap_or(0));
        Fit {
            loss: loss / total,
            accuracy: f64::from(hits) / total,
            commonest: f64::from(commonest) / total,
        }
    }
}

/// How well a model predicts some moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The mean cross-entropy, in nats. Even chances give 1.61.
    pub loss: f64,
    /// The share of moves that it thought likeliest.
    pub accuracy: f64,
    /// The accuracy of always naming the commonest move.
    pub commonest: f64,
}

/// A model being fitted.
#[derive(Clone, Debug)]
pub struct Trainer {
    model: MoveModel,
    momentum: Weights,
    variance: Weights,
    steps: i32,
    dice: Rng,
}

impl Trainer {
    /// A model with random weights.
    pub fn new(seed: u64) -> Self {
        let mut dice = Rng::with_seed(seed);
        let weights = ZERO.map(|row| row.map(|_| (dice.f32() - 0.5) * 0.8));
        Self { model: MoveModel { weights }, momentum: ZERO, variance: ZERO, steps: 0, dice }
    }

    /// The model so far.
    pub fn model(&self) -> &MoveModel {
        &self.model
    }

    /// One pass over `examples`. The rate falls as `progress` goes from 0 to 1.
    pub fn epoch(&mut self, examples: &Examples, progress: f32) {
        let mut order: Vec<_> = examples.0.iter().collect();
        self.dice.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            let mut gradient = ZERO;
            batch
                .iter()
                .for_each(|(choices, made)| self.add_gradient(choices, *made, &mut gradient));
            self.descend(&gradient, FIRST_RATE * (LAST_RATE / FIRST_RATE).powf(progress));
        }
    }

    fn add_gradient(&self, choices: &Choices, made: Direction, gradient: &mut Weights) {
        let hidden = choices.each_ref().map(|features| self.model.hidden(features));
        let mut errors = softmax(hidden.each_ref().map(|units| self.model.score(units)));
        errors[made as usize] -= 1.0;
        for ((features, units), error) in choices.iter().zip(&hidden).zip(errors) {
            let output = &self.model.weights[OUTPUT];
            let blame: [f32; HIDDEN] =
                std::array::from_fn(
                    |unit| if units[unit] > 0.0 { error * output[unit] } else { 0.0 },
                );
            for (row, &feature) in features.iter().enumerate() {
                add_scaled(&mut gradient[row], &blame, feature);
            }
            add_scaled(&mut gradient[BIAS], &blame, 1.0);
            add_scaled(&mut gradient[OUTPUT], units, error);
        }
    }

    /// Adam (Kingma and Ba, 2015), with its usual decay rates.
    fn descend(&mut self, gradient: &Weights, rate: f32) {
        self.steps = self.steps.saturating_add(1);
        let rate =
            rate * (1.0 - 0.999_f32.powi(self.steps)).sqrt() / (1.0 - 0.9_f32.powi(self.steps));
        let moments =
            self.momentum.as_flattened_mut().iter_mut().zip(self.variance.as_flattened_mut());
        let weights = self.model.weights.as_flattened_mut().iter_mut().zip(gradient.as_flattened());
        for ((weight, slope), (momentum, variance)) in weights.zip(moments) {
            *momentum += 0.1 * (slope - *momentum);
            *variance += 0.001 * (slope * slope - *variance);
            *weight -= rate * *momentum / (variance.sqrt() + 1e-8);
        }
    }
}

fn add_scaled(sums: &mut [f32; HIDDEN], values: &[f32; HIDDEN], scale: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}
