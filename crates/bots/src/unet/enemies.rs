//! The two rules about enemies: in a duel ships ram, and among more players they keep away.

use saltern_game::{Cell, Direction, Ship};

use super::{Costs, Parameters};
use crate::{steering::Threats, view::PlayerView};

pub(super) struct Enemies<'a> {
    view: PlayerView<'a>,
    parameters: &'a Parameters,
    threats: Threats,
}

impl<'a> Enemies<'a> {
    pub fn new(view: PlayerView<'a>, parameters: &'a Parameters) -> Self {
        Self { view, parameters, threats: Threats::new(view) }
    }

    /// Makes the moves of `ship` into an enemy's reach cost more, and those onto a victim less.
    pub fn charge(&self, ship: &Ship, may_ram: bool, costs: &mut Costs) {
        let (p, state) = (self.parameters, self.view.state);
        for (cost, way) in costs.iter_mut().zip(Direction::CARDINAL) {
            let cell = state.torus().step(ship.cell, way);
            if may_ram && self.has_victim(ship, cell) {
                *cost -= p.ramming;
            } else if self.threats.lightest(cell).is_some() {
                *cost += p.caution;
            }
        }
    }

    /// Whether a richer enemy is on `cell`, in a duel and on our side of the map.
    fn has_victim(&self, ship: &Ship, cell: Cell) -> bool {
        let view = self.view;
        view.enemy_at(cell).is_some_and(|enemy| {
            let nearest =
                |id| view.state.player(id).structures().map(|home| view.distance(home, cell)).min();
            !view.has_over_two_players()
                && view.load(enemy) > view.load(ship) + self.parameters.ramming_margin
                && nearest(view.me) < nearest(enemy.owner)
        })
    }
}
