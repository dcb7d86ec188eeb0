//! The settings of a fit, and its results.

use serde::{Deserialize, Serialize};

/// What a machine is fitted to, and how.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// The players to imitate. Without any, each game's winner.
    pub teachers: Vec<String>,
    /// The games to train on.
    pub games: u32,
    /// The turns to use from the start of each.
    pub turns: u32,
    /// The moves to draw from them.
    pub moves: u32,
    /// The cost of an error, C.
    pub cost: f64,
    /// The kernel is exp(-`gamma` × distance²).
    pub gamma: f64,
    /// How much all the stays weigh, beside all the moves in one direction.
    pub stay_weight: f64,
    /// The seed of the draw.
    pub seed: u64,
}

/// A point on the learning curve, measured on the held-out moves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stage {
    /// The moves that the machine was fitted to.
    pub moves: usize,
    /// How many of them it keeps.
    pub support_vectors: usize,
    /// The share of moves that it gets right.
    pub accuracy: f64,
    /// The mean of that share over the kinds of move. Any constant answer gets a fifth.
    pub balanced_accuracy: f64,
}
