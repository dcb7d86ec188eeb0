//! The encoder `local-v2`: bytes for one ship, centred on it. `docs/fleet.md` lists them.
//!
//! The map is turned so that home lies between east and south-east, and so a network learns each
//! position once and not eight times.

use std::sync::LazyLock;

use saltern_game::{Cell, Direction, PlayerId, Ship, ShipId, State, Torus};

use super::Scores;
use crate::{
    planes::coverage,
    ship::{ShipEncoder, Symmetry, way_home},
};

/// Its name and version, to be stored with weights.
pub const NAME: &str = "local-v2";
/// The bytes for one ship.
pub const BYTES: usize = FINE * FINE * 4 + COARSE * COARSE * 3 + SCALARS + ENCOUNTERS;

/// The side of the crop that shows single cells.
const FINE: usize = 7;
/// The side of the view that shows blocks, and that of a block.
const COARSE: usize = 5;
const SCALARS: usize = 23;
const ENCOUNTERS: usize = 22;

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
            let place = self.memories.binary_search_by_key(&ship.id, |memory| memory.id);
            let before = place.ok().map(|index| self.memories[index]);
            let is_full = 10 * ship.cargo >= 9 * state.constants().max_energy;
            Memory {
                id: ship.id,
                cell: ship.cell,
                previous_cell: before.map_or(ship.cell, |memory| memory.cell),
                was_full: is_full || ship.cargo > 0 && before.is_some_and(|memory| memory.was_full),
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
        let (mut near, mut far) = ([[[0; 4]; FINE]; FINE], [[[0; 3]; COARSE]; COARSE]);
        let (roots, count) = (&*HALITE_BYTES, |ships: u64| (ships as u8).saturating_mul(30));
        for (ship, memory) in ships.iter().zip(&self.memories) {
            let home = way_home(state, ship);
            let view = (state.torus(), ship.cell, Symmetry::facing(home));
            crop(&mut near, view, 1, |at| cells[at]);
            crop(&mut far, view, COARSE, |at| {
                let mean = usize::from(blocks[at] as u16) / (COARSE * COARSE);
                [roots[mean.min(MOST_HALITE)], count(blocks[at] >> 16), count(blocks[at] >> 32)]
            });
            bytes.extend_from_slice(near.as_flattened().as_flattened());
            bytes.extend_from_slice(far.as_flattened().as_flattened());
            bytes.extend(scalars(state, ship, home, memory).iter().map(|&scalar| byte(scalar)));
            bytes.extend_from_slice(&encounters(&near));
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
pub(super) fn byte(value: f32) -> u8 {
    (100.0 * value + 0.5) as u8
}

/// From this amount, halite has the highest byte.
const MOST_HALITE: usize = 2000;
/// For each amount, its root, since small amounts matter late in a game.
static HALITE_BYTES: LazyLock<[u8; MOST_HALITE + 1]> =
    LazyLock::new(|| std::array::from_fn(|amount| byte((amount as f32 / 250.0).sqrt())));

/// For each cell: its halite, an own ship, an enemy ship, and whether it would inspire.
fn cells(state: &State, me: PlayerId) -> Vec<[u8; 4]> {
    let (torus, constants) = (state.torus(), state.constants());
    let mut inspiring = vec![0.0; torus.area()];
    if constants.inspiration_enabled {
        let enemies = state.ships().filter(|ship| ship.owner != me).map(|ship| ship.cell);
        let (radius, needed) = (constants.inspiration_radius, constants.inspiration_ship_count);
        coverage::paint(torus, enemies, radius, needed, &mut inspiring);
    }
    let (mut cells, roots) = (vec![[0; 4]; torus.area()], &*HALITE_BYTES);
    for ((cell, &halite), inspires) in cells.iter_mut().zip(state.halite().values()).zip(inspiring)
    {
        let inspires = 100 * u8::from(inspires.to_bits() != 0);
        *cell = [roots[(halite as usize).min(MOST_HALITE)], 0, 0, inspires];
    }
    for ship in state.ships() {
        let load = ship.cargo as f32 / constants.max_energy.max(1) as f32;
        cells[torus.index(ship.cell)][1 + usize::from(ship.owner != me)] = byte(1.0 + load);
    }
    cells
}

/// For the block around each cell: its halite, its own ships, and its enemy ships.
fn blocks(state: &State, me: PlayerId) -> Vec<u64> {
    let (torus, halite) = (state.torus(), state.halite().values());
    // The three numbers are summed in one word, with 16 bits for each.
    let mut sums: Vec<u64> =
        halite.iter().map(|&amount| (amount as u64).min(MOST_HALITE as u64)).collect();
    for ship in state.ships() {
        sums[torus.index(ship.cell)] += if ship.owner == me { 1 << 16 } else { 1 << 32 };
    }
    let mut wrapped = Vec::new();
    for (line, step) in [(torus.width(), 1), (torus.area(), torus.width())] {
        for sums in sums.chunks_exact_mut(line) {
            // The line, with half a block of margin at each end.
            wrapped.clear();
            wrapped.extend_from_slice(&sums[COARSE / 2 * (line - step) % line..]);
            let length = line + (COARSE - 1) * step;
            while wrapped.len() < length {
                wrapped.extend_from_slice(&sums[..line.min(length - wrapped.len())]);
            }
            let part = |offset: usize| &wrapped[offset * step..][..line];
            let (a, b, c, d, e) = (part(0), part(1), part(2), part(3), part(4));
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = a[at] + b[at] + c[at] + d[at] + e[at];
            }
        }
    }
    sums
}

/// Fills `bytes` with what `show` makes of a square of `SIDE` cells, `stride` apart, around `centre`.
/// The loops are plain, since `array::map` is not inlined, and took a fifth of an environment's time.
#[inline(always)]
fn crop<const SIDE: usize, const DEPTH: usize>(
    bytes: &mut [[[u8; DEPTH]; SIDE]; SIDE],
    (torus, centre, symmetry): (Torus, Cell, Symmetry),
    stride: usize,
    show: impl Fn(usize) -> [u8; DEPTH],
) {
    // A cell's index is a part for its row plus one for its column, whichever way the map is turned.
    let mut axes = [[0; SIDE]; 2];
    for (parts, along) in axes.iter_mut().zip([(1, 0), (0, 1)]) {
        let (east, south) = symmetry.offset(along);
        let (start, side, unit) = match east {
            0 => (centre.y, torus.height() as i32, torus.width()),
            _ => (centre.x, torus.width() as i32, 1),
        };
        for (place, part) in parts.iter_mut().enumerate() {
            let mut at = i32::from(start)
                + (east + south) * (place as i32 - SIDE as i32 / 2) * stride as i32;
            at += side * (i32::from(at < 0) - i32::from(at >= side));
            *part = unit * if (0..side).contains(&at) { at } else { at.rem_euclid(side) } as usize;
        }
    }
    for (bytes, row) in bytes.iter_mut().zip(&axes[1]) {
        for (bytes, column) in bytes.iter_mut().zip(&axes[0]) {
            *bytes = show(row + column);
        }
    }
}

fn scalars(state: &State, ship: &Ship, home: (i32, i32), memory: &Memory) -> [f32; SCALARS] {
    let (constants, player) = (state.constants(), state.player(ship.owner));
    let (hold, room) =
        (constants.max_energy.max(1) as f32, (constants.max_energy - ship.cargo).max(0));
    let (_, gain) = constants.mine(state.halite()[ship.cell], room, ship.inspired);
    let (far, near) =
        (home.0.abs().max(home.1.abs()) as f32, home.0.abs().min(home.1.abs()) as f32);
    let (turns_left, symmetry) = (state.turns_left() as f32, Symmetry::facing(home));
    let slack = turns_left - far - near;
    let last_move = state.torus().offset(memory.previous_cell, ship.cell);
    let came = |way: Direction| f32::from(symmetry.offset(way.offset()) == last_move);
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
}

/// What each move could meet, and who is near to pick up a wreck. All of it is in the crop, but
/// collisions are too rare for a small network to find it there.
fn encounters(near: &[[[u8; 4]; FINE]; FINE]) -> [u8; ENCOUNTERS] {
    const C: usize = FINE / 2;
    let around = |(x, y): (usize, usize)| [(x, y), (x, y - 1), (x, y + 1), (x + 1, y), (x - 1, y)];
    let (own, mut bytes) = (near[C][C][1], [0; ENCOUNTERS]);
    let (moves, strengths) = bytes.as_chunks_mut::<4>();
    for (bytes, (x, y)) in moves.iter_mut().zip(around((C, C))) {
        let [halite, _, enemy, inspiring] = near[y][x];
        // Taking 1 away makes an empty cell the greatest.
        let in_reach = around((x, y)).into_iter().map(|(x, y)| near[y][x][2].wrapping_sub(1));
        let lightest = in_reach.fold(u8::MAX, u8::min).checked_add(1);
        *bytes = [
            100 * u8::from(lightest.is_some()),
            lightest.map_or(0, |cargo| own.saturating_sub(cargo).saturating_mul(2)),
            enemy.saturating_sub(own).saturating_mul(2),
            if inspiring > 0 { halite } else { 0 },
        ];
    }
    let mut sums = [0_u16; 4];
    for cell in near.as_flattened() {
        for (sum, &ship) in sums.iter_mut().zip(cell) {
            *sum += u16::from(ship > 0) * (u16::from(220_u8.saturating_sub(ship)) / 3);
        }
    }
    strengths
        .iter_mut()
        .zip(&sums[1..])
        .for_each(|(strength, &sum)| *strength = sum.min(255) as u8);
    bytes
}
