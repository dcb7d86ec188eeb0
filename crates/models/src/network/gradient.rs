//! Backpropagation.

use super::{Mlp, dense::Lanes};

/// A sum of gradients for the numbers of one network.
#[derive(Clone, Debug)]
pub struct Gradient(pub(super) Vec<Vec<Lanes>>);

impl Gradient {
    /// A gradient of 0 for networks of the shape of `network`.
    pub fn zero(network: &Mlp) -> Self {
        Self(network.layers().map(|it| vec![Lanes::default(); it.blocks.len()]).collect())
    }

    /// Adds the gradient for `batch`. `differentiate` overwrites its outputs with the loss's slopes.
    pub fn add(&mut self, network: &Mlp, batch: &[f32], differentiate: impl FnOnce(&mut [f32])) {
        if batch.is_empty() {
            return;
        }
        let mut activations = network.activations(batch);
        let mut slopes = network.head.forward(activations.last().map_or(batch, Vec::as_slice));
        differentiate(&mut slopes);
        for (layer, gradient) in network.layers().rev().zip(self.0.iter_mut().rev()) {
            let inputs = activations.pop();
            layer.add_gradient(inputs.as_deref().unwrap_or(batch), &slopes, gradient);
            if let Some(inputs) = inputs {
                slopes = layer.backward(&inputs, &slopes);
            }
        }
    }

    /// Adds another gradient for the same network.
    pub fn merge(&mut self, other: &Self) {
        let sums = self.0.iter_mut().flatten().flatten();
        sums.zip(other.0.iter().flatten().flatten()).for_each(|(sum, slope)| *sum += slope);
    }
}
