//! `planner`: a search over voyages, which are sequences of whole trips, each on the map that the
//! earlier ones leave behind. With nobody in the way, the game goes exactly as it was planned.

mod chart;
mod trips;

use std::collections::VecDeque;

use chart::Chart;
use saltern_game::{Cell, Direction, Halite, PlayerId, Ship, State};
use trips::{Start, Step, Trips};

use super::{Pilot, Solo, towards};
use crate::{registry::Design, seat::Seat};

/// With nothing worth a trip, the ship looks again after this many turns.
const PATIENCE: usize = 10;

parameters! {
    /// The numbers of `planner`.
    pub(crate) struct Parameters {
        /// Of the voyages that are home within a span of this many turns, the search keeps one.
        span: u32 = 4, 1..=50;
        /// How many turns it looks ahead.
        horizon: u32 = 500, 3..=1000;
        /// How far from the shipyard a trip may go.
        reach: u32 = 17, 1..=24;
        /// The most turns that a trip may take.
        longest_trip: u32 = 70, 3..=100;
        /// A cell's prospects come from its halite above this, which a later trip could use.
        dregs: Halite = 100, 0..=1000;
        /// Prospects fall evenly with the distance from the shipyard, to nothing at this one.
        prospect_reach: f32 = 20.0, 1.0..=100.0;
        /// The share of the prospects that a trip is charged for using up.
        thrift: f32 = 0.7, 0.0..=1.0;
        /// That share falls to nothing over this many last turns.
        fade: u32 = 250, 1..=1000;
    }
}

pub(crate) type Planner = Solo<Navigator>;

#[derive(Clone)]
pub(crate) struct Navigator {
    parameters: Parameters,
    shipyard: Cell,
    plan: VecDeque<Step>,
    /// Whether a plan has failed. Others are about then, and it is no use to look past one trip.
    pub(super) disturbed: bool,
}

impl Design for Planner {
    const NAME: &str = "planner";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: searches over sequences of whole trips";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let (parameters, shipyard) = (parameters.clone(), state.player(me).shipyard);
        Self {
            me,
            pilot: Navigator { parameters, shipyard, plan: VecDeque::new(), disturbed: false },
        }
    }
}

impl Pilot for Navigator {
    fn steer(&mut self, seat: Seat<'_>, ship: &Ship) -> Direction {
        if self.plan.front().is_some_and(|step| !step.fits(seat.state, ship)) {
            self.disturbed = true;
            self.plan.clear();
        }
        if self.plan.is_empty() {
            if seat.distance(ship.cell, self.shipyard) > self.parameters.reach {
                return towards(seat, ship, self.shipyard);
            }
            self.plan = self.search(seat, ship).into();
        }
        if self.plan.is_empty() {
            let wait =
                Step { cell: ship.cell, cargo: ship.cargo, halite: 0, way: Direction::Still };
            self.plan = [wait; PATIENCE].into();
        }
        self.plan.pop_front().map_or(Direction::Still, |step| step.way)
    }

    fn remark(&self) -> String {
        format!("following a plan of {} turns", self.plan.len() + 1)
    }

    /// The rest of the present trip.
    fn course(&self) -> Vec<Cell> {
        let cells = self.plan.iter().map(|step| step.cell);
        let mut cells: Vec<_> = cells.take_while(|&cell| cell != self.shipyard).collect();
        cells.dedup();
        cells
    }
}

/// Some trips in a row, and what they leave.
#[derive(Clone)]
struct Voyage {
    steps: Vec<Step>,
    deposited: Halite,
    /// The prospects that they have used up.
    spent: f64,
    start: Start,
}

impl Navigator {
    /// The steps of the richest voyage found.
    fn search(&self, seat: Seat<'_>, ship: &Ship) -> Vec<Step> {
        let p = &self.parameters;
        let chart = Chart::new(seat, ship, p);
        let start = Start::of(&chart, seat.state, ship);
        let horizon = seat.state.turns_left().min(p.horizon);
        if self.disturbed {
            let trips = Trips::search(&chart, &start, horizon.min(p.longest_trip), 0.0);
            let best = trips.found().iter().max_by(|a, b| a.rate().total_cmp(&b.rate()));
            return best.map(|trip| trips.trace(&chart, &start, trip).0).unwrap_or_default();
        }

        // Prospects are worth nothing once no time is left to mine them.
        let thrift = |elapsed: u32| {
            f64::from(p.thrift) * (f64::from(horizon - elapsed) / f64::from(p.fade)).min(1.0)
        };
        let mut richest = Voyage { steps: Vec::new(), deposited: 0, spent: 0.0, start };
        // Slot k has the best voyage that is home in the k-th span of turns, with its worth.
        let mut slots = vec![None; horizon.div_ceil(p.span) as usize + 1];
        slots[0] = Some((0.0, richest.clone()));
        for slot in 0..slots.len() {
            let Some((_, voyage)) = slots[slot].take() else { continue };
            let began = voyage.steps.len() as u32;
            let limit = (horizon - began).min(p.longest_trip);
            let trips = Trips::search(&chart, &voyage.start, limit, thrift(began + limit / 2));
            for trip in trips.found() {
                let (elapsed, deposited) = (began + trip.turns, voyage.deposited + trip.cargo);
                let spent = voyage.spent + trip.spent;
                let extended = || {
                    let (steps, start) = trips.trace(&chart, &voyage.start, trip);
                    Voyage { steps: [&voyage.steps[..], &steps].concat(), deposited, spent, start }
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
