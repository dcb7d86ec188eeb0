//! The encoder `local-v1`: bytes for one ship, centred on it. `docs/fleet.md` lists them.
//!
//! The map is turned so that home lies between east and south-east, and so a network learns each
//! position once and not eight times.

use saltern_game::{Cell, Direction, Halite, PlayerId, Ship, ShipId, State, Torus};

use super::Scores;
use crate::{
    planes::coverage,
    ship::{ShipEncoder, Symmetry, way_home},
};

/// Its name and version, to be stored with weights.
pub const NAME: &str = "local-v1";
/// The bytes for one ship.
pub const BYTES: usize = FINE * FINE * 4 + COARSE * COARSE * 3 + SCALARS;

/// The side of the crop that shows single cells.
const FINE: usize = 7;
/// The side of the view that shows blocks, and that of a block.
const COARSE: usize = 5;
const SCALARS: usize = 23;

/// Encodes one player's ships, in the positions of one game.
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    /// That of the latest position.
    turn: u32,
    /// For each ship in it.
    memories: Vec<Memory>,
}

#[derive(Clone, Copy, Debug)]
struct Memory {
    id: ShipId,
    cell: Cell,
    previous_cell: Cell,
    /// Whether it has been nearly full since it last unloaded. Moving burns cargo, so a ship on its
    /// way home cannot tell by that.
    was_full: bool,
}

impl Encoder {
    /// Brings each ship's memory up to `state`. Call it for every turn; a second call does nothing.
    pub fn follow(&mut self, state: &State, me: PlayerId) {
        if std::mem::replace(&mut self.turn, state.turn()) == state.turn() {
            return;
        }
        let remember = |ship: &Ship| {
            let place = self.memories.binary_search_by_key(&ship.id, |it| it.id);
            let before = place.ok().map(|index| self.memories[index]);
            let is_full = 10 * ship.cargo >= 9 * state.constants().max_energy;
            Memory {
                id: ship.id,
                cell: ship.cell,
                previous_cell: before.map_or(ship.cell, |it| it.cell),
                was_full: is_full || ship.cargo > 0 && before.is_some_and(|it| it.was_full),
            }
        };
        self.memories = state.player(me).ships.iter().map(remember).collect();
    }

    /// Follows `state`, and gives [`BYTES`] for each of the player's ships.
    pub fn encode(&mut self, state: &State, me: PlayerId) -> Vec<u8> {
        self.follow(state, me);
        let ships = &state.player(me).ships;
        let mut bytes = Vec::with_capacity(ships.len() * BYTES);
        if ships.is_empty() {
            return bytes;
        }
        let (cells, blocks) = (cells(state, me), blocks(state, me));
        for (ship, memory) in ships.iter().zip(&self.memories) {
            let home = way_home(state, ship);
            let (torus, symmetry) = (state.torus(), Symmetry::facing(home));
            bytes.extend(
                crop::<FINE, 4>(&cells, torus, ship.cell, symmetry, 1)
                    .as_flattened()
                    .as_flattened(),
            );
            bytes.extend(
                crop::<COARSE, 3>(&blocks, torus, ship.cell, symmetry, COARSE)
                    .as_flattened()
                    .as_flattened(),
            );
            bytes.extend(scalars(state, ship, home, memory));
        }
        bytes
    }
}

/// A ship's scores by the map's directions, from those for the actions as this encoder shows them.
pub fn on_map(state: &State, ship: &Ship, seen: [f32; 6]) -> Scores {
    let mut scores = Scores { moves: [0.0; 5], construct: seen[5] };
    for (way, score) in ShipEncoder::Survey.directions(state, ship).into_iter().zip(seen) {
        scores.moves[way as usize] = score;
    }
    scores
}

/// 100 stands for 1.
#[inline]
fn byte(value: f32) -> u8 {
    (100.0 * value + 0.5) as u8
}

/// The root, since small amounts matter late in a game.
#[inline]
fn halite_byte(amount: Halite) -> u8 {
    byte((amount as f32 / 250.0).sqrt())
}

/// For each cell: its halite, an own ship, an enemy ship, and whether it would inspire.
fn cells(state: &State, me: PlayerId) -> Vec<[u8; 4]> {
    let (torus, constants) = (state.torus(), state.constants());
    let mut inspiring = vec![0.0; torus.area()];
    if constants.inspiration_enabled {
        let enemies = state.ships().filter(|ship| ship.owner != me).map(|ship| ship.cell);
        let (radius, needed) = (constants.inspiration_radius, constants.inspiration_ship_count);
        coverage::paint(torus, enemies, radius, needed, &mut inspiring);
    }
    let cells = state.halite().values().iter().zip(inspiring);
    let mut cells: Vec<_> =
        cells.map(|(&halite, it)| [halite_byte(halite), 0, 0, byte(it)]).collect();
    for ship in state.ships() {
        let load = ship.cargo as f32 / constants.max_energy.max(1) as f32;
        cells[torus.index(ship.cell)][1 + usize::from(ship.owner != me)] = byte(1.0 + load);
    }
    cells
}

/// For the block around each cell: its mean halite, its own ships, and its enemy ships.
fn blocks(state: &State, me: PlayerId) -> Vec<[u8; 3]> {
    let (torus, halite) = (state.torus(), state.halite().values());
    // The three numbers are summed in one word, with 16 bits for each.
    let mut sums: Vec<u64> = halite.iter().map(|&amount| amount.min(2000) as u64).collect();
    for ship in state.ships() {
        sums[torus.index(ship.cell)] += if ship.owner == me { 1 << 16 } else { 1 << 32 };
    }
    for (line, step) in [(torus.width(), 1), (torus.area(), torus.width())] {
        let mut wider = vec![0; sums.len()];
        for (wider, sums) in wider.chunks_exact_mut(line).zip(sums.chunks_exact(line)) {
            for offset in 0..COARSE {
                let (start, end) =
                    sums.split_at((offset * step + COARSE / 2 * (line - step)) % line);
                let (first, second) = wider.split_at_mut(end.len());
                first.iter_mut().zip(end).for_each(|(sum, it)| *sum += it);
                second.iter_mut().zip(start).for_each(|(sum, it)| *sum += it);
            }
        }
        sums = wider;
    }
    let ships = |count: u64| (count as u8).saturating_mul(30);
    let mean = |sum: u64| Halite::from(sum as u16 / (COARSE * COARSE) as u16);
    sums.into_iter().map(|it| [halite_byte(mean(it)), ships(it >> 16), ships(it >> 32)]).collect()
}

/// The square of `SIDE` values, `stride` cells apart, around `centre`.
#[inline]
fn crop<const SIDE: usize, const DEPTH: usize>(
    grid: &[[u8; DEPTH]],
    torus: Torus,
    centre: Cell,
    symmetry: Symmetry,
    stride: usize,
) -> [[[u8; DEPTH]; SIDE]; SIDE] {
    // A cell's index is a part for its row plus one for its column, whichever way the map is turned.
    let axis = |(east, south): (i32, i32)| -> [usize; SIDE] {
        std::array::from_fn(|place| {
            let steps = (place as i32 - SIDE as i32 / 2) * stride as i32;
            let cell = torus.shift(centre, east * steps, south * steps);
            if east == 0 { usize::from(cell.y) * torus.width() } else { cell.x.into() }
        })
    };
    let columns = axis(symmetry.offset((1, 0)));
    axis(symmetry.offset((0, 1))).map(|row| columns.map(|column| grid[row + column]))
}

fn scalars(state: &State, ship: &Ship, home: (i32, i32), memory: &Memory) -> [u8; SCALARS] {
    let (constants, player) = (state.constants(), state.player(ship.owner));
    let (hold, room) =
        (constants.max_energy.max(1) as f32, (constants.max_energy - ship.cargo).max(0));
    let (_, gain) = constants.mine(state.halite()[ship.cell], room, ship.inspired);
    let (far, near) =
        (home.0.abs().max(home.1.abs()) as f32, home.0.abs().min(home.1.abs()) as f32);
    let (turns_left, symmetry) = (state.turns_left() as f32, Symmetry::facing(home));
    let slack = turns_left - far - near;
    let came = |way: Direction| {
        f32::from(state.torus().step(memory.previous_cell, symmetry.direction(way)) == ship.cell)
    };
    [
        2.0 * ship.cargo as f32 / hold,
        (2.0 - 8.0 * room as f32 / hold),
        (gain as f32 / 25.0).sqrt(),
        f32::from(state.can_move(ship)),
        f32::from(ship.inspired),
        far / 8.0,
        near / 8.0,
        f32::from(far == 0.0),
        f32::from(near == 0.0),
        f32::from(far == near),
        turns_left / 200.0,
        2.0 - slack / 30.0,
        2.0 - slack / 6.0,
        (state.halite_left() as f32 / state.torus().area() as f32 / 100.0).sqrt(),
        f32::from(state.players().len() > 2),
        player.ships.len() as f32 / 50.0,
        player.bank as f32 / 50_000.0,
        f32::from(memory.was_full),
        came(Direction::Still),
        came(Direction::North),
        came(Direction::South),
        came(Direction::East),
        came(Direction::West),
    ]
    .map(byte)
}
