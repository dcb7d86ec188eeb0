//! What a bot tells the registry about itself.

use std::sync::Arc;

use saltern_game::{PlayerId, State};
use saltern_models::{Weights, WeightsError};

use crate::{Bot, parameters::ParameterSet};

/// A built-in bot without weights.
pub(crate) trait Definition: Bot + 'static {
    const NAME: &str;
    /// See [`BuiltIn::revision`](crate::BuiltIn::revision).
    const REVISION: u32;
    const SUMMARY: &str;
    type Parameters: ParameterSet;

    /// The bot for one game, which begins in `state`.
    fn start(parameters: &Self::Parameters, state: &State, me: PlayerId) -> Self;
}

/// As [`Definition`], for a bot that has weights.
pub(crate) trait TrainedDefinition: Bot + 'static {
    const NAME: &str;
    const REVISION: u32;
    const SUMMARY: &str;
    /// The weights file that it ships with.
    const WEIGHTS: &[u8];
    type Parameters: ParameterSet;
    type Model: Send + Sync;

    fn model(weights: &Weights) -> Result<Self::Model, WeightsError>;

    /// Adds a further file to `model`, for a bot that has several networks.
    fn add_weights(_model: Self::Model, weights: &Weights) -> Result<Self::Model, WeightsError> {
        Self::model(weights)?;
        Err(WeightsError::repeated(weights.model()))
    }

    /// Whether `model` can play a game of this many players.
    fn plays(_model: &Self::Model, _players: usize) -> bool {
        true
    }

    fn start(
        parameters: &Self::Parameters,
        model: Arc<Self::Model>,
        state: &State,
        me: PlayerId,
    ) -> Self;
}
