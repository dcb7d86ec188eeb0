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
pub(crate) use svm::SvmBot;

use crate::{Bot, Thought, Topic, intent::thought, view::PlayerView};

/// Chooses the moves of one ship.
pub(crate) trait ShipPolicy: Clone + Send + 'static {
    /// Where `ship` should go. It stays if it lacks the fuel, or if a ship is in the way.
    fn choose_move(&mut self, view: PlayerView<'_>, ship: &Ship) -> Direction;

    /// What the ship is doing.
    fn describe(&self) -> String;

    /// The cells that it means to visit.
    fn planned_cells(&self) -> Vec<Cell> {
        Vec::new()
    }
}

/// A player that buys a ship whenever it has none, and hands its oldest ship to a policy.
#[derive(Clone)]
pub(crate) struct SingleShip<P> {
    me: PlayerId,
    policy: P,
}

impl<P: ShipPolicy> Bot for SingleShip<P> {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let view = PlayerView { state, me: self.me };
        let Some(ship) = view.ships().first() else {
            return Vec::from_iter(state.is_able(self.me).then_some(Command::Spawn));
        };
        let way = self.policy.choose_move(view, ship);
        let moves = state.can_move(ship) && is_open(view, state.torus().step(ship.cell, way));
        Vec::from_iter(moves.then_some(Command::Move(ship.id, way)))
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let Some(ship) = state.player(self.me).ships.first() else { return Vec::new() };
        let way = |cell| thought(cell, Topic::Path, format!("way of ship {}", ship.id));
        let text = format!("ship {}: {}", ship.id, self.policy.describe());
        let planned_cells = self.policy.planned_cells().into_iter().map(way);
        [thought(ship.cell, Topic::Ship, text)].into_iter().chain(planned_cells).collect()
    }
}

/// An enemy on our structure is no obstacle, since cargo that sinks there is ours.
fn is_open(view: PlayerView<'_>, cell: Cell) -> bool {
    view.state.ship_at(cell).is_none_or(|other| other.owner != view.me && view.is_home(cell))
}

/// A step along a shortest way to `target`, over the cheaper cell where there are two.
fn towards(view: PlayerView<'_>, ship: &Ship, target: Cell) -> Direction {
    let steps = Direction::CARDINAL.into_iter().zip(view.state.torus().neighbours(ship.cell));
    let distance = view.distance(ship.cell, target);
    steps
        .filter(|&(_, cell)| view.distance(cell, target) < distance && is_open(view, cell))
        .min_by_key(|&(_, cell)| view.state.halite()[cell])
        .map_or(Direction::Still, |(way, _)| way)
}

/// Whether a ship is on its way to the shipyard. Moving burns cargo, so this must be remembered.
#[derive(Clone, Default)]
struct ReturnState(bool);

impl ReturnState {
    /// The step home, from the turn on which the ship is `due` until it has unloaded.
    fn step(&mut self, view: PlayerView<'_>, ship: &Ship, due: bool) -> Option<Direction> {
        let shipyard = view.player().shipyard;
        self.0 = (self.0 || due) && ship.cell != shipyard;
        self.0.then(|| towards(view, ship, shipyard))
    }

    fn describe(&self) -> String {
        if self.0 { "returning" } else { "mining" }.to_owned()
    }
}
