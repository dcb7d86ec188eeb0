//! CMA-ES, in the notation of Hansen's tutorial (arXiv:1604.00772), with positive weights only.
//!
//! The Cholesky factor stands in for the symmetric root of C (Krause, Arbonès and Igel, 2016).
//! Coordinates are in steps from the start, and the ends of a range are mirrors. The `cmaes` crate
//! calls the objective itself, point by point, so it cannot hand a generation to an executor.

use fastrand::Rng;

use super::{Point, Search, normal, ranking};
use crate::tuner::space::Dimension;

/// The least spread of a whole number, so that its neighbours are still tried.
const WHOLE_SPREAD: f64 = 0.3;
/// Where noise decides the ranking, σ wanders freely. These are its limits, in steps.
const SIGMA_LIMITS: (f64, f64) = (1e-3, 10.0);

type Matrix = Vec<Vec<f64>>;

pub(crate) struct Cmaes {
    dimensions: Vec<Dimension>,
    lambda: usize,
    weights: Vec<f64>,
    mean: Vec<f64>,
    sigma: f64,
    covariance: Matrix,
    p_sigma: Vec<f64>,
    p_c: Vec<f64>,
    generation: i32,
    /// The open round's z ~ N(0, I) and y ~ N(0, C).
    z: Matrix,
    y: Matrix,
    rng: Rng,
}

impl Cmaes {
    pub fn new(dimensions: &[Dimension], lambda: usize, rng: Rng) -> Self {
        let n = dimensions.len();
        let raw = (1..=lambda / 2).map(|i| ((lambda + 1) as f64 / 2.0 / i as f64).ln());
        let total: f64 = raw.clone().sum();
        Self {
            dimensions: dimensions.to_vec(),
            lambda,
            weights: raw.map(|weight| weight / total).collect(),
            mean: vec![0.0; n],
            sigma: 1.0,
            covariance: (0..n).map(|i| (0..n).map(|j| f64::from(i == j)).collect()).collect(),
            p_sigma: vec![0.0; n],
            p_c: vec![0.0; n],
            generation: 0,
            z: Vec::new(),
            y: Vec::new(),
            rng,
        }
    }

    fn point(&self, x: impl Iterator<Item = f64>) -> Point {
        let mirrored = |(it, x): (&Dimension, f64)| {
            let span = it.high - it.low;
            it.high - ((it.start + x * it.step_size() - it.low).rem_euclid(2.0 * span) - span).abs()
        };
        self.dimensions.iter().zip(x).map(mirrored).collect()
    }
}

impl Search for Cmaes {
    fn ask(&mut self, _: (usize, usize)) -> Vec<Point> {
        let (root, n) = (cholesky(&self.covariance), self.mean.len());
        self.z =
            (0..self.lambda).map(|_| (0..n).map(|_| normal(&mut self.rng)).collect()).collect();
        self.y = self.z.iter().map(|z| root.iter().map(|row| dot(row, z)).collect()).collect();
        let sample =
            |y: &Vec<f64>| self.point(self.mean.iter().zip(y).map(|(m, y)| m + self.sigma * y));
        self.y.iter().map(sample).collect()
    }

    fn tell(&mut self, fitnesses: &[f64]) {
        let (n, mu_eff) = (self.mean.len() as f64, 1.0 / dot(&self.weights, &self.weights));
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let d_sigma = 1.0 + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + c_sigma;
        let c_c = (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n);
        let c_1 = 2.0 / ((n + 1.3).powi(2) + mu_eff);
        let c_mu =
            (2.0 * (mu_eff - 2.0 + 1.0 / mu_eff) / ((n + 2.0).powi(2) + mu_eff)).min(1.0 - c_1);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));

        let parents: Vec<(usize, f64)> =
            ranking(fitnesses).into_iter().zip(self.weights.clone()).collect();
        let recombine = |of: &Matrix| -> Vec<f64> {
            (0..of[0].len()).map(|i| parents.iter().map(|&(k, w)| w * of[k][i]).sum()).collect()
        };
        let (z_w, y_w) = (recombine(&self.z), recombine(&self.y));
        blend(&mut self.mean, 1.0, &y_w, self.sigma);

        self.generation += 1;
        blend(&mut self.p_sigma, 1.0 - c_sigma, &z_w, (c_sigma * (2.0 - c_sigma) * mu_eff).sqrt());
        let length = dot(&self.p_sigma, &self.p_sigma).sqrt() / expected_length;
        let warm_up = (1.0 - (1.0 - c_sigma).powi(2 * self.generation)).sqrt();
        let h_sigma = f64::from(length / warm_up < 1.4 + 2.0 / (n + 1.0));
        blend(&mut self.p_c, 1.0 - c_c, &y_w, h_sigma * (c_c * (2.0 - c_c) * mu_eff).sqrt());
        self.sigma *= (c_sigma / d_sigma * (length - 1.0)).exp();
        self.sigma = self.sigma.clamp(SIGMA_LIMITS.0, SIGMA_LIMITS.1);

        let kept = 1.0 + c_1 * (1.0 - h_sigma) * c_c * (2.0 - c_c) - c_1 - c_mu;
        for (i, (row, dimension)) in self.covariance.iter_mut().zip(&self.dimensions).enumerate() {
            blend(row, kept, &self.p_c, c_1 * self.p_c[i]);
            parents.iter().for_each(|&(k, w)| blend(row, 1.0, &self.y[k], c_mu * w * self.y[k][i]));
            if dimension.whole {
                row[i] = row[i].max((WHOLE_SPREAD / dimension.step_size() / self.sigma).powi(2));
            }
        }
    }

    fn best(&self) -> Point {
        self.point(self.mean.iter().copied())
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// a ← kept · a + added · b
fn blend(a: &mut [f64], kept: f64, b: &[f64], added: f64) {
    a.iter_mut().zip(b).for_each(|(a, b)| *a = kept * *a + added * b);
}

/// The lower triangle A with AAᵀ = C. A pivot that rounding has eaten is kept just above 0.
fn cholesky(covariance: &Matrix) -> Matrix {
    let mut root: Matrix = Vec::new();
    for (i, entries) in covariance.iter().enumerate() {
        let mut row = Vec::new();
        for (j, above) in root.iter().enumerate() {
            row.push((entries[j] - dot(&row, above)) / above[j]);
        }
        row.push((entries[i] - dot(&row, &row)).max(entries[i] * 1e-12 + 1e-200).sqrt());
        root.push(row);
    }
    root
}
