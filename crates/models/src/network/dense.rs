//! An affine map of a batch, which is nearly all of a network's work.
//!
//! Every sum is taken in one order and without fused operations, so all processors get the same
//! bits, and a seed determines a game on any of them.

use crate::{Weights, WeightsError};

/// So many outputs of so many rows are summed together, which fills AVX's registers.
const LANES: usize = 16;
const ROWS: usize = 4;

pub(super) type Lanes = [f32; LANES];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dense {
    inputs: usize,
    outputs: usize,
    /// For each block of outputs: the biases, and then the weights of each input. Spare lanes are 0.
    pub(super) blocks: Vec<Lanes>,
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
        let weights = (0..outputs * inputs).map(|it| self.at(it / inputs, 1 + it % inputs));
        let biases = (0..outputs).map(|output| self.at(output, 0));
        let file = file.with(&format!("{name}.weight"), &[outputs, inputs], weights.collect());
        file.with(&format!("{name}.bias"), &[outputs], biases.collect())
    }

    /// Row 0 is the bias of `output`, and the others are the weights of its inputs.
    fn at(&self, output: usize, row: usize) -> f32 {
        self.blocks[output / LANES * (1 + self.inputs) + row][output % LANES]
    }

    /// Layers of one shape as one. First layers share their inputs, and last layers average their
    /// outputs.
    pub(super) fn side_by_side(layers: &[&Self], is_first: bool, is_last: bool) -> Self {
        let Self { inputs, outputs, .. } = *layers[0];
        let copies = |is_shared| if is_shared { 1 } else { layers.len() };
        let value = |output: usize, input: Option<usize>| {
            let takes_part = |index: &usize| {
                (is_last || output / outputs == *index)
                    && (is_first || input.is_none_or(|input| input / inputs == *index))
            };
            let row = input.map_or(0, |input| 1 + input % inputs);
            let parts = (0..layers.len()).filter(takes_part);
            parts.map(|index| layers[index].at(output % outputs, row)).sum::<f32>()
                / copies(!is_last) as f32
        };
        let biases: Vec<_> = (0..outputs * copies(is_last)).map(|it| value(it, None)).collect();
        Self::new(inputs * copies(is_first), &biases, |output, input| value(output, Some(input)))
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// [`Self::forward`] and a ReLU.
    pub fn relu(&self, batch: &[f32]) -> Vec<f32> {
        let mut results = self.forward(batch);
        results.iter_mut().for_each(|result| *result = result.max(0.0));
        results
    }

    /// The outputs for each row of `batch`.
    #[allow(unsafe_code)]
    pub fn forward(&self, batch: &[f32]) -> Vec<f32> {
        // With AVX, a layer of 288 × 32 takes 0.32 ms for 256 rows on a Xeon; without, 3.3 ms.
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            // SAFETY: the processor has just been found to have AVX.
            return unsafe { self.multiply_with_avx(batch) };
        }
        self.multiply(batch)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx")]
    fn multiply_with_avx(&self, batch: &[f32]) -> Vec<f32> {
        self.multiply(batch)
    }

    #[inline(always)]
    fn multiply(&self, batch: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (self.inputs, self.outputs);
        let mut results = vec![0.0; batch.len() / inputs * outputs];
        for (group, results) in batch.chunks(ROWS * inputs).zip(results.chunks_mut(ROWS * outputs))
        {
            // A short last group repeats its last row.
            let row = |index: usize| &group[(index * inputs).min(group.len() - inputs)..];
            let group = [row(0), row(1), row(2), row(3)];
            for (block, first) in self.blocks.chunks_exact(1 + inputs).zip((0..).step_by(LANES)) {
                let sums = sums(block, group);
                for (result, sums) in results.chunks_exact_mut(outputs).zip(&sums) {
                    // A copy of a known length needs no call.
                    match result[first..].first_chunk_mut() {
                        Some(whole) => *whole = *sums,
                        None => result[first..].iter_mut().zip(sums).for_each(|(a, b)| *a = *b),
                    }
                }
            }
        }
        results
    }

    /// Adds to `gradient` that for the blocks, given the loss's `slopes` for the outputs of `batch`.
    pub(super) fn add_gradient(&self, batch: &[f32], slopes: &[f32], gradient: &mut [Lanes]) {
        let (inputs, outputs, rows) = (self.inputs, self.outputs, batch.len() / self.inputs);
        // It is the product of the batch's transpose and the slopes, which `forward` does quickly.
        let mut columns = vec![1.0; (1 + inputs) * rows];
        for (input, column) in columns.chunks_exact_mut(rows).skip(1).enumerate() {
            column
                .iter_mut()
                .zip(batch.chunks_exact(inputs))
                .for_each(|(it, row)| *it = row[input]);
        }
        for (gradient, first) in gradient.chunks_mut(1 + inputs).zip((0..).step_by(LANES)) {
            let (used, mut blocks) = (LANES.min(outputs - first), vec![[0.0; LANES]; 1 + rows]);
            for (block, slopes) in blocks[1..].iter_mut().zip(slopes.chunks_exact(outputs)) {
                block[..used].copy_from_slice(&slopes[first..][..used]);
            }
            let sums = Self { inputs: rows, outputs: LANES, blocks }.forward(&columns);
            gradient.as_flattened_mut().iter_mut().zip(sums).for_each(|(it, sum)| *it += sum);
        }
    }

    /// The loss's slopes for `batch` before the ReLU that made it, given those for its outputs.
    pub(super) fn backward(&self, batch: &[f32], slopes: &[f32]) -> Vec<f32> {
        let weight = |input, output| self.at(output, 1 + input);
        let mut earlier = Self::new(self.outputs, &vec![0.0; self.inputs], weight).forward(slopes);
        for (slope, &input) in earlier.iter_mut().zip(batch) {
            *slope = if input > 0.0 { *slope } else { 0.0 };
        }
        earlier
    }
}

#[inline(always)]
fn sums(block: &[Lanes], [a, b, c, d]: [&[f32]; ROWS]) -> [Lanes; ROWS] {
    let mut sums = [block[0]; ROWS];
    for (weights, (((&a, &b), &c), &d)) in block[1..].iter().zip(a.iter().zip(b).zip(c).zip(d)) {
        for (sums, input) in sums.iter_mut().zip([a, b, c, d]) {
            for lane in 0..LANES {
                sums[lane] += weights[lane] * input;
            }
        }
    }
    sums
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
            assert_eq!(layer.multiply(&batch), plain);

            let file = layer.store(Weights::new("toy", "eye-v1", ().into()), "only");
            assert_eq!(Dense::linear(&file, "only", inputs, None).unwrap(), layer);
        }
    }

    #[test]
    fn gradients_are_the_slopes_of_the_outputs() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut draw = |count| (0..count).map(|_| rng.f32() + 0.1).collect::<Vec<_>>();
        let [weights, biases, batch, slopes] = [20 * 3, 20, 2 * 3, 2 * 20].map(&mut draw);
        let layer = Dense::new(3, &biases, |output, input| weights[output * 3 + input]);
        let loss = |layer: &Dense, batch: &[f32]| -> f32 {
            layer.forward(batch).iter().zip(&slopes).map(|(a, b)| a * b).sum()
        };
        let (earlier, before) = (layer.backward(&batch, &slopes), loss(&layer, &batch));
        let mut gradient = vec![[0.0; LANES]; layer.blocks.len()];
        layer.add_gradient(&batch, &slopes, &mut gradient);
        for (place, slope) in gradient.as_flattened().iter().enumerate() {
            let mut changed = layer.clone();
            changed.blocks.as_flattened_mut()[place] += 1.0;
            assert!((loss(&changed, &batch) - before - slope).abs() < 1e-3);
        }
        for (place, slope) in earlier.iter().enumerate() {
            let mut changed = batch.clone();
            changed[place] += 1.0;
            assert!((loss(&layer, &changed) - before - slope).abs() < 1e-3);
        }
    }
}
