//! The Hungarian method for sparse problems, by shortest augmenting paths.
//!
//! A ship has a few dozen cells worth a thought among thousands, so a dense solver would spend
//! nearly all its time on pairs that were never offered.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

/// A reusable matching of rows (ships) to columns (cells) with the least total cost.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    options: Vec<(u32, f32)>,
    rows: Vec<Row>,
    columns: Vec<Column>,
    touched: Vec<u32>,
    /// Distances are never negative, so their bits sort as they do.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
}

#[derive(Clone, Debug)]
struct Row {
    options: Range<usize>,
    fallback: f64,
    /// Its column, if it has one, and what it pays for that.
    held: Option<(u32, f32)>,
}

#[derive(Clone, Copy, Debug)]
struct Column {
    holder: Option<u32>,
    /// The dual variable: how much competition has added to the cost of this column.
    price: f64,
    distance: f64,
    /// The row through which the present search came, and its cost for this column.
    via: (u32, f32),
    settled: bool,
}

const UNUSED: Column =
    Column { holder: None, price: 0.0, distance: f64::INFINITY, via: (0, 0.0), settled: false };

/// The best way found to end a chain of displacements: `row` takes a free column or its fallback.
#[derive(Clone, Copy)]
struct Exit {
    distance: f64,
    row: u32,
    takes: Option<(u32, f32)>,
}

impl Assignment {
    /// Forgets all rows.
    pub fn clear(&mut self) {
        for (column, _) in self.rows.drain(..).filter_map(|row| row.held) {
            self.columns[column as usize] = UNUSED;
        }
        self.options.clear();
    }

    /// Adds a row that takes one of `options`, each a column and its cost, or else no column at the
    /// cost `fallback`. Options that cost no less than that, or are not finite, are dropped.
    /// Columns index a table, so keep them small: [`Torus::index`](saltern_game::Torus::index) suits.
    pub fn add(&mut self, options: impl IntoIterator<Item = (usize, f32)>, fallback: f32) {
        let fallback = if fallback.is_finite() { fallback } else { f32::MAX };
        let start = self.options.len();
        for (column, cost) in options {
            if cost < fallback && cost.is_finite() {
                if column >= self.columns.len() {
                    self.columns.resize(column + 1, UNUSED);
                }
                self.options.push((column as u32, cost));
            }
        }
        let options = start..self.options.len();
        self.rows.push(Row { options, fallback: fallback.into(), held: None });
        self.insert(self.rows.len() as u32 - 1);
    }

    /// Each row's column in the best matching, in the order in which the rows were added.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = Option<usize>> + '_ {
        self.rows.iter().map(|row| row.held.map(|(column, _)| column as usize))
    }

    /// Makes room for a new row by the cheapest chain of displacements.
    fn insert(&mut self, newcomer: u32) {
        let row = &self.rows[newcomer as usize];
        let priced = self.options[row.options.clone()]
            .iter()
            .map(|&(column, cost)| f64::from(cost) + self.columns[column as usize].price);
        let cheapest = priced.fold(row.fallback, f64::min);
        let mut exit = Exit { distance: f64::INFINITY, row: newcomer, takes: None };
        self.scan(newcomer, -cheapest, &mut exit);
        while let Some(Reverse((bits, index))) = self.queue.pop() {
            if f64::from_bits(bits) >= exit.distance {
                break;
            }
            let column = &mut self.columns[index as usize];
            if let (false, Some(holder)) = (column.settled, column.holder) {
                column.settled = true;
                let paid = self.rows[holder as usize].held.map_or(0.0, |(_, cost)| cost);
                let base = column.distance - f64::from(paid) - column.price;
                self.scan(holder, base, &mut exit);
            }
        }
        self.queue.clear();
        self.displace(exit);
        for index in self.touched.drain(..) {
            let column = &mut self.columns[index as usize];
            if column.settled {
                column.price += (exit.distance - column.distance).max(0.0);
            }
            (column.distance, column.settled) = (f64::INFINITY, false);
        }
    }

    /// Considers moving `row` to each of its options, at `base` plus the option's cost and price.
    fn scan(&mut self, row: u32, base: f64, exit: &mut Exit) {
        let Row { options, fallback, .. } = &self.rows[row as usize];
        if base + fallback < exit.distance {
            *exit = Exit { distance: base + fallback, row, takes: None };
        }
        for &(index, cost) in &self.options[options.clone()] {
            let column = &mut self.columns[index as usize];
            let distance = base + f64::from(cost) + column.price;
            if distance >= exit.distance || distance >= column.distance || column.settled {
                continue;
            }
            if column.holder.is_none() {
                *exit = Exit { distance, row, takes: Some((index, cost)) };
                continue;
            }
            // Rounding can leave a tie just below zero.
            column.distance = if distance > 0.0 { distance } else { 0.0 };
            column.via = (row, cost);
            self.touched.push(index);
            self.queue.push(Reverse((column.distance.to_bits(), index)));
        }
    }

    fn displace(&mut self, Exit { mut row, mut takes, .. }: Exit) {
        loop {
            if let Some((column, _)) = takes {
                self.columns[column as usize].holder = Some(row);
            }
            let released = std::mem::replace(&mut self.rows[row as usize].held, takes);
            let Some((column, _)) = released else { return };
            let (taker, cost) = self.columns[column as usize].via;
            (row, takes) = (taker, Some((column, cost)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_cost_matches_scipys_dense_solver() {
        const BARRED: f64 = 1e6;
        let (mut rng, mut assignment) = (fastrand::Rng::with_seed(3), Assignment::default());
        for _ in 0..500 {
            let (rows, columns, spread) = (rng.usize(1..25), rng.usize(1..25), rng.i32(1..99));
            // Each row's fallback is a column of its own.
            let width = columns + rows;
            let mut dense = vec![BARRED; rows * width];
            assignment.clear();
            for (row, costs) in dense.chunks_mut(width).enumerate() {
                for _ in 0..rng.usize(..9) {
                    costs[rng.usize(..columns)] = f64::from(rng.i32(-spread..spread)) / 4.0;
                }
                costs[columns + row] = rng.i32(..spread).max(0).into();
                let options = costs[..columns].iter().map(|&cost| cost as f32).enumerate();
                assignment.add(options, costs[columns + row] as f32);
            }
            let mut taken: Vec<usize> =
                assignment.columns().zip(columns..).map(|(it, own)| it.unwrap_or(own)).collect();
            let total = |taken: &[usize]| -> f64 {
                taken.iter().enumerate().map(|(row, column)| dense[row * width + column]).sum()
            };
            let (_, best) = lsap::solve(rows, width, &dense, false).unwrap();
            assert_eq!(total(&taken), total(&best));
            taken.sort_unstable();
            taken.dedup();
            assert_eq!(taken.len(), rows);
        }
    }

    #[test]
    fn costs_that_are_not_numbers_are_never_chosen() {
        let mut assignment = Assignment::default();
        assignment.add([(0, f32::NAN), (1, f32::NEG_INFINITY), (2, 5.0)], f32::NAN);
        assignment.add([(3, f32::INFINITY)], f32::INFINITY);
        assert!(assignment.columns().eq([Some(2), None]));
    }
}
