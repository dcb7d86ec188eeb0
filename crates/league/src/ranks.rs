//! Ranks with ties.

/// The rank of each value, from 1 for the highest. Equal values share the better rank.
pub(crate) fn ranks(values: &[f64]) -> Vec<usize> {
    let mut sorted = values.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    values.iter().map(|value| 1 + sorted.partition_point(|other| other > value)).collect()
}
