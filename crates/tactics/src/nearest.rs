//! The distance from every cell to the nearest of a few sites.

use std::sync::Arc;

use saltern_game::{Cell, Grid, PlayerId, State, Torus};

/// For every cell, the nearest of some sites, such as a player's structures.
#[derive(Clone, Debug)]
pub struct Nearest {
    sites: Vec<(Cell, u32)>,
    nearest: Arc<Grid<(Cell, u16)>>,
}

impl Nearest {
    /// The field of `sites`. The earlier site wins a tie. Without any, each cell is its own site.
    pub fn new(torus: Torus, sites: impl IntoIterator<Item = Cell>) -> Self {
        Self::with_handicaps(torus, sites.into_iter().map(|site| (site, 0)))
    }

    /// The field of a player's shipyard and dropoffs.
    pub fn homes(state: &State, player: PlayerId) -> Self {
        Self::new(state.torus(), state.player(player).structures())
    }

    /// As [`Self::new`], but each site is chosen as if it were some steps farther away.
    pub fn with_handicaps(torus: Torus, sites: impl IntoIterator<Item = (Cell, u32)>) -> Self {
        let sites: Vec<_> = sites.into_iter().collect();
        let nearest = Grid::from_fn(torus, |cell| {
            let ways = sites.iter().map(|&(site, extra)| (site, torus.distance(cell, site), extra));
            ways.min_by_key(|&(_, distance, extra)| distance.saturating_add(extra))
                .map_or((cell, 0), |(site, distance, _)| (site, distance as u16))
        });
        Self { sites, nearest: Arc::new(nearest) }
    }

    /// Changes the sites and their handicaps. It costs next to nothing if they are as before.
    pub fn update(&mut self, sites: impl Iterator<Item = (Cell, u32)> + Clone) {
        if !sites.clone().eq(self.sites.iter().copied()) {
            *self = Self::with_handicaps(self.nearest.torus(), sites);
        }
    }

    /// The site nearest to `cell`.
    #[inline]
    pub fn site(&self, cell: Cell) -> Cell {
        self.nearest[cell].0
    }

    /// [`Self::distance`] for every cell, as `convert` gives it.
    pub fn distances<T>(&self, convert: impl Fn(u32) -> T) -> Grid<T> {
        self.nearest.map(|&(_, distance)| convert(distance.into()))
    }

    /// The moves from `cell` to [`Self::site`], without any handicap.
    #[inline]
    pub fn distance(&self, cell: Cell) -> u32 {
        self.nearest[cell].1.into()
    }
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    #[test]
    fn home_is_the_nearest_structure_unless_it_is_handicapped() {
        let state = Setup::drawn("A . . . A+ . B . . .").into_state();
        let distances = |field: &Nearest| -> Vec<u32> {
            state.torus().cells().map(|cell| field.distance(cell)).collect()
        };
        let mut homes = Nearest::homes(&state, PlayerId(0));
        assert_eq!(distances(&homes), [0, 1, 2, 1, 0, 1, 2, 3, 2, 1]);
        assert_eq!(homes.site(Cell::new(2, 0)), Cell::new(0, 0));
        homes.update([(Cell::new(0, 0), 3), (Cell::new(4, 0), 0)].into_iter());
        assert_eq!(distances(&homes), [0, 3, 2, 1, 0, 1, 2, 3, 4, 1]);
    }
}
