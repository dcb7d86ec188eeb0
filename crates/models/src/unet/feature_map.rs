//! A vector for each cell of a torus: what passes between a U-Net's layers.

use super::{KERNEL, buffer::Buffer};
use crate::network::{Dense, Rows};

pub(super) struct FeatureMap {
    width: usize,
    height: usize,
    channels: usize,
    /// Cell by cell, in reading order.
    values: Buffer,
}

/// The vectors of the `fine` maps, and then that of a `coarse` one with half their side.
#[derive(Clone, Copy)]
pub(super) struct Stack<'a> {
    pub fine: &'a [&'a FeatureMap],
    pub coarse: Option<&'a FeatureMap>,
}

impl Stack<'_> {
    /// Appends the vectors of a rectangle, in reading order. It starts `margin` cells north and west
    /// of the cell at `x` and `y`, and wraps.
    pub fn copy(
        self,
        (x, y): (usize, usize),
        margin: usize,
        (columns, rows): (usize, usize),
        to: &mut Vec<f32>,
    ) {
        let FeatureMap { width, height, .. } = *self.fine[0];
        let from = |start, side: usize| {
            let first = (start + margin * (side - 1)) % side;
            std::iter::successors(Some(first), move |&at| {
                Some(if at + 1 == side { 0 } else { at + 1 })
            })
        };
        for y in from(y, height).take(rows) {
            if let ([map], None, true) =
                (self.fine, self.coarse, x == 0 && columns >= width + margin)
            {
                // A whole row of one map needs only one copy.
                from(0, width).take(margin).for_each(|x| append(map.at(x, y), to));
                to.extend_from_slice(
                    &map.values[y * width * map.channels..][..width * map.channels],
                );
                from(margin, width)
                    .take(columns - width - margin)
                    .for_each(|x| append(map.at(x, y), to));
                continue;
            }
            for x in from(x, width).take(columns) {
                self.fine.iter().for_each(|map| append(map.at(x, y), to));
                self.coarse.inspect(|map| append(map.at(x / 2, y / 2), to));
            }
        }
    }

    /// A wrapped convolution and a ReLU.
    pub fn convolved(self, layer: &Dense) -> FeatureMap {
        let FeatureMap { width, height, .. } = *self.fine[0];
        let (channels, columns, rows) =
            (layer.inputs() / KERNEL.pow(2), width + KERNEL - 1, height + KERNEL - 1);
        // With a border around the map, each row of a patch is one stretch, and needs no copy.
        let mut padded = Buffer::empty();
        self.copy((0, 0), KERNEL / 2, (columns, rows), &mut padded);
        let mut starts = Vec::with_capacity(width * height);
        (0..height).for_each(|y| starts.extend((0..width).map(|x| (y * columns + x) * channels)));
        let patches =
            Rows { values: &padded, starts: &starts, runs: KERNEL, stride: columns * channels };
        let mut values = Buffer::zeros(starts.len() * layer.outputs());
        layer.apply(patches, true, &mut values);
        FeatureMap { width, height, channels: layer.outputs(), values }
    }
}

/// A copy of a known length needs no call.
#[inline(always)]
fn append(vector: &[f32], to: &mut Vec<f32>) {
    let (whole, rest) = vector.as_chunks::<16>();
    whole.iter().for_each(|chunk| to.extend_from_slice(chunk));
    rest.iter().for_each(|&value| to.push(value));
}

impl FeatureMap {
    /// `fill` sets the vector of the cell at `x` and `y`.
    fn from_fn(
        width: usize,
        height: usize,
        channels: usize,
        mut fill: impl FnMut(usize, usize, &mut [f32]),
    ) -> Self {
        let mut values = Buffer::zeros(width * height * channels);
        for (y, row) in values.chunks_exact_mut(width * channels).enumerate() {
            row.chunks_exact_mut(channels).enumerate().for_each(|(x, cell)| fill(x, y, cell));
        }
        Self { width, height, channels, values }
    }

    /// From one whole map for each channel.
    pub fn from_planes(width: usize, height: usize, planes: &[f32]) -> Self {
        let channels = planes.len() / (width * height);
        let mut values = Buffer::zeros(planes.len());
        // Row by row, since planes that lie a power of two apart evict each other from the cache.
        for (y, row) in values.chunks_exact_mut(width * channels).enumerate() {
            for (channel, plane) in planes.chunks_exact(width * height).enumerate() {
                let cells = row.chunks_exact_mut(channels).zip(&plane[y * width..]);
                cells.for_each(|(cell, &value)| cell[channel] = value);
            }
        }
        Self { width, height, channels, values }
    }

    #[inline]
    fn at(&self, x: usize, y: usize) -> &[f32] {
        &self.values[(y * self.width + x) * self.channels..][..self.channels]
    }

    /// A wrapped convolution and a ReLU.
    pub fn convolved(&self, layer: &Dense) -> Self {
        Stack { fine: &[self], coarse: None }.convolved(layer)
    }

    /// The maxima of squares of four cells. The last square of an odd side wraps.
    pub fn pooled(&self) -> Self {
        let next = |at: usize, side| if 2 * at + 1 == side { 0 } else { 2 * at + 1 };
        let larger = |a: f32, b: f32| if b > a { b } else { a };
        Self::from_fn(
            self.width.div_ceil(2),
            self.height.div_ceil(2),
            self.channels,
            |x, y, cell| {
                let maxima = |y| {
                    let pairs = self.at(2 * x, y).iter().zip(self.at(next(x, self.width), y));
                    pairs.map(|(&a, &b)| larger(a, b))
                };
                for ((value, upper), lower) in
                    cell.iter_mut().zip(maxima(2 * y)).zip(maxima(next(y, self.height)))
                {
                    *value = larger(upper, lower);
                }
            },
        )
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
        FeatureMap::from_fn(width, height, 1, |x, y, cell| cell[0] = (10 * y + x) as f32)
    }

    #[test]
    fn a_patch_wraps_at_every_edge_and_around_a_narrow_map() {
        let patch = |map: FeatureMap, x, y| {
            let mut values = Vec::new();
            Stack { fine: &[&map], coarse: None }.copy((x, y), 1, (3, 3), &mut values);
            values.iter().map(|&value| value as u8).collect::<Vec<_>>()
        };
        assert_eq!(patch(numbered(4, 3), 0, 0), [23, 20, 21, 3, 0, 1, 13, 10, 11]);
        assert_eq!(patch(numbered(4, 3), 2, 2), [11, 12, 13, 21, 22, 23, 1, 2, 3]);
        assert_eq!(patch(numbered(2, 1), 1, 0), [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    }

    #[test]
    fn an_odd_side_is_halved_and_doubled_again() {
        let fine = numbered(3, 2);
        assert_eq!(*fine.pooled().values, [11.0, 12.0]);
        let mut joined = Vec::new();
        Stack { fine: &[&fine], coarse: Some(&fine.pooled()) }.copy((1, 0), 0, (2, 2), &mut joined);
        assert_eq!(joined, [1.0, 11.0, 2.0, 12.0, 11.0, 11.0, 12.0, 12.0]);
    }
}
