//! The cheapest ways home, and the schedule by which they are used at the end of the game.

use std::cmp::Reverse;

use saltern_game::{Cell, Direction, Grid, Ship, Torus};
use saltern_tactics::{Paths, must_return};

use super::{Costs, Parameters};
use crate::view::PlayerView;

#[derive(Clone)]
pub(super) struct Homeward(Paths);

impl Homeward {
    pub fn new(torus: Torus) -> Self {
        Self(Paths::new(torus))
    }

    /// Finds the way from every cell for this turn.
    pub fn search(&mut self, view: PlayerView<'_>, p: &Parameters) {
        let costs = Grid::from_fn(view.state.torus(), |cell| leaving(view, p, cell));
        self.0.search(view.player().structures(), |_, cell| costs[cell], |_, _| true);
    }

    /// The cells from `cell` to a structure, both included.
    pub fn way(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        self.0.way_back(cell)
    }

    /// The turns that each move loses against the cheapest way. Waiting loses one.
    pub fn detours(&self, view: PlayerView<'_>, p: &Parameters, ship: &Ship) -> Costs {
        Direction::ALL.map(|way| {
            let next = view.state.torus().step(ship.cell, way);
            let step = if way == Direction::Still { 1.0 } else { leaving(view, p, ship.cell) };
            step + self.0.cost(next) - self.0.cost(ship.cell)
        })
    }

    /// For each of our ships, whether it must now leave for the last time.
    ///
    /// The ways form a tree on each neighbour of a structure, which lets one ship in each turn. The
    /// farthest ship of a tree is due on the last turn, the next a turn before, and so on.
    pub fn recalls(&self, view: PlayerView<'_>, spare_turns: u32) -> Vec<bool> {
        let place = |(ship, index): (&Ship, usize)| {
            let outside = self.way(ship.cell).take_while(|&cell| !view.is_home(cell));
            let (gate, moves) = outside.zip(1..).last().unwrap_or((ship.cell, 0));
            (gate, Reverse(moves), index)
        };
        let mut queues: Vec<_> = view.ships().iter().zip(0..).map(place).collect();
        queues.sort_unstable();
        let mut recalls = vec![false; queues.len()];
        for tree in queues.chunk_by(|a, b| a.0 == b.0) {
            for (&(_, Reverse(moves), index), behind) in tree.iter().zip(0..) {
                recalls[index] = must_return(view.state, moves, behind + spare_turns);
            }
        }
        recalls
    }
}

/// A turn, and a little for the fuel.
fn leaving(view: PlayerView<'_>, p: &Parameters, cell: Cell) -> f32 {
    1.0 + view.state.halite()[cell] as f32 / p.halite_per_turn
}
