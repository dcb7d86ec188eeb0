//! The ways of searching. They know nothing of games: they propose points and are told their fitness.

mod chance;
mod cmaes;
mod genetic;
mod spsa;
#[cfg(test)]
mod tests;

pub(super) use chance::ChanceSearches;
pub(super) use cmaes::Cmaes;
pub(super) use genetic::Genetic;
pub use spsa::Spsa;

/// A value for each dimension, not yet rounded.
pub(super) type Point = Vec<f64>;

/// A search over parameters. What it proposes depends only on its seed and on what it is told.
pub trait Search: Send {
    /// How many rounds may be asked for before the first of them is told.
    fn lead(&self) -> u64 {
        1
    }

    /// The candidates of the next round, whose first map has this player count and size.
    fn ask(&mut self, format: (usize, usize)) -> Vec<Point>;

    /// The fitness of each candidate of the oldest open round. More is better.
    fn tell(&mut self, fitnesses: &[f64]);

    /// The answer so far.
    fn best(&self) -> Point;
}

/// The candidates' places in the list, the best first.
fn ranking(fitnesses: &[f64]) -> Vec<usize> {
    let mut ranking: Vec<usize> = (0..fitnesses.len()).collect();
    ranking.sort_by(|&a, &b| fitnesses[b].total_cmp(&fitnesses[a]));
    ranking
}

/// A standard normal number, by Box and Muller's transform.
fn normal(rng: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}
