//! `svm`: a support vector machine chooses where to mine, and a rule sends a full ship home.

use std::sync::Arc;

use saltern_game::{Direction, Halite, PlayerId, Ship, State};
use saltern_models::{Weights, WeightsError, svm::Svm};

use super::{ReturnState, ShipPolicy, SingleShip};
use crate::{definition::TrainedDefinition, view::PlayerView};

parameters! {
    /// The one rule of `svm`.
    pub(crate) struct Parameters {
        /// The ship returns with this much cargo, in thousandths of a hold.
        full_cargo: Halite = 1000, 0..=1000;
    }
}

pub(crate) type SvmBot = SingleShip<SvmPolicy>;

#[derive(Clone)]
pub(crate) struct SvmPolicy {
    machine: Arc<Svm>,
    full_cargo: Halite,
    returning: ReturnState,
}

impl TrainedDefinition for SvmBot {
    const NAME: &str = "svm";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: a support vector machine that imitates teccles";
    const WEIGHTS: &[u8] = include_bytes!("../../data/svm.safetensors");
    type Parameters = Parameters;
    type Model = Svm;

    fn model(weights: &Weights) -> Result<Svm, WeightsError> {
        Svm::new(weights)
    }

    fn start(parameters: &Parameters, machine: Arc<Svm>, _: &State, me: PlayerId) -> Self {
        let full_cargo = parameters.full_cargo;
        Self { me, policy: SvmPolicy { machine, full_cargo, returning: ReturnState::default() } }
    }
}

impl ShipPolicy for SvmPolicy {
    fn choose_move(&mut self, view: PlayerView<'_>, ship: &Ship) -> Direction {
        match self.returning.step(view, ship, view.load(ship) >= self.full_cargo) {
            Some(way) => way,
            None if view.state.can_move(ship) => self.machine.choose(view.state, ship),
            None => Direction::Still,
        }
    }

    fn describe(&self) -> String {
        self.returning.describe()
    }
}
