//! Simultaneous perturbation (Spall, 1992): move every parameter up or down at random, try that and
//! its opposite, and move towards the better.
//!
//! The gain is constant and set by the budget, and the answer is an average of the path. With
//! differences measured in their own noise, that leaves nothing to adjust to a bot or an objective.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;

use super::{Point, Search};
use crate::tuner::space::Dimension;

/// The steps that a parameter with no effect drifts over a whole tuning, as a standard deviation.
const DRIFT: f64 = 1.5;
/// A difference counts for at most this many standard deviations, so one collapse does little.
const CLIP: f64 = 3.0;
/// The rounds over which the noise is measured.
const NOISE_MEMORY: f64 = 50.0;
/// The η of Shamir and Zhang's (2013) polynomial-decay average, which favours the late path.
const RECENCY: f64 = 3.0;

/// Simultaneous perturbation. Each round has pairs of opposite candidates.
pub struct Spsa {
    coordinates: Vec<Coordinate>,
    pairs: usize,
    lead: u64,
    rng: Rng,
    /// The format of each open pair, and its perturbations: a step either way, or 0 where a parameter has no effect.
    open: VecDeque<((usize, usize), Vec<f64>)>,
    /// For each format, the count and mean square of its differences.
    noise: BTreeMap<(usize, usize), (f64, f64)>,
}

struct Coordinate {
    dimension: Dimension,
    /// The steps by which a difference of one standard deviation moves it.
    gain: f64,
    position: f64,
    average: f64,
    steps: f64,
}

impl Spsa {
    /// For `rounds` rounds of `pairs` opposite candidates, shared equally among `formats` formats.
    /// `rate` multiplies the gain.
    pub fn new(
        dimensions: &[Dimension],
        rounds: u64,
        pairs: usize,
        formats: usize,
        rate: f64,
        rng: Rng,
    ) -> Self {
        let coordinates = dimensions.iter().map(|it| {
            let steps = rounds as f64 * (pairs * it.formats.len()) as f64 / formats as f64;
            let gain = rate * DRIFT / steps.max(1.0).sqrt();
            Coordinate {
                dimension: it.clone(),
                gain,
                position: it.start,
                average: it.start,
                steps: 0.0,
            }
        });
        // While these rounds are out, a parameter moves by less than a step.
        let lead = (rounds.isqrt() / 2).clamp(2, 512);
        Self {
            coordinates: coordinates.collect(),
            pairs,
            lead,
            rng,
            open: VecDeque::new(),
            noise: BTreeMap::new(),
        }
    }

    fn ask_pair(&mut self, format: (usize, usize)) -> [Point; 2] {
        let perturbation = |coordinate: &Coordinate| {
            let sign = if self.rng.bool() { 1.0 } else { -1.0 };
            if coordinate.dimension.formats.contains(&format) {
                sign * coordinate.dimension.step_size_at(coordinate.position)
            } else {
                0.0
            }
        };
        let perturbations: Vec<f64> = self.coordinates.iter().map(perturbation).collect();
        let probe = |side: f64| {
            let coordinates = self.coordinates.iter().zip(&perturbations);
            coordinates.map(|(it, perturbation)| it.position + side * perturbation).collect()
        };
        let probes = [probe(1.0), probe(-1.0)];
        self.open.push_back((format, perturbations));
        probes
    }

    fn tell_pair(&mut self, difference: f64) {
        let Some((format, perturbations)) = self.open.pop_front() else { return };
        let (count, square) = self.noise.entry(format).or_default();
        *count += 1.0;
        *square += (difference.powi(2) - *square) / count.min(NOISE_MEMORY);
        let signal =
            if *square > 0.0 { (difference / square.sqrt()).clamp(-CLIP, CLIP) } else { 0.0 };
        for (coordinate, perturbation) in
            self.coordinates.iter_mut().zip(perturbations).filter(|it| it.1 != 0.0)
        {
            let Coordinate { dimension, gain, position, average, steps } = coordinate;
            *position =
                (*position + *gain * signal * perturbation).clamp(dimension.low, dimension.high);
            *steps += 1.0;
            *average += (*position - *average) * (RECENCY + 1.0) / (*steps + RECENCY);
        }
    }
}

impl Search for Spsa {
    fn lead(&self) -> u64 {
        self.lead
    }

    fn ask(&mut self, format: (usize, usize)) -> Vec<Point> {
        (0..self.pairs).flat_map(|_| self.ask_pair(format)).collect()
    }

    fn tell(&mut self, fitnesses: &[f64]) {
        fitnesses.chunks_exact(2).for_each(|pair| self.tell_pair(pair[0] - pair[1]));
    }

    fn best(&self) -> Point {
        self.coordinates.iter().map(|coordinate| coordinate.average).collect()
    }
}
