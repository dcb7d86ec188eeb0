//! Dijkstra's algorithm, for steps that cost at least 1.
//!
//! With such steps no cell can improve another whose cost has the same whole part. So all cells of
//! one whole part are settled together, unsorted (Dinitz's form of Dial's algorithm), and the result
//! is still exact. Whether a step improves a cell is a toss-up, so the inner loops have no branches.

use std::{cmp::Reverse, collections::BinaryHeap, hint::select_unpredictable, sync::Arc};

use saltern_game::{Cell, Grid, Torus};

/// Costs from this on are settled one by one, from a heap. Few searches ever reach them.
const SORTED_FROM: f32 = 256.0;

#[derive(Clone, Copy, Debug, Default)]
struct Label {
    cost: f32,
    /// In a grid the cell before, and in a list the cell itself.
    cell: Cell,
}

/// A list that is written without branches: an entry is always stored, and kept by being counted.
#[derive(Clone, Debug, Default)]
struct List {
    slots: Vec<Label>,
    length: usize,
}

impl List {
    fn make_room(&mut self, more: usize) {
        if self.slots.len() < self.length + more {
            self.slots.resize(2 * (self.length + more), Label::default());
        }
    }

    fn entries(&self) -> &[Label] {
        &self.slots[..self.length]
    }
}

/// A reusable search for cheapest paths. A search costs only as much as the cells that it reaches.
#[derive(Clone, Debug)]
pub struct Paths {
    neighbours: Arc<Grid<[Cell; 4]>>,
    labels: Grid<Label>,
    /// The cells whose cost is final, in the order in which they were taken from the frontier.
    settled: List,
    /// It may also hold costs that have been improved since.
    frontier: List,
    /// The bits of positive numbers sort as the numbers do.
    costly: BinaryHeap<Reverse<(u32, Cell)>>,
}

impl Paths {
    /// A search for maps of this shape.
    pub fn new(torus: Torus) -> Self {
        Self {
            neighbours: Arc::new(Grid::from_fn(torus, |cell| torus.neighbours(cell))),
            labels: Grid::filled(torus, Label { cost: f32::INFINITY, cell: Cell::default() }),
            settled: List::default(),
            frontier: List::default(),
            costly: BinaryHeap::new(),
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
        sources.into_iter().for_each(|source| self.add_source(source));
        let mut bound = 0.0;
        while let Some(first) = self.settle_next(&mut bound) {
            let batch = &self.settled.entries()[first..];
            self.frontier.make_room(4 * batch.len());
            let (torus, labels) = (self.labels.torus(), self.labels.values_mut());
            let (neighbours, slots) = (self.neighbours.values(), &mut self.frontier.slots[..]);
            let mut length = self.frontier.length;
            for &Label { cost, cell } in batch {
                if !visit(cell, cost) {
                    self.frontier.length = length;
                    return;
                }
                for next in neighbours[torus.index(cell)] {
                    let (label, step) = (&mut labels[torus.index(next)], step(cell, next));
                    let cost = cost + if step > 1.0 { step } else { 1.0 };
                    let is_better = cost < label.cost;
                    label.cell = select_unpredictable(is_better, cell, label.cell);
                    label.cost = if is_better { cost } else { label.cost };
                    slots[length] = Label { cost, cell: next };
                    length += usize::from(is_better);
                }
            }
            self.frontier.length = length;
        }
    }

    /// The cost of `cell` in the latest search: exact if it was visited, an upper bound if it was
    /// only beside a visited cell, and else infinite.
    #[inline]
    pub fn cost(&self, cell: Cell) -> f32 {
        self.labels[cell].cost
    }

    /// The cells that the latest search visited, in that order and with their costs. After a search
    /// that was ended, more cells of the last cost's whole part may follow.
    pub fn settled(&self) -> impl Iterator<Item = (Cell, f32)> + '_ {
        self.settled.entries().iter().map(|entry| (entry.cell, entry.cost))
    }

    /// The cells from `cell` back to its source, both included; none if it was not reached.
    pub fn way_back(&self, cell: Cell) -> impl Iterator<Item = Cell> + '_ {
        let start = self.cost(cell).is_finite().then_some(cell);
        std::iter::successors(start, |&cell| {
            Some(self.labels[cell].cell).filter(|&before| before != cell)
        })
    }

    fn clear(&mut self) {
        let listed = self.settled.entries().iter().chain(self.frontier.entries());
        let costly = self.costly.drain().map(|Reverse((_, cell))| cell);
        listed
            .map(|entry| entry.cell)
            .chain(costly)
            .for_each(|cell| self.labels[cell].cost = f32::INFINITY);
        (self.settled.length, self.frontier.length) = (0, 0);
    }

    fn add_source(&mut self, cell: Cell) {
        if self.labels[cell].cost > 0.0 {
            self.labels[cell] = Label { cost: 0.0, cell };
            self.frontier.make_room(1);
            self.frontier.slots[self.frontier.length] = self.labels[cell];
            self.frontier.length += 1;
        }
    }

    /// Raises `bound` by one and settles the cells below it, which may be none. It returns their
    /// first place in `settled`, or `None` at the end of the search.
    fn settle_next(&mut self, bound: &mut f32) -> Option<usize> {
        let first = self.settled.length;
        self.settled.make_room(self.frontier.length + 1);
        if *bound >= SORTED_FROM {
            let entries = self.frontier.entries().iter();
            self.costly.extend(entries.map(|entry| Reverse((entry.cost.to_bits(), entry.cell))));
            self.frontier.length = 0;
            let Reverse((bits, cell)) = self.costly.pop()?;
            self.settled.slots[first] = Label { cost: f32::from_bits(bits), cell };
            self.settled.length += usize::from(bits == self.labels[cell].cost.to_bits());
            return Some(first);
        }
        *bound += 1.0;
        let (count, mut kept, mut length, bound) = (self.frontier.length, 0, first, *bound);
        let (frontier, settled) = (&mut self.frontier.slots[..count], &mut self.settled.slots[..]);
        for place in 0..count {
            let entry = frontier[place];
            let (is_current, is_due) =
                (entry.cost <= self.labels[entry.cell].cost, entry.cost < bound);
            (frontier[kept], settled[length]) = (entry, entry);
            kept += usize::from(is_current & !is_due);
            length += usize::from(is_current & is_due);
        }
        // Bots' choices between equal paths, and so their revisions, depend on this order.
        settled[first..length].reverse();
        (self.frontier.length, self.settled.length) = (kept, length);
        (count > 0).then_some(first)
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
