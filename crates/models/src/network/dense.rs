//! An affine map of a batch, which is nearly all of a network's work.

use super::kernel::{self, LANES, Lanes, Product, Rows};
use crate::{Weights, WeightsError};

/// A fully connected layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    inputs: usize,
    outputs: usize,
    blocks: Vec<Lanes>,
}

impl Dense {
    /// PyTorch's `Conv2d`, to be applied to square patches that are stored cell by cell.
    pub fn convolution(
        file: &Weights,
        name: &str,
        channels: usize,
        side: usize,
    ) -> Result<Self, WeightsError> {
        let shape = [None, Some(channels), Some(side), Some(side)];
        let ([outputs, ..], weights) = file.array(&format!("{name}.weight"), shape)?;
        let (_, biases) = file.array(&format!("{name}.bias"), [Some(outputs)])?;
        Ok(Self::new(channels * side * side, biases, |output, input| {
            weights[(output * channels + input % channels) * side * side + input / channels]
        }))
    }

    /// PyTorch's `Linear`.
    pub fn linear(
        file: &Weights,
        name: &str,
        inputs: usize,
        outputs: Option<usize>,
    ) -> Result<Self, WeightsError> {
        let shape = [outputs, Some(inputs)];
        let ([outputs, _], weights) = file.array(&format!("{name}.weight"), shape)?;
        let (_, biases) = file.array(&format!("{name}.bias"), [Some(outputs)])?;
        Ok(Self::new(inputs, biases, |output, input| weights[output * inputs + input]))
    }

    /// A layer with an output for each of `biases`, whose weights are `weight(output, input)`.
    pub fn new(inputs: usize, biases: &[f32], mut weight: impl FnMut(usize, usize) -> f32) -> Self {
        let outputs = biases.len();
        let mut blocks = vec![[0.0; LANES]; outputs.div_ceil(LANES) * (1 + inputs)];
        for (output, &bias) in biases.iter().enumerate() {
            let (block, lane) = (&mut blocks[output / LANES * (1 + inputs)..], output % LANES);
            block[0][lane] = bias;
            (0..inputs).for_each(|input| block[1 + input][lane] = weight(output, input));
        }
        Self { inputs, outputs, blocks }
    }

    /// `file`, with this layer added as a `Linear`.
    pub(super) fn store(&self, file: Weights, name: &str) -> Weights {
        let Self { inputs, outputs, .. } = *self;
        let weights =
            (0..outputs * inputs).map(|index| self.at(index / inputs, 1 + index % inputs));
        let biases = (0..outputs).map(|output| self.at(output, 0));
        let file = file.with(&format!("{name}.weight"), &[outputs, inputs], weights.collect());
        file.with(&format!("{name}.bias"), &[outputs], biases.collect())
    }

    /// A layer from weights that are laid out as [`Self::blocks`] are.
    ///
    /// # Panics
    ///
    /// If there are not as many blocks as these sizes need.
    pub fn from_blocks(inputs: usize, outputs: usize, blocks: Vec<Lanes>) -> Self {
        assert_eq!(blocks.len(), outputs.div_ceil(LANES) * (1 + inputs));
        Self { inputs, outputs, blocks }
    }

    /// For each block of [`LANES`] outputs: the biases, and then the weights of each input. Spare
    /// lanes are 0.
    pub fn blocks(&self) -> &[Lanes] {
        &self.blocks
    }

    /// As [`Self::blocks`], to change them.
    pub fn blocks_mut(&mut self) -> &mut [Lanes] {
        &mut self.blocks
    }

    /// Row 0 is the bias of `output`, and the other rows are the weights of its inputs.
    #[inline]
    pub fn at(&self, output: usize, row: usize) -> f32 {
        self.blocks[output / LANES * (1 + self.inputs) + row][output % LANES]
    }

    /// The length of a row of a batch.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The length of a row of the results.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// [`Self::forward`] and a ReLU.
    pub fn relu(&self, batch: &[f32]) -> Vec<f32> {
        self.apply_to_batch(batch, true)
    }

    /// The outputs for each row of `batch`.
    pub fn forward(&self, batch: &[f32]) -> Vec<f32> {
        self.apply_to_batch(batch, false)
    }

    fn apply_to_batch(&self, values: &[f32], has_relu: bool) -> Vec<f32> {
        let starts: Vec<_> = (0..values.len() / self.inputs).map(|row| row * self.inputs).collect();
        let mut results = vec![0.0; starts.len() * self.outputs];
        self.apply(Rows { values, starts: &starts, runs: 1, stride: 0 }, has_relu, &mut results);
        results
    }

    /// Writes the outputs for each of `rows`.
    pub(crate) fn apply(&self, rows: Rows<'_>, has_relu: bool, results: &mut [f32]) {
        kernel::multiply(
            Product {
                blocks: &self.blocks,
                outputs: self.outputs,
                inputs: self.inputs,
                rows,
                has_relu,
            },
            results,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_give_the_bits_of_plain_sums_on_any_processor() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (inputs, outputs, count) in [(1, 1, 1), (7, 16, 4), (30, 35, 6), (5, 3, 0)] {
            let mut draw = |count| (0..count).map(|_| rng.f32() - 0.5).collect::<Vec<_>>();
            let [weights, biases, batch] =
                [outputs * inputs, outputs, count * inputs].map(&mut draw);
            let mut plain = Vec::new();
            for vector in batch.chunks(inputs) {
                plain.extend(weights.chunks(inputs).zip(&biases).map(|(row, &bias)| {
                    row.iter().zip(vector).fold(bias, |sum, (weight, input)| sum + weight * input)
                }));
            }
            let layer =
                Dense::new(inputs, &biases, |output, input| weights[output * inputs + input]);
            assert_eq!(layer.forward(&batch), plain);
            let starts: Vec<_> = (0..count).map(|row| row * inputs).collect();
            let rows = Rows { values: &batch, starts: &starts, runs: inputs, stride: 1 };
            let product = Product { blocks: &layer.blocks, inputs, outputs, rows, has_relu: false };
            for multiply in [kernel::multiply, kernel::portable] {
                let mut results = vec![0.0; plain.len()];
                multiply(product, &mut results);
                assert_eq!(results, plain);
            }

            let file = layer.store(Weights::new("toy", "eye-v1", ().into()), "only");
            assert_eq!(Dense::linear(&file, "only", inputs, None).unwrap(), layer);
        }
    }
}
