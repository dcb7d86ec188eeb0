//! When a new ship is worth its price.

use super::Parameters;
use crate::view::PlayerView;

pub(super) fn is_wanted(parameters: &Parameters, view: PlayerView<'_>) -> bool {
    view.progress() < parameters.spawn_until
        && (pays_off(parameters, view) || must_catch_up(parameters, view))
}

/// The authors fitted this estimate to real games.
fn pays_off(p: &Parameters, PlayerView { state, .. }: PlayerView<'_>) -> bool {
    let expected = p.return_base
        + p.return_per_turn * state.turns_left() as f32
        + p.return_per_halite * state.halite_left() as f32;
    expected > p.wanted_return * state.constants().new_entity_energy_cost as f32
}

fn must_catch_up(p: &Parameters, view: PlayerView<'_>) -> bool {
    let mut fleets: Vec<usize> = view.opponents().map(|player| player.ships.len()).collect();
    fleets.sort_unstable();
    let rank = if view.progress() < p.match_median_until { fleets.len() / 2 } else { 0 };
    // Opponents that have stopped buying are not worth chasing.
    let their_newest = view.enemies().map(|ship| ship.id).max();
    let newer = view.ships().iter().filter(|ship| Some(ship.id) > their_newest).count();
    fleets.get(rank).is_some_and(|&fleet| view.ships().len() <= fleet) && newer < p.lone_spawns
}
