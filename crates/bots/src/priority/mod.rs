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
use saltern_tactics::{Nearest, Rings, last_call};

use self::{dropoff::Settlement, parameters::Parameters};
use crate::{
    Bot, Thought, Topic,
    intent::{self, Intent, thought},
    registry::Design,
    seat::Seat,
    steering::Threats,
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
    settlement: Settlement,
    homes: Nearest,
    rings: Rings,
}

/// What all parts of the bot look at in a turn.
#[derive(Clone, Copy)]
struct View<'a> {
    parameters: &'a Parameters,
    seat: Seat<'a>,
    homes: &'a Nearest,
    rings: &'a Rings,
}

impl Design for Priority {
    const NAME: &str = "priority";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "StoneT2000's 66th place: statuses that choose their moves in turn";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        Self {
            parameters: parameters.clone(),
            me,
            intents: Vec::new(),
            settlement: Settlement::new(parameters, state.torus()),
            homes: Nearest::homes(state, me),
            rings: Rings::new(state.torus()),
        }
    }
}

impl Bot for Priority {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let seat = Seat { state, me: self.me };
        self.homes.update(seat.player().structures().map(|cell| (cell, 0)));
        let view =
            View { parameters: &self.parameters, seat, homes: &self.homes, rings: &self.rings };

        let status = |ship| view.status(ship, intent::role_of(&self.intents, ship));
        let mut intents: Vec<_> = seat.ships().iter().map(status).collect();
        let builder = self.settlement.appoint_builder(view, &mut intents);
        blockade::post_blockers(view, &mut intents);
        mining::choose_cells(view, &mut intents);
        self.settlement.draw_settlers(view, &mut intents);
        mining::choose_victims(view, &mut intents);

        let bank = seat.player().bank - builder.map_or(0, |it| dropoff::price(state, &it));
        let builds =
            builder.filter(|it| it.role == Status::BuildDropoff && bank >= 0).map(|it| it.ship.id);
        let spawns = bank >= state.constants().new_entity_energy_cost && view.wants_ship();

        let sailors = intents.iter().filter(|intent| Some(intent.ship.id) != builds);
        let mut commands = movement::commands(view, sailors, spawns);
        commands.extend(builds.map(Command::Construct));
        self.intents = intents;
        commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let mut thoughts = Threats::new(Seat { state, me: self.me }).thoughts();
        thoughts.extend(intent::along_beelines(&self.intents, state.torus()));
        thoughts.extend(
            self.settlement.site().map(|it| thought(it, Topic::Dropoff, "planned dropoff")),
        );
        thoughts
    }
}

impl<'a> View<'a> {
    /// The status that follows from a ship's own state and its status `before`.
    fn status(self, ship: &Ship, before: Option<Status>) -> Intent<Status> {
        let (seat, distance) = (self.seat, self.homes.distance(ship.cell));
        let (role, target) = if before == Some(Status::BlockDropoff) {
            (Status::BlockDropoff, ship.cell)
        } else if before == Some(Status::Final)
            || last_call(seat.state, distance, self.recall_margin())
        {
            (Status::Final, self.homes.site(ship.cell))
        } else if distance == 0 {
            (Status::LeaveAnywhere, ship.cell)
        } else if before == Some(Status::Return) || seat.load(ship) >= self.parameters.full_cargo {
            (Status::Return, self.homes.site(ship.cell))
        } else {
            (Status::Mine, ship.cell)
        };
        Intent { ship: *ship, role, target }
    }

    fn recall_margin(self) -> u32 {
        let structures = 1.0 + self.seat.player().dropoffs.len() as f32;
        let queue =
            self.seat.ships().len() as f32 / (self.parameters.arrivals_per_turn * structures);
        (1.0 + structures / 2.0 + queue).ceil() as u32
    }

    fn wants_ship(self) -> bool {
        let (p, state) = (self.parameters, self.seat.state);
        self.seat.progress() < p.spawn_until
            && (self.seat.ships().len() as f32) < p.ships_per_column * state.torus().width() as f32
            && state.halite_left() >= p.spawn_halite.of(state) * state.torus().area() as i64
    }

    /// The ships of all players within `radius` of a cell, nearest first.
    fn ships_near(self, cell: Cell, radius: u32) -> impl Iterator<Item = &'a Ship> + Clone {
        self.rings.within(cell, radius).filter_map(move |(cell, _)| self.seat.state.ship_at(cell))
    }

    /// How many ships within `radius` of a cell are ours, and how many are not.
    fn sides_near(self, cell: Cell, radius: u32) -> (usize, usize) {
        self.ships_near(cell, radius).fold((0, 0), |(ours, theirs), ship| {
            if ship.owner == self.seat.me { (ours + 1, theirs) } else { (ours, theirs + 1) }
        })
    }
}
