//! Step 7, second half: the parts of the cost of each ship's five moves.

use saltern_game::{Cell, Direction, Torus};
use saltern_tactics::MoveCosts;

use super::{
    combat::Risk,
    dropoffs::{Homes, Purchases},
    role::Role,
    routes::{self, Parameters},
    scoring::{Earnings, Scorer},
    tasks::TaskPlanner,
    ways_home::WaysHome,
};
use crate::intent::Intent;

/// For a recalled ship, the weight of the cheapest way against that of the shortest.
const RECALL_PATH_WEIGHT: f32 = 0.1;

/// A ship's moves in the order of [`Direction::ALL`], with their costs in halite.
pub(super) struct Options<'a> {
    pub intent: &'a Intent<Role>,
    pub came_from: Cell,
    pub cells: [Cell; 5],
    pub route: [f32; 5],
    pub risks: [Risk; 5],
    /// The bonus that each gives the enemy.
    pub concessions: [f32; 5],
    may_stack: bool,
}

impl Options<'_> {
    pub fn costs(&self) -> MoveCosts {
        let cost = |way: usize| self.route[way] + self.risks[way].cost + self.concessions[way];
        let costs = std::array::from_fn(cost);
        MoveCosts { ship: self.intent.ship, costs, may_stack: self.may_stack }
    }
}

#[derive(Clone)]
pub(super) struct Navigator {
    pub ways_home: WaysHome,
}

impl Navigator {
    pub fn new(torus: Torus) -> Self {
        Self { ways_home: WaysHome::new(torus) }
    }

    /// The options of every ship but one that becomes a dropoff.
    pub fn options<'a>(
        &mut self,
        p: &Parameters,
        scorer: &Scorer,
        homes: &Homes,
        earnings: &Earnings,
        tasks: &'a TaskPlanner,
        purchases: &Purchases,
    ) -> Vec<Options<'a>> {
        let closed = homes.planned.filter(|_| !purchases.is_site_funded);
        routes::update_ways_home(p, scorer, earnings, closed, &mut self.ways_home);
        let builder = purchases.builder.map(|ship| ship.id);
        let movers = tasks.intents().iter().filter(|intent| Some(intent.ship.id) != builder);
        movers
            .map(|intent| self.of_ship(p, scorer, homes, earnings.turn_value, tasks, intent))
            .collect()
    }

    fn of_ship<'a>(
        &self,
        p: &Parameters,
        scorer: &Scorer,
        homes: &Homes,
        turn_value: f32,
        tasks: &TaskPlanner,
        intent @ Intent { ship, role, target }: &'a Intent<Role>,
    ) -> Options<'a> {
        let (view, forecasts) = (scorer.turn.view, scorer.cells.forecasts);
        let cells = Direction::ALL.map(|way| view.state.torus().step(ship.cell, way));
        let route = match *role {
            Role::Mining { rate } => routes::outward(p, scorer, ship, *target, rate + 1.0),
            // It waits on the site for the money to build.
            Role::Returning { .. } if Some(ship.cell) == homes.planned => {
                cells.map(|cell| if cell == ship.cell { 0.0 } else { 2.0 * turn_value })
            }
            Role::Returning { delays } => {
                let weight =
                    p.homeward_turn_weight * (1.0 + p.homeward_delay_weight * f32::from(delays));
                routes::homeward(
                    &self.ways_home,
                    &cells,
                    weight * turn_value,
                    scorer.own_yield(ship),
                )
            }
            Role::Recalled { spare } => {
                let turn_value =
                    ship.cargo as f32 * p.recall_turn_weight / (1 + spare.max(0)) as f32;
                let ways =
                    routes::homeward(&self.ways_home, &cells, RECALL_PATH_WEIGHT * turn_value, 0.0);
                std::array::from_fn(|way| {
                    ways[way] + turn_value * homes.built.distance(cells[way]) as f32
                })
            }
        };
        // A ship that never gets home is lost with its cargo too, so a blockade must be broken.
        let delays = if let Role::Returning { delays } = *role { f32::from(delays) } else { 0.0 };
        let blocked = (delays / p.blockade_delays - 1.0).max(0.0);
        let risks = forecasts.combat.risks(ship, 1.0 / (1.0 + blocked * blocked), &cells);
        let concessions = forecasts.inspiration.concessions(view, ship, &cells);
        // Sinking the last ships with less than the price of another would be elimination.
        let may_stack = matches!(role, Role::Recalled { .. })
            && view.player().bank >= view.state.constants().new_entity_energy_cost;
        let came_from = tasks.came_from(ship);
        Options { intent, came_from, cells, route, risks, concessions, may_stack }
    }
}
