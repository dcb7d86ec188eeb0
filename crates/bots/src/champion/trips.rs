//! Playing out the first stops of a trip, on a map of what our other ships mean to take.

use std::hint::select_unpredictable;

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

impl Trip {
    pub fn begins_at(&self, cell: Cell) -> bool {
        self.stops.first().is_some_and(|stop| stop.0 == cell)
    }
}

/// For each cell, the [`tag`] of the ship that means to get there first, and in how many turns.
#[derive(Clone)]
pub(super) struct Claims(Grid<(u32, f32)>);

/// Enough of an id to tell a fleet's ships apart, in half the memory.
fn tag(ship: ShipId) -> u32 {
    ship.0 as u32
}

const UNCLAIMED: (u32, f32) = (0, f32::INFINITY);

impl Claims {
    pub fn new(torus: Torus) -> Self {
        Self(Grid::filled(torus, UNCLAIMED))
    }

    /// Replaces all claims by those of `trips`.
    pub fn replace<'a>(&mut self, trips: impl IntoIterator<Item = (ShipId, &'a Trip)>) {
        self.0.values_mut().fill(UNCLAIMED);
        for (ship, trip) in trips {
            for &(cell, arrival) in &trip.stops {
                if arrival < self.0[cell].1 {
                    self.0[cell] = (tag(ship), arrival);
                }
            }
        }
    }

    /// The turns until another ship than `ship` means to be on `cell`, or infinity.
    pub fn arrival_of_other(&self, ship: ShipId, cell: Cell) -> f32 {
        let (other, arrival) = self.0[cell];
        if other == tag(ship) { f32::INFINITY } else { arrival }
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
        let (torus, own_halite) = (turn.halite.torus(), turn.halite[miner.cell]);
        // Here and in the choice of the next stop, branches would be mispredicted half the time.
        let halite = |cell: Cell, arrival: f32| {
            let (other, when) = self.0.values()[torus.index(cell)];
            let share =
                [1.0, p.claim_leaves][usize::from((other != tag(ship)) & (when <= arrival))];
            [share * cells.halite.values()[torus.index(cell)], own_halite]
                [usize::from(cell == miner.cell)]
        };
        let distance = turn.view.distance(miner.cell, first);
        // The halite per turn below which the ship moves on.
        let least_rate = p.trip_leave_ratio / scorer.turns_per_halite_around(miner, first);
        let mut trip = Trip { turns: p.trip_step_weight * distance as f32, ..Trip::default() };
        let (mut cell, mut room, mut time) = (first, miner.room, distance as f32);
        loop {
            trip.stops.push((cell, time));
            let trust = scorer.trust(time as usize);
            let gained_share = factors.mining_fraction * cells.worth(torus.index(cell), trust);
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
            let mut best = (i32::MIN, (cell, 0));
            for (next, steps) in turn.rings.between(cell, 1, HOP) {
                let at = torus.index(next);
                let gain = 0.5 * halite(next, time + steps as f32) * cells.worth(at, trust);
                let turns = steps as f32 + home_weight * cells.home_steps.values()[at];
                let rank = rank(gain - least_rate * turns);
                // The latest stop is the centre of the search, and so not in it.
                let earlier = &trip.stops[..trip.stops.len() - 1];
                let is_new = earlier.iter().fold(true, |is_new, stop| is_new & (stop.0 != next));
                best = select_unpredictable(is_new & (rank > best.0), (rank, (next, steps)), best);
            }
            let (_, (next, steps @ 1..)) = best else { break };
            room += (steps - 1) as f32 * cells.fuel[next];
            (cell, time) = (next, time + steps as f32);
            trip.turns += steps as f32;
        }
        trip.turns += room * p.trip_rest * scorer.turns_per_halite_around(miner, cell)
            + scorer.p.home_weight * cells.home_steps[cell];
        trip
    }
}

/// An integer that sorts as `value` does.
#[inline(always)]
fn rank(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}
