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
use saltern_tactics::{Nearest, Paths, Rings, Targets, Traffic, last_call, queue_turns};

use self::{destinations::Prospects, dropoff::Planner, graph::Graph, parameters::Parameters};
use crate::{
    Bot, Thought, Topic,
    intent::{Intent, role_of, thought},
    registry::Design,
    seat::Seat,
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
    planner: Planner,
    /// Our structures.
    homes: Nearest,
    /// Our structures and the planned dropoff, as miners see them.
    outlets: Nearest,
    rings: Rings,
    paths: Paths,
    targets: Targets,
    traffic: Traffic,
}

impl Design for Hungarian {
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
            planner: Planner::new(parameters, torus),
            homes: Nearest::homes(state, me),
            outlets: Nearest::homes(state, me),
            rings: Rings::new(torus),
            paths: Paths::new(torus),
            targets: Targets::new(torus, parameters.choices),
            traffic: Traffic::default(),
        }
    }
}

impl Bot for Hungarian {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let seat = Seat { state, me: self.me };
        self.homes.update(seat.player().structures().map(|cell| (cell, 0)));
        self.planner.review(&self.parameters, seat, &self.homes, &self.intents);
        let builder = self.planner.builder(seat);
        self.find_outlets(seat);

        let parameters = self.parameters.clone();
        let graph = Graph::new(&parameters, seat);
        self.intents = self.assign_destinations(seat, &graph, builder.map(|ship| ship.id));
        let reserve = match builder {
            Some(ship) => state.construct_cost(ship),
            None => self.planner.hold_funds(&parameters, seat, &self.homes, &mut self.intents),
        };
        let spawns = seat.player().bank - reserve >= state.constants().new_entity_energy_cost
            && spawn::is_wanted(&self.parameters, seat);

        let sailors = self.intents.iter().filter(|intent| intent.role != Role::Building);
        let wishes: Vec<_> = sailors.map(|intent| graph.wish(intent, &mut self.paths)).collect();
        let mut commands = self.traffic.commands(state, self.me, &wishes, spawns);
        commands.extend(builder.map(|ship| Command::Construct(ship.id)));
        commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let graph = Graph::new(&self.parameters, Seat { state, me: self.me });
        let mut paths = self.paths.clone();
        let mut thoughts = graph.dangers();
        for intent in &self.intents {
            graph.search_back(intent, &mut paths);
            thoughts.extend(intent.thoughts(paths.way_back(intent.ship.cell)));
        }
        thoughts.extend(self.planner.site.map(|it| thought(it, Topic::Dropoff, "planned dropoff")));
        thoughts
    }
}

impl Hungarian {
    fn find_outlets(&mut self, seat: Seat<'_>) {
        let player = seat.player();
        let early = seat.progress() < self.parameters.handicap_until;
        let shipyard = (player.shipyard, if early { self.parameters.shipyard_handicap } else { 0 });
        let dropoffs = player.dropoffs.iter().map(|dropoff| dropoff.cell).chain(self.planner.site);
        self.outlets.update(dropoffs.map(|cell| (cell, 0)).chain([shipyard]));
    }

    fn assign_destinations(
        &mut self,
        seat: Seat<'_>,
        graph: &Graph<'_>,
        builder: Option<ShipId>,
    ) -> Vec<Intent<Role>> {
        let mut intents: Vec<_> =
            seat.ships().iter().map(|ship| self.standing_order(seat, ship, builder)).collect();
        let is_free = |intent: &&mut Intent<Role>| matches!(intent.role, Role::Mining(_));

        let prospects = Prospects::new(&self.parameters, seat, graph, &self.rings, &self.outlets);
        self.targets.clear();
        for intent in intents.iter_mut().filter(is_free) {
            self.targets.add(|list| prospects.score(&intent.ship, &mut self.paths, list));
        }
        for (intent, chosen) in intents.iter_mut().filter(is_free).zip(self.targets.chosen()) {
            let (cell, rate) = chosen.unwrap_or((intent.ship.cell, 0.0));
            (intent.role, intent.target) = self.reconsider(seat, &intent.ship, cell, rate);
        }
        destinations::post_defenders(seat, &self.homes, &mut self.targets, &mut intents);
        intents
    }

    /// What a ship must do whatever the map offers. The others are left mining where they are.
    fn standing_order(&self, seat: Seat<'_>, ship: &Ship, builder: Option<ShipId>) -> Intent<Role> {
        let before = role_of(&self.intents, ship).filter(|_| !seat.is_home(ship.cell));
        let margin = queue_turns(seat.state, seat.me) + self.parameters.recall_margin;
        let due = last_call(seat.state, self.homes.distance(ship.cell), margin)
            && seat.load(ship) > self.parameters.defender_cargo;
        let (role, target) = if builder == Some(ship.id) {
            (Role::Building, ship.cell)
        } else if due || before == Some(Role::Recalled) {
            (Role::Recalled, self.homes.site(ship.cell))
        } else if before == Some(Role::Returning) || seat.load(ship) > self.parameters.full_cargo {
            (Role::Returning, self.outlets.site(ship.cell))
        } else {
            (Role::Mining(0.0), ship.cell)
        };
        Intent { ship: *ship, role, target }
    }

    /// Whether a ship has something better to do than mine `cell` at `rate`.
    fn reconsider(&self, seat: Seat<'_>, ship: &Ship, cell: Cell, rate: f32) -> (Role, Cell) {
        let Parameters { fair_cargo, defender_cargo, defender_prospects, .. } = self.parameters;
        let round_trip = 2 * self.outlets.distance(ship.cell) + 1;
        if seat.load(ship) > fair_cargo && ship.cargo as f32 / round_trip as f32 > rate {
            return (Role::Returning, self.outlets.site(ship.cell));
        }
        let turns = seat.state.turns_left().saturating_sub(self.homes.distance(cell));
        let prospects = ship.cargo as f32 + rate * turns as f32;
        if seat.load(ship) <= defender_cargo && prospects <= defender_prospects {
            return (Role::Defending, cell);
        }
        (Role::Mining(rate), cell)
    }
}
