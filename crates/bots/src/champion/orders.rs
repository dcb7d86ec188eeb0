//! Step 7, second half: one matching of all ships to their next cells.

use saltern_game::{Cell, Command, Direction, Torus};
use saltern_tactics::{MoveCosts, MoveSolver, Paths};

use super::{
    dropoffs::{Homes, Purchases},
    role::Role,
    routes::{self, Parameters},
    scoring::{Earnings, Scorer},
};
use crate::intent::Intent;

/// For a recalled ship, the weight of the cheapest way against that of the shortest.
const RECALL_PATH_WEIGHT: f32 = 0.1;

#[derive(Clone)]
pub(super) struct Navigator {
    ways_home: Paths,
    /// The number of homes, the planned one and the closed one, when those were searched.
    searched: Option<(usize, Option<Cell>, Option<Cell>)>,
    solver: MoveSolver,
}

impl Navigator {
    pub fn new(torus: Torus) -> Self {
        Self { ways_home: Paths::new(torus), searched: None, solver: MoveSolver::default() }
    }

    pub fn commands(
        &mut self,
        p: &Parameters,
        scorer: &Scorer,
        homes: &Homes,
        earnings: &Earnings,
        intents: &[Intent<Role>],
        purchases: &Purchases,
    ) -> Vec<Command> {
        let homebound = intents.iter().filter(|intent| intent.role.is_homebound());
        let returning: Vec<Cell> = homebound.map(|intent| intent.ship.cell).collect();
        let closed = homes.planned.filter(|_| !purchases.is_site_funded);
        let now = Some((earnings.homes.len(), homes.planned, closed));
        let is_due = scorer.turn.view.state.turn().is_multiple_of(p.search_period);
        if std::mem::replace(&mut self.searched, now) != now || is_due {
            routes::search_ways_home(p, scorer, earnings, closed, &returning, &mut self.ways_home);
        }

        let (view, builder) = (scorer.turn.view, purchases.builder.map(|ship| ship.id));
        let movers = intents.iter().filter(|intent| Some(intent.ship.id) != builder);
        let costs: Vec<_> =
            movers.map(|it| self.costs(p, scorer, homes, earnings.turn_value, it)).collect();
        let mut commands = self.solver.commands(view.state, view.me, &costs, purchases.spawns);
        commands.extend(builder.map(Command::Construct));
        commands
    }

    fn costs(
        &self,
        p: &Parameters,
        scorer: &Scorer,
        homes: &Homes,
        turn_value: f32,
        Intent { ship, role, target }: &Intent<Role>,
    ) -> MoveCosts {
        let (view, forecasts) = (scorer.turn.view, scorer.cells.forecasts);
        let cells = Direction::ALL.map(|way| view.state.torus().step(ship.cell, way));
        let mut costs = match *role {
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
        forecasts.combat.charge(ship, 1.0 / (1.0 + blocked * blocked), &cells, &mut costs);
        forecasts.inspiration.charge(view, ship, &cells, &mut costs);
        // Sinking the last ships with less than the price of another would be elimination.
        let may_stack = matches!(role, Role::Recalled { .. })
            && view.player().bank >= view.state.constants().new_entity_energy_cost;
        MoveCosts { ship: *ship, costs, may_stack }
    }
}
