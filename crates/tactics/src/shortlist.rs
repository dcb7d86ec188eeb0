//! Keeping a ship's best few cells out of the many that it scores.

use saltern_game::Cell;

/// A reusable list of the highest scores offered. Scores of 0 and below never count.
#[derive(Clone, Debug)]
pub struct Shortlist {
    length: usize,
    floor: f32,
    entries: Vec<(Cell, f32)>,
}

impl Shortlist {
    /// A list that keeps `length` cells, and at least one.
    pub fn new(length: usize) -> Self {
        Self { length: length.max(1), floor: 0.0, entries: Vec::new() }
    }

    /// Forgets all cells.
    pub fn clear(&mut self) {
        self.floor = 0.0;
        self.entries.clear();
    }

    /// A score no higher than this cannot make the list, so its cell need not be scored exactly.
    #[inline]
    pub fn floor(&self) -> f32 {
        self.floor
    }

    /// Considers a cell.
    #[inline]
    pub fn offer(&mut self, cell: Cell, score: f32) {
        if score > self.floor {
            self.entries.push((cell, score));
            if self.entries.len() >= 2 * self.length {
                self.trim();
            }
        }
    }

    /// The best cells, in no order.
    pub fn best(&mut self) -> &[(Cell, f32)] {
        self.trim();
        &self.entries
    }

    fn trim(&mut self) {
        if self.entries.len() > self.length {
            // The bits of positive numbers sort as the numbers do.
            let rank = |&(cell, score): &(Cell, f32)| (!score.to_bits(), cell);
            self.floor = self.entries.select_nth_unstable_by_key(self.length - 1, rank).1.1;
            self.entries.truncate(self.length);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_highest_scores_stay() {
        let mut list = Shortlist::new(3);
        for x in 0..50 {
            list.offer(Cell::new(x, 0), f32::from(x % 7 * 7 + x / 7));
        }
        list.offer(Cell::default(), f32::NAN);
        let mut scores: Vec<f32> = list.best().iter().map(|&(_, score)| score).collect();
        scores.sort_by(f32::total_cmp);
        assert_eq!(scores, [46.0, 47.0, 48.0]);
    }
}
