//! Step 5, first half: what each cell offers to any ship.

use saltern_game::{Cell, Grid, Torus};
use saltern_tactics::Blur;

use super::{
    context::{TurnContext, zip},
    dropoffs::Homes,
    forecasts::Forecasts,
};
use crate::parameters::forms::{ByPhase, ByPlayers};

parameters! {
    pub(super) struct Parameters {
        /// The weight of the inspiration that a cell has now.
        inspiration: ByPhase, 0.4..=2.0;
        /// The weight of the inspiration that is forecast.
        foresight: ByPhase, 0.0..=1.6;
        /// The share that halite gains in worth where the enemy would take it.
        contested_bonus: ByPhase, -0.5..=2.0;
        /// The enemy strength at which half of that applies.
        contested_at: ByPlayers, 0.1..=5.0;
        /// The weight of the fuel for reaching a cell.
        path_fuel: ByPlayers, 0.0..=1.5;
        /// What a cell's surroundings yield in a turn, as a share of what their typical cell does.
        area_yield: ByPhase, 0.1..=1.5;
        /// The weight of the surroundings that is kept with each step.
        area_decay: ByPlayers, 0.2..=1.0;
        /// The weight of a competing ship that is kept with each step.
        crowd_decay: ByPlayers, 0.2..=1.0;
        /// What an enemy counts for as a competitor, where a ship of ours counts 1.
        enemy_crowding: ByPhase, -1.0..=1.5;
        /// The share of a cell that a ship of ours on it is expected to leave.
        friend_leaves: ByPlayers, 0.0..=1.0;
        /// The share of a cell that an enemy on it is expected to leave.
        enemy_leaves: ByPlayers, 0.0..=1.0;
    }
}

/// Beyond a ship's sight, only the best cell of each square of this side is considered.
const BLOCK: usize = 4;
/// How far a planned dropoff draws miners.
const PULL_RADIUS: u32 = 8;
/// The most that the bonus given away can take from the worth of a unit mined.
const MOST_CONCEDED: f32 = 0.8;

#[derive(Clone)]
pub(super) struct CellModel {
    area: Blur,
    crowd: Blur,
}

/// A grid for each fact, so that the passes over the map use vector instructions.
pub(super) struct CellValues<'a> {
    pub forecasts: &'a Forecasts<'a>,
    /// The halite that will be left when a ship arrives.
    pub halite: Grid<f32>,
    /// The halite that a unit mined adds to our lead: now, and some turns on.
    pub worth_now: Grid<f32>,
    pub worth_later: Grid<f32>,
    /// The turns that a unit of halite takes in the surroundings, if nobody else mines there.
    pub turns_per_halite: Grid<f32>,
    /// The ships that compete for the surroundings, and the filter that counted them.
    pub crowd: Grid<f32>,
    pub crowd_filter: &'a Blur,
    /// The halite that a step in the surroundings burns.
    pub fuel: Grid<f32>,
    /// The steps to the nearest home. Near a planned dropoff they are up to `site_pull` fewer.
    pub home_steps: Grid<f32>,
    pub site_pull: f32,
    /// The best cell of each block, as a ship far away would judge it.
    pub block_maxima: Vec<Cell>,
}

impl CellValues<'_> {
    /// What a unit mined on the cell with the index `at` is worth, if
    /// today's inspiration has the weight `trust`.
    #[inline]
    pub fn worth(&self, at: usize, trust: f32) -> f32 {
        let (now, later) = (self.worth_now.values()[at], self.worth_later.values()[at]);
        later + trust * (now - later)
    }
}

impl CellModel {
    pub fn new(p: &Parameters, torus: Torus) -> Self {
        Self { area: Blur::new(torus, p.area_decay, 5), crowd: Blur::new(torus, p.crowd_decay, 5) }
    }

    /// `targets` are the cells that our miners were heading for.
    pub fn value<'a>(
        &'a self,
        turn: &TurnContext,
        p: &Parameters,
        forecasts: &'a Forecasts,
        homes: &Homes,
        targets: impl Iterator<Item = Cell>,
    ) -> CellValues<'a> {
        let Forecasts { outlook, inspiration, combat } = forecasts;
        let (view, factors, halite) = (turn.view, turn.factors, &turn.halite);

        // If the map is going to be stripped, what we mine near enemies is also taken from them.
        let (bonus, half_at) = (p.contested_bonus * outlook.depletion, p.contested_at);
        let plain = combat.enemies.map(|enemies| 1.0 + bonus * enemies / (enemies + half_at));
        let conceded = zip(&inspiration.conceded, halite, |loss, halite| {
            (loss / (factors.mining_fraction * halite + 1.0)).min(MOST_CONCEDED)
        });
        let worth = |chances: &Grid<f32>, weight: f32| {
            let bonus = weight * factors.bonus;
            let gross = zip(chances, &plain, |chance, plain| (1.0 + bonus * chance) * plain);
            zip(&gross, &conceded, |gross, conceded| gross - conceded)
        };
        let worth_now = worth(&inspiration.now, p.inspiration);
        let worth_later = worth(&inspiration.later, p.foresight);

        // Ships pick the best cells, so the typical one is the root mean square and not the mean.
        let mut value = zip(halite, &worth_later, |halite, worth| halite * worth);
        let typical =
            self.area.mean(&value.map(|worth| worth * worth)).map(|square| square.sqrt() + 1.0);
        let mined_share = p.area_yield * factors.mining_fraction;
        let burned_share = p.path_fuel * factors.move_cost_fraction;

        let mut competitors = Grid::filled(halite.torus(), 0.0);
        targets.for_each(|cell| competitors[cell] += 1.0);
        view.enemies().for_each(|ship| competitors[ship.cell] += p.enemy_crowding);
        let mut left = halite.clone();
        for ship in view.state.ships() {
            let share = if ship.owner == view.me { p.friend_leaves } else { p.enemy_leaves };
            left[ship.cell] *= share;
            value[ship.cell] =
                value[ship.cell] * share + combat.p.hunting * combat.loot[ship.cell].at(0.0);
        }
        let (mut home_steps, site_pull) =
            (homes.with_planned.distances(|steps| steps as f32), homes.p.site_pull);
        for (cell, steps) in
            homes.planned.iter().flat_map(|&site| turn.rings.within(site, PULL_RADIUS))
        {
            home_steps[cell] -= site_pull * (1.0 - steps as f32 / (PULL_RADIUS + 1) as f32);
        }
        CellValues {
            forecasts,
            halite: left,
            turns_per_halite: typical.map(|typical| 1.0 / (mined_share * typical)),
            fuel: zip(&typical, &worth_later, |typical, worth| burned_share * typical / worth),
            crowd: self.crowd.sum(&competitors),
            crowd_filter: &self.crowd,
            block_maxima: block_maxima(&value),
            worth_now,
            worth_later,
            home_steps,
            site_pull,
        }
    }
}

fn block_maxima(values: &Grid<f32>) -> Vec<Cell> {
    let (torus, width) = (values.torus(), values.torus().width());
    let mut found = Vec::new();
    for (band, rows) in values.values().chunks(BLOCK * width).enumerate() {
        // The bits of positive numbers sort as the numbers do, and the lowest byte can name the cell.
        let mut best = vec![0; width];
        for (y, row) in rows.chunks(width).enumerate() {
            for (x, (best, value)) in best.iter_mut().zip(row).enumerate() {
                let place = (y * BLOCK + x % BLOCK) as i32;
                *best = (value.to_bits() as i32 & !0xff | place).max(*best);
            }
        }
        found.extend(best.chunks(BLOCK).enumerate().map(|(column, best)| {
            let place = (best.iter().fold(0, |a, &b| b.max(a)) & 0xff) as usize;
            torus.cell((band * BLOCK + place / BLOCK) * width + column * BLOCK + place % BLOCK)
        }));
    }
    found
}
