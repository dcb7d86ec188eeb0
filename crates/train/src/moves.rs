//! Fitting the champion's model of enemy moves to recorded games, by Adam on the cross-entropy.

use fastrand::Rng;
use saltern_formats::{
    Recording,
    replay::{Rejection, Replay},
};
use saltern_game::{Command, Direction, Ship};
use saltern_models::{
    Weights,
    moves::{FEATURES, MoveEncoder, MoveFeatures, MoveModel},
    network::softmax,
};
use serde::Serialize;
use serde_json::json;

use crate::network::{Adam, random};

const HIDDEN: usize = 32;
const BATCH: usize = 64;
const FIRST_RATE: f32 = 0.01;
const LAST_RATE: f32 = 0.0003;
/// One game in this many is held out, whole, to judge the model.
const HELD_OUT: usize = 8;

/// A move by a ship that had the fuel to choose, and an enemy within two steps.
type Example = (MoveFeatures, Direction);

/// How a model is fitted.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MoveTrainingSettings {
    /// The passes over the moves.
    pub epochs: u32,
    /// The percentage of the moves to use.
    pub percent: u8,
    /// The seed of the first weights and of the shuffles.
    pub seed: u64,
}

/// What a model was fitted to, and how well it predicts the held-out moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The games, with those held out.
    pub games: usize,
    /// The moves that it learned from.
    pub training_moves: usize,
    /// The moves that judge it.
    pub held_out_moves: usize,
    /// The mean cross-entropy, in nats. Even chances give 1.61.
    pub loss: f64,
    /// The share of moves that it thought likeliest.
    pub accuracy: f64,
    /// The accuracy of always naming the commonest move.
    pub commonest_move: f64,
}

/// A model being fitted. Add games, and then take its epochs.
#[derive(Clone, Debug)]
pub struct MoveTraining {
    settings: MoveTrainingSettings,
    games: usize,
    training: Vec<Example>,
    held_out: Vec<Example>,
}

impl MoveTraining {
    /// A training without games.
    pub fn new(settings: MoveTrainingSettings) -> Self {
        Self { settings, games: 0, training: Vec::new(), held_out: Vec::new() }
    }

    /// Adds a game's moves, or none if the game does not re-simulate.
    pub fn add(&mut self, replay: &Replay) -> Result<(), Rejection> {
        let found = examples(replay, f32::from(self.settings.percent) / 100.0)?;
        let is_held_out = self.games % HELD_OUT == 1;
        if is_held_out { &mut self.held_out } else { &mut self.training }.extend(found);
        self.games += 1;
        Ok(())
    }

    /// The weights and their score after each pass, or why the games are too few.
    pub fn epochs(&self) -> Result<impl Iterator<Item = (Weights, Score)>, &'static str> {
        if self.training.is_empty() || self.held_out.is_empty() {
            return Err(
                "training needs at least two replays in which ships of different players come close",
            );
        }
        let MoveTrainingSettings { epochs, seed, .. } = self.settings;
        let (mut adam, mut rng) =
            (Adam::new(random(&[FEATURES, HIDDEN, 1], seed)), Rng::with_seed(seed));
        let mut order: Vec<_> = self.training.iter().collect();
        Ok((0..epochs).map(move |epoch| {
            let progress = epoch as f32 / (epochs - 1).max(1) as f32;
            let rate = FIRST_RATE * libm::powf(LAST_RATE / FIRST_RATE, progress);
            rng.shuffle(&mut order);
            order.chunks(BATCH).for_each(|batch| learn(&mut adam, batch, rate));
            let score = self.score(&adam);
            let record = json!({ "settings": self.settings, "score": score });
            (adam.network().store(MoveModel::empty_file(record)), score)
        }))
    }

    fn score(&self, adam: &Adam) -> Score {
        let (mut loss, mut hits, mut counts) = (0.0, 0, [0u32; 5]);
        for (features, made) in &self.held_out {
            let logits = adam.network().forward(features.as_flattened());
            let (chances, made) = (softmax::<5>(logits.as_chunks().0[0]), *made as usize);
            loss -= libm::log(chances[made].max(f32::MIN_POSITIVE).into());
            hits +=
                u32::from(chances.iter().filter(|&&chance| chance >= chances[made]).count() == 1);
            counts[made] += 1;
        }
        let total = self.held_out.len() as f64;
        Score {
            games: self.games,
            training_moves: self.training.len(),
            held_out_moves: self.held_out.len(),
            loss: loss / total,
            accuracy: f64::from(hits) / total,
            commonest_move: f64::from(counts.into_iter().fold(0, u32::max)) / total,
        }
    }
}

fn learn(adam: &mut Adam, batch: &[&Example], rate: f32) {
    let features: Vec<_> = batch.iter().map(|example| example.0).collect();
    adam.step(features.as_flattened().as_flattened(), rate, |logits| {
        for (logits, (_, made)) in logits.as_chunks_mut::<5>().0.iter_mut().zip(batch) {
            *logits = softmax(*logits);
            logits[*made as usize] -= 1.0;
        }
    });
}

/// A random `share` of a game's moves.
fn examples(replay: &Replay, share: f32) -> Result<Vec<Example>, Rejection> {
    let recording = Recording::from_replay(replay)?;
    let mut cursor = recording.seek(1);
    let mut encoder = MoveEncoder::new(cursor.state());
    let (mut found, mut rng) = (Vec::new(), Rng::with_seed(replay.map_generator_seed.into()));
    loop {
        let state = cursor.state();
        encoder.follow(state);
        let near =
            |ship: &Ship| encoder.neighbours(state, ship).any(|other| other.owner != ship.owner);
        let chosen =
            state.ships().filter(|ship| rng.f32() < share && state.can_move(ship) && near(ship));
        let seen: Vec<_> = chosen.map(|ship| (*ship, encoder.encode(state, ship))).collect();
        if !cursor.advance() {
            return Ok(found);
        }
        for (ship, features) in seen {
            let mut orders = cursor.orders()[ship.owner.index()].iter();
            found.push(match orders.find(|order| order.ship() == Some(ship.id)) {
                Some(&Command::Move(_, way)) => (features, way),
                _ => (features, Direction::Still),
            });
        }
    }
}
