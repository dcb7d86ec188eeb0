//! Backpropagation.

use saltern_models::network::{Dense, LANES, Lanes, Mlp};

/// A sum of gradients for the numbers of one network, laid out as its layers' blocks are.
#[derive(Clone, Debug)]
pub struct Gradient(Vec<Vec<Lanes>>);

impl Gradient {
    /// A gradient of 0 for networks of the shape of `network`.
    pub fn zero(network: &Mlp) -> Self {
        Self(network.layers().map(|layer| vec![Lanes::default(); layer.blocks().len()]).collect())
    }

    /// Adds the gradient for `batch`. `differentiate` overwrites the network's outputs with the
    /// loss's gradient by them.
    pub fn add(&mut self, network: &Mlp, batch: &[f32], differentiate: impl FnOnce(&mut [f32])) {
        if batch.is_empty() {
            return;
        }
        let mut activations = network.activations(batch);
        let mut deltas = network.head().forward(activations.last().map_or(batch, Vec::as_slice));
        differentiate(&mut deltas);
        for (layer, gradient) in network.layers().rev().zip(self.0.iter_mut().rev()) {
            let inputs = activations.pop();
            add_layer(layer, inputs.as_deref().unwrap_or(batch), &deltas, gradient);
            if let Some(inputs) = inputs {
                deltas = backward(layer, &inputs, &deltas);
            }
        }
    }

    /// Adds another gradient for the same network.
    pub fn merge(&mut self, other: &Self) {
        let sums = self.0.iter_mut().flatten().flatten();
        sums.zip(other.numbers()).for_each(|(sum, term)| *sum += term);
    }

    pub(super) fn layers(&self) -> impl Iterator<Item = &Vec<Lanes>> {
        self.0.iter()
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = &f32> {
        self.0.iter().flatten().flatten()
    }
}

/// Adds the gradient by the weights of `layer`, given `deltas`, the gradient by its outputs.
fn add_layer(layer: &Dense, batch: &[f32], deltas: &[f32], gradient: &mut [Lanes]) {
    let (inputs, outputs, rows) = (layer.inputs(), layer.outputs(), batch.len() / layer.inputs());
    // It is the product of the batch's transpose and the deltas, which `forward` does quickly.
    let mut columns = vec![1.0; (1 + inputs) * rows];
    for (input, column) in columns.chunks_exact_mut(rows).skip(1).enumerate() {
        let cells = column.iter_mut().zip(batch.chunks_exact(inputs));
        cells.for_each(|(cell, row)| *cell = row[input]);
    }
    for (gradient, first) in gradient.chunks_mut(1 + inputs).zip((0..).step_by(LANES)) {
        let (used, mut blocks) = (LANES.min(outputs - first), vec![[0.0; LANES]; 1 + rows]);
        for (block, deltas) in blocks[1..].iter_mut().zip(deltas.chunks_exact(outputs)) {
            block[..used].copy_from_slice(&deltas[first..][..used]);
        }
        let terms = Dense::from_blocks(rows, LANES, blocks).forward(&columns);
        gradient.as_flattened_mut().iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
}

/// The gradient by `batch` before the ReLU that made it, given that by the outputs of `layer`.
fn backward(layer: &Dense, batch: &[f32], deltas: &[f32]) -> Vec<f32> {
    let weight = |input, output| layer.at(output, 1 + input);
    let mut earlier =
        Dense::new(layer.outputs(), &vec![0.0; layer.inputs()], weight).forward(deltas);
    for (delta, &input) in earlier.iter_mut().zip(batch) {
        *delta = if input > 0.0 { *delta } else { 0.0 };
    }
    earlier
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut draw = |count| (0..count).map(|_| rng.f32() + 0.1).collect::<Vec<_>>();
        let [weights, biases, batch, deltas] = [20 * 3, 20, 2 * 3, 2 * 20].map(&mut draw);
        let layer = Dense::new(3, &biases, |output, input| weights[output * 3 + input]);
        let loss = |layer: &Dense, batch: &[f32]| -> f32 {
            layer.forward(batch).iter().zip(&deltas).map(|(a, b)| a * b).sum()
        };
        let (earlier, before) = (backward(&layer, &batch, &deltas), loss(&layer, &batch));
        let mut gradient = vec![[0.0; LANES]; layer.blocks().len()];
        add_layer(&layer, &batch, &deltas, &mut gradient);
        for (place, expected) in gradient.as_flattened().iter().enumerate() {
            let mut changed = layer.clone();
            changed.blocks_mut().as_flattened_mut()[place] += 1.0;
            assert!((loss(&changed, &batch) - before - expected).abs() < 1e-3);
        }
        for (place, expected) in earlier.iter().enumerate() {
            let mut changed = batch.clone();
            changed[place] += 1.0;
            assert!((loss(&layer, &changed) - before - expected).abs() < 1e-3);
        }
    }
}
