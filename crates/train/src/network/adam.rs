//! The optimiser Adam (Kingma and Ba, 2015), with its usual decay rates.

use saltern_models::{Weights, WeightsError, network::Mlp};

use super::{Gradient, numbers, numbers_mut, restore, store};

/// A network that is being fitted.
#[derive(Clone, Debug)]
pub struct Adam {
    network: Mlp,
    /// For each of its numbers, the running means of the gradient and its square.
    moments: Vec<[f32; 2]>,
    steps: f32,
}

impl Adam {
    /// Starts from the weights of `network`.
    pub fn new(network: Mlp) -> Self {
        Self { moments: vec![[0.0; 2]; numbers(&network).count()], network, steps: 0.0 }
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
        let numbers = numbers_mut(&mut self.network).zip(gradient.numbers());
        for ((number, gradient), [mean, square]) in numbers.zip(&mut self.moments) {
            *mean += 0.1 * (gradient - *mean);
            *square += 0.001 * (gradient * gradient - *square);
            *number -= rate * *mean / (square.sqrt() + 1e-8);
        }
    }

    /// `file`, with the whole state added in arrays whose names begin with `name`.
    pub fn store(&self, file: Weights, name: &str) -> Weights {
        let file = store(file, name, numbers(&self.network));
        store(file, &format!("{name}.moments"), self.moments.iter().flatten().chain([&self.steps]))
    }

    /// Takes the state that [`Self::store`] added to `file`, for a network of the same shape.
    pub fn restore(&mut self, file: &Weights, name: &str) -> Result<(), WeightsError> {
        restore(file, name, numbers_mut(&mut self.network))?;
        let moments = self.moments.iter_mut().flatten().chain([&mut self.steps]);
        restore(file, &format!("{name}.moments"), moments)
    }
}
