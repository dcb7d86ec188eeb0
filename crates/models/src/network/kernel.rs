//! The product of a layer and a batch, in the widest vector instructions that the processor has.
//!
//! Every sum is taken in one order and without fused operations, so all processors get the same
//! bits, and a seed determines a game on any of them.

/// The outputs that are summed together, in two registers of AVX or one of AVX-512.
pub const LANES: usize = 16;

/// One number for each output of a block.
pub type Lanes = [f32; LANES];

/// A batch whose rows may overlap, as the patches of a convolution do. A row is `runs` stretches of
/// `values`, the first at its start and each next one `stride` further.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub values: &'a [f32],
    pub starts: &'a [usize],
    pub runs: usize,
    pub stride: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    /// As in [`Dense::blocks`](super::Dense::blocks).
    pub blocks: &'a [Lanes],
    pub inputs: usize,
    pub outputs: usize,
    pub rows: Rows<'a>,
    pub has_relu: bool,
}

/// Writes the outputs for each row.
#[allow(unsafe_code)]
pub(super) fn multiply(product: Product<'_>, results: &mut [f32]) {
    // AVX is ten times as fast as none on a Xeon, and AVX-512 half as fast again on an EPYC.
    #[cfg(target_arch = "x86_64")]
    if product.rows.starts.len() > 4 && is_x86_feature_detected!("avx512f") {
        // SAFETY: the processor has just been found to have AVX-512.
        return unsafe { x86::with_avx512(product, results) };
    } else if is_x86_feature_detected!("avx") {
        // SAFETY: the processor has just been found to have AVX.
        return unsafe { x86::with_avx(product, results) };
    }
    portable(product, results);
}

pub(super) fn portable(product: Product<'_>, results: &mut [f32]) {
    let add_product = |sums: Lanes, weights: Lanes, input: f32| {
        std::array::from_fn(|lane| sums[lane] + weights[lane] * input)
    };
    product.run::<4, 1, _>(results, |lanes| lanes, add_product, |lanes| lanes);
}

/// Left to itself, the compiler vectorises the wrong loop, which is twenty times slower.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::must_cast;

    use super::Product;

    #[target_feature(enable = "avx512f")]
    pub fn with_avx512(product: Product<'_>, results: &mut [f32]) {
        let add_product = |sums, weights, input| {
            _mm512_add_ps(sums, _mm512_mul_ps(weights, _mm512_set1_ps(input)))
        };
        product.run::<8, 2, __m512>(results, must_cast, add_product, must_cast);
    }

    #[target_feature(enable = "avx")]
    pub fn with_avx(product: Product<'_>, results: &mut [f32]) {
        let add_product = |sums: [__m256; 2], weights: [__m256; 2], input| {
            let half = |half: usize| {
                _mm256_add_ps(sums[half], _mm256_mul_ps(weights[half], _mm256_set1_ps(input)))
            };
            [half(0), half(1)]
        };
        product.run::<4, 1, _>(results, must_cast, add_product, must_cast);
    }
}

impl Product<'_> {
    /// Takes `GROUP` rows and up to `BLOCKS` blocks at a time, and keeps the sums of each pair in a `V`.
    #[inline(always)]
    fn run<const GROUP: usize, const BLOCKS: usize, V: Copy>(
        self,
        results: &mut [f32],
        load: impl Fn(Lanes) -> V + Copy,
        add_product: impl Fn(V, V, f32) -> V + Copy,
        store: impl Fn(V) -> Lanes + Copy,
    ) {
        let groups = self.rows.starts.chunks(GROUP).zip(results.chunks_mut(GROUP * self.outputs));
        let (blocks, vectors) = (self.outputs.div_ceil(LANES), (load, add_product, store));
        for (starts, results) in groups {
            for first in (0..blocks / BLOCKS).map(|index| index * BLOCKS) {
                self.tile::<GROUP, BLOCKS, V>(starts, first, results, vectors);
            }
            for first in blocks / BLOCKS * BLOCKS..blocks {
                self.tile::<GROUP, 1, V>(starts, first, results, vectors);
            }
            if self.has_relu {
                results.iter_mut().for_each(|result| *result = result.max(0.0));
            }
        }
    }

    /// Writes the outputs of `BLOCKS` blocks from the `first`, for the rows at `starts`.
    #[inline(always)]
    fn tile<const GROUP: usize, const BLOCKS: usize, V: Copy>(
        self,
        starts: &[usize],
        first: usize,
        results: &mut [f32],
        (load, add_product, store): (
            impl Fn(Lanes) -> V,
            impl Fn(V, V, f32) -> V,
            impl Fn(V) -> Lanes,
        ),
    ) {
        let Self { blocks, inputs, outputs, rows, .. } = self;
        let length = inputs / rows.runs;
        let block = |offset: usize| &blocks[(first + offset) * (1 + inputs)..];
        let mut sums = [[load(block(0)[0]); GROUP]; BLOCKS];
        for (offset, sums) in sums.iter_mut().enumerate() {
            *sums = [load(block(offset)[0]); GROUP];
        }
        for run in 0..rows.runs {
            let (mut stretches, mut weights) = ([&[][..]; GROUP], [&[][..]; BLOCKS]);
            for (row, stretch) in stretches.iter_mut().enumerate() {
                // A short last group repeats its last row.
                let start = starts[row.min(starts.len() - 1)] + run * rows.stride;
                *stretch = &rows.values[start..][..length];
            }
            for (offset, weights) in weights.iter_mut().enumerate() {
                *weights = &block(offset)[1 + run * length..][..length];
            }
            for index in 0..length {
                for (sums, weights) in sums.iter_mut().zip(weights) {
                    let weights = load(weights[index]);
                    for row in 0..GROUP {
                        sums[row] = add_product(sums[row], weights, stretches[row][index]);
                    }
                }
            }
        }
        for (sums, block) in sums.into_iter().zip(first..) {
            for (result, sums) in results.chunks_exact_mut(outputs).zip(sums) {
                let result = &mut result[block * LANES..];
                // A copy of a known length needs no call.
                match result.first_chunk_mut() {
                    Some(whole) => *whole = store(sums),
                    None => result.iter_mut().zip(store(sums)).for_each(|(a, b)| *a = b),
                }
            }
        }
    }
}
