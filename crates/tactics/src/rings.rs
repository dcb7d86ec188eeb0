//! The table of offsets by radius, which does the work of a breadth-first search.

use std::sync::Arc;

use saltern_game::{Cell, Torus};

/// The offsets to all cells of a map, nearest first. No cell occurs twice, however small the map.
/// Clones share the table.
#[derive(Clone, Debug)]
pub struct Rings {
    torus: Torus,
    /// Each offset as the cell that it leads to from the origin, with its length.
    offsets: Arc<[(Cell, u16)]>,
    /// For each radius, how many offsets are no longer.
    ends: Arc<[usize]>,
}

impl Rings {
    /// The table for a map.
    pub fn new(torus: Torus) -> Self {
        let length = |cell| torus.distance(Cell::default(), cell) as u16;
        let mut offsets: Vec<_> = torus.cells().map(|cell| (cell, length(cell))).collect();
        offsets.sort_by_key(|&(_, length)| length);
        let longest = torus.width() / 2 + torus.height() / 2;
        let end = |radius| offsets.partition_point(|&(_, length)| usize::from(length) <= radius);
        Self { torus, ends: (0..=longest).map(end).collect(), offsets: offsets.into() }
    }

    /// The shape of the map.
    #[inline]
    pub fn torus(&self) -> Torus {
        self.torus
    }

    /// The cells up to `radius` from `centre`, nearest first, each with its distance.
    #[inline]
    pub fn within(
        &self,
        centre: Cell,
        radius: u32,
    ) -> impl ExactSizeIterator<Item = (Cell, u32)> + Clone + '_ {
        self.between(centre, 0, radius)
    }

    /// As [`Self::within`], without the cells nearer than `inner`.
    #[inline]
    pub fn between(
        &self,
        centre: Cell,
        inner: u32,
        outer: u32,
    ) -> impl ExactSizeIterator<Item = (Cell, u32)> + Clone + '_ {
        let count = |radius: u32| self.ends[(radius as usize).min(self.ends.len() - 1)];
        let end = count(outer);
        let start = inner.checked_sub(1).map_or(0, count).min(end);
        let (width, height) = (self.torus.width() as u32, self.torus.height() as u32);
        self.offsets[start..end].iter().map(move |&(offset, length)| {
            let cell = Cell::new(add(centre.x, offset.x, width), add(centre.y, offset.y, height));
            (cell, u32::from(length))
        })
    }
}

#[inline]
fn add(a: u8, b: u8, side: u32) -> u8 {
    let sum = u32::from(a) + u32::from(b);
    sum.min(sum.wrapping_sub(side)) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rings_hold_each_cell_in_range_once_and_in_order() {
        for (width, height) in [(1, 1), (2, 5), (9, 4), (256, 3)] {
            let torus = Torus::new(width, height).unwrap();
            let (rings, centre) = (Rings::new(torus), torus.cell(torus.area() - 1));
            for (inner, outer) in [(0, 0), (0, 3), (2, 2), (3, 1), (1, u32::MAX), (900, 999)] {
                let mut found: Vec<_> = rings.between(centre, inner, outer).collect();
                assert!(found.is_sorted_by_key(|&(_, distance)| distance));
                found.sort_by_key(|&(cell, _)| torus.index(cell));
                let all = torus.cells().map(|cell| (cell, torus.distance(centre, cell)));
                let wanted: Vec<_> = all.filter(|(_, d)| (inner..=outer).contains(d)).collect();
                assert_eq!(found, wanted);
            }
        }
    }
}
