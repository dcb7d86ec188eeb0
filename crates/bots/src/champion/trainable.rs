//! The champion, opened to a trainer.

use std::sync::Arc;

use saltern_game::{Command, PlayerId, State};

use super::{Champion, Networks, corrections::Explorer};
use crate::{Parameter, definition::TrainedDefinition, parameters::ParameterSet};

/// A champion that lets an [`Explorer`] see and change the costs of its moves.
pub struct Trainable(Champion);

impl Trainable {
    /// The bot for seat `me`. `parameters` are the champion's, with a `correction` above 0.
    pub fn new(parameters: &[Parameter], networks: Networks, state: &State, me: PlayerId) -> Self {
        let parameters = ParameterSet::for_game(parameters, state);
        Self(Champion::start(&parameters, Arc::new(networks), state, me))
    }

    /// As [`Bot::play`](crate::Bot::play).
    pub fn play(&mut self, state: &State, explorer: Option<&mut dyn Explorer>) -> Vec<Command> {
        self.0.play_watched(state, explorer, |_, _, _, _| {})
    }
}
