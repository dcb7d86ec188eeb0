//! Step 2: where we will be inspired, and where we would inspire the enemy.

use saltern_game::{Cell, Grid, Ship, Torus};
use saltern_tactics::{Blur, count_nearby};

use super::context::TurnContext;
use crate::{
    parameters::forms::{ByPhase, ByPlayers},
    view::PlayerView,
};

parameters! {
    pub(super) struct Parameters {
        /// How far enemies are expected to drift, as the weight kept with each step.
        drift_decay: ByPlayers, 0.2..=1.0;
        /// The expected enemies in range, as a share of those needed, at which inspiration becomes
        /// possible.
        inspiration_onset: ByPlayers, 0.0..=1.0;
        /// The further expected enemies that make it certain.
        inspiration_ramp: ByPlayers, 0.2..=3.0;
        /// The weight, in choosing a cell, of the bonus that a ship there gives the enemy.
        concession: ByPhase, 0.0..=1.5;
        /// That weight is full when we have this many ships fewer in range than inspire the enemy.
        concession_offset: ByPlayers, -1.0..=2.0;
        /// The share of it that is lost with each ship more or fewer.
        concession_fade: ByPlayers, 0.0..=1.0;
        /// The weight, in choosing a move, of the bonus that it gives the enemy next turn.
        step_concession: ByPlayers, 0.0..=1.5;
    }
}

#[derive(Clone)]
pub(super) struct InspirationModel {
    drift: Blur,
}

pub(super) struct Inspiration {
    /// For each cell, the enemies within one step less than the range of inspiration, within that
    /// range, and within one step more; and those in range that are likely to stay.
    pub enemies: Grid<[f32; 4]>,
    /// For each cell, our ships within the range of inspiration.
    pub friends: Grid<u32>,
    /// 1 where a ship would be inspired now, and else 0.
    pub now: Grid<f32>,
    /// The chance that a cell is inspired some turns from now.
    pub later: Grid<f32>,
    /// The halite per turn that a ship of ours on a cell can expect to give away as bonuses.
    pub conceded: Grid<f32>,
    /// The enemies that could earn a bonus.
    miners: Vec<EnemyMiner>,
    step_concession: f32,
}

struct EnemyMiner {
    cell: Cell,
    /// The halite that inspiration would add to its next turn, times what an opponent's loss is worth.
    bonus: f32,
    /// Our ships in its range.
    ours: u32,
}

impl InspirationModel {
    pub fn new(p: &Parameters, torus: Torus) -> Self {
        Self { drift: Blur::new(torus, p.drift_decay, 4) }
    }

    pub fn forecast(&self, turn: &TurnContext, p: &Parameters) -> Inspiration {
        let TurnContext { view, factors, rings, .. } = *turn;
        let constants = view.state.constants();
        let (radius, needed) = (constants.inspiration_radius, constants.inspiration_ship_count);
        let enemies = count_enemies(turn, radius);
        // Ships drift, so today's count, blurred, is the count to expect.
        let mut later = self.drift.mean(&enemies.map(|counts| counts[1]));
        let (onset, slope) = (p.inspiration_onset * needed as f32, 1.0 / p.inspiration_ramp);
        for count in later.values_mut() {
            *count = ((*count - onset) * slope).clamp(0.0, 1.0);
        }
        let friends = count_nearby(rings, view.ships().iter().map(|ship| ship.cell), radius);
        let miner = |ship: &Ship| {
            let mined = factors.mining_fraction * turn.halite[ship.cell];
            let bonus = (factors.bonus * mined).min(view.room(ship) as f32 - mined);
            let bonus = bonus * factors.opponent_weight;
            EnemyMiner { cell: ship.cell, bonus, ours: friends[ship.cell] }
        };
        let matters =
            |miner: &EnemyMiner| miner.bonus > 0.0 && miner.ours <= needed.saturating_add(2);
        let miners: Vec<_> = view.enemies().map(miner).filter(matters).collect();
        let mut conceded = Grid::filled(view.state.torus(), 0.0);
        for miner in &miners {
            // Far below or above the count that inspires, one ship more or less changes nothing.
            let ships_off = (miner.ours as f32 - needed as f32 + p.concession_offset).abs();
            let loss = p.concession * miner.bonus * (1.0 - p.concession_fade * ships_off);
            if loss > 0.0 {
                rings.within(miner.cell, radius).for_each(|(cell, _)| conceded[cell] += loss);
            }
        }
        let now = enemies.map(|counts| if counts[1] >= needed as f32 { 1.0 } else { 0.0 });
        let step_concession = p.step_concession;
        Inspiration { enemies, friends, now, later, conceded, miners, step_concession }
    }
}

/// See [`Inspiration::enemies`].
fn count_enemies(turn: &TurnContext, radius: u32) -> Grid<[f32; 4]> {
    let (view, torus) = (turn.view, turn.view.state.torus());
    let mut counts = Grid::filled(torus, [0.0; 4]);
    let mean_halite = view.state.halite_left() as f32 / torus.area() as f32;
    for ship in view.enemies() {
        // A ship with room tends to stay on a cell that is richer than most.
        let halite = turn.halite[ship.cell].min(4.0 * view.room(ship) as f32);
        let stays = halite * halite / (halite * halite + 0.5 * mean_halite * mean_halite + 1.0);
        let outer = radius.saturating_add(1);
        for (nearest, farthest, ones) in [
            (0, radius.saturating_sub(1), [1.0, 1.0, 1.0, stays]),
            (radius.max(1), radius, [0.0, 1.0, 1.0, stays]),
            (outer, outer, [0.0, 0.0, 1.0, 0.0]),
        ] {
            for (cell, _) in turn.rings.between(ship.cell, nearest, farthest) {
                counts[cell].iter_mut().zip(ones).for_each(|(count, one)| *count += one);
            }
        }
    }
    counts
}

impl Inspiration {
    /// The bonus that each of `ship`'s moves would give away next turn.
    pub fn concessions(&self, view: PlayerView, ship: &Ship, cells: &[Cell; 5]) -> [f32; 5] {
        let mut costs = [0.0; 5];
        if self.enemies[ship.cell][2] == 0.0 {
            return costs;
        }
        let constants = view.state.constants();
        let (radius, needed) = (constants.inspiration_radius, constants.inspiration_ship_count);
        for miner in
            self.miners.iter().filter(|miner| miner.ours <= needed && miner.ours + 1 >= needed)
        {
            let distance = view.distance(ship.cell, miner.cell);
            if miner.ours + u32::from(distance > radius) == needed && distance - 1 <= radius {
                for (cost, &cell) in costs.iter_mut().zip(cells) {
                    if view.distance(cell, miner.cell) <= radius {
                        *cost += self.step_concession * miner.bonus;
                    }
                }
            }
        }
        costs
    }
}
