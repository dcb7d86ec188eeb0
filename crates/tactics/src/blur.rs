//! Spreading each cell's value over its surroundings.

use std::sync::Arc;

use saltern_game::{Grid, Torus};

/// So many sums stay in registers until they are complete.
const BLOCK: usize = 16;

/// A filter whose weight falls by a constant factor with every step. Such a weight is a product of
/// one factor for each axis, so two passes along lines do the work of one over a square.
#[derive(Clone, Debug)]
pub struct Blur {
    /// The weights at 0, 1, 2, … steps.
    weights: Arc<[f32]>,
    /// The same for every distance on the map, with 0 beyond the radius.
    falloff: Arc<[f32]>,
}

impl Blur {
    /// A filter with weight 1 in the centre, which reaches `radius` along each axis.
    pub fn new(torus: Torus, decay: f32, radius: usize) -> Self {
        let radius = radius.min((torus.width().min(torus.height()) - 1) / 2);
        let powers = || std::iter::successors(Some(1.0), |weight| Some(weight * decay));
        let reach = torus.width() + torus.height();
        let falloff = powers().take(radius + 1).chain(std::iter::repeat(0.0)).take(reach);
        Self { weights: powers().take(radius + 1).collect(), falloff: falloff.collect() }
    }

    /// The weight at `distance`, or 0 if some cells that far away are out of reach.
    #[inline]
    pub fn weight(&self, distance: u32) -> f32 {
        self.falloff[distance as usize]
    }

    /// The weighted mean around every cell.
    pub fn mean(&self, values: &Grid<f32>) -> Grid<f32> {
        let line = 2.0 * self.weights.iter().sum::<f32>() - 1.0;
        let mut sums = self.sum(values);
        sums.values_mut().iter_mut().for_each(|sum| *sum *= 1.0 / (line * line));
        sums
    }

    /// The weighted sum around every cell.
    pub fn sum(&self, values: &Grid<f32>) -> Grid<f32> {
        self.filter(values, |a, b| a + b)
    }

    /// The greatest weighted value around every cell.
    pub fn greatest(&self, values: &Grid<f32>) -> Grid<f32> {
        self.filter(values, |a, b| if a > b { a } else { b })
    }

    fn filter(&self, values: &Grid<f32>, add: impl Fn(f32, f32) -> f32 + Copy) -> Grid<f32> {
        let (width, area, radius) =
            (values.torus().width(), values.torus().area(), self.weights.len() - 1);
        let (mut result, values) = (values.clone(), values.values());
        let wrapped =
            [&values[area - radius * width..], values, &values[..radius * width]].concat();
        self.add_sides(result.values_mut(), &wrapped, width, add);
        // Rows are laid end to end with their margins, so that one long pass serves them all.
        let stride = width + 2 * radius;
        let mut rows = Vec::with_capacity(area / width * stride);
        for row in result.rows() {
            for part in [&row[width - radius..], row, &row[..radius]] {
                rows.extend_from_slice(part);
            }
        }
        let mut sums = rows[radius..rows.len() - radius].to_vec();
        self.add_sides(&mut sums, &rows, 1, add);
        for (row, sums) in result.values_mut().chunks_mut(width).zip(sums.chunks(stride)) {
            row.copy_from_slice(&sums[..width]);
        }
        result
    }

    /// Adds to each of `sums` its neighbours in `padded`, which lie `stride` apart.
    fn add_sides(
        &self,
        sums: &mut [f32],
        padded: &[f32],
        stride: usize,
        add: impl Fn(f32, f32) -> f32 + Copy,
    ) {
        let (blocks, rest) = sums.as_chunks_mut::<BLOCK>();
        for (block, first) in blocks.iter_mut().zip((0..).step_by(BLOCK)) {
            *block = self.with_sides(*block, &padded[first..], stride, add);
        }
        for (sum, first) in rest.iter_mut().zip(blocks.len() * BLOCK..) {
            [*sum] = self.with_sides([*sum], &padded[first..], stride, add);
        }
    }

    #[inline(always)]
    fn with_sides<const N: usize>(
        &self,
        mut sums: [f32; N],
        padded: &[f32],
        stride: usize,
        add: impl Fn(f32, f32) -> f32,
    ) -> [f32; N] {
        let radius = self.weights.len() - 1;
        let side =
            |place: usize| *padded[place * stride..].first_chunk::<N>().expect("it is padded");
        for (step, weight) in self.weights.iter().enumerate().skip(1) {
            let (before, after) = (side(radius - step), side(radius + step));
            sums = std::array::from_fn(|lane| {
                add(sums[lane], weight * add(before[lane], after[lane]))
            });
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use saltern_game::Cell;

    use super::*;

    #[test]
    fn a_point_spreads_by_distance_around_the_edges() {
        let (torus, point) = (Torus::new(9, 7).unwrap(), Cell::new(8, 1));
        let values = Grid::from_fn(torus, |cell| if cell == point { 64.0 } else { 0.0 });
        let sums = Blur::new(torus, 0.5, 3).sum(&values);
        for cell in torus.cells() {
            let (dx, dy) = torus.offset(point, cell);
            let expected = if dx.abs() <= 3 { 64 >> (dx.abs() + dy.abs()) } else { 0 };
            assert_eq!(sums[cell], expected as f32, "{cell}");
        }
        let greatest = Blur::new(torus, 0.5, 3).greatest(&values.map(|value| value.max(5.0)));
        assert_eq!(greatest, sums.map(|sum| sum.max(5.0)));
    }
}
