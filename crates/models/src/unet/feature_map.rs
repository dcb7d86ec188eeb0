//! A vector for each cell of a torus: what passes between a U-Net's layers.

use super::KERNEL;
use crate::network::Dense;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FeatureMap {
    width: usize,
    height: usize,
    channels: usize,
    /// Cell by cell, in reading order.
    values: Vec<f32>,
}

impl FeatureMap {
    /// `fill` appends the vector of the cell at `x` and `y`.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut fill: impl FnMut(usize, usize, &mut Vec<f32>),
    ) -> Self {
        let mut values = Vec::new();
        fill(0, 0, &mut values);
        let channels = values.len();
        values.reserve_exact((width * height - 1) * channels);
        for y in 0..height {
            (usize::from(y == 0)..width).for_each(|x| fill(x, y, &mut values));
        }
        Self { width, height, channels, values }
    }

    /// The vectors of the `fine` maps, and then that of `coarse`, which has half their side.
    pub fn joined(fine: &[&Self], coarse: &Self) -> Self {
        Self::from_fn(fine[0].width, fine[0].height, |x, y, values| {
            fine.iter().for_each(|map| values.extend_from_slice(map.at(x, y)));
            values.extend_from_slice(coarse.at(x / 2, y / 2));
        })
    }

    fn at(&self, x: usize, y: usize) -> &[f32] {
        &self.values[(y * self.width + x) * self.channels..][..self.channels]
    }

    /// Appends the vectors of the square around a cell, in reading order.
    pub fn patch(&self, x: usize, y: usize, side: usize, patches: &mut Vec<f32>) {
        let first = |centre, length: usize| (centre + side / 2 * (length - 1)) % length;
        let (left, mut y) = (first(x, self.width), first(y, self.height));
        for _ in 0..side {
            if left + side <= self.width {
                let start = (y * self.width + left) * self.channels;
                patches.extend_from_slice(&self.values[start..][..side * self.channels]);
            } else {
                (left..left + side).for_each(|x| patches.extend(self.at(x % self.width, y)));
            }
            y = if y + 1 == self.height { 0 } else { y + 1 };
        }
    }

    /// A wrapped convolution and a ReLU.
    pub fn convolved(&self, layer: &Dense) -> Self {
        let mut values = Vec::with_capacity(self.width * self.height * layer.outputs());
        let mut patches = Vec::new();
        for y in 0..self.height {
            patches.clear();
            (0..self.width).for_each(|x| self.patch(x, y, KERNEL, &mut patches));
            values.extend(layer.relu(&patches));
        }
        Self { channels: layer.outputs(), values, ..*self }
    }

    /// The maxima of squares of four cells. The last square of an odd side wraps.
    pub fn pooled(&self) -> Self {
        Self::from_fn(self.width.div_ceil(2), self.height.div_ceil(2), |x, y, values| {
            let (right, lower) = ((2 * x + 1) % self.width, (2 * y + 1) % self.height);
            let maxima =
                |y| self.at(2 * x, y).iter().zip(self.at(right, y)).map(|(a, &b)| a.max(b));
            values.extend(maxima(2 * y).zip(maxima(lower)).map(|(a, b)| a.max(b)));
        })
    }

    /// The mean of all cells' vectors.
    pub fn mean(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.channels];
        for cell in self.values.chunks_exact(self.channels) {
            sums.iter_mut().zip(cell).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sums.iter().map(|sum| (sum / (self.width * self.height) as f64) as f32).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(width: usize, height: usize) -> FeatureMap {
        FeatureMap::from_fn(width, height, |x, y, values| values.push((10 * y + x) as f32))
    }

    #[test]
    fn a_patch_wraps_at_every_edge_and_around_a_narrow_map() {
        let patch = |map: FeatureMap, x, y| {
            let mut values = Vec::new();
            map.patch(x, y, 3, &mut values);
            values.iter().map(|&value| value as u8).collect::<Vec<_>>()
        };
        assert_eq!(patch(numbered(4, 3), 0, 0), [23, 20, 21, 3, 0, 1, 13, 10, 11]);
        assert_eq!(patch(numbered(4, 3), 2, 2), [11, 12, 13, 21, 22, 23, 1, 2, 3]);
        assert_eq!(patch(numbered(2, 1), 1, 0), [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    }

    #[test]
    fn an_odd_side_is_halved_and_doubled_again() {
        let fine = numbered(3, 2);
        assert_eq!(fine.pooled().values, [11.0, 12.0]);
        let joined = FeatureMap::joined(&[&fine], &fine.pooled());
        assert_eq!([joined.at(1, 0), joined.at(2, 1)], [[1.0, 11.0], [12.0, 12.0]]);
    }
}
