//! Fitting a small network without PyTorch.

use fastrand::Rng;

use super::{Dense, Gradient, Mlp};

/// A network being fitted by Adam (Kingma and Ba, 2015), with its usual decay rates.
#[derive(Clone, Debug)]
pub struct Adam {
    network: Mlp,
    /// For each of its numbers, the running means of the gradient and its square.
    moments: Vec<(f32, f32)>,
    steps: f32,
}

impl Adam {
    /// Random weights for a network whose `sizes` are its inputs, hidden layers and outputs.
    ///
    /// # Panics
    ///
    /// With fewer than two sizes.
    pub fn new(sizes: &[usize], seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let layer = |pair: &[usize]| {
            // The variance of He et al. (2015).
            let bound = (6.0 / pair[0] as f32).sqrt();
            Dense::new(pair[0], &vec![0.0; pair[1]], |_, _| bound * (2.0 * rng.f32() - 1.0))
        };
        let mut hidden: Vec<_> = sizes.windows(2).map(layer).collect();
        let head = hidden.pop().expect("a network has inputs and outputs");
        Self::resume(Mlp { hidden, head })
    }

    /// Goes on from the weights of `network`.
    pub fn resume(mut network: Mlp) -> Self {
        Self { moments: vec![(0.0, 0.0); network.numbers_mut().count()], network, steps: 0.0 }
    }

    /// The network so far.
    pub fn network(&self) -> &Mlp {
        &self.network
    }

    /// One update. `differentiate` overwrites the outputs for `batch` with the loss's gradient.
    pub fn step(&mut self, batch: &[f32], rate: f32, differentiate: impl FnOnce(&mut [f32])) {
        let mut gradient = Gradient::zero(&self.network);
        gradient.add(&self.network, batch, differentiate);
        self.apply(&gradient, rate);
    }

    /// One update, against a gradient that the caller has summed.
    pub fn apply(&mut self, gradient: &Gradient, rate: f32) {
        self.steps += 1.0;
        let unbias = |decay| 1.0 - libm::powf(decay, self.steps);
        let rate = rate * unbias(0.999).sqrt() / unbias(0.9);
        let numbers = self.network.numbers_mut().zip(gradient.0.iter().flatten().flatten());
        for ((number, slope), (mean, square)) in numbers.zip(&mut self.moments) {
            *mean += 0.1 * (slope - *mean);
            *square += 0.001 * (slope * slope - *square);
            *number -= rate * *mean / (square.sqrt() + 1e-8);
        }
    }
}
