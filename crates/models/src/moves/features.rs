//! The encoder: what the model sees of a ship and each of its moves.

use std::collections::HashMap;

use saltern_game::{Cell, Direction, Ship, ShipId, State};
use saltern_tactics::Rings;

/// Changes whenever a feature does. Weights name the version that they were fitted to.
pub(super) const ENCODER: &str = "moves-v1";
/// The number of features of one move.
pub const FEATURES: usize = 28;

const SIGHT: u32 = 5;

/// The features of each move, in the order of [`Direction::ALL`].
pub type MoveFeatures = [[f32; FEATURES]; 5];

/// Encodes the positions of one game, which it must be shown in order.
#[derive(Clone, Debug)]
pub struct MoveEncoder {
    rings: Rings,
    /// Each ship's cell now, and the turn before.
    tracks: HashMap<ShipId, (Cell, Cell)>,
}

impl MoveEncoder {
    /// An encoder for the game that begins in `state`.
    pub fn new(state: &State) -> Self {
        Self { rings: Rings::new(state.torus()), tracks: HashMap::new() }
    }

    /// Notes where each ship is. Call it once for every turn.
    pub fn follow(&mut self, state: &State) {
        let before = |ship: &Ship| self.tracks.get(&ship.id).map_or(ship.cell, |track| track.0);
        self.tracks = state.ships().map(|ship| (ship.id, (ship.cell, before(ship)))).collect();
    }

    /// The ships that could meet `ship` in the coming turn.
    pub fn neighbours<'a>(
        &'a self,
        state: &'a State,
        ship: &Ship,
    ) -> impl Iterator<Item = &'a Ship> {
        self.rings.between(ship.cell, 1, 2).filter_map(|(cell, _)| state.ship_at(cell))
    }

    /// The features of the five moves of `ship`.
    pub fn encode(&self, state: &State, ship: &Ship) -> MoveFeatures {
        let (torus, constants) = (state.torus(), state.constants());
        let hold = constants.max_energy.max(1) as f32;
        let mean = 1.0 + state.halite_left() as f32 / torus.area() as f32;
        let home = |cell| {
            state
                .player(ship.owner)
                .structures()
                .map(|site| torus.distance(cell, site))
                .min()
                .unwrap_or(0) as f32
        };
        let before = self.tracks.get(&ship.id).map_or(ship.cell, |track| track.1);
        let (here, from_home, cargo) =
            (state.halite()[ship.cell] as f32, home(ship.cell), ship.cargo as f32 / hold);
        let gain = constants
            .mine(
                state.halite()[ship.cell],
                (constants.max_energy - ship.cargo).max(0),
                ship.inspired,
            )
            .1;
        let (control, attractions) = self.surroundings(state, ship);
        let (threats_here, lightest_here) = enemies_beside(state, ship, ship.cell);
        let flag = |set: bool| f32::from(u8::from(set));
        Direction::ALL.map(|way| {
            let cell = torus.step(ship.cell, way);
            let (there, occupant) = (
                state.halite()[cell] as f32,
                state.ship_at(cell).filter(|other| other.id != ship.id),
            );
            let enemy = occupant.filter(|other| other.owner != ship.owner);
            let (threats, lightest) = enemies_beside(state, ship, cell);
            [
                flag(way == Direction::Still),
                flag(enemy.is_some()),
                threats,
                enemy.map_or(0.0, |enemy| enemy.cargo as f32 / hold - cargo),
                lightest,
                threats_here,
                lightest_here,
                control,
                flag(occupant.is_some() && enemy.is_none()),
                cargo,
                flag(cargo > 0.9),
                here / (here + mean),
                (4.0 * gain as f32 / hold).min(2.0),
                there / (there + mean),
                (there - here) / (there + here + 1.0),
                (attractions[way as usize] - here) / (attractions[way as usize] + here + 1.0),
                flag(ship.inspired),
                home(cell) - from_home,
                (from_home / 16.0).min(2.0),
                flag(state.structure_at(cell) == Some(ship.owner)),
                flag(state.turns_left() as f32 <= from_home + 10.0),
                flag(torus.step(before, way) == ship.cell),
                flag(cell == before && way != Direction::Still),
                flag(before == ship.cell),
                from_home - home(before),
                flag(state.players().len() > 2),
                state.turn() as f32 / constants.max_turns.max(1) as f32,
                (4.0 * mean / hold).min(2.0),
            ]
        })
    }

    /// Whose ships are nearer, from -1 for the enemies' to 1, and the best halite per step in each direction.
    fn surroundings(&self, state: &State, ship: &Ship) -> (f32, [f32; 5]) {
        let (mut friends, mut enemies, mut attractions) = (0.0, 0.0, [0.0_f32; 5]);
        for (cell, distance) in self.rings.between(ship.cell, 1, SIGHT) {
            let nearness = 1.0 / (1.0 + distance as f32);
            if let Some(other) = state.ship_at(cell) {
                *(if other.owner == ship.owner { &mut friends } else { &mut enemies }) += nearness;
                continue;
            }
            let (dx, dy) = state.torus().offset(ship.cell, cell);
            for (attraction, leads) in
                attractions.iter_mut().zip([dy < 0, dy > 0, dx > 0, dx < 0, true])
            {
                *attraction = attraction.max(if leads {
                    2.0 * nearness * state.halite()[cell] as f32
                } else {
                    0.0
                });
            }
        }
        ((friends - enemies) / (friends + enemies + 0.5), attractions)
    }
}

/// The enemies that could move onto `cell`, as 0, 0.5 or 1 for none, one or more; and by how much the
/// lightest carries more than `ship`.
fn enemies_beside(state: &State, ship: &Ship, cell: Cell) -> (f32, f32) {
    let beside = state.torus().neighbours(cell).into_iter().filter_map(|cell| state.ship_at(cell));
    let enemies = beside.filter(|other| other.owner != ship.owner && state.can_move(other));
    let excess = enemies.clone().map(|enemy| enemy.cargo - ship.cargo).min().unwrap_or(0);
    (
        enemies.count().min(2) as f32 / 2.0,
        excess as f32 / state.constants().max_energy.max(1) as f32,
    )
}
