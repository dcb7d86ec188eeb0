//! Where we will be inspired, and where we would inspire the enemy.

use saltern_game::{Cell, Grid, Ship};
use saltern_tactics::census;

use super::{Scene, outlook::Outlook};

#[derive(Clone)]
pub(super) struct Inspiration {
    /// 1 where a ship would be inspired now, and else 0.
    pub now: Grid<f32>,
    /// The chance that a cell is inspired some turns from now.
    pub later: Grid<f32>,
    /// The bonus per turn that a ship of ours on a cell can expect to give away.
    pub conceded: Grid<f32>,
    /// How many enemies inspire.
    needed: u32,
    /// Each enemy that could earn a bonus, the bonus, and the ships of ours in its range.
    miners: Vec<(Cell, f32, u32)>,
}

impl Inspiration {
    pub fn forecast(scene: Scene, outlook: &Outlook) -> Self {
        let Scene { seat, style, rules, tools } = scene;
        let (state, constants) = (seat.state, seat.state.constants());
        let (radius, needed) = (constants.inspiration_radius, constants.inspiration_ship_count);
        let enemies = census(&tools.rings, seat.enemies().map(|ship| ship.cell), radius);
        // Ships drift, so the count of today, blurred, is the count to expect.
        let mut later = tools.drift.mean(&enemies.map(|&count| count as i32 as f32));
        let (onset, slope) = (style.onset * needed as f32, 1.0 / style.ramp);
        for count in later.values_mut() {
            *count = ((*count - onset) * slope).clamp(0.0, 1.0);
        }
        let friends = census(&tools.rings, seat.ships().iter().map(|ship| ship.cell), radius);
        let miners: Vec<_> = seat
            .enemies()
            .map(|ship| {
                let mined = rules.bite * state.halite()[ship.cell] as f32;
                let bonus = (rules.bonus * mined).min(seat.room(ship) as f32 - mined);
                (ship.cell, bonus * outlook.rivalry(ship.owner), friends[ship.cell])
            })
            .filter(|&(_, bonus, ours)| bonus > 0.0 && ours <= needed.saturating_add(2))
            .collect();
        let mut conceded = Grid::filled(state.torus(), 0.0);
        for &(centre, bonus, ours) in &miners {
            // Far below or above the count that inspires, one ship more or less changes nothing.
            let spare = (ours as f32 - needed as f32 + style.pivot).abs();
            let loss = style.concession * bonus * (1.0 - style.pivot_fade * spare);
            if loss > 0.0 {
                tools.rings.within(centre, radius).for_each(|(cell, _)| conceded[cell] += loss);
            }
        }
        let now = enemies.map(|&count| if count >= needed { 1.0 } else { 0.0 });
        Self { now, later, conceded, needed, miners }
    }

    /// Adds to the cost of each of `ship`'s moves the bonus that it would give away next turn.
    pub fn charge(&self, scene: Scene, ship: &Ship, cells: &[Cell; 5], costs: &mut [f32; 5]) {
        let (seat, radius) = (scene.seat, scene.seat.state.constants().inspiration_radius);
        for &(miner, bonus, ours) in &self.miners {
            if ours > self.needed || ours + 1 < self.needed {
                continue;
            }
            let distance = seat.distance(ship.cell, miner);
            if ours + u32::from(distance > radius) == self.needed && distance - 1 <= radius {
                for (cost, &cell) in costs.iter_mut().zip(cells) {
                    if seat.distance(cell, miner) <= radius {
                        *cost += scene.style.step_concession * bonus;
                    }
                }
            }
        }
    }
}
