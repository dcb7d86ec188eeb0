//! How far chance alone moves a parameter.

use fastrand::Rng;

use super::Search;
use crate::tuner::space::SearchSpace;

/// Enough to measure a drift to about an eighth.
const COPIES: u64 = 32;

/// Copies of a search that are told its fitnesses in a random order. They meet the same noise, and
/// none of their parameters has any effect.
pub(crate) struct ChanceSearches {
    searches: Vec<Box<dyn Search>>,
    rng: Rng,
}

impl ChanceSearches {
    /// `search` makes a copy from a seed.
    pub fn new(search: impl Fn(u64) -> Box<dyn Search>) -> Self {
        // No tuning has these seeds.
        let searches = (1..=COPIES).map(|copy| search(copy << 32)).collect();
        Self { searches, rng: Rng::with_seed(0) }
    }

    pub fn ask(&mut self, format: (usize, usize)) {
        self.searches.iter_mut().for_each(|search| drop(search.ask(format)));
    }

    pub fn tell(&mut self, fitnesses: &[f64]) {
        let mut shuffled = fitnesses.to_vec();
        for search in &mut self.searches {
            self.rng.shuffle(&mut shuffled);
            search.tell(&shuffled);
        }
    }

    /// For each parameter, the root mean square of the copies' moves from the start, in steps.
    pub fn drifts(&self, space: &SearchSpace) -> Vec<f64> {
        let answers: Vec<_> = self.searches.iter().map(|search| search.best()).collect();
        let drifts = space.dimensions.iter().enumerate().map(|(index, dimension)| {
            let squares = answers.iter().map(|it| dimension.steps_to(it[index]).powi(2));
            // Rounding to a whole number adds a uniform error, whose variance is 1/12.
            let rounding = f64::from(dimension.whole) / 12.0 / dimension.step_size().powi(2);
            (squares.sum::<f64>() / COPIES as f64 + rounding).sqrt()
        });
        drifts.collect()
    }
}
