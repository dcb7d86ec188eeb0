//! Step 1: what one more ship would earn in the rest of the game.

use super::context::TurnContext;
use crate::parameters::forms::ByPlayers;

parameters! {
    pub(super) struct Parameters {
        /// The halite of each cell that is never worth mining.
        unmined_halite: ByPlayers, 0.0..=100.0;
        /// What a ship mines in a turn, as a share of the mean cell.
        mining_rate: ByPlayers, 0.02..=0.4;
        /// The turns of a trip that go to hauling.
        haul_turns: ByPlayers, 0.0..=60.0;
        /// The turns of a new ship's life in which it earns nothing.
        idle_turns: ByPlayers, 0.0..=150.0;
        /// The weight of inspiration in a ship's earnings. At 1, half of its mining is inspired.
        inspired_share: ByPlayers, 0.0..=2.5;
        /// A ship's value is multiplied by (32 / the map's side) to this power.
        size_exponent: ByPlayers, -1.0..=1.0;
        /// The weight of a ship's value in the decision to buy one, on a map of side 32.
        spawn_weight: ByPlayers, 0.2..=3.0;
        /// That weight is multiplied by (32 / the map's side) to this power.
        spawn_size_exponent: ByPlayers, -1.0..=2.0;
        /// Its logarithm grows by this from the middle of the game to the end.
        spawn_by_progress: ByPlayers, -4.0..=4.0;
        /// It is multiplied by (our fleet / the mean fleet) to this power.
        spawn_by_lead: ByPlayers, -4.0..=4.0;
        /// If above 0, ships are bought for this share of the game, whatever they would earn.
        fixed_spawning: ByPlayers, 0.0..=1.0;
    }
}

/// A projection of the harvest, in which all fleets mine in proportion to what is left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    /// The halite that one more ship adds to our lead.
    pub ship_value: f32,
    /// The share of the halite that will be gone at the end.
    pub depletion: f32,
    /// Whether one more ship is worth its price.
    pub wants_ship: bool,
}

impl Outlook {
    pub fn project(turn: &TurnContext, p: &Parameters) -> Self {
        let (view, state, factors) = (turn.view, turn.view.state, turn.factors);
        let cells = state.torus().area() as f32;
        let mean_halite = state.halite_left() as f32 / cells;
        let minable_halite = (cells * (mean_halite - p.unmined_halite)).max(1.0);
        let turns_per_halite =
            1.0 / (p.mining_rate * mean_halite + 0.01) + p.haul_turns / factors.hold;
        let working_turns = (state.turns_left() as f32 - p.idle_turns).max(0.0);
        // What a ship would mine if the map stayed as rich as it is.
        let undepleted_halite = 1.0 / turns_per_halite * working_turns;
        let (ours, all) = (view.ships().len() as f32 + 1.0, state.ships().count() as f32 + 1.0);
        let share_left = libm::expf(-all * undepleted_halite / minable_halite);
        let average_halite = minable_halite * (1.0 - share_left) / all;
        // The new ship adds only this to the total. The rest would have gone to some fleet anyway.
        let added_halite = undepleted_halite * share_left;
        let taken_halite = (average_halite - added_halite) * (1.0 - ours / all);
        let scale = (1.0 + 0.5 * factors.bonus * p.inspired_share)
            * libm::powf(32.0 / cells.sqrt(), p.size_exponent);
        let ship_value = scale * (added_halite + taken_halite * (1.0 + factors.opponent_weight));
        let mean_fleet = (all - 1.0) / state.players().len() as f32 + 1.0;
        let learned = p.spawn_size_exponent * libm::logf(32.0 / cells.sqrt())
            + p.spawn_by_progress * (2.0 * view.progress() - 1.0)
            + p.spawn_by_lead * libm::logf(ours / mean_fleet);
        let spawn_weight = p.spawn_weight * libm::expf(learned);
        Self {
            ship_value,
            depletion: 1.0 - share_left,
            wants_ship: match p.fixed_spawning > 0.0 {
                true => view.progress() < p.fixed_spawning,
                false => spawn_weight * ship_value > factors.ship_cost,
            },
        }
    }
}
