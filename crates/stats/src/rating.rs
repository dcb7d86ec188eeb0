//! Ratings on the Elo scale: the Bradley–Terry model, fitted to all games with Gaussian priors.
//!
//! Each version has a rating. Its prior is centred on that of the version before it, as in Coulom,
//! "Whole-History Rating" (2008). Between fits, each game moves the ratings by one Newton step.

use std::f64::consts::{LN_10, PI};

use serde::Serialize;

/// The Elo points in one unit of log odds.
const SCALE: f64 = 400.0 / LN_10;
/// What is assumed of an entrant's first version.
const FIRST: Rating = Rating { mean: 1000.0, deviation: 700.0 };
/// How far a new version is expected to lie from the last.
const CHANGE: f64 = 300.0;

/// A bot's strength. A lead of 400 points means odds of ten to one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rating {
    /// The most probable value.
    pub mean: f64,
    /// Its standard error. It is 0 for a fixed rating.
    pub deviation: f64,
}

/// What is known of a version before its games.
#[derive(Clone, Copy, Debug)]
pub enum Prior {
    /// Nothing is known, so it starts at 1,000 with a large deviation.
    First,
    /// It follows this version, which has a lower index.
    After(usize),
    /// Its rating is given, and sets the scale for the others.
    Fixed,
}

/// All meetings of two versions: their weight, and how much of it `a` won.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The index of one version.
    pub a: usize,
    /// The index of the other.
    pub b: usize,
    /// How many duels the meetings are worth.
    pub weight: f64,
    /// The part of the weight that `a` won. A draw gives each a half.
    pub won: f64,
}

impl Rating {
    /// The rating with which a version starts. It is never less certain than a newcomer's.
    pub fn after(previous: Option<Self>) -> Self {
        previous.map_or(FIRST, |previous| Self {
            mean: previous.mean,
            deviation: previous.deviation.hypot(CHANGE).min(FIRST.deviation),
        })
    }

    /// The chance of finishing ahead of `other`.
    pub fn chance(self, other: Self) -> f64 {
        1.0 / (1.0 + libm::exp((other.mean - self.mean) / SCALE))
    }

    /// How much of a result's information is left when this is the opponent: the square of `g` in
    /// Glickman, "Parameter estimation in large dynamic paired comparison experiments" (1999).
    fn reliability(self) -> f64 {
        1.0 / (1.0 + 3.0 * (self.deviation / SCALE / PI).powi(2))
    }
}

impl std::fmt::Display for Rating {
    /// As in `1250 ± 70`, with a 95% interval.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.0} ± {:.0}", self.mean, 1.96 * self.deviation)
    }
}

/// One game as meetings of its seats. Those of a four-player game are not independent, and count
/// half each.
pub fn pairs_of(ranks: &[u32]) -> Vec<Pair> {
    let weight = 2.0 / ranks.len() as f64;
    let pairs = (0..ranks.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.map(|(a, b)| Pair { a, b, weight, won: weight * share(ranks[a], ranks[b]) }).collect()
}

/// 1 for the better rank, and a half for an equal one.
pub fn share(rank: u32, other: u32) -> f64 {
    f64::from(other.cmp(&rank) as i8 + 1) / 2.0
}

/// Moves the ratings of one game's players by its result.
pub fn update(ratings: &mut [Rating], pairs: &[Pair]) {
    let (mut gradient, information) = (vec![0.0; ratings.len()], information(ratings, pairs));
    for &Pair { a, b, weight, won } in pairs {
        let gain = (won - weight * ratings[a].chance(ratings[b])) / SCALE;
        gradient[a] += gain * ratings[b].reliability().sqrt();
        gradient[b] -= gain * ratings[a].reliability().sqrt();
    }
    for (index, rating) in
        ratings.iter_mut().enumerate().filter(|(_, rating)| rating.deviation > 0.0)
    {
        let variance = 1.0 / (rating.deviation.powi(-2) + information[index]);
        // An upset carries little information, and an unbounded step would overshoot.
        let step = (variance * gradient[index]).clamp(-rating.deviation, rating.deviation);
        *rating = Rating { mean: rating.mean + step, deviation: variance.sqrt() };
    }
}

/// The Fisher information about each rating.
fn information(ratings: &[Rating], pairs: &[Pair]) -> Vec<f64> {
    let mut sums = vec![0.0; ratings.len()];
    for &Pair { a, b, weight, .. } in pairs {
        let chance = ratings[a].chance(ratings[b]);
        let both = weight * chance * (1.0 - chance) / (SCALE * SCALE);
        sums[a] += both * ratings[b].reliability();
        sums[b] += both * ratings[a].reliability();
    }
    sums
}

/// Moves `ratings` to the most probable ones by Newton's method, with Laplace's standard errors.
pub fn fit(ratings: &mut [Rating], priors: &[Prior], pairs: &[Pair]) {
    let variances = maximise(ratings, priors, pairs).variances();
    for (rating, variance) in ratings.iter_mut().zip(variances) {
        // A chain of versions without games would otherwise grow less certain than a newcomer.
        rating.deviation = variance.sqrt().min(FIRST.deviation);
    }
}

/// Rates bots that are no versions of each other. Those without a `fixed` rating start at 1,000.
///
/// Games tell only differences, so each deviation here is that of a bot against its opponents.
pub fn fit_field(fixed: &[Option<f64>], pairs: &[Pair]) -> Vec<Rating> {
    let start = |fixed: &Option<f64>| Rating { mean: fixed.unwrap_or(FIRST.mean), ..FIRST };
    let mut ratings: Vec<_> = fixed.iter().map(start).collect();
    let priors: Vec<_> =
        fixed.iter().map(|mean| mean.map_or(Prior::First, |_| Prior::Fixed)).collect();
    let posterior = maximise(&mut ratings, &priors, pairs);
    for (index, rating) in ratings.iter_mut().enumerate() {
        rating.deviation = posterior.own_variance(index).sqrt();
    }
    ratings
}

fn maximise<'a>(ratings: &mut [Rating], priors: &'a [Prior], pairs: &[Pair]) -> Posterior<'a> {
    for _ in 0..100 {
        let posterior = Posterior::at(ratings, priors, pairs);
        let step = posterior.solve(posterior.gradient.clone(), 1e-10);
        let longest = step.iter().fold(0.0, |most: f64, step| most.max(step.abs()));
        let damping = (SCALE / longest).min(1.0);
        ratings.iter_mut().zip(step).for_each(|(rating, step)| rating.mean += damping * step);
        if longest < 0.1 {
            break;
        }
    }
    Posterior::at(ratings, priors, pairs)
}

/// The log posterior to second order. Its precision matrix has `diagonal`, and minus each coupling
/// off it.
struct Posterior<'a> {
    priors: &'a [Prior],
    gradient: Vec<f64>,
    diagonal: Vec<f64>,
    couplings: Vec<(usize, usize, f64)>,
}

impl<'a> Posterior<'a> {
    fn at(ratings: &[Rating], priors: &'a [Prior], pairs: &[Pair]) -> Self {
        let (gradient, diagonal) = (vec![0.0; ratings.len()], vec![0.0; ratings.len()]);
        let mut this = Self { priors, gradient, diagonal, couplings: Vec::new() };
        for (index, prior) in priors.iter().enumerate() {
            match *prior {
                Prior::Fixed => {}
                Prior::First => {
                    this.diagonal[index] += FIRST.deviation.powi(-2);
                    this.gradient[index] +=
                        (FIRST.mean - ratings[index].mean) / FIRST.deviation.powi(2);
                }
                Prior::After(previous) => {
                    let gap = ratings[previous].mean - ratings[index].mean;
                    this.couple(index, previous, gap / CHANGE.powi(2), CHANGE.powi(-2));
                }
            }
        }
        for &Pair { a, b, weight, won } in pairs {
            let chance = ratings[a].chance(ratings[b]);
            let curvature = weight * chance * (1.0 - chance) / (SCALE * SCALE);
            this.couple(a, b, (won - weight * chance) / SCALE, curvature);
        }
        this
    }

    fn couple(&mut self, a: usize, b: usize, gradient: f64, curvature: f64) {
        self.gradient[a] += gradient;
        self.gradient[b] -= gradient;
        self.diagonal[a] += curvature;
        self.diagonal[b] += curvature;
        self.couplings.push((a, b, curvature));
    }

    /// The variance of one rating if all others were known, which is 0 for a fixed one.
    fn own_variance(&self, index: usize) -> f64 {
        if matches!(self.priors[index], Prior::Fixed) { 0.0 } else { self.diagonal[index].recip() }
    }

    /// Minus the product of `x` and the matrix without its diagonal.
    fn couplings_times(&self, x: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; x.len()];
        for &(a, b, coupling) in &self.couplings {
            sums[a] += coupling * x[b];
            sums[b] += coupling * x[a];
        }
        sums
    }

    /// The `x` that the matrix takes to `residual`, by conjugate gradients with the diagonal as the
    /// preconditioner. Fixed ratings stay at 0.
    fn solve(&self, mut residual: Vec<f64>, tolerance: f64) -> Vec<f64> {
        let all = || 0..self.diagonal.len();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (mut solution, mut direction) = (vec![0.0; all().len()], vec![0.0; all().len()]);
        let mut last_norm = f64::INFINITY;
        for _ in 0..300 {
            let scaled: Vec<_> = all().map(|i| residual[i] * self.own_variance(i)).collect();
            let norm = dot(&residual, &scaled);
            if norm < tolerance {
                break;
            }
            all().for_each(|i| direction[i] = scaled[i] + norm / last_norm * direction[i]);
            let mut image = self.couplings_times(&direction);
            all().for_each(|i| image[i] = self.diagonal[i] * direction[i] - image[i]);
            let length = norm / dot(&direction, &image);
            for i in all() {
                solution[i] += length * direction[i];
                residual[i] -= length * image[i];
            }
            last_norm = norm;
        }
        solution
    }

    /// The diagonal of the matrix's inverse. Opponents have similar ratings, so their errors are
    /// correlated. That part is estimated from samples: Sidén, Lindgren, Bolin and Villani,
    /// "Efficient covariance approximations for large sparse precision matrices" (2018).
    fn variances(&self) -> Vec<f64> {
        const SAMPLES: u32 = 24;
        let mut rng = fastrand::Rng::with_seed(0);
        let mut noise =
            |precision: f64| if rng.bool() { precision.sqrt() } else { -precision.sqrt() };
        let mut variances: Vec<_> = (0..self.priors.len()).map(|i| self.own_variance(i)).collect();
        for _ in 0..SAMPLES {
            let first =
                |prior: &Prior| f64::from(matches!(prior, Prior::First)) / FIRST.deviation.powi(2);
            let mut residual: Vec<_> =
                self.priors.iter().map(|prior| noise(first(prior))).collect();
            for &(a, b, coupling) in &self.couplings {
                let sample = noise(coupling);
                (residual[a], residual[b]) = (residual[a] + sample, residual[b] - sample);
            }
            for (index, product) in
                self.couplings_times(&self.solve(residual, 1e-6)).into_iter().enumerate()
            {
                variances[index] +=
                    (product * self.own_variance(index)).powi(2) / f64::from(SAMPLES);
            }
        }
        variances
    }
}

/// How many games may pass between two fits, when `games` have been played.
pub fn games_between_fits(games: u64) -> u64 {
    (games / 20).clamp(5, 500)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUSE: Rating = Rating { mean: 500.0, deviation: 0.0 };

    #[test]
    fn winning_three_in_four_is_191_points_and_a_house_bot_stays() {
        let mut ratings = [HOUSE, FIRST];
        let pairs = [Pair { a: 1, b: 0, weight: 4000.0, won: 3000.0 }];
        fit(&mut ratings, &[Prior::Fixed, Prior::First], &pairs);
        assert_eq!(ratings[0], HOUSE);
        // 400 log10(3), and 173.7 / sqrt(4000 × 3/16).
        assert!((ratings[1].mean - 690.85).abs() < 0.2, "{ratings:?}");
        assert!((ratings[1].deviation - 6.34).abs() < 0.02, "{ratings:?}");
    }

    #[test]
    fn a_new_version_starts_from_the_old_with_a_larger_deviation() {
        let mut ratings = [HOUSE, FIRST, FIRST];
        let pairs = [Pair { a: 1, b: 0, weight: 400.0, won: 100.0 }];
        fit(&mut ratings, &[Prior::Fixed, Prior::First, Prior::After(1)], &pairs);
        assert!((ratings[2].mean - ratings[1].mean).abs() < 0.2);
        assert!(ratings[1].deviation < 25.0 && (ratings[2].deviation - CHANGE).abs() < 2.0);
    }

    #[test]
    fn many_versions_without_a_game_are_no_less_certain_than_a_newcomer() {
        let mut ratings = [FIRST; 25];
        let priors: Vec<_> = [Prior::First].into_iter().chain((0..24).map(Prior::After)).collect();
        fit(&mut ratings, &priors, &[]);
        assert_eq!(ratings[24].deviation, FIRST.deviation);
        assert_eq!(Rating::after(Some(ratings[24])), FIRST);
    }

    #[test]
    fn a_field_is_centred_and_its_deviations_are_those_of_the_difference() {
        let ratings = fit_field(&[None, None], &[Pair { a: 0, b: 1, weight: 4000.0, won: 3000.0 }]);
        assert_eq!(
            ratings.iter().map(Rating::to_string).collect::<Vec<_>>(),
            ["1095 ± 12", "905 ± 12"]
        );
    }

    #[test]
    fn a_game_moves_its_players_in_the_order_of_their_ranks() {
        let mut ratings = [FIRST, FIRST, FIRST, HOUSE];
        update(&mut ratings, &pairs_of(&[2, 1, 4, 3]));
        assert!(ratings[1].mean > ratings[0].mean && ratings[0].mean > ratings[2].mean);
        assert!(ratings[0].deviation < FIRST.deviation);
        assert_eq!(ratings[3], HOUSE);
    }
}
