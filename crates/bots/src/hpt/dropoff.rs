//! Dropoff zones: the squares of the map that are richer than the rest.

use saltern_game::{Cell, Ship, State};
use saltern_tactics::{Kernel, Nearest, Rings};

use super::{Order, Parameters, combat::CombatRules, economy::Economy};
use crate::{intent::Intent, view::PlayerView};

/// How far a builder looks for a better cell while it waits for funds.
const HUNT_RADIUS: u32 = 3;

#[derive(Clone)]
pub(super) struct Zones {
    filter: Kernel,
    most_dropoffs: usize,
    last_built: Option<u32>,
}

impl Zones {
    pub fn new(p: &Parameters, state: &State, economy: &Economy) -> Self {
        let most = economy.by_richness(p.dropoffs_if_poor, p.dropoffs_if_rich);
        let filter = Kernel::square(state.torus(), p.zone_side);
        Self { filter, most_dropoffs: most as usize, last_built: None }
    }

    pub fn record_construction(&mut self, state: &State) {
        self.last_built = Some(state.turn());
    }

    /// If a dropoff is due, orders the ship in the best zone to hunt for its richest cell, and
    /// gives that ship. It builds wherever it is once the bank allows.
    pub fn appoint_builder(
        &self,
        p: &Parameters,
        combat: &CombatRules<'_>,
        homes: &Nearest,
        rings: &Rings,
        intents: &mut [Intent<Order>],
    ) -> Option<Ship> {
        let (view, state) = (combat.view, combat.view.state);
        let spacing = self.spacing_if_due(p, view)?;
        let means = self.filter.apply(&state.halite().map(|&halite| halite as f32));
        let least = p.zone_halite.max(state.halite_left() as f32 / state.torus().area() as f32);
        let in_zone = |&cell: &Cell| {
            means[cell] >= least
                && homes.distance(cell) >= spacing
                && state.structure_at(cell).is_none()
        };
        let zone_near =
            |cell| rings.within(cell, HUNT_RADIUS).map(|(cell, _)| cell).filter(in_zone);
        let by_mean = |a: &Cell, b: &Cell| means[*a].total_cmp(&means[*b]);
        let can_build = |cell: Cell| {
            in_zone(&cell)
                && combat.friends[cell] > p.zone_friends
                && combat.friends[cell] >= combat.enemies[cell]
                && zone_near(cell).count() >= p.zone_cells
        };
        let builder = (intents.iter_mut().filter(|intent| can_build(intent.ship.cell)))
            .max_by(|a, b| by_mean(&a.ship.cell, &b.ship.cell))?;
        let free = zone_near(builder.ship.cell).filter(|&cell| view.enemy_at(cell).is_none());
        builder.target = free.max_by_key(|&cell| state.halite()[cell])?;
        builder.role = Order::Build;
        Some(builder.ship)
    }

    fn spacing_if_due(&self, p: &Parameters, view: PlayerView<'_>) -> Option<u32> {
        let (state, built) = (view.state, view.player().dropoffs.len());
        let (fleet, spacing) = match built {
            0 => (p.first_dropoff_ships, p.first_spacing),
            _ => (p.later_dropoff_ships, p.later_spacing),
        };
        let due = built < self.most_dropoffs
            && view.ships().len() >= fleet
            && state.turns_left() > p.dropoff_turns
            && self.last_built.is_none_or(|turn| state.turn() >= turn + p.dropoff_gap);
        due.then_some(spacing)
    }
}
