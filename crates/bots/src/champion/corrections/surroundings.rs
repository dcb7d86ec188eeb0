//! The features of a move that count the ships and the halite around its cell, step by step.
//!
//! The formulas blur both, and a fight or a bonus often turns on one step more or less.

use arrayvec::ArrayVec;
use saltern_game::{Cell, Direction, Grid, Ship};
use saltern_tactics::{Blur, MoveCosts, Nearest};

use super::features::flag;
use crate::champion::{
    context::{greater, lesser, zip},
    scoring::Scorer,
};

/// Ships are counted at each distance up to this, from the cell that a move leads to.
const REACH: usize = 5;
/// The cells within one step more than that.
const MOST_NEIGHBOURS: usize = 2 * (REACH + 1) * (REACH + 2) + 1;
pub(super) const OF_MOVE: usize = 4 * REACH + 23;

/// Another ship near the one that moves.
#[derive(Clone, Copy)]
struct Neighbour {
    /// Where an enemy is, or where a ship of ours would most like to go.
    cell: Cell,
    is_enemy: bool,
    /// The share of its hold that is full.
    load: f32,
    /// For an enemy: the bonus that inspiration would add to its next turn, and our other ships in
    /// its range.
    bonus: f32,
    others_in_range: u32,
}

pub(super) struct Surroundings<'a> {
    scorer: &'a Scorer<'a>,
    enemy_homes: &'a Nearest,
    /// The turns that a unit of halite is worth.
    turns: f32,
    /// For each cell with a ship of ours, where its cheapest move leads.
    wishes: Grid<Cell>,
    /// The mean worth of the halite around each cell, over a wide region.
    region: Grid<f32>,
    neighbours: ArrayVec<Neighbour, MOST_NEIGHBOURS>,
}

impl<'a> Surroundings<'a> {
    pub fn new<'b>(
        scorer: &'a Scorer,
        enemy_homes: &'a Nearest,
        region: &Blur,
        turn_value: f32,
        wishes: impl Iterator<Item = (&'b MoveCosts, usize)>,
    ) -> Self {
        let torus = scorer.turn.view.state.torus();
        let mut cells = Grid::from_fn(torus, |cell| cell);
        for (MoveCosts { ship, .. }, way) in wishes {
            cells[ship.cell] = torus.step(ship.cell, Direction::ALL[way]);
        }
        let worth = zip(&scorer.turn.halite, &scorer.cells.worth_later, |a, b| a * b + 1.0);
        Self {
            scorer,
            enemy_homes,
            turns: 1.0 / turn_value,
            wishes: cells,
            region: region.mean(&worth),
            neighbours: ArrayVec::new(),
        }
    }

    /// Finds the ships around `ship`, for the calls of [`Self::of_move`] that follow.
    pub fn look_around(&mut self, ship: &Ship) {
        let (turn, inspiration) = (self.scorer.turn, &self.scorer.cells.forecasts.inspiration);
        let (view, factors) = (turn.view, turn.factors);
        let radius = view.state.constants().inspiration_radius;
        self.neighbours.clear();
        for (cell, distance) in turn.rings.between(ship.cell, 1, REACH as u32 + 1) {
            let Some(other) = view.state.ship_at(cell) else { continue };
            let is_enemy = other.owner != ship.owner;
            let mined = factors.mining_fraction * turn.halite[cell];
            let bonus = lesser(factors.bonus * mined, view.room(other) as f32 - mined);
            self.neighbours.push(Neighbour {
                cell: if is_enemy { cell } else { self.wishes[cell] },
                is_enemy,
                load: lesser(other.cargo as f32 / factors.hold, 1.0),
                bonus: greater(bonus, 0.0) * self.turns,
                others_in_range: inspiration.friends[cell] - u32::from(distance <= radius),
            });
        }
    }

    /// The features of the move of `ship` to `cell`.
    pub fn of_move(&self, ship: &Ship, cell: Cell) -> [f32; OF_MOVE] {
        let mut features = [0.0; OF_MOVE];
        let (counts, rest) = features.split_at_mut(4 * REACH);
        let (ships, halite) = rest.split_at_mut(14);
        ships.copy_from_slice(&self.ships(ship, cell, counts.as_chunks_mut().0));
        halite.copy_from_slice(&self.halite(ship, cell));
        features
    }

    /// Also adds to `counts` the room and the cargo of each side at each distance from 1.
    fn ships(&self, ship: &Ship, cell: Cell, counts: &mut [[f32; 4]]) -> [f32; 14] {
        let view = self.scorer.turn.view;
        let (constants, load) = (view.state.constants(), ship.cargo as f32);
        let (load, needed) =
            (load / self.scorer.turn.factors.hold, constants.inspiration_ship_count);
        let (mut rivals, mut prey, mut threat, mut in_the_way) = (0.0, 0.0, 0.0, 0.0);
        // The bonuses of the enemies inside the range, on its edge and a step outside it. Each is by
        // the ships of ours that the enemy lacks without this one: none, one or more.
        let mut bonuses = [[0.0; 3]; 3];
        let mut exits = [true; 4];
        for other in &self.neighbours {
            let (dx, dy) = view.state.torus().offset(cell, other.cell);
            let distance = (dx.abs() + dy.abs()) as usize;
            if let Some(counts) = counts.get_mut(distance.wrapping_sub(1)) {
                let (side, weight) = (2 * usize::from(other.is_enemy), 2.0 / (1 + distance) as f32);
                counts[side] += weight * (1.0 - other.load);
                counts[side + 1] += weight * other.load;
            }
            if !other.is_enemy {
                rivals += flag(distance == 0);
                continue;
            }
            let (excess, nearness) = (other.load - load, 2.0 / (1 + distance) as f32);
            (prey, threat) =
                (greater(prey, excess * nearness), greater(threat, -excess * nearness));
            if distance <= 2 {
                for (is_safe, leads) in exits.iter_mut().zip([dy < 0, dy > 0, dx > 0, dx < 0]) {
                    *is_safe &= !leads || excess > 0.0;
                }
                let homes = self.enemy_homes;
                let is_nearer =
                    homes.distance(cell) + distance as u32 == homes.distance(other.cell);
                in_the_way += flag(is_nearer) * greater(excess, 0.0);
            }
            let edge = (distance as u32 + 1).saturating_sub(constants.inspiration_radius);
            let missing = needed.saturating_sub(other.others_in_range).min(2);
            if let Some(bonuses) = bonuses.get_mut(edge as usize) {
                bonuses[missing as usize] += 0.25 * other.bonus;
            }
        }
        let (exits, mut features) = (exits.into_iter().map(flag).sum::<f32>(), [0.0; 14]);
        let fights = [rivals, 1.5 * prey, 1.5 * threat, 2.0 * in_the_way, 2.0 - 0.5 * exits];
        features[..5].copy_from_slice(&fights);
        features[5..].copy_from_slice(bonuses.as_flattened());
        features
    }

    fn halite(&self, ship: &Ship, cell: Cell) -> [f32; 9] {
        let (scorer, turn) = (self.scorer, self.scorer.turn);
        let (state, factors) = (turn.view.state, turn.factors);
        let ring = |distance| {
            let yields = turn.rings.between(cell, distance, distance);
            let yields = yields.map(|(cell, _)| scorer.next_yield(cell) * self.turns);
            yields.fold((0.0, 0.0), |(best, all), halite| (greater(best, halite), all + halite))
        };
        let ((best_at_2, all_at_2), (best_at_3, all_at_3)) = (ring(2), ring(3));
        let (fuel, halite) = (factors.move_cost_fraction, turn.halite[cell]);
        // The cargo and the cell after the move.
        let (cargo, left) = match cell == ship.cell {
            true => {
                let room = turn.view.room(ship);
                let (mined, gained) =
                    state.constants().mine(state.halite()[cell], room, ship.inspired);
                ((ship.cargo + gained) as f32, halite - mined as f32)
            }
            false => (ship.cargo as f32 - fuel * turn.halite[ship.cell], halite),
        };
        let next = factors.mining_fraction * left * scorer.cells.worth_now[cell];
        [
            0.4 * best_at_2 - 1.0,
            0.08 * all_at_2 - 0.7,
            0.4 * best_at_3 - 1.0,
            0.05 * all_at_3 - 0.7,
            20.0 * (self.region[cell] / self.region[ship.cell] - 1.0),
            flag(cargo < fuel * left),
            0.5 * lesser(next, factors.hold - cargo) * self.turns - 0.5,
            0.5 * (cargo - ship.cargo as f32) * self.turns,
            scorer.cells.forecasts.inspiration.now[cell] - 0.5,
        ]
    }

    /// How rich the region of `cell` is, in turns of earnings.
    pub fn region(&self, cell: Cell) -> f32 {
        self.scorer.turn.factors.mining_fraction * self.region[cell] * self.turns
    }
}
