//! Who meets whom in ranked games.

use fastrand::Rng;
use saltern_stats::rating::Rating;

/// A version with fewer games is played before all others.
pub(crate) const PLACEMENT_GAMES: u64 = 10;
/// Keeps every opponent possible, since strength in Halite is not quite transitive.
const LEAST_WEIGHT: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub rating: Rating,
    /// Those being played included.
    pub games: u64,
}

impl Candidate {
    /// A bot with a fixed rating needs no games of its own.
    pub fn needs_rating(&self) -> bool {
        self.rating.deviation > 0.0
    }
}

/// `players` different candidates, in the order of their seats, or `None` if there is no such game.
pub(crate) fn choose(pool: &[Candidate], players: usize, rng: &mut Rng) -> Option<Vec<usize>> {
    let rated = || (0..pool.len()).filter(|&index| pool[index].needs_rating());
    let fewest = rated().map(|index| pool[index].games).min().filter(|_| pool.len() >= players)?;
    // The fewer its games, the likelier, so latecomers catch up while the others still play.
    let need = |index: usize| ((fewest + 1) as f64 / (pool[index].games + 1) as f64).powi(3);
    let is_due = |&index: &usize| fewest >= PLACEMENT_GAMES || pool[index].games == fewest;
    let mut seats = vec![draw(rated().filter(is_due), need, rng)?];
    while seats.len() < players {
        // A game tells most, and is the most fun, when either side may win.
        let closeness = |index: usize| {
            let chance = pool[seats[0]].rating.chance(pool[index].rating);
            (4.0 * chance * (1.0 - chance)).powi(3) + LEAST_WEIGHT
        };
        let others = (0..pool.len()).filter(|index| !seats.contains(index));
        seats.push(draw(others, closeness, rng)?);
    }
    rng.shuffle(&mut seats);
    Some(seats)
}

/// One of `choices`, with a chance in proportion to its weight: Efraimidis and Spirakis (2006).
fn draw(
    choices: impl Iterator<Item = usize>,
    weight: impl Fn(usize) -> f64,
    rng: &mut Rng,
) -> Option<usize> {
    let keyed = choices.map(|choice| (rng.f64().ln() / weight(choice), choice));
    keyed.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}

#[cfg(test)]
mod tests;
