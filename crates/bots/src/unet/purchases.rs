//! When to buy ships and dropoffs: by the write-up's rules, or by the network's heads.

use saltern_game::{Halite, Ship, ShipId};
use saltern_models::unet::Heads;

use super::Parameters;
use crate::view::PlayerView;

#[derive(Clone)]
pub(super) struct Purchases {
    /// The ship that becomes a dropoff.
    pub builder: Option<ShipId>,
    pub spawn: bool,
}

/// While a ship stands on a site that the bank cannot yet pay for, no ship is bought.
pub(super) fn decide(
    view: PlayerView<'_>,
    p: &Parameters,
    first_halite: Halite,
    heads: Option<&Heads>,
) -> Purchases {
    let (state, bank) = (view.state, view.player().bank);
    let on_site = |&(index, ship): &(usize, &Ship)| match heads.filter(|_| p.learned_dropoffs) {
        Some(heads) => {
            heads.sites[index] > p.site_chance
                && clearance(view, ship) >= p.site_spacing
                && view.ships().len() >= p.site_fleet as usize * view.player().structures().count()
        }
        None => rules_allow_dropoff(view, p, first_halite, ship),
    };
    let free = view
        .ships()
        .iter()
        .enumerate()
        .filter(|numbered| state.structure_at(numbered.1.cell).is_none());
    let cheapest =
        free.filter(on_site).map(|(_, ship)| (state.construct_cost(ship), ship.id)).min();
    let left = bank - cheapest.map_or(0, |(price, _)| price.max(0));

    let is_opening = state.turn() <= p.opening && view.progress() < 0.5;
    let wants_ship = match heads.filter(|_| p.learned_spawns) {
        Some(heads) => heads.spawn > p.spawn_chance || is_opening,
        None => view.progress() < p.spawn_until,
    };
    Purchases {
        builder: cheapest.filter(|_| left >= 0).map(|(_, ship)| ship),
        spawn: wants_ship && left >= state.constants().new_entity_energy_cost,
    }
}

fn rules_allow_dropoff(
    view: PlayerView<'_>,
    p: &Parameters,
    first_halite: Halite,
    ship: &Ship,
) -> bool {
    let (state, spacing) = (view.state, p.dropoff_spacing);
    let most = p.dropoffs_base + p.dropoffs_per_million * first_halite as f32 / 1e6;
    (view.player().dropoffs.len() as f32) < most.floor()
        && state.turns_left() > p.dropoff_turns
        && view.distance(ship.cell, view.player().shipyard) <= p.dropoff_range
        && clearance(view, ship) >= spacing
        && view.opponents().all(|player| view.distance(ship.cell, player.shipyard) >= spacing)
}

/// The distance to the nearest of our structures.
fn clearance(view: PlayerView<'_>, ship: &Ship) -> u32 {
    view.player().structures().map(|home| view.distance(ship.cell, home)).min().unwrap_or(0)
}
