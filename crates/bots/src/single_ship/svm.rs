//! `svm`: a support vector machine chooses where to mine, and a rule sends a full ship home.

use std::sync::Arc;

use saltern_game::{Direction, Halite, PlayerId, Ship, State};
use saltern_models::{Weights, WeightsError, svm::Svm};

use super::{Homing, Pilot, Solo};
use crate::{registry::Trained, seat::Seat};

parameters! {
    /// The one rule of `svm`.
    pub(crate) struct Parameters {
        /// The ship returns with this much cargo, in thousandths of a hold.
        full_cargo: Halite = 1000, 0..=1000;
    }
}

pub(crate) type Imitator = Solo<Pupil>;

#[derive(Clone)]
pub(crate) struct Pupil {
    machine: Arc<Svm>,
    full_cargo: Halite,
    homing: Homing,
}

impl Trained for Imitator {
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
        Self { me, pilot: Pupil { machine, full_cargo, homing: Homing::default() } }
    }
}

impl Pilot for Pupil {
    fn steer(&mut self, seat: Seat<'_>, ship: &Ship) -> Direction {
        match self.homing.step(seat, ship, seat.load(ship) >= self.full_cargo) {
            Some(way) => way,
            None if seat.state.can_move(ship) => self.machine.choose(seat.state, ship),
            None => Direction::Still,
        }
    }

    fn remark(&self) -> String {
        self.homing.remark()
    }
}
