//! The layers that every network is run with. A batch is its rows, end to end in one slice.
//!
//! ```
//! use saltern_models::network::Adam;
//!
//! // Least squares on y = |x|.
//! let (xs, mut adam) = ([-1.0, -0.5, 0.0, 0.5, 1.0_f32], Adam::new(&[1, 8, 1], 1));
//! for _ in 0..500 {
//!     adam.step(&xs, 0.01, |ys| ys.iter_mut().zip(xs).for_each(|(y, x)| *y -= x.abs()));
//! }
//! assert!((adam.network().forward(&[-0.5])[0] - 0.5).abs() < 0.05);
//! ```

mod adam;
mod dense;
mod gradient;

pub use adam::Adam;
pub(crate) use dense::Dense;
pub use gradient::Gradient;

use crate::{Weights, WeightsError};

/// Dense layers, with a ReLU after all but the last.
///
/// In a weights file they are `layers.0`, `layers.1` and so on, and then `head`, each as PyTorch
/// stores a `Linear`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mlp {
    hidden: Vec<Dense>,
    head: Dense,
}

impl Mlp {
    /// The network in a weights file, which must have so many inputs and outputs.
    pub fn read(file: &Weights, mut inputs: usize, outputs: usize) -> Result<Self, WeightsError> {
        let mut hidden = Vec::new();
        for name in file.numbered("layers") {
            let layer = Dense::linear(file, &name, inputs, None)?;
            inputs = layer.outputs();
            hidden.push(layer);
        }
        Ok(Self { hidden, head: Dense::linear(file, "head", inputs, Some(outputs))? })
    }

    /// One network whose outputs are the mean of those of `members`, which share a shape.
    pub(crate) fn mean(members: &[Self]) -> Self {
        let depth = members[0].hidden.len();
        let layer = |index| {
            let layers = members.iter().map(|it| it.hidden.get(index).unwrap_or(&it.head));
            Dense::side_by_side(&Vec::from_iter(layers), index == 0, index == depth)
        };
        Self { hidden: (0..depth).map(layer).collect(), head: layer(depth) }
    }

    /// `file`, with the arrays of this network added.
    pub fn store(&self, mut file: Weights) -> Weights {
        for (index, layer) in self.hidden.iter().enumerate() {
            file = layer.store(file, &format!("layers.{index}"));
        }
        self.head.store(file, "head")
    }

    /// The outputs for each row of `batch`.
    pub fn forward(&self, batch: &[f32]) -> Vec<f32> {
        self.head.forward(self.activations(batch).last().map_or(batch, Vec::as_slice))
    }

    /// The same hidden layers under a head of zeros, so that every output is 0.
    #[must_use]
    pub fn with_zero_head(mut self) -> Self {
        self.head.blocks.fill(Default::default());
        self
    }

    /// Moves every number by `share` of the way to that of `other`, which has the same shape.
    pub fn approach(&mut self, other: &Self, share: f32) {
        let others = other.layers().flat_map(|it| it.blocks.as_flattened());
        self.numbers_mut().zip(others).for_each(|(it, other)| *it += share * (other - *it));
    }

    fn layers(&self) -> impl DoubleEndedIterator<Item = &Dense> {
        self.hidden.iter().chain([&self.head])
    }

    fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.hidden.iter_mut().chain([&mut self.head]).flat_map(|it| it.blocks.as_flattened_mut())
    }

    /// The outputs of each hidden layer.
    fn activations(&self, batch: &[f32]) -> Vec<Vec<f32>> {
        let mut activations: Vec<Vec<f32>> = Vec::new();
        for layer in &self.hidden {
            activations.push(layer.relu(activations.last().map_or(batch, Vec::as_slice)));
        }
        activations
    }
}

/// The probabilities that `logits` stand for.
pub fn softmax<const N: usize>(logits: [f32; N]) -> [f32; N] {
    let highest = logits.into_iter().fold(f32::MIN, f32::max);
    let odds = logits.map(|logit| libm::expf(logit - highest));
    let total: f32 = odds.iter().sum();
    odds.map(|odds| odds / total)
}

/// The probability that a logit stands for.
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_networks_gives_the_mean_of_their_outputs() {
        let batch = [0.3, -1.0, 2.0, 0.5, 0.1, -0.7];
        for sizes in [&[3, 2][..], &[3, 20, 5, 2]] {
            let members = [1, 2, 3].map(|seed| {
                let mut adam = Adam::new(sizes, seed);
                adam.step(&batch, 0.1, |_| {});
                adam.network().clone()
            });
            for (index, output) in Mlp::mean(&members).forward(&batch).into_iter().enumerate() {
                let sum: f32 = members.iter().map(|it| it.forward(&batch)[index]).sum();
                assert!((3.0 * output - sum).abs() < 1e-4, "{output} and {sum}");
            }
        }
    }
}
