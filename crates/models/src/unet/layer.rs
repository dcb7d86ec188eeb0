//! An affine map of many vectors at once, which is nearly all of a U-Net's work.
//!
//! Every sum is taken in one order and without fused operations, so all processors get the same
//! bits, and a seed determines a game on any of them.

use crate::{Weights, WeightsError};

/// So many outputs of so many vectors are summed together, which fills AVX's registers.
const OUTPUTS: usize = 16;
const VECTORS: usize = 4;

type Lanes = [f32; OUTPUTS];

#[derive(Clone, Debug)]
pub(super) struct Layer {
    inputs: usize,
    outputs: usize,
    /// For each block of outputs: the biases, and then the weights of each input.
    blocks: Vec<Lanes>,
}

impl Layer {
    /// PyTorch's `Conv2d`, to be applied to the patches of a sheet of `depth`.
    pub fn filter(
        file: &Weights,
        name: &str,
        depth: usize,
        side: usize,
    ) -> Result<Self, WeightsError> {
        let shape = [None, Some(depth), Some(side), Some(side)];
        let ([outputs, ..], weights) = file.array(&format!("{name}.weight"), shape)?;
        let (_, biases) = file.array(&format!("{name}.bias"), [Some(outputs)])?;
        Ok(Self::new(depth * side * side, &biases, |output, input| {
            weights[(output * depth + input % depth) * side * side + input / depth]
        }))
    }

    /// PyTorch's `Linear`.
    pub fn dense(
        file: &Weights,
        name: &str,
        inputs: usize,
        outputs: Option<usize>,
    ) -> Result<Self, WeightsError> {
        let shape = [outputs, Some(inputs)];
        let ([outputs, _], weights) = file.array(&format!("{name}.weight"), shape)?;
        let (_, biases) = file.array(&format!("{name}.bias"), [Some(outputs)])?;
        Ok(Self::new(inputs, &biases, |output, input| weights[output * inputs + input]))
    }

    fn new(inputs: usize, biases: &[f32], weight: impl Fn(usize, usize) -> f32) -> Self {
        let (outputs, mut blocks) = (biases.len(), Vec::new());
        for first in (0..outputs).step_by(OUTPUTS) {
            // Spare lanes repeat the last output.
            let lanes: [usize; OUTPUTS] = std::array::from_fn(|it| (first + it).min(outputs - 1));
            blocks.push(lanes.map(|output| biases[output]));
            blocks.extend((0..inputs).map(|input| lanes.map(|output| weight(output, input))));
        }
        Self { inputs, outputs, blocks }
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// [`Self::apply`] and a ReLU.
    pub fn rectified(&self, vectors: &[f32]) -> Vec<f32> {
        let mut results = self.apply(vectors);
        results.iter_mut().for_each(|result| *result = result.max(0.0));
        results
    }

    /// The outputs for each of `vectors`, which lie end to end.
    #[allow(unsafe_code)]
    pub fn apply(&self, vectors: &[f32]) -> Vec<f32> {
        // With AVX, a layer of 288 × 32 takes 0.32 ms for 256 vectors on a Xeon; without, 3.3 ms.
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            // SAFETY: the processor has just been found to have AVX.
            return unsafe { self.multiply_with_avx(vectors) };
        }
        self.multiply(vectors)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx")]
    fn multiply_with_avx(&self, vectors: &[f32]) -> Vec<f32> {
        self.multiply(vectors)
    }

    #[inline(always)]
    fn multiply(&self, vectors: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (self.inputs, self.outputs);
        let mut results = vec![0.0; vectors.len() / inputs * outputs];
        let groups = vectors.chunks(VECTORS * inputs).zip(results.chunks_mut(VECTORS * outputs));
        for (group, results) in groups {
            // A short last group repeats its last vector.
            let vector = |index: usize| &group[(index * inputs).min(group.len() - inputs)..];
            let group = [vector(0), vector(1), vector(2), vector(3)];
            for (block, first) in self.blocks.chunks_exact(1 + inputs).zip((0..).step_by(OUTPUTS)) {
                let (sums, used) = (sums(block, group), OUTPUTS.min(outputs - first));
                for (result, sums) in results.chunks_exact_mut(outputs).zip(&sums) {
                    result[first..][..used].copy_from_slice(&sums[..used]);
                }
            }
        }
        results
    }
}

#[inline(always)]
fn sums(block: &[Lanes], [a, b, c, d]: [&[f32]; VECTORS]) -> [Lanes; VECTORS] {
    let mut sums = [block[0]; VECTORS];
    for (weights, (((&a, &b), &c), &d)) in block[1..].iter().zip(a.iter().zip(b).zip(c).zip(d)) {
        for (sums, input) in sums.iter_mut().zip([a, b, c, d]) {
            for lane in 0..OUTPUTS {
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
        let mut dice = fastrand::Rng::with_seed(1);
        for (inputs, outputs, count) in [(1, 1, 1), (7, 16, 4), (30, 35, 6), (5, 3, 0)] {
            let mut draw = |count| (0..count).map(|_| dice.f32() - 0.5).collect::<Vec<_>>();
            let [weights, biases, vectors] =
                [outputs * inputs, outputs, count * inputs].map(&mut draw);
            let mut plain = Vec::new();
            for vector in vectors.chunks(inputs) {
                plain.extend(weights.chunks(inputs).zip(&biases).map(|(row, &bias)| {
                    row.iter().zip(vector).fold(bias, |sum, (weight, input)| sum + weight * input)
                }));
            }
            let layer =
                Layer::new(inputs, &biases, |output, input| weights[output * inputs + input]);
            assert_eq!(layer.apply(&vectors), plain);
            assert_eq!(layer.multiply(&vectors), plain);
        }
    }
}
