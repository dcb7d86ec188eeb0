//! Counting the enemies around a cell, which is the costliest part of a turn.
//!
//! Each player has a bitboard of its enemies, with a margin that repeats the opposite edges. A byte holds
//! eight cells of a row, and is followed by the byte below it. So two `u64` hold nearly all of a neighbourhood.

use crate::{Cell, Player, PlayerId, State, Torus};

/// The contest's inspiration radius. Larger ones are counted ship by ship.
const MARGIN: usize = 4;
/// An enemy this close is an "interaction opportunity" in the statistics.
pub(crate) const CONTACT_RADIUS: usize = 2;

/// The cells of a neighbourhood in the two columns of bytes that it spans.
#[derive(Clone, Copy, Debug)]
struct Mask {
    /// The first eight rows, without the east tip. No bit is set in both.
    rows: [u64; 2],
    /// The tips that only a neighbourhood of radius 4 has.
    east_tip: u8,
    south_tip: [u8; 2],
}

/// A mask for each bit of a byte at which a neighbourhood can begin.
type Masks = [Mask; 8];

const CONTACT_MASKS: &Masks = &masks(CONTACT_RADIUS);

#[derive(Clone, Debug)]
pub(crate) struct InspirationCounts {
    torus: Torus,
    radius: usize,
    masks: Masks,
    /// A bitboard for each seat, and then one of all ships. It is empty if the map is too narrow.
    boards: Vec<u8>,
    board_bytes: usize,
}

/// The bitboard of one player's enemies.
#[derive(Clone, Copy)]
pub(crate) struct Enemies<'a> {
    counts: &'a InspirationCounts,
    board: &'a [u8],
}

impl InspirationCounts {
    /// No ships yet, for the map, the players and the constants of `state`.
    pub fn new(state: &State) -> Self {
        let (torus, radius) = (state.torus(), state.constants.inspiration_radius as usize);
        let is_narrow = torus.width().min(torus.height()) < 2 * MARGIN;
        let columns = if is_narrow { 0 } else { torus.width().div_ceil(8) + 1 };
        let board_bytes = columns * column_bytes(torus);
        let boards = vec![0; board_bytes * (state.players.len() + 1)];
        Self { torus, radius, masks: masks(radius), boards, board_bytes }
    }

    pub fn suits(&self, state: &State) -> bool {
        self.torus == state.torus() && self.radius == state.constants.inspiration_radius as usize
    }

    /// Marks the ships of `players`, in place of those marked before.
    pub fn mark(&mut self, players: &[Player]) {
        if self.boards.is_empty() {
            return;
        }
        let (width, height, stride) =
            (self.torus.width(), self.torus.height(), column_bytes(self.torus));
        let (boards, all) = self.boards.split_at_mut(players.len() * self.board_bytes);
        all.fill(0);
        for (board, player) in fleets(boards, self.board_bytes, players) {
            board.fill(0);
            for ship in &player.ships {
                let (x, y) = (usize::from(ship.cell.x) + MARGIN, usize::from(ship.cell.y) + MARGIN);
                let mut set = |x: usize| board[x / 8 * stride + y] |= 1 << (x % 8);
                set(x);
                if x < 2 * MARGIN {
                    set(x + width);
                } else if x >= width {
                    set(x - width);
                }
            }
            for column in board.chunks_exact_mut(stride) {
                column.copy_within(height..height + MARGIN, 0);
                column.copy_within(MARGIN..2 * MARGIN, height + MARGIN);
            }
            all.iter_mut().zip(&*board).for_each(|(all, own)| *all |= own);
        }
        for (board, _) in fleets(boards, self.board_bytes, players) {
            board.iter_mut().zip(&*all).for_each(|(own, all)| *own ^= all);
        }
    }

    /// The enemies of a player that has ships, unless the map is too narrow for bitboards.
    #[inline]
    pub fn enemies_of(&self, player: PlayerId) -> Option<Enemies<'_>> {
        let board = &self.boards[player.index() * self.board_bytes..][..self.board_bytes];
        (!board.is_empty()).then_some(Enemies { counts: self, board })
    }
}

impl Enemies<'_> {
    /// Whether [`Self::number_at_least`] sees the whole radius of inspiration.
    pub fn covers_inspiration(&self) -> bool {
        self.counts.radius <= MARGIN
    }

    /// Whether at least `count` of them count for inspiration at `cell`.
    #[inline]
    pub fn number_at_least(self, count: u32, cell: Cell) -> bool {
        let ([left, right], mask) =
            (self.columns(cell), &self.counts.masks[usize::from(cell.x % 8)]);
        // The tips go into free bits of the top row, which has only the north tip.
        let south_tip = left[8] & mask.south_tip[0] | right[8] & mask.south_tip[1];
        let tips = right[MARGIN] & mask.east_tip | south_tip.rotate_left(1);
        let enemies = mask.select([left, right]) | u64::from(tips);
        // Not every x86-64 processor counts bits in one instruction, and the contest's count is 2.
        if count == 2 { enemies & enemies.wrapping_sub(1) != 0 } else { bits(enemies) >= count }
    }

    #[inline]
    pub fn in_contact(self, cell: Cell) -> bool {
        CONTACT_MASKS[usize::from(cell.x % 8)].select(self.columns(cell)) != 0
    }

    /// The nine rows around `cell`, in the two columns of bytes that they span.
    #[inline]
    fn columns(&self, cell: Cell) -> [&[u8]; 2] {
        let stride = column_bytes(self.counts.torus);
        let corner = usize::from(cell.x) / 8 * stride + usize::from(cell.y);
        let both = &self.board[corner..corner + stride + 9];
        [&both[..9], &both[stride..stride + 9]]
    }
}

/// It is kept out of line, or the compiler would count the bits whether or not they are needed.
#[cold]
#[inline(never)]
fn bits(word: u64) -> u32 {
    word.count_ones()
}

#[inline]
fn column_bytes(torus: Torus) -> usize {
    torus.height() + 2 * MARGIN
}

/// The players that have ships, with their bitboards.
fn fleets<'a>(
    boards: &'a mut [u8],
    board_bytes: usize,
    players: &'a [Player],
) -> impl Iterator<Item = (&'a mut [u8], &'a Player)> {
    boards.chunks_exact_mut(board_bytes).zip(players).filter(|(_, player)| !player.ships.is_empty())
}

impl Mask {
    #[inline]
    fn select(&self, [left, right]: [&[u8]; 2]) -> u64 {
        let word = |column: &[u8]| column.first_chunk().map_or(0, |&rows| u64::from_le_bytes(rows));
        word(left) & self.rows[0] | word(right) & self.rows[1]
    }
}

const fn masks(radius: usize) -> Masks {
    let mut masks = [Mask { rows: [0; 2], east_tip: 0, south_tip: [0; 2] }; 8];
    let mut index: usize = 0;
    while index < 8 * 9 * 9 {
        let (first_bit, x, y) = (index / 81, index % 9, index / 9 % 9);
        let (column, bit) = ((first_bit + x) / 8, (first_bit + x) % 8);
        match (x, y) {
            _ if x.abs_diff(MARGIN) + y.abs_diff(MARGIN) > radius || radius > MARGIN => {}
            (8, _) => masks[first_bit].east_tip = 1 << bit,
            (_, 8) => masks[first_bit].south_tip[column] = 1 << bit,
            _ => masks[first_bit].rows[column] |= 1 << (8 * y + bit),
        }
        index += 1;
    }
    masks
}

/// The enemies that count for inspiration, on any map and radius. On a tiny map the official engine counts an enemy once
/// for each offset that lands on it.
#[cold]
pub(crate) fn enemies_in_radius(state: &State, cell: Cell, player: PlayerId, radius: u32) -> u32 {
    let (torus, reach) = (state.torus(), radius as i32);
    let landings = |gap: i32, side: usize| {
        (reach - gap).div_euclid(side as i32) + (reach + gap).div_euclid(side as i32) + 1
    };
    let enemies = state
        .ships()
        .filter(|ship| ship.owner != player && torus.distance(cell, ship.cell) <= radius);
    enemies
        .map(|enemy| {
            let (dx, dy) = torus.offset(cell, enemy.cell);
            (landings(dx, torus.width()) * landings(dy, torus.height())) as u32
        })
        .sum()
}
