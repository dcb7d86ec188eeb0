//! `planner`: a search over sequences of whole trips, each on the map that the
//! earlier ones leave behind. With nobody in the way, the game goes exactly as it was planned.

mod trip_map;
mod trips;

use std::collections::VecDeque;

use saltern_game::{Cell, Direction, Halite, PlayerId, Ship, State};
use trip_map::TripMap;
use trips::{PlannedTurn, TripStart, Trips};

use super::{ShipPolicy, SingleShip, towards};
use crate::{definition::Definition, view::PlayerView};

/// With nothing worth a trip, the ship looks again after this many turns.
const IDLE_TURNS: usize = 10;

parameters! {
    /// The numbers of `planner`.
    pub(crate) struct Parameters {
        /// Of the sequences of trips that are home within a span of this many turns, the search keeps one.
        span: u32 = 4, 1..=50;
        /// How many turns it looks ahead.
        horizon: u32 = 500, 3..=1000;
        /// How far from the shipyard a trip may go.
        reach: u32 = 17, 1..=24;
        /// The most turns that a trip may take.
        longest_trip: u32 = 70, 3..=100;
        /// A cell's future value comes from its halite above this, which a later trip could use.
        dregs: Halite = 100, 0..=1000;
        /// That value falls evenly with the distance from the shipyard, to nothing at this one.
        prospect_reach: f32 = 20.0, 1.0..=100.0;
        /// The share of the future value that a trip is charged for using up.
        thrift: f32 = 0.7, 0.0..=1.0;
        /// That share falls to nothing over this many last turns.
        fade: u32 = 250, 1..=1000;
    }
}

pub(crate) type Planner = SingleShip<PlannerPolicy>;

#[derive(Clone)]
pub(crate) struct PlannerPolicy {
    parameters: Parameters,
    shipyard: Cell,
    plan: VecDeque<PlannedTurn>,
    /// Whether a plan has failed. Other ships are then in the way, so it plans only one trip.
    pub(super) disturbed: bool,
}

impl Definition for Planner {
    const NAME: &str = "planner";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: searches over sequences of whole trips";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let (parameters, shipyard) = (parameters.clone(), state.player(me).shipyard);
        Self {
            me,
            policy: PlannerPolicy { parameters, shipyard, plan: VecDeque::new(), disturbed: false },
        }
    }
}

impl ShipPolicy for PlannerPolicy {
    fn choose_move(&mut self, view: PlayerView<'_>, ship: &Ship) -> Direction {
        if self.plan.front().is_some_and(|step| !step.fits(view.state, ship)) {
            self.disturbed = true;
            self.plan.clear();
        }
        if self.plan.is_empty() {
            if view.distance(ship.cell, self.shipyard) > self.parameters.reach {
                return towards(view, ship, self.shipyard);
            }
            self.plan = self.search(view, ship).into();
        }
        if self.plan.is_empty() {
            let wait = PlannedTurn {
                cell: ship.cell,
                cargo: ship.cargo,
                halite: 0,
                way: Direction::Still,
            };
            self.plan = [wait; IDLE_TURNS].into();
        }
        self.plan.pop_front().map_or(Direction::Still, |step| step.way)
    }

    fn describe(&self) -> String {
        format!("following a plan of {} turns", self.plan.len() + 1)
    }

    /// The rest of the present trip.
    fn planned_cells(&self) -> Vec<Cell> {
        let cells = self.plan.iter().map(|step| step.cell);
        let mut cells: Vec<_> = cells.take_while(|&cell| cell != self.shipyard).collect();
        cells.dedup();
        cells
    }
}

/// Some trips in a row, and what they leave.
#[derive(Clone)]
struct TripSequence {
    steps: Vec<PlannedTurn>,
    deposited: Halite,
    /// The future value that they have used up.
    spent: f64,
    start: TripStart,
}

impl PlannerPolicy {
    /// The steps of the richest sequence found.
    fn search(&self, view: PlayerView<'_>, ship: &Ship) -> Vec<PlannedTurn> {
        let p = &self.parameters;
        let map = TripMap::new(view, ship, p);
        let start = TripStart::of(&map, view.state, ship);
        let horizon = view.state.turns_left().min(p.horizon);
        if self.disturbed {
            let trips = Trips::search(&map, &start, horizon.min(p.longest_trip), 0.0);
            let best = trips.found().iter().max_by(|a, b| a.rate().total_cmp(&b.rate()));
            return best.map(|trip| trips.trace(&map, &start, trip).0).unwrap_or_default();
        }

        // Halite left for later is worth nothing once there is no time to mine it.
        let thrift = |elapsed: u32| {
            f64::from(p.thrift) * (f64::from(horizon - elapsed) / f64::from(p.fade)).min(1.0)
        };
        let mut richest = TripSequence { steps: Vec::new(), deposited: 0, spent: 0.0, start };
        // Slot k has the best sequence that is home in the k-th span of turns, with its worth.
        let mut slots = vec![None; horizon.div_ceil(p.span) as usize + 1];
        slots[0] = Some((0.0, richest.clone()));
        for slot in 0..slots.len() {
            let Some((_, sequence)) = slots[slot].take() else { continue };
            let began = sequence.steps.len() as u32;
            let limit = (horizon - began).min(p.longest_trip);
            let trips = Trips::search(&map, &sequence.start, limit, thrift(began + limit / 2));
            for trip in trips.found() {
                let (elapsed, deposited) = (began + trip.turns, sequence.deposited + trip.cargo);
                let spent = sequence.spent + trip.spent;
                let extended = || {
                    let (steps, start) = trips.trace(&map, &sequence.start, trip);
                    TripSequence {
                        steps: [&sequence.steps[..], &steps].concat(),
                        deposited,
                        spent,
                        start,
                    }
                };
                let worth = (deposited as f64 - thrift(elapsed) * spent) / f64::from(elapsed);
                let rival = &mut slots[elapsed.div_ceil(p.span) as usize];
                if rival.as_ref().is_none_or(|rival| worth > rival.0) {
                    *rival = Some((worth, extended()));
                }
                if deposited > richest.deposited {
                    richest = extended();
                }
            }
        }
        richest.steps
    }
}
