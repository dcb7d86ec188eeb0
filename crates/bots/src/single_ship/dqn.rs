//! `dqn`: the ship takes the action with the highest Q-value. No rule sends it home.

use std::sync::Arc;

use saltern_game::{Direction, PlayerId, Ship, State};
use saltern_models::{Weights, WeightsError, ship::QNetwork};

use super::{ShipPolicy, SingleShip};
use crate::{definition::TrainedDefinition, view::PlayerView};

parameters! {
    /// `dqn` has only its weights.
    pub(crate) struct Parameters {}
}

pub(crate) type Dqn = SingleShip<DqnPolicy>;

#[derive(Clone)]
pub(crate) struct DqnPolicy {
    network: Arc<QNetwork>,
    /// The latest Q-values.
    values: Vec<(Direction, f32)>,
}

impl TrainedDefinition for Dqn {
    const NAME: &str = "dqn";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: a deep Q-network, with no rule to steer it";
    const WEIGHTS: &[u8] = include_bytes!("../../data/dqn.safetensors");
    type Parameters = Parameters;
    type Model = QNetwork;

    fn model(weights: &Weights) -> Result<QNetwork, WeightsError> {
        QNetwork::new(weights)
    }

    fn start(_: &Parameters, network: Arc<QNetwork>, _: &State, me: PlayerId) -> Self {
        Self { me, policy: DqnPolicy { network, values: Vec::new() } }
    }
}

impl ShipPolicy for DqnPolicy {
    fn choose_move(&mut self, view: PlayerView<'_>, ship: &Ship) -> Direction {
        self.values = self.network.values(view.state, ship).into();
        // The first of equals, as in PyTorch.
        let best = self.values.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(Direction::Still, |&(way, _)| way)
    }

    fn describe(&self) -> String {
        let values = self.values.iter().map(|(way, value)| format!("{way} {value:.3}"));
        format!("Q-values {}", values.collect::<Vec<_>>().join(", "))
    }
}
