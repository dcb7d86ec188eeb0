//! The champion as `examples/train_champion` plays it.

use std::sync::Arc;

use saltern_game::{Command, PlayerId, State};
use saltern_models::moves::MoveModel;

use super::{
    Champion, Models,
    corrections::{Corrections, Decision, Exploration},
};
use crate::{Bot, BuiltIn, definition::TrainedDefinition, parameters::ParameterSet};

/// A champion that draws its moves at random around their corrected costs, and reports the draws.
pub struct Explorer(Champion);

/// What an [`Explorer`] did in one turn.
pub struct ExploredTurn {
    /// Its commands.
    pub commands: Vec<Command>,
    /// One for each ship that does not become a dropoff, by id.
    pub decisions: Vec<Decision>,
    /// The halite that trading a ship for an enemy's would cost it, cargo aside.
    pub trade_cost: f32,
    /// Whether it would spend more money on ships.
    pub wants_ship: bool,
}

impl Explorer {
    /// The bot for seat `me`, with the parameters of `champion`, whose `correction` must be 1.
    /// Without a `seed` it draws nothing, and still reports its positions.
    pub fn new(
        champion: &BuiltIn,
        corrections: Arc<Corrections>,
        state: &State,
        me: PlayerId,
        seed: Option<u64>,
    ) -> Self {
        let parameters = ParameterSet::for_game(champion.parameters(), state);
        let models = Arc::new(Models { moves: MoveModel::shipped(), corrections });
        let mut bot = Champion::start(&parameters, models, state, me);
        bot.corrector.exploration = Some(Exploration::new(seed));
        Self(bot)
    }

    /// As [`Bot::play`].
    pub fn play(&mut self, state: &State) -> ExploredTurn {
        let commands = self.0.play(state);
        let Exploration { decisions, trade_cost, wants_ship, .. } =
            self.0.corrector.exploration.as_mut().expect("`new` sets it");
        let decisions = std::mem::take(decisions);
        ExploredTurn { commands, decisions, trade_cost: *trade_cost, wants_ship: *wants_ship }
    }
}
