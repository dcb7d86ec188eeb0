//! `priority`: StoneT2000's design, which took 66th place.
//!
//! Every ship has a status and a destination. Ships then choose their moves one by one, the most
//! urgent status first.

mod blockade;
mod dropoff;
mod mining;
mod movement;
mod parameters;
#[cfg(test)]
mod tests;

use std::fmt;

use saltern_game::{Cell, Command, PlayerId, Ship, State};
use saltern_tactics::{Nearest, Rings, must_return};

use self::{dropoff::DropoffPlanner, parameters::Parameters};
use crate::{
    Bot, Thought, Topic,
    definition::Definition,
    intent::{self, Intent, thought},
    steering::Threats,
    view::PlayerView,
};

/// What a ship is doing, in the order in which ships choose their moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// It is on one of our structures, and must make room.
    LeaveAnywhere,
    BuildDropoff,
    GoingToBuildDropoff,
    Final,
    Return,
    BlockDropoff,
    Mine,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LeaveAnywhere => "leaving",
            Self::BuildDropoff => "building a dropoff",
            Self::GoingToBuildDropoff => "going to build a dropoff",
            Self::Final => "recalled",
            Self::Return => "returning",
            Self::BlockDropoff => "blocking",
            Self::Mine => "mining",
        })
    }
}

#[derive(Clone)]
pub(crate) struct Priority {
    parameters: Parameters,
    me: PlayerId,
    /// The latest turn's intents, by ship id.
    intents: Vec<Intent<Status>>,
    dropoffs: DropoffPlanner,
    homes: Nearest,
    rings: Rings,
}

/// What all parts of the bot look at in a turn.
#[derive(Clone, Copy)]
struct TurnInputs<'a> {
    parameters: &'a Parameters,
    view: PlayerView<'a>,
    homes: &'a Nearest,
    rings: &'a Rings,
}

impl Definition for Priority {
    const NAME: &str = "priority";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "StoneT2000's 66th place: statuses that choose their moves in turn";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        Self {
            parameters: parameters.clone(),
            me,
            intents: Vec::new(),
            dropoffs: DropoffPlanner::new(parameters, state.torus()),
            homes: Nearest::homes(state, me),
            rings: Rings::new(state.torus()),
        }
    }
}

impl Bot for Priority {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let view = PlayerView { state, me: self.me };
        self.homes.update(view.player().structures().map(|cell| (cell, 0)));
        let inputs = TurnInputs {
            parameters: &self.parameters,
            view,
            homes: &self.homes,
            rings: &self.rings,
        };

        let status = |ship| inputs.status(ship, intent::role_of(&self.intents, ship));
        let mut intents: Vec<_> = view.ships().iter().map(status).collect();
        let builder = self.dropoffs.appoint_builder(inputs, &mut intents);
        blockade::post_blockers(inputs, &mut intents);
        mining::choose_cells(inputs, &mut intents);
        self.dropoffs.draw_miners(inputs, &mut intents);
        mining::choose_victims(inputs, &mut intents);

        let bank = view.player().bank - builder.map_or(0, |intent| dropoff::price(state, &intent));
        let builds = builder
            .filter(|intent| intent.role == Status::BuildDropoff && bank >= 0)
            .map(|intent| intent.ship.id);
        let spawns = bank >= state.constants().new_entity_energy_cost && inputs.wants_ship();

        let movers = intents.iter().filter(|intent| Some(intent.ship.id) != builds);
        let mut commands = movement::commands(inputs, movers, spawns);
        commands.extend(builds.map(Command::Construct));
        self.intents = intents;
        commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let mut thoughts = Threats::new(PlayerView { state, me: self.me }).thoughts();
        thoughts.extend(intent::along_straight_paths(&self.intents, state.torus()));
        thoughts.extend(
            self.dropoffs.site().map(|site| thought(site, Topic::Dropoff, "planned dropoff")),
        );
        thoughts
    }
}

impl<'a> TurnInputs<'a> {
    /// The status that follows from a ship's own state and its status `before`.
    fn status(self, ship: &Ship, before: Option<Status>) -> Intent<Status> {
        let (view, distance) = (self.view, self.homes.distance(ship.cell));
        let (role, target) = if before == Some(Status::BlockDropoff) {
            (Status::BlockDropoff, ship.cell)
        } else if before == Some(Status::Final)
            || must_return(view.state, distance, self.recall_margin())
        {
            (Status::Final, self.homes.site(ship.cell))
        } else if distance == 0 {
            (Status::LeaveAnywhere, ship.cell)
        } else if before == Some(Status::Return) || view.load(ship) >= self.parameters.full_cargo {
            (Status::Return, self.homes.site(ship.cell))
        } else {
            (Status::Mine, ship.cell)
        };
        Intent { ship: *ship, role, target }
    }

    fn recall_margin(self) -> u32 {
        let structures = 1.0 + self.view.player().dropoffs.len() as f32;
        let queue =
            self.view.ships().len() as f32 / (self.parameters.arrivals_per_turn * structures);
        (1.0 + structures / 2.0 + queue).ceil() as u32
    }

    fn wants_ship(self) -> bool {
        let (p, state) = (self.parameters, self.view.state);
        self.view.progress() < p.spawn_until
            && (self.view.ships().len() as f32) < p.ships_per_column * state.torus().width() as f32
            && state.halite_left() >= p.spawn_halite * state.torus().area() as i64
    }

    /// The ships of all players within `radius` of a cell, nearest first.
    fn ships_near(self, cell: Cell, radius: u32) -> impl Iterator<Item = &'a Ship> + Clone {
        self.rings.within(cell, radius).filter_map(move |(cell, _)| self.view.state.ship_at(cell))
    }

    /// How many ships within `radius` of a cell are ours, and how many are not.
    fn sides_near(self, cell: Cell, radius: u32) -> (usize, usize) {
        self.ships_near(cell, radius).fold((0, 0), |(ours, theirs), ship| {
            if ship.owner == self.view.me { (ours + 1, theirs) } else { (ours, theirs + 1) }
        })
    }
}
