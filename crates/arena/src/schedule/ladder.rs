//! Choosing the games that teach the most.

use crate::stats::Ratings;

/// The groups planned so far, including those not yet played.
pub(super) struct Ladder {
    appearances: Vec<f64>,
    meetings: Vec<Vec<f64>>,
}

impl Ladder {
    pub fn new(bots: usize) -> Self {
        Self { appearances: vec![0.0; bots], meetings: vec![vec![0.0; bots]; bots] }
    }

    /// The most informative pair, and then whoever adds most to those chosen.
    pub fn choose(&mut self, size: usize, ratings: &Ratings) -> Vec<usize> {
        let bots = self.appearances.len();
        let pairs = (0..bots).flat_map(|a| (0..a).map(move |b| [b, a]));
        let pair = best(pairs, |&[a, b]| self.information(a, b, ratings));
        let mut table: Vec<usize> = pair.into_iter().flatten().collect();
        while table.len() < size {
            let others = (0..bots).filter(|bot| !table.contains(bot));
            let gain =
                |&bot: &usize| table.iter().map(|&it| self.information(it, bot, ratings)).sum();
            let next = best(others, gain);
            table.extend(next);
        }
        for &a in &table {
            self.appearances[a] += 1.0;
            table.iter().for_each(|&b| self.meetings[a][b] += 1.0);
        }
        table.sort_unstable();
        table
    }

    /// A game's Fisher information under the ratings' logistic model is p(1 − p). It is worth more
    /// for bots that have played little, and less for a pair that has often met.
    fn information(&self, a: usize, b: usize, ratings: &Ratings) -> f64 {
        let chance = ratings.chance(a, b);
        let doubt = 1.0 / (1.0 + self.appearances[a]) + 1.0 / (1.0 + self.appearances[b]);
        chance * (1.0 - chance) * doubt / (1.0 + self.meetings[a][b]).sqrt()
    }
}

/// The first of the best.
fn best<T>(choices: impl Iterator<Item = T>, worth: impl Fn(&T) -> f64) -> Option<T> {
    let valued = choices.map(|choice| (worth(&choice), choice));
    valued.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, choice)| choice)
}
