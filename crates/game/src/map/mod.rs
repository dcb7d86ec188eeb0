//! The three map generators, which match the official ones to the bit.

mod blur_tile;
mod fractal;

use std::fmt;

use rand_mt::Mt;

use crate::{Cell, Constants, Grid, Halite, MAX_PLAYERS, SetupError, Torus};

/// The side of the map that `seed` selects when no size is given.
pub fn default_size(seed: u32) -> usize {
    [32, 40, 48, 56, 64][Mt::new(seed).next_u32() as usize % 5]
}

/// A new map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    /// The halite in each cell. Only `basic` leaves some under the shipyards.
    pub halite: Grid<Halite>,
    /// The shipyards, by seat. There may be more than players.
    pub shipyards: Vec<Cell>,
}

/// A way to make a map. It displays as its official name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Generator {
    /// Mirrored fractal noise, as in the contest.
    #[default]
    Fractal,
    /// Blurred noise, repeated.
    BlurTile,
    /// Ten halite everywhere, and shipyards side by side.
    Basic,
}

impl Generator {
    /// The generator with this official name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Fractal, Self::BlurTile, Self::Basic]
            .into_iter()
            .find(|generator| generator.to_string() == name)
    }

    /// The columns and rows of equal tiles in a map for `players`. It is fair only if they divide
    /// its sides, and there is one tile for each player.
    pub fn tiling(self, players: usize) -> (usize, usize) {
        match (self, players) {
            (Self::Basic, _) | (_, 0 | 1) => (1, 1),
            (Self::Fractal, 2) => (2, 1),
            (Self::Fractal, 3 | 4) => (2, 2),
            (Self::Fractal, 8) => (4, 2),
            (Self::Fractal, _) => (4, 4),
            (Self::BlurTile, _) => {
                let rows =
                    (1..=players.isqrt()).rfind(|&rows| players.is_multiple_of(rows)).unwrap_or(1);
                (players / rows, rows)
            }
        }
    }

    /// The map that `seed` gives for `players`.
    pub fn generate(
        self,
        torus: Torus,
        players: usize,
        seed: u32,
        constants: &Constants,
    ) -> Result<Map, SetupError> {
        constants.check()?;
        if !(1..=MAX_PLAYERS).contains(&players) {
            return Err(SetupError::Players(players));
        }
        let (columns, rows) = self.tiling(players);
        let too_small =
            SetupError::TooSmall { width: torus.width(), height: torus.height(), players };
        let tile = Torus::new(torus.width() / columns, torus.height() / rows);
        let tile = tile.ok().filter(|_| torus.area() >= players).ok_or(too_small)?;
        let layout = Layout { torus, tile, columns, rows };
        let mut random = Mt::new(seed);
        Ok(match self {
            Self::Fractal => fractal::generate(layout, &mut random, constants),
            Self::BlurTile => blur_tile::generate(layout, &mut random, constants),
            Self::Basic => Map {
                halite: Grid::filled(torus, 10),
                shipyards: torus.cells().take(players).collect(),
            },
        })
    }
}

impl fmt::Display for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["fractal", "blur_tile", "basic"][*self as usize])
    }
}

/// How copies of one tile cover a map.
#[derive(Clone, Copy)]
struct Layout {
    torus: Torus,
    tile: Torus,
    columns: usize,
    rows: usize,
}

impl Layout {
    /// Covers the map with `tile`, where `fold` takes a coordinate and the tile's side to a
    /// coordinate in the tile. Cells beyond the last whole tile stay empty.
    fn cover(self, tile: &Grid<Halite>, fold: impl Fn(usize, usize) -> usize) -> Grid<Halite> {
        let (width, height) = (self.tile.width(), self.tile.height());
        Grid::from_fn(self.torus, |cell| {
            let (x, y) = (usize::from(cell.x), usize::from(cell.y));
            let covered = x < self.columns * width && y < self.rows * height;
            if covered { tile[Cell::new(fold(x, width) as u8, fold(y, height) as u8)] } else { 0 }
        })
    }
}
