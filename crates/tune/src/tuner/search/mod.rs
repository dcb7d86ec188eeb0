//! The ways of searching. They know nothing of games: they propose points and are told their worth.

mod cmaes;
mod genetic;
mod spsa;
#[cfg(test)]
mod tests;

pub(super) use cmaes::Cmaes;
pub(super) use genetic::Genetic;
pub(super) use spsa::Spsa;

/// A value for each dimension, not yet rounded.
pub(super) type Point = Vec<f64>;

/// Its course depends only on its seed and on what it is told.
pub(super) trait Search: Send {
    /// How many rounds may be asked for before the first of them is told.
    fn lead(&self) -> u64 {
        1
    }

    /// The candidates of the next round, whose first map has this player count and size.
    fn ask(&mut self, format: (usize, usize)) -> Vec<Point>;

    /// What each candidate of the oldest open round was worth. More is better.
    fn tell(&mut self, worths: &[f64]);

    /// The answer so far.
    fn best(&self) -> Point;
}

/// The candidates' places in the list, the best first.
fn ranking(worths: &[f64]) -> Vec<usize> {
    let mut ranking: Vec<usize> = (0..worths.len()).collect();
    ranking.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
    ranking
}

/// A standard normal number, by Box and Muller's transform.
fn normal(dice: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - dice.f64()).ln()).sqrt() * (std::f64::consts::TAU * dice.f64()).cos()
}
