//! Dijkstra's algorithm, for steps that cost at least 1.
//!
//! With such steps no cell can improve another whose cost has the same whole part. So the queue is
//! a row of unsorted buckets (Dinitz's form of Dial's algorithm), and the result is still exact.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use saltern_game::{Cell, Grid, Torus};

/// Costs from this on share one queue, which is sorted, and which few searches ever reach.
const BUCKETS: usize = 256;

/// A reusable search for cheapest paths. A search costs only as much as the cells that it reaches.
#[derive(Clone, Debug)]
pub struct Paths {
    neighbours: Arc<Grid<[Cell; 4]>>,
    costs: Grid<f32>,
    previous: Grid<Cell>,
    reached: Vec<Cell>,
    buckets: Vec<Vec<(Cell, f32)>>,
    /// The bits of positive numbers sort as the numbers do.
    overflow: BinaryHeap<Reverse<(u32, Cell)>>,
    last_bucket: usize,
}

impl Paths {
    /// A search for maps of this shape.
    pub fn new(torus: Torus) -> Self {
        Self {
            neighbours: Arc::new(Grid::from_fn(torus, |cell| torus.neighbours(cell))),
            costs: Grid::filled(torus, f32::INFINITY),
            previous: Grid::filled(torus, Cell::default()),
            reached: Vec::new(),
            buckets: vec![Vec::new(); BUCKETS],
            overflow: BinaryHeap::new(),
            last_bucket: 0,
        }
    }

    /// Spreads from `sources`. `step(from, to)` prices a step: less than 1 counts as 1, and
    /// infinity bars it. `visit` sees each cell once, with its final cost, in rising order of the
    /// cost's whole part, and ends the search by returning `false`.
    #[inline]
    pub fn search(
        &mut self,
        sources: impl IntoIterator<Item = Cell>,
        mut step: impl FnMut(Cell, Cell) -> f32,
        mut visit: impl FnMut(Cell, f32) -> bool,
    ) {
        self.clear();
        sources.into_iter().for_each(|source| self.offer(source, source, 0.0));
        let mut bucket = 0;
        while let Some((cell, cost)) = self.next(&mut bucket) {
            if cost > self.costs[cell] {
                continue;
            }
            if !visit(cell, cost) {
                return;
            }
            for next in self.neighbours[cell] {
                if self.costs[next] > cost + 1.0 {
                    self.offer(cell, next, cost + step(cell, next).max(1.0));
                }
            }
        }
    }

    /// The cost of `cell` in the latest search: exact if it was visited, an upper bound if it was
    /// only beside a visited cell, and else infinite.
    #[inline]
    pub fn cost(&self, cell: Cell) -> f32 {
        self.costs[cell]
    }

    /// The cells from `cell` back to its source, both included; none if it was not reached.
    pub fn way_back(&self, cell: Cell) -> impl Iterator<Item = Cell> + '_ {
        let start = self.costs[cell].is_finite().then_some(cell);
        std::iter::successors(start, |&cell| Some(self.previous[cell]).filter(|&it| it != cell))
    }

    fn clear(&mut self) {
        for cell in self.reached.drain(..) {
            self.costs[cell] = f32::INFINITY;
        }
        self.buckets[..=self.last_bucket].iter_mut().for_each(Vec::clear);
        self.overflow.clear();
        self.last_bucket = 0;
    }

    #[inline(always)]
    fn offer(&mut self, from: Cell, cell: Cell, cost: f32) {
        if cost >= self.costs[cell] {
            return;
        }
        self.costs[cell] = cost;
        self.previous[cell] = from;
        self.reached.push(cell);
        if cost < BUCKETS as f32 {
            let bucket = usize::from(cost as u8);
            self.last_bucket = self.last_bucket.max(bucket);
            self.buckets[bucket].push((cell, cost));
        } else {
            self.overflow.push(Reverse((cost.to_bits(), cell)));
        }
    }

    #[inline(always)]
    fn next(&mut self, bucket: &mut usize) -> Option<(Cell, f32)> {
        while *bucket <= self.last_bucket {
            if let Some(entry) = self.buckets[*bucket].pop() {
                return Some(entry);
            }
            *bucket += 1;
        }
        self.overflow.pop().map(|Reverse((bits, cell))| (cell, f32::from_bits(bits)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_match_plain_relaxation() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let torus = Torus::new(rng.usize(1..12), rng.usize(1..12)).unwrap();
            let step_costs = Grid::from_fn(torus, |_| match rng.u8(..10) {
                0 => f32::INFINITY,
                1 | 2 => 1.0 + 400.0 * rng.f32(),
                _ => 1.0 + rng.f32(),
            });
            let mut paths = Paths::new(torus);
            paths.search([Cell::default()], |_, _| 1.0, |_, cost| cost < 2.0);
            let source = torus.cell(rng.usize(..torus.area()));
            let mut visited = Grid::filled(torus, f32::INFINITY);
            let record = |cell, cost| std::mem::replace(&mut visited[cell], cost) == f32::INFINITY;
            paths.search([source], |_, to| step_costs[to], record);

            let mut plain = Grid::filled(torus, f32::INFINITY);
            plain[source] = 0.0;
            for cell in torus.cells().cycle().take(torus.area().pow(2)) {
                for next in torus.neighbours(cell) {
                    plain[next] = plain[next].min(plain[cell] + step_costs[next]);
                }
            }
            assert_eq!(visited, plain);
            for cell in torus.cells() {
                assert_eq!(paths.way_back(cell).last(), plain[cell].is_finite().then_some(source));
            }
        }
    }
}
