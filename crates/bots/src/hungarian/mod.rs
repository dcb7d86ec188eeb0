//! `hungarian`: Team Schildpad's design, which took 4th place.
//!
//! Each ship prices the map as its own graph. One assignment then gives ships destinations, and a
//! second gives them moves.

mod destinations;
mod dropoff;
mod graph;
mod parameters;
mod spawn;
#[cfg(test)]
mod tests;

use std::fmt;

use saltern_game::{Cell, Command, PlayerId, Ship, ShipId, State};
use saltern_tactics::{MoveSolver, Nearest, Paths, Rings, Targets, must_return, queue_turns};

use self::{destinations::CellScores, dropoff::DropoffPlan, graph::Graph, parameters::Parameters};
use crate::{
    Bot, Thought, Topic,
    definition::Definition,
    intent::{Intent, role_of, thought},
    view::PlayerView,
};

/// What a ship is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// It expects this much halite a turn.
    Mining(f32),
    Returning,
    /// It is returning for the last time.
    Recalled,
    Defending,
    Building,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mining(rate) => write!(f, "mining {rate:.0} a turn"),
            Self::Returning => f.write_str("returning"),
            Self::Recalled => f.write_str("recalled"),
            Self::Defending => f.write_str("defending"),
            Self::Building => f.write_str("building a dropoff"),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Hungarian {
    parameters: Parameters,
    me: PlayerId,
    /// The latest turn's intents, by ship id.
    intents: Vec<Intent<Role>>,
    plan: DropoffPlan,
    /// Our structures.
    homes: Nearest,
    /// Our structures and the planned dropoff, as miners see them.
    unload_sites: Nearest,
    rings: Rings,
    paths: Paths,
    targets: Targets,
    solver: MoveSolver,
}

impl Definition for Hungarian {
    const NAME: &str = "hungarian";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "Team Schildpad's 4th place: shortest paths and two assignments";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let torus = state.torus();
        Self {
            parameters: parameters.clone(),
            me,
            intents: Vec::new(),
            plan: DropoffPlan::new(parameters, torus),
            homes: Nearest::homes(state, me),
            unload_sites: Nearest::homes(state, me),
            rings: Rings::new(torus),
            paths: Paths::new(torus),
            targets: Targets::new(torus, parameters.choices),
            solver: MoveSolver::default(),
        }
    }
}

impl Bot for Hungarian {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let view = PlayerView { state, me: self.me };
        self.homes.update(view.player().structures().map(|cell| (cell, 0)));
        self.plan.update(&self.parameters, view, &self.homes, &self.intents);
        let builder = self.plan.builder(view);
        self.update_unload_sites(view);

        let parameters = self.parameters.clone();
        let graph = Graph::new(&parameters, view);
        self.intents = self.assign_destinations(view, &graph, builder.map(|ship| ship.id));
        let reserve = match builder {
            Some(ship) => state.construct_cost(ship),
            None => self.plan.reserve_funds(&parameters, view, &self.homes, &mut self.intents),
        };
        let spawns = view.player().bank - reserve >= state.constants().new_entity_energy_cost
            && spawn::is_wanted(&self.parameters, view);

        let movers = self.intents.iter().filter(|intent| intent.role != Role::Building);
        let move_costs: Vec<_> =
            movers.map(|intent| graph.ship_costs(intent, &mut self.paths)).collect();
        let mut commands = self.solver.commands(state, self.me, &move_costs, spawns);
        commands.extend(builder.map(|ship| Command::Construct(ship.id)));
        commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let graph = Graph::new(&self.parameters, PlayerView { state, me: self.me });
        let mut paths = self.paths.clone();
        let mut thoughts = graph.dangers();
        for intent in &self.intents {
            graph.search_back(intent, &mut paths);
            thoughts.extend(intent.thoughts(paths.way_back(intent.ship.cell)));
        }
        thoughts.extend(self.plan.site.map(|it| thought(it, Topic::Dropoff, "planned dropoff")));
        thoughts
    }
}

impl Hungarian {
    fn update_unload_sites(&mut self, view: PlayerView<'_>) {
        let player = view.player();
        let early = view.progress() < self.parameters.handicap_until;
        let shipyard = (player.shipyard, if early { self.parameters.shipyard_handicap } else { 0 });
        let dropoffs = player.dropoffs.iter().map(|dropoff| dropoff.cell).chain(self.plan.site);
        self.unload_sites.update(dropoffs.map(|cell| (cell, 0)).chain([shipyard]));
    }

    fn assign_destinations(
        &mut self,
        view: PlayerView<'_>,
        graph: &Graph<'_>,
        builder: Option<ShipId>,
    ) -> Vec<Intent<Role>> {
        let mut intents: Vec<_> =
            view.ships().iter().map(|ship| self.forced_intent(view, ship, builder)).collect();
        let is_free = |intent: &&mut Intent<Role>| matches!(intent.role, Role::Mining(_));

        let scores =
            CellScores::new(&self.parameters, view, graph, &self.rings, &self.unload_sites);
        self.targets.clear();
        for intent in intents.iter_mut().filter(is_free) {
            self.targets.add(|list| scores.score(&intent.ship, &mut self.paths, list));
        }
        for (intent, chosen) in intents.iter_mut().filter(is_free).zip(self.targets.chosen()) {
            let (cell, rate) = chosen.unwrap_or((intent.ship.cell, 0.0));
            (intent.role, intent.target) = self.reconsider(view, &intent.ship, cell, rate);
        }
        destinations::post_defenders(view, &self.homes, &mut self.targets, &mut intents);
        intents
    }

    /// What a ship must do whatever the map offers. The others are left mining where they are.
    fn forced_intent(
        &self,
        view: PlayerView<'_>,
        ship: &Ship,
        builder: Option<ShipId>,
    ) -> Intent<Role> {
        let before = role_of(&self.intents, ship).filter(|_| !view.is_home(ship.cell));
        let margin = queue_turns(view.state, view.me) + self.parameters.recall_margin;
        let due = must_return(view.state, self.homes.distance(ship.cell), margin)
            && view.load(ship) > self.parameters.defender_cargo;
        let (role, target) = if builder == Some(ship.id) {
            (Role::Building, ship.cell)
        } else if due || before == Some(Role::Recalled) {
            (Role::Recalled, self.homes.site(ship.cell))
        } else if before == Some(Role::Returning) || view.load(ship) > self.parameters.full_cargo {
            (Role::Returning, self.unload_sites.site(ship.cell))
        } else {
            (Role::Mining(0.0), ship.cell)
        };
        Intent { ship: *ship, role, target }
    }

    /// Whether a ship has something better to do than mine `cell` at `rate`.
    fn reconsider(&self, view: PlayerView<'_>, ship: &Ship, cell: Cell, rate: f32) -> (Role, Cell) {
        let Parameters { fair_cargo, defender_cargo, defender_prospects, .. } = self.parameters;
        let round_trip = 2 * self.unload_sites.distance(ship.cell) + 1;
        if view.load(ship) > fair_cargo && ship.cargo as f32 / round_trip as f32 > rate {
            return (Role::Returning, self.unload_sites.site(ship.cell));
        }
        let turns = view.state.turns_left().saturating_sub(self.homes.distance(cell));
        let expected = ship.cargo as f32 + rate * turns as f32;
        if view.load(ship) <= defender_cargo && expected <= defender_prospects {
            return (Role::Defending, cell);
        }
        (Role::Mining(rate), cell)
    }
}
