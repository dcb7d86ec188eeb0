//! `hpt`: Jaraz's JarBot, which took 16th place by maximising halite per turn.
//!
//! Each turn has four steps: orders for the ships, a target for each explorer, moves, and perhaps
//! a new ship.

mod combat;
mod dropoff;
mod economy;
mod matrix;
mod parameters;
#[cfg(test)]
mod tests;

use std::fmt;

use saltern_game::{Command, Direction, PlayerId, Ship, State};
use saltern_tactics::{Kernel, MoveCosts, MoveSolver, Nearest, Rings, Targets, must_return};

use self::{
    combat::CombatRules, dropoff::Zones, economy::Economy, matrix::Matrix, parameters::Parameters,
};
use crate::{
    Bot, Thought, Topic,
    definition::Definition,
    intent::{self, Intent, thought},
    steering::{self, Threats},
    view::PlayerView,
};

/// More than any detour costs.
const DANGER_COST: f32 = 20.0;
/// More than a step aside costs.
const OBSTRUCTION_COST: f32 = 1.5;
/// The factor on the costs of a returning ship, so that others step aside for it.
const RIGHT_OF_WAY: f32 = 2.0;

/// A ship's macro order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    Explore,
    /// It cannot pay for a move.
    Refuel,
    Return,
    Recall,
    Build,
    Attack,
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Explore => "exploring",
            Self::Refuel => "refuelling",
            Self::Return => "returning",
            Self::Recall => "recalled",
            Self::Build => "building a dropoff",
            Self::Attack => "attacking",
        })
    }
}

#[derive(Clone)]
pub(crate) struct Hpt {
    parameters: Parameters,
    me: PlayerId,
    /// The latest turn's intents, by ship id.
    intents: Vec<Intent<Order>>,
    economy: Economy,
    zones: Zones,
    homes: Nearest,
    neighbourhood: Kernel,
    rings: Rings,
    targets: Targets,
    solver: MoveSolver,
}

impl Definition for Hpt {
    const NAME: &str = "hpt";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "Jaraz's 16th place: a matrix of halite per turn, and assignments";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let (torus, economy) = (state.torus(), Economy::new(parameters, state));
        let weight =
            |distance| if distance == 0 { 0.0 } else { 1.0 / (distance * distance) as f32 };
        Self {
            parameters: parameters.clone(),
            me,
            intents: Vec::new(),
            zones: Zones::new(parameters, state, &economy),
            economy,
            homes: Nearest::homes(state, me),
            neighbourhood: Kernel::diamond(torus, parameters.neighbourhood_radius, weight).mean(),
            rings: Rings::new(torus),
            targets: Targets::new(torus, parameters.choices),
            solver: MoveSolver::default(),
        }
    }
}

impl Bot for Hpt {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let view = PlayerView { state, me: self.me };
        self.homes.update(view.player().structures().map(|cell| (cell, 0)));
        self.economy.observe(state);
        let combat =
            CombatRules::new(&self.parameters, view, &self.rings, self.economy.share_left(state));

        self.intents = view.ships().iter().map(|ship| self.order(view, ship)).collect();
        let builder = self.zones.appoint_builder(
            &self.parameters,
            &combat,
            &self.homes,
            &self.rings,
            &mut self.intents,
        );
        combat.order_attacks(&mut self.intents);
        self.find_targets(view);

        let bank = view.player().bank - builder.map_or(0, |ship| state.construct_cost(&ship));
        let builds = builder.filter(|_| bank >= 0).map(|ship| ship.id);
        if builds.is_some() {
            self.zones.record_construction(state);
        }
        let spawns = bank >= state.constants().new_entity_energy_cost
            && self.economy.wants_ship(&self.parameters, view);

        let movers = self.intents.iter().filter(|intent| Some(intent.ship.id) != builds);
        let move_costs: Vec<_> = movers.map(|intent| ship_costs(&combat, intent)).collect();
        let mut commands = self.solver.commands(state, self.me, &move_costs, spawns);
        commands.extend(builds.map(Command::Construct));
        commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let mut thoughts = Threats::new(PlayerView { state, me: self.me }).thoughts();
        thoughts.extend(intent::along_straight_paths(&self.intents, state.torus()));
        let builders = self.intents.iter().filter(|intent| intent.role == Order::Build);
        thoughts.extend(
            builders
                .map(|builder| thought(builder.target, Topic::Dropoff, "best cell of the zone")),
        );
        thoughts
    }
}

impl Hpt {
    fn order(&self, view: PlayerView<'_>, ship: &Ship) -> Intent<Order> {
        let (p, distance) = (&self.parameters, self.homes.distance(ship.cell));
        let before = intent::role_of(&self.intents, ship).filter(|_| distance > 0);
        let emptiness = if view.has_over_two_players() {
            1.0 - self.economy.share_left(view.state)
        } else {
            0.0
        };
        let full = view.load(ship) as f32 >= p.full_cargo as f32 - p.crowded_discount * emptiness
            || (distance <= p.doorstep && view.load(ship) >= p.doorstep_cargo);
        let (role, target) = if must_return(view.state, distance, p.recall_margin)
            || before == Some(Order::Recall)
        {
            (Order::Recall, self.homes.site(ship.cell))
        } else if distance > 0 && (full || before == Some(Order::Return)) {
            (Order::Return, self.homes.site(ship.cell))
        } else if view.state.can_move(ship) {
            (Order::Explore, ship.cell)
        } else {
            (Order::Refuel, ship.cell)
        };
        Intent { ship: *ship, role, target }
    }

    fn find_targets(&mut self, view: PlayerView<'_>) {
        let matrix =
            Matrix::new(&self.parameters, view, &self.rings, &self.homes, &self.neighbourhood);
        let mines =
            |intent: &&mut Intent<Order>| matches!(intent.role, Order::Explore | Order::Refuel);
        self.targets.clear();
        for intent in self.intents.iter_mut().filter(mines) {
            self.targets.add(|list| matrix.score(&intent.ship, list));
        }
        for (intent, chosen) in self.intents.iter_mut().filter(mines).zip(self.targets.chosen()) {
            intent.target = chosen.map_or(intent.ship.cell, |(cell, _)| cell);
        }
    }
}

fn ship_costs(combat: &CombatRules<'_>, intent: &Intent<Order>) -> MoveCosts {
    let (view, Intent { ship, role, target }) = (combat.view, intent);
    let homeward = matches!(role, Order::Return | Order::Recall);
    let mut costs = steering::progress(view, ship, *target);
    let mut obstructed = view.is_home(ship.cell) && *role != Order::Recall;
    for (cost, direction) in costs.iter_mut().zip(Direction::ALL) {
        if combat.is_dangerous(intent, view.state.torus().step(ship.cell, direction)) {
            obstructed |= *cost < 0.0 && *role != Order::Explore;
            *cost += DANGER_COST;
        }
    }
    costs[Direction::Still as usize] += if obstructed { OBSTRUCTION_COST } else { 0.0 };
    let costs = costs.map(|cost| if homeward { RIGHT_OF_WAY * cost } else { cost });
    MoveCosts { ship: *ship, costs, may_stack: *role == Order::Recall }
}
