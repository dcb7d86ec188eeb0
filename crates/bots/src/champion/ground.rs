//! What any ship needs to know of each cell.

use saltern_game::{Cell, Grid};
use saltern_tactics::Nearest;

use super::Survey;

/// Beyond a ship's sight, only the best cell of each square of this side is considered.
const BLOCK: usize = 4;
/// How far a planned dropoff draws miners.
const PULL_RADIUS: u32 = 8;
/// The most that the bonus given away can take from the worth of a unit mined.
const MOST_CONCEDED: f32 = 0.8;

/// A grid for each fact, so that the passes over the map use vector instructions.
#[derive(Clone)]
pub(super) struct Ground {
    /// What will be left when a ship arrives.
    pub halite: Grid<f32>,
    /// What a unit mined is worth: now, and some turns on.
    pub worth_now: Grid<f32>,
    pub worth_later: Grid<f32>,
    /// The turns that a unit of halite takes in the surroundings, if nobody else mines there.
    pub slowness: Grid<f32>,
    /// The ships that compete for the surroundings.
    pub crowd: Grid<f32>,
    /// The fuel for a step in the surroundings.
    pub fuel: Grid<f32>,
    /// The steps to the nearest home.
    pub home: Grid<f32>,
    /// The best cell of each block, as a ship far away would judge it.
    pub landmarks: Vec<Cell>,
}

impl Ground {
    /// What a unit mined on `cell` is worth, as far as today's inspiration has our `trust`.
    #[inline]
    pub fn worth(&self, cell: Cell, trust: f32) -> f32 {
        self.worth_later[cell] + trust * (self.worth_now[cell] - self.worth_later[cell])
    }

    /// `headings` are the cells that our miners were heading for.
    pub fn map(
        survey: &Survey,
        homes: &Nearest,
        planned: Option<Cell>,
        headings: impl Iterator<Item = Cell>,
    ) -> Self {
        let Survey { scene, outlook, inspiration, combat, halite } = survey;
        let (seat, style, rules, tools) = (scene.seat, scene.style, scene.rules, scene.tools);
        let torus = seat.state.torus();

        // Halite that the enemy would take counts twice, if the map is going to be stripped.
        let (denial, contested_at) = (style.denial * outlook.depletion, style.contested_at);
        let plain = combat.foes.map(|foes| 1.0 + denial * foes / (foes + contested_at));
        let conceded = zip(&inspiration.conceded, halite, |loss, halite| {
            (loss / (rules.bite * halite + 1.0)).min(MOST_CONCEDED)
        });
        let worth = |chances: &Grid<f32>, weight: f32| {
            let gross =
                zip(chances, &plain, |chance, plain| (1.0 + weight * rules.bonus * chance) * plain);
            zip(&gross, &conceded, |gross, conceded| gross - conceded)
        };
        let worth_now = worth(&inspiration.now, style.inspiration);
        let worth_later = worth(&inspiration.later, style.foresight);

        // Ships pick the best cells, so uneven ground yields more than its mean suggests.
        let mut appeal = zip(halite, &worth_later, |halite, worth| halite * worth);
        let richness = tools.area.mean(&appeal.map(|it| it * it)).map(|square| square.sqrt() + 1.0);
        let (pace, toll) = (style.area_yield * rules.bite, style.path_fuel * rules.toll);

        let mut rivals = Grid::filled(torus, 0.0);
        headings.for_each(|cell| rivals[cell] += 1.0);
        seat.enemies().for_each(|ship| rivals[ship.cell] += style.enemy_crowding);
        let mut left = halite.clone();
        for ship in seat.state.ships() {
            let share =
                if ship.owner == seat.me { style.friend_leaves } else { style.enemy_leaves };
            left[ship.cell] *= share;
            appeal[ship.cell] =
                appeal[ship.cell] * share + style.hunting * combat.loot[ship.cell].at(0.0);
        }
        let mut home = homes.distances(|steps| steps as f32);
        for (cell, distance) in
            planned.iter().flat_map(|&site| tools.rings.within(site, PULL_RADIUS))
        {
            home[cell] -= style.site_pull * (1.0 - distance as f32 / (PULL_RADIUS + 1) as f32);
        }
        Self {
            halite: left,
            slowness: richness.map(|richness| 1.0 / (pace * richness)),
            fuel: zip(&richness, &worth_later, |richness, worth| toll * richness / worth),
            crowd: tools.crowd.sum(&rivals),
            landmarks: landmarks(&appeal),
            worth_now,
            worth_later,
            home,
        }
    }
}

fn landmarks(appeal: &Grid<f32>) -> Vec<Cell> {
    let (torus, width) = (appeal.torus(), appeal.torus().width());
    let mut found = Vec::new();
    for (band, rows) in appeal.values().chunks(BLOCK * width).enumerate() {
        // The bits of positive numbers sort as the numbers do, and the lowest can name the cell.
        let mut best = vec![0; width];
        for (y, row) in rows.chunks(width).enumerate() {
            for (x, (best, appeal)) in best.iter_mut().zip(row).enumerate() {
                let place = (y * BLOCK + x % BLOCK) as i32;
                *best = (appeal.to_bits() as i32 & !0xff | place).max(*best);
            }
        }
        found.extend(best.chunks(BLOCK).enumerate().map(|(column, best)| {
            let place = (best.iter().fold(0, |a, &b| b.max(a)) & 0xff) as usize;
            torus.cell((band * BLOCK + place / BLOCK) * width + column * BLOCK + place % BLOCK)
        }));
    }
    found
}

/// Combines two grids cell by cell.
#[inline]
pub(super) fn zip<T: Copy>(
    a: &Grid<f32>,
    b: &Grid<T>,
    combine: impl Fn(f32, T) -> f32,
) -> Grid<f32> {
    let values = a.values().iter().zip(b.values()).map(|(&a, &b)| combine(a, b));
    Grid::from_values(a.torus(), values.collect()).expect("both grids are of one map")
}
