//! The champion's view of a turn, for steering some of another bot's ships.

use std::sync::Arc;

use saltern_game::{Cell, Command, PlayerId, State};
use saltern_tactics::MoveCosts;

use super::Champion;
use crate::{Parameter, definition::TrainedDefinition, parameters::ParameterSet};

/// What the champion would do in a turn, and why.
#[derive(Default)]
pub(crate) struct Appraisal {
    pub commands: Vec<Command>,
    /// One for each ship that does not become a dropoff, by id.
    pub ships: Vec<ShipAppraisal>,
    pub spawns: bool,
    /// Where it plans its next dropoff.
    pub site: Option<Cell>,
}

pub(crate) struct ShipAppraisal {
    /// The whole cost of each move, in halite.
    pub moves: MoveCosts,
    /// The part of each cost that is due to collisions. It is negative for a good attack.
    pub risks: [f32; 5],
    pub is_homebound: bool,
    pub target: Cell,
}

impl Champion {
    /// The champion with the shipped networks and these `parameters`.
    pub(crate) fn with_settings(parameters: &[Parameter], state: &State, me: PlayerId) -> Self {
        Self::start(&ParameterSet::for_game(parameters, state), Arc::default(), state, me)
    }

    /// Plays a turn, and also returns the costs behind its commands.
    pub(crate) fn appraise(&mut self, state: &State) -> Appraisal {
        let mut appraisal = Appraisal::default();
        let commands = self.play_watched(state, None, |fleet, costs, purchases, site| {
            let ships = fleet.iter().zip(costs).map(|(options, &moves)| ShipAppraisal {
                moves,
                risks: options.risks.map(|risk| risk.cost),
                is_homebound: options.intent.role.is_homebound(),
                target: options.intent.target,
            });
            appraisal.ships = ships.collect();
            (appraisal.spawns, appraisal.site) = (purchases.spawns, site);
        });
        Appraisal { commands, ..appraisal }
    }
}
