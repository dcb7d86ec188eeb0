//! The bots of the single-ship study. Each only steers: what they have in common is here.

mod dqn;
mod genetic;
mod greedy;
mod planner;
mod svm;
#[cfg(test)]
mod tests;

pub(crate) use dqn::Dqn;
pub(crate) use genetic::Genetic;
pub(crate) use greedy::Greedy;
pub(crate) use planner::Planner;
use saltern_game::{Cell, Command, Direction, PlayerId, Ship, State};
pub(crate) use svm::Imitator;

use crate::{Bot, Thought, Topic, intent::thought, seat::Seat};

/// Chooses the moves of one ship.
pub(crate) trait Pilot: Clone + Send + 'static {
    /// Where `ship` should go. It stays if it lacks the fuel, or if a ship is in the way.
    fn steer(&mut self, seat: Seat<'_>, ship: &Ship) -> Direction;

    /// What the ship is doing.
    fn remark(&self) -> String;

    /// The cells that it means to visit.
    fn course(&self) -> Vec<Cell> {
        Vec::new()
    }
}

/// A player that buys a ship whenever it has none, and hands its oldest ship to a pilot.
#[derive(Clone)]
pub(crate) struct Solo<P> {
    me: PlayerId,
    pilot: P,
}

impl<P: Pilot> Bot for Solo<P> {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let seat = Seat { state, me: self.me };
        let Some(ship) = seat.ships().first() else {
            return Vec::from_iter(state.is_able(self.me).then_some(Command::Spawn));
        };
        let way = self.pilot.steer(seat, ship);
        let moves = state.can_move(ship) && is_open(seat, state.torus().step(ship.cell, way));
        Vec::from_iter(moves.then_some(Command::Move(ship.id, way)))
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let Some(ship) = state.player(self.me).ships.first() else { return Vec::new() };
        let way = |cell| thought(cell, Topic::Path, format!("way of ship {}", ship.id));
        let remark = format!("ship {}: {}", ship.id, self.pilot.remark());
        let course = self.pilot.course().into_iter().map(way);
        [thought(ship.cell, Topic::Ship, remark)].into_iter().chain(course).collect()
    }
}

/// An enemy on our structure is no obstacle, since cargo that sinks there is ours.
fn is_open(seat: Seat<'_>, cell: Cell) -> bool {
    seat.state.ship_at(cell).is_none_or(|other| other.owner != seat.me && seat.is_home(cell))
}

/// A step along a shortest way to `target`, over the cheaper cell where there are two.
fn towards(seat: Seat<'_>, ship: &Ship, target: Cell) -> Direction {
    let steps = Direction::CARDINAL.into_iter().zip(seat.state.torus().neighbours(ship.cell));
    let distance = seat.distance(ship.cell, target);
    steps
        .filter(|&(_, cell)| seat.distance(cell, target) < distance && is_open(seat, cell))
        .min_by_key(|&(_, cell)| seat.state.halite()[cell])
        .map_or(Direction::Still, |(way, _)| way)
}

/// Whether a ship is on its way to the shipyard. Moving burns cargo, so this must be remembered.
#[derive(Clone, Default)]
struct Homing(bool);

impl Homing {
    /// The step home, from the turn on which the ship is `due` until it has unloaded.
    fn step(&mut self, seat: Seat<'_>, ship: &Ship, due: bool) -> Option<Direction> {
        let shipyard = seat.player().shipyard;
        self.0 = (self.0 || due) && ship.cell != shipyard;
        self.0.then(|| towards(seat, ship, shipyard))
    }

    fn remark(&self) -> String {
        if self.0 { "returning" } else { "mining" }.to_owned()
    }
}
