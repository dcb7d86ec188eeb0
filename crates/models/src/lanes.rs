//! Sums in a fixed order that the compiler can vectorise, so that every build gets the same bits.

const LANES: usize = 8;

/// The sum of `term` over the pairs of two slices of one length.
#[inline]
pub(crate) fn sum(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + term(left[lane], right[lane]));
    }
    let rest = left_rest.iter().zip(right_rest).map(|(&left, &right)| term(left, right));
    sums.into_iter().chain(rest).sum()
}
