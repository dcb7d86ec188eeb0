//! The turns from every cell to a home, kept up to date by value iteration.
//!
//! A round is one pass over the map in vector instructions, and so a dozen rounds from the last
//! turn's values take a fraction of the time of a fresh search.

use saltern_game::{Cell, Grid, Torus};

use super::context::lesser;

/// The rounds of value iteration in a turn. As many steps of each way are then up to date.
const ROUNDS: usize = 12;

#[derive(Clone)]
pub(super) struct WaysHome {
    torus: Torus,
    homes: Vec<Cell>,
    /// The map with a margin of one cell, which repeats the opposite edge.
    turns: Vec<f32>,
}

impl WaysHome {
    pub fn new(torus: Torus) -> Self {
        let turns = vec![f32::INFINITY; (torus.width() + 2) * (torus.height() + 2)];
        Self { torus, homes: Vec::new(), turns }
    }

    /// The turns from `cell` to a home, those of passing `cell` itself included.
    #[inline]
    pub fn turns(&self, cell: Cell) -> f32 {
        self.turns[self.index(cell)]
    }

    /// The home to which the cheapest way from `cell` leads, unless a part of that way is out of date.
    pub fn home_from(&self, mut cell: Cell) -> Option<Cell> {
        while !self.homes.contains(&cell) {
            let nearer = self.torus.neighbours(cell).into_iter();
            let nearer = nearer.filter(|&next| self.turns(next) < self.turns(cell));
            cell = nearer.min_by(|&a, &b| self.turns(a).total_cmp(&self.turns(b)))?;
        }
        Some(cell)
    }

    /// `passing` gives the turns that each cell costs.
    pub fn update(&mut self, homes: Vec<Cell>, passing: &Grid<f32>) {
        let (width, height) = (self.torus.width(), self.torus.height());
        let mut rounds = ROUNDS;
        // The ways to a home that has closed would fade by only a turn in each round.
        if self.homes != homes {
            self.homes = homes;
            self.turns.fill(f32::INFINITY);
            rounds += (width + height) / 2;
        }
        let stride = width + 2;
        let mut costs = vec![0.0; height * stride];
        for (costs, row) in costs.chunks_mut(stride).zip(passing.rows()) {
            costs[1..=width].copy_from_slice(row);
        }
        let mut next = self.turns.clone();
        for _ in 0..rounds {
            let sides = self.turns[stride - 1..].iter().zip(&self.turns[stride + 1..]);
            let around = sides.zip(self.turns.iter().zip(&self.turns[2 * stride..]));
            for ((next, cost), ((&west, &east), (&north, &south))) in
                next[stride..].iter_mut().zip(&costs).zip(around)
            {
                *next = cost + lesser(lesser(west, east), lesser(north, south));
            }
            self.homes.iter().for_each(|&home| next[self.index(home)] = 0.0);
            for row in next.chunks_exact_mut(stride) {
                (row[0], row[width + 1]) = (row[width], row[1]);
            }
            next.copy_within(height * stride..(height + 1) * stride, 0);
            next.copy_within(stride..2 * stride, (height + 1) * stride);
            std::mem::swap(&mut self.turns, &mut next);
        }
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        (usize::from(cell.y) + 1) * (self.torus.width() + 2) + usize::from(cell.x) + 1
    }
}

#[cfg(test)]
mod tests {
    use saltern_tactics::Paths;

    use super::*;

    #[test]
    fn it_settles_on_the_cheapest_ways_after_costs_or_homes_change() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, height) in [(1, 1), (2, 5), (20, 13)] {
            let torus = Torus::new(width, height).unwrap();
            let (mut ways, mut paths) = (WaysHome::new(torus), Paths::new(torus));
            for homes in [&[0, 77][..], &[0, 77], &[77]] {
                let homes: Vec<_> =
                    homes.iter().map(|index| torus.cell(index % torus.area())).collect();
                let passing = Grid::from_fn(torus, |_| f32::from(rng.u8(1..4)));
                (0..3).for_each(|_| ways.update(homes.clone(), &passing));
                paths.search(homes, |_, cell| passing[cell], |_, _| true);
                assert!(torus.cells().all(|cell| ways.turns(cell) == paths.cost(cell)));
            }
        }
    }
}
