//! The cells that trips can use, numbered outwards from the shipyard.

use saltern_game::{Cell, Constants, Grid, Halite, Ship};

use super::Parameters;
use crate::{single_ship::is_open, view::PlayerView};

/// A cell's number on a [`TripMap`].
pub(super) type Place = usize;
pub(super) const HOME: Place = 0;

/// Halite counts for more the further it lies above the `dregs` parameter, and in full from this far above.
const RAMP: Halite = 300;

#[derive(Clone)]
pub(super) struct TripMap {
    pub constants: Constants,
    pub cells: Vec<Cell>,
    /// The distance home, which never falls from one place to the next.
    pub distances: Vec<u32>,
    /// In the order of `Direction::CARDINAL`, where they are on this map.
    pub neighbours: Vec<[Option<Place>; 4]>,
    /// Where the ship is.
    pub origin: Place,
    dregs: Halite,
    /// How much each place's halite matters to later trips.
    nearness: Vec<f64>,
}

impl TripMap {
    /// The cells within reach of the shipyard, as `ship` must be, that no other ship blocks.
    pub fn new(view: PlayerView<'_>, ship: &Ship, p: &Parameters) -> Self {
        let (torus, home) = (view.state.torus(), view.player().shipyard);
        let is_usable = |&cell: &Cell| {
            view.distance(cell, home) <= p.reach
                && (cell == home || cell == ship.cell || is_open(view, cell))
        };
        let mut cells: Vec<_> = torus.cells().filter(is_usable).collect();
        cells.sort_by_key(|&cell| view.distance(cell, home));
        let mut places = Grid::filled(torus, None);
        cells.iter().enumerate().for_each(|(place, &cell)| places[cell] = Some(place));
        let neighbours = |&cell: &Cell| {
            torus.neighbours(cell).map(|other| places[other].filter(|_| other != cell))
        };
        let nearness = |&cell: &Cell| 1.0 - view.distance(cell, home) as f32 / p.prospect_reach;
        Self {
            dregs: p.dregs,
            nearness: cells.iter().map(|cell| f64::from(nearness(cell).max(0.0))).collect(),
            constants: *view.state.constants(),
            distances: cells.iter().map(|&cell| view.distance(cell, home)).collect(),
            neighbours: cells.iter().map(neighbours).collect(),
            origin: places[ship.cell].unwrap_or(HOME),
            cells,
        }
    }

    /// What `halite` on `place` is worth to later trips.
    #[inline]
    pub fn future_value(&self, place: Place, halite: Halite) -> f64 {
        let excess = (halite - self.dregs).max(0);
        let ramp = excess.min(RAMP);
        self.nearness[place] * ((ramp * ramp) as f64 * (0.5 / RAMP as f64) + (excess - ramp) as f64)
    }

    /// How many places are at most `distance` from home.
    pub fn within(&self, distance: u32) -> usize {
        self.distances.partition_point(|&other| other <= distance)
    }
}
