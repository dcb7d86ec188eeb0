//! The matrix of halite per turn, with a row for each ship and a column for each cell.

use saltern_game::{Cell, Grid, Ship};
use saltern_tactics::{Kernel, Nearest, Rings, Shortlist, inspiration};

use super::Parameters;
use crate::view::PlayerView;

const STAYS: usize = 5;

#[derive(Clone, Copy)]
struct CellTerms {
    first_turn: f32,
    neighbourhood: f32,
    head_start: f32,
    home: f32,
}

pub(super) struct Matrix<'a> {
    view: PlayerView<'a>,
    rings: &'a Rings,
    columns: Grid<CellTerms>,
    means: Grid<f32>,
    /// The yield of each stay that is considered, as a multiple of the first turn's.
    stays: Vec<f32>,
    radius: u32,
    burn: f32,
}

impl<'a> Matrix<'a> {
    pub fn new(
        p: &Parameters,
        view: PlayerView<'a>,
        rings: &'a Rings,
        homes: &Nearest,
        neighbourhood: &Kernel,
    ) -> Self {
        let (state, constants) = (view.state, view.state.constants());
        let halite = state.halite().map(|&halite| halite as f32);
        let (means, inspired) = (neighbourhood.apply(&halite), inspiration(state, rings, view.me));
        let speed = p.uninspired_boost / constants.extract_ratio as f32;
        let inspired_speed = (1.0 + constants.inspired_bonus_multiplier.max(0.0) as f32)
            / constants.inspired_extract_ratio as f32;
        let mut columns = Grid::from_fn(state.torus(), |cell| CellTerms {
            first_turn: halite[cell] * if inspired[cell] { inspired_speed } else { speed },
            neighbourhood: p.neighbourhood_weight * means[cell],
            head_start: if inspired[cell] { p.inspired_head_start } else { 0.0 },
            home: homes.distance(cell) as f32,
        });
        let structures = state.players().iter().flat_map(|player| player.structures());
        for cell in view.enemies().map(|ship| ship.cell).chain(structures) {
            (columns[cell].first_turn, columns[cell].neighbourhood) = (0.0, 0.0);
        }
        let mined_shares = view.mined_shares::<STAYS>();
        let stays = mined_shares[..p.longest_stay]
            .iter()
            .map(|share| share / mined_shares[0].max(f32::EPSILON));
        let (radius, burn) = (p.search_radius, p.travel_burn);
        Self { view, rings, columns, means, stays: stays.collect(), radius, burn }
    }

    /// Offers the row of `ship`. One that cannot move claims only its own cell.
    pub fn score(&self, ship: &Ship, list: &mut Shortlist) {
        if !self.view.state.can_move(ship) {
            return list.offer(ship.cell, 1e9);
        }
        let row = ShipTerms {
            load: self.view.load(ship) as f32 / 1000.0,
            room: self.view.room(ship) as f32,
            home: self.columns[ship.cell].home,
            burn: self.burn * self.means[ship.cell],
        };
        for (cell, distance) in self.rings.within(ship.cell, self.radius) {
            self.offer(&row, cell, distance as f32, list);
        }
    }

    #[inline]
    fn offer(&self, row: &ShipTerms, cell: Cell, distance: f32, list: &mut Shortlist) {
        let column = &self.columns[cell];
        let marginal = (column.home - row.home) * row.load;
        let turns = (distance + 1.0 + marginal - column.head_start).max(1.0);
        let most = column.first_turn * self.stays[self.stays.len() - 1] + column.neighbourhood;
        if most <= list.floor() * turns {
            return;
        }
        let rates = self.stays.iter().zip(0u8..).map(|(stay, longer)| {
            let gain = (column.first_turn * stay).min(row.room) - distance * row.burn;
            gain / (turns + f32::from(longer))
        });
        list.offer(cell, rates.fold(0.0, f32::max) + column.neighbourhood / (turns + 1.0));
    }
}

struct ShipTerms {
    load: f32,
    room: f32,
    home: f32,
    burn: f32,
}
