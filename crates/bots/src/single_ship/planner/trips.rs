//! The best trip of every length, by dynamic programming over turns and cells.
//!
//! For each turn and cell it keeps the way that leaves the cell then with the most cargo, less
//! a charge for the future value that it has used up. A way remembers where it mined, so it never
//! counts the same halite twice. Keeping only one way is what makes the search quick, and also why
//! it can miss the very best trip.

use saltern_game::{Cell, Direction, Halite, Ship, State};

use super::trip_map::{HOME, Place, TripMap};

/// The most turns spent on a cell in one visit. They take nine tenths of it.
const LONGEST_STAY: u32 = 8;

/// One turn of a plan: what the ship should find, and what it does.
#[derive(Clone, Copy)]
pub(super) struct PlannedTurn {
    pub cell: Cell,
    pub cargo: Halite,
    pub halite: Halite,
    pub way: Direction,
}

impl PlannedTurn {
    /// Whether things are at least as good as planned.
    pub fn fits(&self, state: &State, ship: &Ship) -> bool {
        let has_halite = self.way != Direction::Still || state.halite()[ship.cell] >= self.halite;
        ship.cell == self.cell && ship.cargo >= self.cargo && has_halite
    }
}

/// The position in which a trip begins.
#[derive(Clone)]
pub(super) struct TripStart {
    place: Place,
    cargo: Halite,
    halite: Vec<Halite>,
}

impl TripStart {
    pub fn of(map: &TripMap, state: &State, ship: &Ship) -> Self {
        let halite = map.cells.iter().map(|&cell| state.halite()[cell]).collect();
        Self { place: map.origin, cargo: ship.cargo, halite }
    }
}

/// A place in [`Trips::visits`].
type VisitId = u32;
const NONE: VisitId = VisitId::MAX;

/// A stop on a cell, which ends with the move away from it.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// After paying for that move.
    cargo: Halite,
    /// The future value used up since the trip began.
    spent: f64,
    /// What remains in the cell.
    halite: Halite,
    place: u32,
    stay: u32,
    before: VisitId,
    /// The latest earlier visit that mined.
    mined_before: VisitId,
}

/// A way home.
#[derive(Clone)]
pub(super) struct Trip {
    pub turns: u32,
    pub cargo: Halite,
    pub spent: f64,
    last: VisitId,
}

impl Trip {
    pub fn rate(&self) -> f64 {
        self.cargo as f64 / f64::from(self.turns)
    }
}

#[derive(Clone)]
pub(super) struct Trips {
    /// A row for each turn of departure, from 0, with a visit for each place.
    visits: Vec<Visit>,
    /// The worth of each visit, or minus infinity if there is none.
    worths: Vec<f64>,
    places: usize,
    thrift: f64,
    found: Vec<Trip>,
}

impl Trips {
    /// Trips of up to `limit` turns, which pay `thrift` for each unit of future value used up.
    pub fn search(map: &TripMap, start: &TripStart, mut limit: u32, thrift: f64) -> Self {
        let (places, found) = (map.cells.len(), Vec::new());
        let mut trips = Self { visits: Vec::new(), worths: Vec::new(), places, thrift, found };
        trips.open_rows(0);
        trips.arrive(map, start, 0, start.place, NONE);
        let (mut turn, mut most) = (1, 0.0);
        while turn <= limit {
            trips.open_rows(turn);
            let reach = (limit - turn).min(map.distances[start.place] + turn);
            for place in 0..map.within(reach) {
                let Some(before) = trips.best_approach(map, turn, place) else { continue };
                if place != HOME {
                    trips.arrive(map, start, turn, place, before);
                } else if trips.worths[before as usize] > most {
                    most = trips.worths[before as usize];
                    let Visit { cargo, spent, .. } = *trips.visit(before);
                    let trip = Trip { turns: turn, cargo, spent, last: before };
                    // Much longer trips cannot match this rate even with a full hold.
                    let matching = map.constants.max_energy as f64 / trip.rate();
                    limit = limit.min((1.1 * matching) as u32).max(turn);
                    trips.found.push(trip);
                }
            }
            turn += 1;
        }
        trips
    }

    /// The best trip of each length, if it beats all the shorter ones.
    pub fn found(&self) -> &[Trip] {
        &self.found
    }

    /// The steps of `trip`, and the position after it.
    pub fn trace(
        &self,
        map: &TripMap,
        start: &TripStart,
        trip: &Trip,
    ) -> (Vec<PlannedTurn>, TripStart) {
        let earlier = |visit: &&Visit| self.visits.get(visit.before as usize);
        let mut visits: Vec<_> =
            std::iter::successors(Some(self.visit(trip.last)), earlier).collect();
        let (mut steps, mut cargo, mut halite) = (Vec::new(), start.cargo, start.halite.clone());
        while let Some(visit) = visits.pop() {
            let (place, next) =
                (visit.place as Place, visits.last().map(|visit| visit.place as Place));
            let cell = map.cells[place];
            for _ in 0..visit.stay {
                steps.push(PlannedTurn {
                    cell,
                    cargo,
                    halite: halite[place],
                    way: Direction::Still,
                });
                mine(map, &mut halite[place], &mut cargo);
            }
            let side = map.neighbours[place]
                .iter()
                .position(|&neighbour| neighbour == next.or(Some(HOME)));
            let way = side.map_or(Direction::Still, |side| Direction::CARDINAL[side]);
            steps.push(PlannedTurn { cell, cargo, halite: halite[place], way });
            cargo = visit.cargo;
        }
        (steps, TripStart { place: HOME, cargo: 0, halite })
    }

    fn visit(&self, id: VisitId) -> &Visit {
        &self.visits[id as usize]
    }

    /// Makes room for every visit that begins on `turn`.
    fn open_rows(&mut self, turn: u32) {
        let count = (turn + LONGEST_STAY + 1) as usize * self.places;
        self.visits.resize(count, Visit::default());
        self.worths.resize(count, f64::NEG_INFINITY);
    }

    /// The best visit from which a ship reaches `place` after `turn` turns.
    #[inline]
    fn best_approach(&self, map: &TripMap, turn: u32, place: Place) -> Option<VisitId> {
        let row = (turn - 1) as usize * self.places;
        let (mut best, mut most) = (None, f64::NEG_INFINITY);
        for &neighbour in map.neighbours[place].iter().flatten() {
            let worth = self.worths[row + neighbour];
            if worth > most {
                (best, most) = (Some((row + neighbour) as VisitId), worth);
            }
        }
        best
    }

    /// Offers a visit of each length to `place`, for a ship that is there after `turn` turns.
    fn arrive(
        &mut self,
        map: &TripMap,
        start: &TripStart,
        turn: u32,
        place: Place,
        before: VisitId,
    ) {
        let (mut cargo, spent, mined_before) = match self.visits.get(before as usize) {
            Some(it) => (it.cargo, it.spent, if it.stay > 0 { before } else { it.mined_before }),
            None => (start.cargo, 0.0, NONE),
        };
        let mut halite = self.halite_after(start, place, mined_before);
        let at_stake = spent + map.future_value(place, halite);
        for stay in 0..LONGEST_STAY + 1 {
            let fuelled = cargo - map.constants.move_cost(halite, false);
            let spent = at_stake - map.future_value(place, halite);
            let worth = fuelled as f64 - self.thrift * spent;
            let id = (turn + stay) as usize * self.places + place;
            if fuelled >= 0 && worth > self.worths[id] {
                let (place, cargo) = (place as u32, fuelled);
                self.visits[id] = Visit { cargo, spent, halite, place, stay, before, mined_before };
                self.worths[id] = worth;
            }
            if !mine(map, &mut halite, &mut cargo) {
                break;
            }
        }
    }

    /// What `place` holds after the way that ends with the visit `mined`.
    #[inline]
    fn halite_after(&self, start: &TripStart, place: Place, mut mined: VisitId) -> Halite {
        while let Some(visit) = self.visits.get(mined as usize) {
            if visit.place as Place == place {
                return visit.halite;
            }
            mined = visit.mined_before;
        }
        start.halite[place]
    }
}

/// One turn of mining, and whether it gained anything.
#[inline]
fn mine(map: &TripMap, halite: &mut Halite, cargo: &mut Halite) -> bool {
    let room = (map.constants.max_energy - *cargo).max(0);
    let (taken, gained) = map.constants.mine(*halite, room, false);
    (*halite, *cargo) = (*halite - taken, *cargo + gained);
    gained > 0
}
