//! Playing out the first stops of a trip, on a map of what our other ships mean to take.

use arrayvec::ArrayVec;
use saltern_game::{Cell, Grid, ShipId, Torus};

use super::prospects::{Prospects, Seeker};

const MOST_STOPS: usize = 8;
const LONGEST_STAY: u32 = 16;
/// How far a ship looks for its next stop.
const HOP: u32 = 2;

/// The cells at which a ship will mine, each with the turns until it gets there.
#[derive(Clone, Debug, Default)]
pub(super) struct Trip {
    stops: ArrayVec<(Cell, f32), MOST_STOPS>,
    /// Turns until the ship is home and full.
    pub turns: f32,
}

/// For each cell, the ship that means to get there first, and when.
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
    pub fn trip(&self, prospects: &Prospects, ship: ShipId, seeker: Seeker, first: Cell) -> Trip {
        let (scene, ground) = (prospects.scene, &prospects.ground);
        let (style, rules, tools) = (scene.style, scene.rules, scene.tools);
        let halite = |cell: Cell, arrival: f32| match self.0[cell] {
            _ if cell == seeker.cell => scene.seat.state.halite()[cell] as f32,
            (other, when) if other != ship && when <= arrival => {
                style.claim_leaves * ground.halite[cell]
            }
            _ => ground.halite[cell],
        };
        let distance = scene.seat.distance(seeker.cell, first);
        let rate = style.trip_pickiness / prospects.surroundings(seeker, first);
        let mut trip = Trip { turns: style.trip_step_weight * distance as f32, ..Trip::default() };
        let (mut cell, mut room, mut time) = (first, seeker.room, distance as f32);
        loop {
            trip.stops.push((cell, time));
            let trust = tools.journeys.trust(time as usize);
            let (mut left, bite, began) =
                (halite(cell, time), rules.bite * ground.worth(cell, trust), time);
            for _ in 0..LONGEST_STAY {
                room -= bite * left;
                left -= rules.bite * left;
                time += 1.0;
                if room <= 0.0 || bite * left <= rate {
                    break;
                }
            }
            trip.turns += time - began;
            room = room.max(0.0) + rules.toll * left;
            if room < rate || trip.stops.len() >= style.stops {
                break;
            }
            // The fuller the hold, the more it matters that a step leads home.
            let homeward = style.home_weight * (1.0 - room / rules.hold);
            let surplus = |(next, steps): (Cell, u32)| {
                let gain = 0.5 * halite(next, time + steps as f32) * ground.worth(next, trust);
                (gain - rate * (steps as f32 + homeward * ground.home[next]), next, steps)
            };
            let fresh = |&(next, _): &(Cell, u32)| trip.stops.iter().all(|stop| stop.0 != next);
            let mut best = (f32::MIN, cell, 0);
            for option in tools.rings.between(cell, 1, HOP).map(surplus) {
                if option.0 > best.0 && fresh(&(option.1, option.2)) {
                    best = option;
                }
            }
            let (_, next, steps @ 1..) = best else { break };
            room += (steps - 1) as f32 * ground.fuel[next];
            (cell, time) = (next, time + steps as f32);
            trip.turns += steps as f32;
        }
        trip.turns += room * style.trip_rest * prospects.surroundings(seeker, cell)
            + style.home_weight * ground.home[cell];
        trip
    }
}
