//! The two rules about enemies: in a duel ships ram, and among more players they keep away.

use saltern_game::{Cell, Direction, Ship};

use super::{Costs, Parameters};
use crate::{seat::Seat, steering::Threats};

pub(super) struct Enemies<'a> {
    seat: Seat<'a>,
    parameters: &'a Parameters,
    threats: Threats,
}

impl<'a> Enemies<'a> {
    pub fn new(seat: Seat<'a>, parameters: &'a Parameters) -> Self {
        Self { seat, parameters, threats: Threats::new(seat) }
    }

    /// Makes the moves of `ship` into an enemy's reach dearer, and those onto its prey cheaper.
    pub fn charge(&self, ship: &Ship, may_ram: bool, costs: &mut Costs) {
        let (p, state) = (self.parameters, self.seat.state);
        for (cost, way) in costs.iter_mut().zip(Direction::CARDINAL) {
            let cell = state.torus().step(ship.cell, way);
            if may_ram && self.has_prey(ship, cell) {
                *cost -= p.ramming;
            } else if self.threats.lightest(cell).is_some() {
                *cost += p.caution.of(state);
            }
        }
    }

    /// Whether a richer enemy is on `cell`, in a duel and on our side of the map.
    fn has_prey(&self, ship: &Ship, cell: Cell) -> bool {
        let seat = self.seat;
        seat.enemy_at(cell).is_some_and(|enemy| {
            let nearest =
                |id| seat.state.player(id).structures().map(|it| seat.distance(it, cell)).min();
            !seat.is_crowded()
                && seat.load(enemy) > seat.load(ship) + self.parameters.ramming_margin
                && nearest(seat.me) < nearest(enemy.owner)
        })
    }
}
