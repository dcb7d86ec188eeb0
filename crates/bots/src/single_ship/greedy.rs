//! `greedy`: the rule-based benchmark of lnmangione's study.
//!
//! The defaults follow the paper's words. The authors' code differs, and is `greedy-code.toml` in
//! `bench/study`.

use fastrand::Rng;
use saltern_game::{Direction, Halite, PlayerId, Ship, State};

use super::{Homing, Pilot, Solo};
use crate::{registry::Design, seat::Seat};

parameters! {
    /// The rules of `greedy`.
    pub(crate) struct Parameters {
        /// The ship leaves a cell with less halite than this.
        poor_cell: Halite = 100, 0..=1000;
        /// It returns with this much cargo, in thousandths of a hold.
        full_cargo: Halite = 1000, 0..=1000;
        /// The same, in the last tenth of the game.
        late_cargo: Halite = 1000, 0..=1000;
        /// It takes a neighbour at random, unless another has over this many times the halite.
        /// At 1 it takes the richest.
        preference: f32 = 1.0, 1.0..=10.0;
    }
}

pub(crate) type Greedy = Solo<Rules>;

#[derive(Clone)]
pub(crate) struct Rules {
    parameters: Parameters,
    homing: Homing,
    dice: Rng,
}

impl Design for Greedy {
    const NAME: &str = "greedy";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: mines a cell down to 100, then takes the richest neighbour";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let dice = Rng::with_seed(state.halite_left() as u64);
        Self {
            me,
            pilot: Rules { parameters: parameters.clone(), homing: Homing::default(), dice },
        }
    }
}

impl Pilot for Rules {
    fn steer(&mut self, seat: Seat<'_>, ship: &Ship) -> Direction {
        let (p, state) = (&self.parameters, seat.state);
        let enough = if seat.progress() >= 0.9 { p.late_cargo } else { p.full_cargo };
        if let Some(way) = self.homing.step(seat, ship, seat.load(ship) >= enough) {
            return way;
        }
        if state.halite()[ship.cell] >= p.poor_cell {
            return Direction::Still;
        }
        let halite = |way| state.halite()[state.torus().step(ship.cell, way)] as f32;
        let first = Direction::CARDINAL[usize::from(self.dice.u8(..4))];
        Direction::CARDINAL.into_iter().fold(first, |best, way| {
            if halite(way) > p.preference * halite(best) { way } else { best }
        })
    }

    fn remark(&self) -> String {
        self.homing.remark()
    }
}
