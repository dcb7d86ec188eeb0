//! `fleet`: a small network for each ship, which learned by reinforcement. `docs/fleet.md` explains it.

use std::sync::Arc;

use saltern_game::{PlayerId, State};
use saltern_models::{
    Weights, WeightsError,
    fleet::{Policy, PolicyBot},
};

use crate::definition::TrainedDefinition;

parameters! {
    /// The rules of `fleet` are in its weights file.
    pub(crate) struct Parameters {}
}

impl TrainedDefinition for PolicyBot {
    const NAME: &str = "fleet";
    const REVISION: u32 = 3;
    const SUMMARY: &str = "A small network for each ship, which learned by reinforcement alone";
    const WEIGHTS: &[u8] = include_bytes!("../data/fleet.safetensors");
    type Parameters = Parameters;
    type Model = Policy;

    fn model(weights: &Weights) -> Result<Policy, WeightsError> {
        Policy::new(weights)
    }

    fn plays(policy: &Policy, players: usize) -> bool {
        policy.plays(players)
    }

    fn start(_: &Parameters, policy: Arc<Policy>, state: &State, me: PlayerId) -> Self {
        Self::new(policy, state, me)
    }
}
