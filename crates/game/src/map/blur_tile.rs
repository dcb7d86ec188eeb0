//! The `blur_tile` generator.

use rand_mt::Mt;

use super::{Layout, Map};
use crate::{Cell, Constants, Grid, Halite};

pub(super) fn generate(layout: Layout, random: &mut Mt, constants: &Constants) -> Map {
    let mut fraction = || f64::from(random.next_u32()) / f64::from(u32::MAX);
    let (low, high) = (constants.min_cell_production, constants.max_cell_production);
    let mut tile =
        Grid::from_fn(layout.tile, |_| (fraction() * (high - low) as f64 + low as f64) as Halite);
    // In place, so that later cells see blurred neighbours.
    for cell in layout.tile.cells() {
        let around: Halite =
            layout.tile.neighbours(cell).iter().map(|&neighbour| tile[neighbour]).sum();
        tile[cell] = (12 * tile[cell] + around) / 16;
    }
    let richest = tile.values().iter().copied().fold(1, Halite::max);
    let mut tile = tile.map(|halite| halite * high / richest);

    let (width, height) = (layout.tile.width(), layout.tile.height());
    let mut coordinate = |side: usize| ((fraction() * side as f64) as usize).min(side - 1);
    let (x, y) = (coordinate(width), coordinate(height));
    tile[Cell::new(x as u8, y as u8)] = 0;
    let shipyards = (0..layout.columns * layout.rows)
        .map(|k| {
            Cell::new(
                (x + k % layout.columns * width) as u8,
                (y + k / layout.columns * height) as u8,
            )
        })
        .collect();
    Map { halite: layout.cover(&tile, |coordinate, side| coordinate % side), shipyards }
}
