//! A coarse model of mining: the map as square regions, and fleets that spread over the best.
//!
//! A ship that works a region fills its hold at a rate in proportion to the mean cell there, and
//! carries each load to the nearest structure and back.

use saltern_game::{Cell, Constants, Halite, State, Torus};

/// The longer side of the map is cut into at most this many regions.
const REGIONS_PER_SIDE: usize = 16;
const SMALLEST_SIDE: usize = 4;
/// What a ship gains in a turn of filling its hold, over the first turn's yield of the mean cell.
/// Three turns of mining and one move give 0.58, and choosing the richer cells gives a little more.
const FILLING_EFFICIENCY: f32 = 0.7;

/// The halite in each region of a map.
#[derive(Clone, Debug)]
pub struct Regions {
    torus: Torus,
    constants: Constants,
    side: usize,
    centres: Vec<Cell>,
    /// For each region, the share of its halite that a ship gains in a turn of filling its hold.
    filling: Vec<f32>,
    halite: Vec<f32>,
}

/// One player's ships in [`Regions::mine`].
#[derive(Clone, Debug)]
pub struct Fleet {
    /// The turns that its ships work, added up.
    pub ship_turns: f32,
    /// For each region, the turns of travel that one halite from there takes.
    hauling: Vec<f32>,
}

impl Regions {
    /// The regions of a position.
    pub fn new(state: &State) -> Self {
        let (torus, constants) = (state.torus(), *state.constants());
        let (width, height) = (torus.width(), torus.height());
        let side = width.max(height).div_ceil(REGIONS_PER_SIDE).max(SMALLEST_SIDE);
        let (mut centres, mut filling, mut halite) = (Vec::new(), Vec::new(), Vec::new());
        for top in (0..height).step_by(side) {
            for left in (0..width).step_by(side) {
                let (across, down) = (side.min(width - left), side.min(height - top));
                let row = |y| &state.halite().values()[y * width + left..][..across];
                halite.push((top..top + down).flat_map(row).sum::<Halite>() as f32);
                centres.push(Cell::new((left + across / 2) as u8, (top + down / 2) as u8));
                let cells = (across * down) as f32;
                filling.push(FILLING_EFFICIENCY / (constants.extract_ratio as f32 * cells));
            }
        }
        Self { torus, constants, side, centres, filling, halite }
    }

    /// The number of the region that holds `cell`.
    pub fn index(&self, cell: Cell) -> usize {
        let columns = self.torus.width().div_ceil(self.side);
        usize::from(cell.y) / self.side * columns + usize::from(cell.x) / self.side
    }

    /// The middle cell of each region.
    pub fn centres(&self) -> &[Cell] {
        &self.centres
    }

    /// The halite in each region.
    pub fn halite(&self) -> &[f32] {
        &self.halite
    }

    /// Adds halite to the region of `cell`, as a wreck does.
    pub fn spill(&mut self, cell: Cell, amount: f32) {
        let index = self.index(cell);
        self.halite[index] += amount;
    }

    /// A fleet that delivers to `structures`, and has yet to be given turns.
    pub fn fleet(&self, structures: impl IntoIterator<Item = Cell>) -> Fleet {
        let mut fleet = Fleet { ship_turns: 0.0, hauling: vec![f32::MAX; self.centres.len()] };
        structures.into_iter().for_each(|cell| self.add_structure(&mut fleet, cell));
        fleet
    }

    /// Lets `fleet` deliver to `cell` too.
    pub fn add_structure(&self, fleet: &mut Fleet, cell: Cell) {
        let hold = self.constants.max_energy.max(1) as f32;
        for (hauling, &centre) in fleet.hauling.iter_mut().zip(&self.centres) {
            // A region's cells are on average half a side from its centre.
            let distance = self.torus.distance(centre, cell).max(self.side as u32 / 2);
            *hauling = hauling.min(2.0 * (distance + 1) as f32 / hold);
        }
    }

    /// The halite that one of the fleet's ships mines in a turn, travel included.
    pub fn rate(&self, fleet: &Fleet) -> f32 {
        self.rates(fleet).iter().sum()
    }

    /// Lets all fleets work at once, and returns what each takes from the map.
    pub fn mine(&mut self, fleets: &[Fleet]) -> Vec<f32> {
        let demands: Vec<_> = fleets.iter().map(|fleet| self.rates(fleet)).collect();
        let mut mined = vec![0.0; fleets.len()];
        for (region, halite) in self.halite.iter_mut().enumerate() {
            let wanted =
                demands.iter().zip(fleets).map(|(demand, fleet)| demand[region] * fleet.ship_turns);
            let total: f32 = wanted.clone().sum();
            // The rate falls as the region empties, so no demand takes more than there is.
            let granted = *halite / (*halite + total).max(f32::MIN_POSITIVE);
            mined.iter_mut().zip(wanted).for_each(|(mined, wanted)| *mined += wanted * granted);
            *halite *= granted;
        }
        mined
    }

    /// What a ship-turn of `fleet` takes from each region. Ships spread over the regions in
    /// proportion to the halite there times the sixth power of the rate.
    fn rates(&self, fleet: &Fleet) -> Vec<f32> {
        let regions = self.halite.iter().zip(&self.filling).zip(&fleet.hauling);
        let rate = |((halite, filling), hauling): ((&f32, &f32), &f32)| {
            halite * filling / (1.0 + halite * filling * hauling)
        };
        let mut rates: Vec<f32> = regions.map(rate).collect();
        let best = rates.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let mut total = f32::MIN_POSITIVE;
        for (rate, halite) in rates.iter_mut().zip(&self.halite) {
            let square = (*rate / best) * (*rate / best);
            let share = halite * square * square * square;
            (*rate, total) = (*rate * share, total + share);
        }
        rates.iter_mut().for_each(|rate| *rate /= total);
        rates
    }
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    #[test]
    fn mining_conserves_halite_and_a_nearer_structure_mines_more() {
        let state = Setup::drawn_on(30, 18, 200, "A B").into_state();
        let mut regions = Regions::new(&state);
        let total = |regions: &Regions| regions.halite().iter().sum::<f32>();
        assert_eq!(total(&regions), state.halite_left() as f32);
        regions.spill(Cell::new(15, 9), 20_000.0);
        let before = total(&regions);
        let mut fleets = [(0, 0), (15, 9)].map(|(x, y)| regions.fleet([Cell::new(x, y)]));
        fleets.iter_mut().for_each(|fleet| fleet.ship_turns = 100.0);
        let mined = regions.mine(&fleets);
        assert!(0.0 < mined[0] && 2.0 * mined[0] < mined[1], "{mined:?}");
        assert!((before - total(&regions) - mined[0] - mined[1]).abs() < 1.0);
    }
}
