//! When a new ship is worth its price.

use super::Parameters;
use crate::seat::Seat;

pub(super) fn is_wanted(parameters: &Parameters, seat: Seat<'_>) -> bool {
    seat.progress() < parameters.spawn_until.of(seat.state)
        && (pays_off(parameters, seat) || must_catch_up(parameters, seat))
}

/// The authors fitted this estimate to real games.
fn pays_off(p: &Parameters, Seat { state, .. }: Seat<'_>) -> bool {
    let expected = p.return_base.of(state)
        + p.return_per_turn.of(state) * state.turns_left() as f32
        + p.return_per_halite.of(state) * state.halite_left() as f32;
    expected > p.wanted_return * state.constants().new_entity_energy_cost as f32
}

fn must_catch_up(p: &Parameters, seat: Seat<'_>) -> bool {
    let mut fleets: Vec<usize> = seat.opponents().map(|player| player.ships.len()).collect();
    fleets.sort_unstable();
    let rank = if seat.progress() < p.match_median_until { fleets.len() / 2 } else { 0 };
    // Opponents that have stopped buying are not worth chasing.
    let their_newest = seat.enemies().map(|ship| ship.id).max();
    let newer = seat.ships().iter().filter(|ship| Some(ship.id) > their_newest).count();
    fleets.get(rank).is_some_and(|&fleet| seat.ships().len() <= fleet) && newer < p.lone_spawns
}
