//! Playing out the first stops of a trip, on a map of what our other ships mean to take.

use arrayvec::ArrayVec;
use saltern_game::{Cell, Grid, ShipId, Torus};

use super::scoring::{Miner, Scorer};
use crate::parameters::forms::{ByPhase, ByPlayers};

parameters! {
    pub(super) struct Parameters {
        /// The stops of each trip that are played out. With 0, the estimate alone decides.
        stops: ByPlayers<usize>, 0..=8;
        /// The weight of a trip that is played out, against the estimate.
        trip_weight: ByPhase, 0.0..=1.0;
        /// On it, a ship leaves a cell that yields less than this share of the surroundings' rate.
        trip_leave_ratio: ByPlayers, 0.3..=2.5;
        /// The turns charged for each step to its first stop.
        trip_step_weight: ByPhase, 0.5..=4.0;
        /// The weight of the turns that filling up takes after its last stop.
        trip_rest: ByPlayers, 0.2..=2.0;
        /// The share of a cell that a ship with an earlier claim is expected to leave.
        claim_leaves: ByPlayers, 0.0..=1.0;
    }
}

const MOST_STOPS: usize = 8;
const LONGEST_STAY: u32 = 16;
/// How far a ship looks for its next stop.
const HOP: u32 = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Trip {
    /// The cells at which the ship will mine, each with the turns until it gets there.
    stops: ArrayVec<(Cell, f32), MOST_STOPS>,
    /// The turns until the ship is home and full.
    pub turns: f32,
}

/// For each cell, the ship that means to get there first, and in how many turns.
#[derive(Clone)]
pub(super) struct Claims(Grid<(ShipId, f32)>);

impl Claims {
    pub fn new(torus: Torus) -> Self {
        Self(Grid::filled(torus, (ShipId(-1), f32::INFINITY)))
    }

    pub fn add(&mut self, ship: ShipId, trip: &Trip) {
        for &(cell, arrival) in &trip.stops {
            if arrival < self.0[cell].1 {
                self.0[cell] = (ship, arrival);
            }
        }
    }

    /// Plays out the trip of `ship` that begins at `first`.
    pub fn trip(
        &self,
        p: &Parameters,
        scorer: &Scorer,
        ship: ShipId,
        miner: Miner,
        first: Cell,
    ) -> Trip {
        let (turn, cells, factors) = (scorer.turn, scorer.cells, scorer.turn.factors);
        let halite = |cell: Cell, arrival: f32| match self.0[cell] {
            _ if cell == miner.cell => turn.halite[cell],
            (other, when) if other != ship && when <= arrival => {
                p.claim_leaves * cells.halite[cell]
            }
            _ => cells.halite[cell],
        };
        let distance = turn.view.distance(miner.cell, first);
        // The halite per turn below which the ship moves on.
        let least_rate = p.trip_leave_ratio / scorer.turns_per_halite_around(miner, first);
        let mut trip = Trip { turns: p.trip_step_weight * distance as f32, ..Trip::default() };
        let (mut cell, mut room, mut time) = (first, miner.room, distance as f32);
        loop {
            trip.stops.push((cell, time));
            let trust = scorer.trust(time as usize);
            let gained_share = factors.mining_fraction * cells.worth(cell, trust);
            let (mut left, arrival) = (halite(cell, time), time);
            for _ in 0..LONGEST_STAY {
                room -= gained_share * left;
                left -= factors.mining_fraction * left;
                time += 1.0;
                if room <= 0.0 || gained_share * left <= least_rate {
                    break;
                }
            }
            trip.turns += time - arrival;
            room = room.max(0.0) + factors.move_cost_fraction * left;
            if room < least_rate || trip.stops.len() >= p.stops {
                break;
            }
            // The fuller the hold, the more it matters that a step leads home.
            let home_weight = scorer.p.home_weight * (1.0 - room / factors.hold);
            let mut best = (f32::MIN, cell, 0);
            for (next, steps) in turn.rings.between(cell, 1, HOP) {
                let gain = 0.5 * halite(next, time + steps as f32) * cells.worth(next, trust);
                let surplus =
                    gain - least_rate * (steps as f32 + home_weight * cells.home_steps[next]);
                if surplus > best.0 && trip.stops.iter().all(|stop| stop.0 != next) {
                    best = (surplus, next, steps);
                }
            }
            let (_, next, steps @ 1..) = best else { break };
            room += (steps - 1) as f32 * cells.fuel[next];
            (cell, time) = (next, time + steps as f32);
            trip.turns += steps as f32;
        }
        trip.turns += room * p.trip_rest * scorer.turns_per_halite_around(miner, cell)
            + scorer.p.home_weight * cells.home_steps[cell];
        trip
    }
}
