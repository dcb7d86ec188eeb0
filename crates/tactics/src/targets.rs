//! Giving each ship a cell of its own.

use saltern_game::{Cell, Torus};

use crate::{Assignment, Shortlist};

/// A reusable matching of ships to cells with the highest total score.
#[derive(Clone, Debug)]
pub struct Targets {
    torus: Torus,
    assignment: Assignment,
    shortlist: Shortlist,
    offers: Vec<(Cell, f32)>,
    /// Where each ship's offers end.
    ends: Vec<usize>,
}

impl Targets {
    /// A matching in which each ship competes for its `choices` best cells.
    pub fn new(torus: Torus, choices: usize) -> Self {
        let (assignment, shortlist) = (Assignment::default(), Shortlist::new(choices));
        Self { torus, assignment, shortlist, offers: Vec::new(), ends: Vec::new() }
    }

    /// Forgets all ships.
    pub fn clear(&mut self) {
        self.assignment.clear();
        self.offers.clear();
        self.ends.clear();
    }

    /// Adds a ship, for which `score` offers each cell at most once.
    #[inline]
    pub fn add(&mut self, score: impl FnOnce(&mut Shortlist)) {
        self.shortlist.clear();
        score(&mut self.shortlist);
        let best = self.shortlist.best();
        self.offers.extend_from_slice(best);
        self.ends.push(self.offers.len());
        // A ship that loses all its choices would find another cell nearly as good as the last.
        let last = best.iter().map(|&(_, score)| score).reduce(f32::min).unwrap_or(0.0);
        let options = best.iter().map(|&(cell, score)| (self.torus.index(cell), -score));
        self.assignment.add(options, -0.5 * last);
    }

    /// Each ship's cell and its score, in the order of adding. Only a ship that lost all its
    /// choices shares a cell, namely its best. A ship without any choice gets none.
    pub fn chosen(&self) -> impl Iterator<Item = Option<(Cell, f32)>> + '_ {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).zip(self.assignment.columns()).map(|((&start, &end), column)| {
            let mut offers = self.offers[start..end].iter().copied();
            match column {
                Some(column) => offers.find(|&(cell, _)| self.torus.index(cell) == column),
                None => offers.max_by(|a, b| a.1.total_cmp(&b.1)),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ship_yields_its_best_cell_to_one_that_gains_more() {
        let [a, b] = [Cell::new(0, 0), Cell::new(1, 0)];
        let mut targets = Targets::new(Torus::new(2, 1).unwrap(), 4);
        for offers in [&[(a, 10.0), (b, 9.0)][..], &[(a, 8.0), (b, 1.0)], &[(a, 0.5)], &[]] {
            targets.add(|list| offers.iter().for_each(|&(cell, score)| list.offer(cell, score)));
        }
        assert!(targets.chosen().eq([Some((b, 9.0)), Some((a, 8.0)), Some((a, 0.5)), None]));
    }
}
