//! Tests of a bounded mean that hold for any distribution: Waudby-Smith and Ramdas, "Estimating
//! means of bounded random variables by betting" (2024).
//!
//! A bet against "the mean is at most m" multiplies a wealth by 1 + λ(x − m), with the stake λ chosen
//! before x is seen. If the claim is true, the wealth ever grows by 1/α with a chance of at most α
//! (Ville's inequality), whatever the stakes. They only decide how soon a false claim is refuted.

use super::Estimate;

/// The share of the wealth that the worst possible value may take.
const MOST_AT_RISK: f64 = 0.8;

/// A running mean and variance (Welford, 1962). The variance begins from a guess, which counts as
/// one value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub count: f64,
    pub mean: f64,
    squares: f64,
}

impl Moments {
    pub fn new(guessed_deviation: f64) -> Self {
        Self { count: 0.0, mean: 0.0, squares: guessed_deviation.powi(2) }
    }

    pub fn add(&mut self, value: f64) {
        let step = value - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squares += step * (value - self.mean);
    }

    pub fn variance(&self) -> f64 {
        self.squares / self.count.max(1.0)
    }
}

/// What one bet adds to the logarithm of the wealth. `excess` is x − m, and at least `-worst_loss`.
pub(super) fn log_return(stake: f64, excess: f64, worst_loss: f64) -> f64 {
    (stake.min(MOST_AT_RISK / worst_loss) * excess).ln_1p()
}

/// The mean of `values` after each is capped at ±`cap`, with a 95% interval that holds however
/// lopsided they are.
pub fn bounded_mean(values: &[f64], cap: f64) -> Estimate {
    let values: Vec<f64> = values.iter().map(|value| value.clamp(-cap, cap)).collect();
    let mirrored: Vec<f64> = values.iter().map(|value| -value).collect();
    let mean = values.iter().sum::<f64>() / values.len().max(1) as f64;
    let (low, high) = (lower_limit(&values, cap), -lower_limit(&mirrored, cap));
    Estimate { mean, low: Some(low.min(mean)), high: Some(high.max(mean)) }
}

/// The greatest mean that is refuted at 2.5%, with the paper's stakes for a fixed number of values.
fn lower_limit(values: &[f64], cap: f64) -> f64 {
    let (threshold, count) = (-0.025f64.ln(), values.len() as f64);
    let is_refuted = |mean: f64| {
        let mut moments = Moments::new(cap / 2.0);
        let returns = values.iter().map(|&value| {
            let stake = (2.0 * threshold / (count * moments.variance())).sqrt();
            moments.add(value);
            log_return(stake, value - mean, mean + cap)
        });
        returns.sum::<f64>() >= threshold
    };
    let halve = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if is_refuted(middle) { (middle, high) } else { (low, middle) }
    };
    (0..24).fold((-cap, cap), halve).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_covers_a_mean_that_rare_collapses_decide() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (count, collapses) in [(20, 0.02), (20, 0.1), (100, 0.01), (100, 0.1)] {
            // The usual gain makes up for the collapses, so that the capped mean is 0.
            let usual = 20.0 * collapses / (1.0 - collapses);
            let mut draw = || if rng.f64() < collapses { -200.0 } else { usual + rng.f64() - 0.5 };
            let misses = (0..300).filter(|_| {
                let values: Vec<f64> = (0..count).map(|_| draw()).collect();
                bounded_mean(&values, 20.0).sign() != 0
            });
            assert!(misses.count() <= 15, "{count} values, {collapses}");
        }
    }

    #[test]
    fn a_steady_gain_is_found_and_two_values_prove_nothing() {
        let gains: Vec<f64> = (0..100).map(|map| 3.0 + f64::from(map % 5 - 2)).collect();
        let (low, high) = bounded_mean(&gains, 20.0).interval().unwrap();
        assert!((1.5..3.0).contains(&low) && (3.0..4.5).contains(&high), "{low} {high}");
        assert_eq!(bounded_mean(&[20.0, 20.0], 20.0).sign(), 0);
    }
}
