//! The `fractal` generator. Its arithmetic keeps the official order, since rounding shows in maps.

use rand_mt::Mt;

use super::{Layout, Map};
use crate::{Cell, Constants, Grid, Halite, Torus};

pub(super) fn generate(layout: Layout, random: &mut Mt, constants: &Constants) -> Map {
    let mut tile = tile(layout.tile, random, constants);
    let first = first_shipyard(layout);
    tile[first] = 0;
    let mirror = |coordinate: usize, side: usize| {
        let within = coordinate % side;
        if (coordinate / side).is_multiple_of(2) { within } else { side - 1 - within }
    };
    Map { halite: layout.cover(&tile, mirror), shipyards: shipyards(layout, first) }
}

fn tile(shape: Torus, random: &mut Mt, constants: &Constants) -> Grid<Halite> {
    let noise = Grid::from_fn(shape, |_| libm::pow(uniform(random), constants.factor_exp_1));
    let octaves = shape.width().min(shape.height()).ilog2();
    let relief = Grid::from_fn(shape, |cell| {
        let (mut sum, mut amplitude) = (0.0, 1.0);
        for octave in (0..octaves).rev() {
            sum += amplitude * smoothed(&noise, cell, 1 << octave);
            amplitude *= constants.persistence;
        }
        libm::pow(sum + amplitude * noise[cell], constants.factor_exp_2)
    });
    let highest = relief.values().iter().copied().fold(0.0, f64::max);
    let (low, high) = (constants.min_cell_production, constants.max_cell_production);
    let peak = low + Halite::from(random.next_u32()) % (1 + high - low);
    relief.map(|height| ((height * (peak as f64 / highest)).round() as Halite).clamp(0, peak))
}

/// A real in [0, 1) from two draws, as the C++ library's `generate_canonical` makes it.
fn uniform(random: &mut Mt) -> f64 {
    const DRAWS: f64 = 4_294_967_296.0;
    let (low, high) = (f64::from(random.next_u32()), f64::from(random.next_u32()));
    ((low + high * DRAWS) / (DRAWS * DRAWS)).min(1.0_f64.next_down())
}

/// The noise at `cell`, interpolated between samples that lie `wavelength` apart.
fn smoothed(noise: &Grid<f64>, cell: Cell, wavelength: usize) -> f64 {
    let between = |coordinate: u8, side: usize| {
        let before = usize::from(coordinate) / wavelength;
        let after = (before + 1) % side.div_ceil(wavelength);
        let blend = f64::from(coordinate) / wavelength as f64 - before as f64;
        ((before * wavelength) as u8, (after * wavelength) as u8, blend)
    };
    let (west, east, p) = between(cell.x, noise.torus().width());
    let (north, south, q) = between(cell.y, noise.torus().height());
    let row = |y| (1.0 - p) * noise[Cell::new(west, y)] + p * noise[Cell::new(east, y)];
    (1.0 - q) * row(north) + q * row(south)
}

fn first_shipyard(layout: Layout) -> Cell {
    let (width, height) = (layout.tile.width(), layout.tile.height());
    let usual = (16..=40).contains(&width) && (16..=40).contains(&height);
    let inward = |side: usize| (8.0 + (side - 16) as f64 / 24.0 * 20.0) as usize;
    let x = if usual { inward(width) } else { width / 2 };
    let y = if usual && layout.rows > 1 { inward(height) } else { height / 2 };
    Cell::new(x as u8, y as u8)
}

/// Mirrors the shipyards so far, rightward and downward in turn, until every tile has one.
fn shipyards(layout: Layout, first: Cell) -> Vec<Cell> {
    let mut shipyards = vec![first];
    let (mut width, mut height) = (layout.tile.width(), layout.tile.height());
    for doubling in 0..(layout.columns * layout.rows).ilog2() {
        let rightward = doubling.is_multiple_of(2);
        *(if rightward { &mut width } else { &mut height }) *= 2;
        for index in 0..shipyards.len() {
            let Cell { x, y } = shipyards[index];
            shipyards.push(if rightward {
                Cell::new((width - 1) as u8 - x, y)
            } else {
                Cell::new(x, (height - 1) as u8 - y)
            });
        }
    }
    shipyards
}
