//! `greedy`: the rule-based benchmark of lnmangione's study.
//!
//! The defaults follow the paper's words. The authors' code differs, and is `greedy-code.toml` in
//! `bench/study`.

use fastrand::Rng;
use saltern_game::{Direction, Halite, PlayerId, Ship, State};

use super::{ReturnState, ShipPolicy, SingleShip};
use crate::{definition::Definition, view::PlayerView};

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

pub(crate) type Greedy = SingleShip<GreedyPolicy>;

#[derive(Clone)]
pub(crate) struct GreedyPolicy {
    parameters: Parameters,
    returning: ReturnState,
    rng: Rng,
}

impl Definition for Greedy {
    const NAME: &str = "greedy";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: mines a cell down to 100, then takes the richest neighbour";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let rng = Rng::with_seed(state.halite_left() as u64);
        Self {
            me,
            policy: GreedyPolicy {
                parameters: parameters.clone(),
                returning: ReturnState::default(),
                rng,
            },
        }
    }
}

impl ShipPolicy for GreedyPolicy {
    fn choose_move(&mut self, view: PlayerView<'_>, ship: &Ship) -> Direction {
        let (p, state) = (&self.parameters, view.state);
        let enough = if view.progress() >= 0.9 { p.late_cargo } else { p.full_cargo };
        if let Some(way) = self.returning.step(view, ship, view.load(ship) >= enough) {
            return way;
        }
        if state.halite()[ship.cell] >= p.poor_cell {
            return Direction::Still;
        }
        let halite = |way| state.halite()[state.torus().step(ship.cell, way)] as f32;
        let first = Direction::CARDINAL[usize::from(self.rng.u8(..4))];
        Direction::CARDINAL.into_iter().fold(first, |best, way| {
            if halite(way) > p.preference * halite(best) { way } else { best }
        })
    }

    fn describe(&self) -> String {
        self.returning.describe()
    }
}
