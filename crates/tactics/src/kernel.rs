//! Filters that wrap at the edges of the map.

use saltern_game::{Cell, Grid, Torus};

use crate::Rings;

/// Weights for the cells around a centre.
#[derive(Clone, Debug)]
pub struct Kernel {
    torus: Torus,
    /// Each offset as the cell that it leads to from the origin, with its weight.
    taps: Vec<(Cell, f32)>,
}

impl Kernel {
    /// The cells within `radius`, weighted by their distance.
    pub fn diamond(torus: Torus, radius: u32, weight: impl Fn(u32) -> f32) -> Self {
        let rings = Rings::new(torus);
        let taps = rings.within(Cell::default(), radius).map(|(cell, d)| (cell, weight(d)));
        Self { torus, taps: taps.filter(|&(_, weight)| weight != 0.0).collect() }
    }

    /// The mean over a square, placed as in SciPy's `uniform_filter`: an even side reaches farther
    /// north and west. It is cut to the size of the map.
    pub fn square(torus: Torus, side: u32) -> Self {
        let span = |limit: usize| {
            let side = (side as usize).min(limit) as i32;
            -(side / 2)..side - side / 2
        };
        let offsets = span(torus.height())
            .flat_map(|dy| span(torus.width()).map(move |dx| torus.shift(Cell::default(), dx, dy)));
        Self { torus, taps: offsets.map(|offset| (offset, 1.0)).collect() }.mean()
    }

    /// The same kernel with weights that add up to 1.
    #[must_use]
    pub fn mean(mut self) -> Self {
        let total: f32 = self.taps.iter().map(|&(_, weight)| weight).sum();
        self.taps.iter_mut().for_each(|(_, weight)| *weight /= total);
        self
    }

    /// The weighted sum of `value` around `centre`.
    #[inline]
    pub fn at(&self, centre: Cell, value: impl Fn(Cell) -> f32) -> f32 {
        let cell = |offset: Cell| self.torus.shift(centre, offset.x.into(), offset.y.into());
        self.taps.iter().map(|&(offset, weight)| weight * value(cell(offset))).sum()
    }

    /// Adds to `sums` what `amount` on `source` contributes. This filters a few points, or brings
    /// the result of [`Self::apply`] up to date with a few changes.
    #[inline]
    pub fn stamp(&self, sums: &mut Grid<f32>, source: Cell, amount: f32) {
        for &(offset, weight) in &self.taps {
            let centre = self.torus.shift(source, -i32::from(offset.x), -i32::from(offset.y));
            sums[centre] += weight * amount;
        }
    }

    /// [`Self::at`] for every cell, in vector instructions.
    pub fn apply(&self, values: &Grid<f32>) -> Grid<f32> {
        const LANES: usize = 32;
        let (width, height) = (self.torus.width(), self.torus.height());
        // With the map repeated east and south, every tap reads one unbroken stretch.
        let stride = 2 * width + LANES;
        let mut tiled = Vec::with_capacity(2 * height * stride);
        for row in values.rows() {
            tiled.extend_from_slice(row);
            tiled.extend_from_slice(row);
            tiled.extend([0.0; LANES]);
        }
        tiled.extend_from_within(..);
        let mut result = Grid::filled(self.torus, 0.0);
        for (y, row) in result.values_mut().chunks_mut(width).enumerate() {
            for (block, out) in row.chunks_mut(LANES).enumerate() {
                let mut sums = [0.0; LANES];
                for &(offset, weight) in &self.taps {
                    let (row, column) = (y + usize::from(offset.y), usize::from(offset.x));
                    let stretch = &tiled[row * stride + column + block * LANES..][..LANES];
                    sums.iter_mut().zip(stretch).for_each(|(sum, value)| *sum += weight * value);
                }
                out.copy_from_slice(&sums[..out.len()]);
            }
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_ways_to_filter_agree() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (width, height) in [(1, 1), (3, 7), (40, 9)] {
            let torus = Torus::new(width, height).unwrap();
            let values = Grid::from_fn(torus, |_| rng.f32());
            for kernel in [Kernel::square(torus, 4), Kernel::diamond(torus, 3, |d| 4.0 - d as f32)]
            {
                let (whole, mut stamped) = (kernel.apply(&values), Grid::filled(torus, 0.0));
                torus.cells().for_each(|cell| kernel.stamp(&mut stamped, cell, values[cell]));
                for cell in torus.cells() {
                    assert!((whole[cell] - kernel.at(cell, |cell| values[cell])).abs() < 1e-3);
                    assert!((whole[cell] - stamped[cell]).abs() < 1e-3);
                }
            }
        }
    }

    #[test]
    fn an_even_square_looks_farther_west_and_wraps() {
        let torus = Torus::new(6, 1).unwrap();
        let values = Grid::from_values(torus, vec![8.0, 0.0, 0.0, 0.0, 0.0, 0.0]).unwrap();
        assert_eq!(Kernel::square(torus, 4).apply(&values).values(), [2., 2., 2., 0., 0., 2.]);
    }
}
