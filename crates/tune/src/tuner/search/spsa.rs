//! Simultaneous perturbation (Spall, 1992): nudge every parameter up or down at random, try that and
//! its opposite, and move towards the better.
//!
//! The gain is constant and set by the budget, and the answer is an average of the path. With
//! differences measured in their own noise, that leaves nothing to adjust to a bot or an objective.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;

use super::{Point, Search};
use crate::tuner::space::Dimension;

/// The strides that a parameter with no effect drifts over a whole tuning, as a standard deviation.
const DRIFT: f64 = 1.5;
/// A difference counts for at most this many standard deviations, so one collapse does little.
const CLIP: f64 = 3.0;
/// The rounds over which the noise is measured.
const NOISE_MEMORY: f64 = 50.0;
/// The η of Shamir and Zhang's (2013) polynomial-decay average, which favours the late path.
const RECENCY: f64 = 3.0;

pub(crate) struct Spsa {
    walkers: Vec<Walker>,
    pairs: usize,
    lead: u64,
    dice: Rng,
    /// The format of each open pair, and its nudges: a stride either way, or 0 where a parameter has no effect.
    open: VecDeque<((usize, usize), Vec<f64>)>,
    /// For each format, the count and mean square of its differences.
    noise: BTreeMap<(usize, usize), (f64, f64)>,
}

struct Walker {
    dimension: Dimension,
    /// The strides by which a difference of one standard deviation moves it.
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
        dice: Rng,
    ) -> Self {
        let walkers = dimensions.iter().map(|it| {
            let steps = rounds as f64 * (pairs * it.formats.len()) as f64 / formats as f64;
            let gain = rate * DRIFT / steps.max(1.0).sqrt();
            Walker {
                dimension: it.clone(),
                gain,
                position: it.start,
                average: it.start,
                steps: 0.0,
            }
        });
        // While these rounds are out, a parameter moves by less than a stride.
        let lead = (rounds.isqrt() / 2).clamp(2, 512);
        Self {
            walkers: walkers.collect(),
            pairs,
            lead,
            dice,
            open: VecDeque::new(),
            noise: BTreeMap::new(),
        }
    }

    fn ask_pair(&mut self, format: (usize, usize)) -> [Point; 2] {
        let nudge = |walker: &Walker| {
            let sign = if self.dice.bool() { 1.0 } else { -1.0 };
            if walker.dimension.formats.contains(&format) {
                sign * walker.dimension.stride_at(walker.position)
            } else {
                0.0
            }
        };
        let nudges: Vec<f64> = self.walkers.iter().map(nudge).collect();
        let probe = |side: f64| {
            let walkers = self.walkers.iter().zip(&nudges);
            walkers.map(|(it, nudge)| it.position + side * nudge).collect()
        };
        let probes = [probe(1.0), probe(-1.0)];
        self.open.push_back((format, nudges));
        probes
    }

    fn tell_pair(&mut self, difference: f64) {
        let Some((format, nudges)) = self.open.pop_front() else { return };
        let (count, square) = self.noise.entry(format).or_default();
        *count += 1.0;
        *square += (difference.powi(2) - *square) / count.min(NOISE_MEMORY);
        let signal =
            if *square > 0.0 { (difference / square.sqrt()).clamp(-CLIP, CLIP) } else { 0.0 };
        for (walker, nudge) in self.walkers.iter_mut().zip(nudges).filter(|it| it.1 != 0.0) {
            let Walker { dimension, gain, position, average, steps } = walker;
            *position = (*position + *gain * signal * nudge).clamp(dimension.low, dimension.high);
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

    fn tell(&mut self, worths: &[f64]) {
        worths.chunks_exact(2).for_each(|pair| self.tell_pair(pair[0] - pair[1]));
    }

    fn best(&self) -> Point {
        self.walkers.iter().map(|walker| walker.average).collect()
    }
}
