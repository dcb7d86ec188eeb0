//! What lies around a ship. The log asks this for every turn of every ship, so it is laid out for speed.

use saltern_game::{Cell, Halite, PlayerId, State, Torus};

/// How far a ship is taken to look for a better cell, and for how many turns it would mine there.
pub(super) const SIGHT: usize = 5;
pub(super) const STAY: usize = 3;
/// A row of a neighbourhood, in a whole number of vectors.
const LANES: usize = 12;
const ROWS: usize = 2 * SIGHT + 1;

/// Every number of turns for the way and the stay divides this, so the weights are exact.
const SCALE: usize = 840;
/// For each cell of a neighbourhood, [`SCALE`] over the turns for the way there and the stay.
const WEIGHTS: &[[f32; LANES]; ROWS] = &{
    let (mut weights, mut index) = ([[0.0; LANES]; ROWS], 0);
    while index < ROWS * ROWS {
        let steps = (index % ROWS).abs_diff(SIGHT) + (index / ROWS).abs_diff(SIGHT);
        if steps >= 1 && steps <= SIGHT {
            weights[index / ROWS][index % ROWS] = (SCALE / (steps + STAY)) as f32;
        }
        index += 1;
    }
    weights
};

/// The map, continued past its east and south edges so that no neighbourhood wraps.
pub(super) struct Surroundings {
    torus: Torus,
    stride: usize,
    /// The halite of each cell, or 0 under a ship.
    free_halite: Vec<f32>,
    /// For each cell, the bit of the player whose ship is there.
    owners: Vec<u16>,
    /// The cells of the marked ships.
    ships: Vec<Cell>,
}

/// The cells within [`SIGHT`] of one.
#[derive(Clone, Copy)]
pub(super) struct Neighbourhood<'a> {
    map: &'a Surroundings,
    corner: usize,
}

impl Surroundings {
    pub fn new(state: &State) -> Self {
        let (torus, stride) = (state.torus(), state.torus().width() + LANES);
        let size = stride * (torus.height() + ROWS);
        let (free_halite, owners) = (vec![0.0; size], vec![0; size]);
        let mut map = Self { torus, stride, free_halite, owners, ships: Vec::new() };
        map.update(state, torus.cells());
        map
    }

    /// Catches up with `state`, in which only the `changed` cells have other halite.
    pub fn update(&mut self, state: &State, changed: impl Iterator<Item = Cell>) {
        let mut ships = std::mem::take(&mut self.ships);
        ships.drain(..).chain(changed).for_each(|cell| self.set(cell, state.halite()[cell], 0));
        state.ships().for_each(|ship| {
            self.set(ship.cell, 0, 1 << ship.owner.0);
            ships.push(ship.cell);
        });
        self.ships = ships;
    }

    #[inline]
    pub fn around(&self, cell: Cell) -> Neighbourhood<'_> {
        let corner = self.torus.shift(cell, -(SIGHT as i32), -(SIGHT as i32));
        Neighbourhood {
            map: self,
            corner: usize::from(corner.y) * self.stride + usize::from(corner.x),
        }
    }

    #[inline]
    fn set(&mut self, cell: Cell, halite: Halite, owner: u16) {
        let mut row = usize::from(cell.y) * self.stride;
        while row < self.owners.len() {
            let mut x = usize::from(cell.x);
            while x < self.stride {
                (self.free_halite[row + x], self.owners[row + x]) = (halite as f32, owner);
                x += self.torus.width();
            }
            row += self.torus.height() * self.stride;
        }
    }
}

impl Neighbourhood<'_> {
    /// The most halite of a free cell for each turn of the way there and the stay.
    pub fn best_rate(self) -> f32 {
        let mut best = [0.0; LANES];
        for (y, weights) in WEIGHTS.iter().enumerate() {
            let row = &self.map.free_halite[self.corner + y * self.map.stride..][..LANES];
            for lane in 0..LANES {
                best[lane] = greater(best[lane], row[lane] * weights[lane]);
            }
        }
        best.into_iter().fold(0.0, greater) / SCALE as f32
    }

    /// Whether a ship of another player is within two moves.
    pub fn has_enemy_near(self, player: PlayerId) -> bool {
        let row =
            |dy: i32| (dy.abs() - 2..=2 - dy.abs()).fold(0, |bits, dx| bits | self.owner(dx, dy));
        (row(-2) | row(-1) | row(0) | row(1) | row(2)) & !(1 << player.0) != 0
    }

    /// Whether a ship is beside the centre, for each of `Direction::CARDINAL`.
    #[inline]
    pub fn occupied(self) -> [bool; 4] {
        [self.owner(0, -1), self.owner(0, 1), self.owner(1, 0), self.owner(-1, 0)]
            .map(|bit| bit != 0)
    }

    #[inline]
    fn owner(self, dx: i32, dy: i32) -> u16 {
        let (x, y) = ((SIGHT as i32 + dx) as usize, (SIGHT as i32 + dy) as usize);
        self.map.owners[self.corner + y * self.map.stride + x]
    }
}

/// One instruction, where `f32::max` takes four to deal with NaN.
#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use saltern_game::{Grid, Setup};

    use super::*;

    #[test]
    fn it_agrees_with_a_search_of_the_whole_map() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, height) in [(4, 3), (9, 20), (24, 13)] {
            let mut setup = Setup::drawn_on(width, height, 0, "A a . b\n . . . . \n B b . a");
            setup.halite = Grid::from_fn(setup.halite.torus(), |_| rng.i64(0..3000));
            let state = setup.into_state();
            let (map, torus) = (Surroundings::new(&state), state.torus());
            for ship in state.ships() {
                let (around, distance) =
                    (map.around(ship.cell), |cell| torus.distance(cell, ship.cell));
                let free = torus
                    .cells()
                    .filter(|&cell| state.ship_at(cell).is_none() && distance(cell) <= 5);
                let rates =
                    free.map(|cell| state.halite()[cell] as f32 / (distance(cell) + 3) as f32);
                assert_eq!(around.best_rate(), rates.fold(0.0, f32::max));
                let is_near = state
                    .ships()
                    .any(|other| other.owner != ship.owner && distance(other.cell) <= 2);
                assert_eq!(around.has_enemy_near(ship.owner), is_near);
                assert_eq!(
                    around.occupied(),
                    torus.neighbours(ship.cell).map(|cell| state.ship_at(cell).is_some())
                );
            }
        }
    }
}
