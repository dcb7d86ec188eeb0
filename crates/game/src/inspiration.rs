//! Counting the enemies around a cell, which is the costliest part of a turn.
//!
//! Ships are marked in a byte per cell, with a margin that repeats the opposite edges. A neighbourhood is
//! then a few unwrapped rows, and the compiler handles each row in a few vector instructions.

use crate::{Cell, Player, PlayerId, State, Torus};

const LANES: usize = 16;
/// The contest's inspiration radius. Larger ones are counted ship by ship.
const MARGIN: usize = 4;
const WINDOW: usize = 2 * MARGIN + 1;
/// An enemy this close is an "interaction opportunity" in the statistics.
pub(crate) const CONTACT_RADIUS: usize = 2;

/// The rows of a neighbourhood, with 1 for the cells that count.
type Stencil<const ROWS: usize> = [[u8; LANES]; ROWS];

#[derive(Clone, Debug)]
pub(crate) struct InspirationCounts {
    torus: Torus,
    inspiration_radius: usize,
    stride: usize,
    /// 0 for an empty cell, else the owner's seat plus 1.
    marks: Vec<u8>,
    inspiration: Stencil<WINDOW>,
    contact: Stencil<{ 2 * CONTACT_RADIUS + 1 }>,
}

impl InspirationCounts {
    /// No ships yet, for the map and constants of `state`.
    pub fn new(state: &State) -> Self {
        let (torus, inspiration_radius) =
            (state.torus(), state.constants.inspiration_radius as usize);
        let stride = torus.width() + 2 * MARGIN;
        Self {
            torus,
            inspiration_radius,
            stride,
            marks: vec![0; stride * (torus.height() + 2 * MARGIN) + LANES],
            inspiration: stencil(torus, inspiration_radius.min(MARGIN)),
            contact: stencil(torus, CONTACT_RADIUS),
        }
    }

    pub fn suits(&self, state: &State) -> bool {
        self.torus == state.torus()
            && self.inspiration_radius == state.constants.inspiration_radius as usize
    }

    /// Marks the ships of `players`, in place of those marked before.
    pub fn mark(&mut self, players: &[Player]) {
        let (width, height, stride) = (self.torus.width(), self.torus.height(), self.stride);
        let marks = &mut self.marks[..];
        marks.fill(0);
        for player in players {
            for ship in &player.ships {
                marks[(usize::from(ship.cell.y) + MARGIN) * stride
                    + usize::from(ship.cell.x)
                    + MARGIN] = ship.owner.0 + 1;
            }
        }
        for row in marks[MARGIN * stride..].chunks_exact_mut(stride).take(height) {
            if width >= MARGIN {
                row.copy_within(width..width + MARGIN, 0);
                row.copy_within(MARGIN..2 * MARGIN, width + MARGIN);
            } else {
                (0..MARGIN).rev().for_each(|x| row[x] = row[x + width]);
                (width + MARGIN..stride).for_each(|x| row[x] = row[x - width]);
            }
        }
        let mut copy_row = |from: usize, to: usize| {
            marks.copy_within(from * stride..(from + 1) * stride, to * stride)
        };
        (0..MARGIN).rev().for_each(|y| copy_row(y + height, y));
        (height + MARGIN..height + 2 * MARGIN).for_each(|y| copy_row(y - height, y));
    }

    /// Whether [`Self::enemies_near`] sees the whole radius.
    pub fn covers_inspiration(&self) -> bool {
        self.inspiration_radius <= MARGIN
    }

    /// How many of `player`'s enemies count for inspiration at `cell`.
    #[inline]
    pub fn enemies_near(&self, cell: Cell, player: PlayerId) -> u32 {
        // At most 9 x 9 cells count, so the sum fits a byte.
        self.enemies(&self.inspiration, cell, player).into_iter().fold(0, u8::wrapping_add).into()
    }

    #[inline]
    pub fn in_contact(&self, cell: Cell, player: PlayerId) -> bool {
        self.enemies(&self.contact, cell, player) != [0; LANES]
    }

    /// The enemies in each column of the neighbourhood.
    #[inline]
    fn enemies<const ROWS: usize>(
        &self,
        stencil: &Stencil<ROWS>,
        cell: Cell,
        player: PlayerId,
    ) -> [u8; LANES] {
        let corner = (usize::from(cell.y) + MARGIN - ROWS / 2) * self.stride + usize::from(cell.x);
        let own = player.0 + 1;
        let mut counts = [0u8; LANES];
        for (y, mask) in stencil.iter().enumerate() {
            let row = &self.marks[corner + y * self.stride..][..LANES];
            for lane in 0..LANES {
                // The first term is 0 for an empty cell, the second for an own ship.
                counts[lane] =
                    counts[lane].wrapping_add(row[lane].min(row[lane] ^ own).min(mask[lane]));
            }
        }
        counts
    }
}

fn stencil<const ROWS: usize>(torus: Torus, radius: usize) -> Stencil<ROWS> {
    std::array::from_fn(|y| {
        std::array::from_fn(|x| {
            let (dx, dy) = (x as i32 - MARGIN as i32, y as i32 - (ROWS / 2) as i32);
            // The wrapped distance: on a tiny map the official engine counts a ship repeatedly.
            let distance = torus.distance(Cell::default(), torus.shift(Cell::default(), dx, dy));
            u8::from(dx.abs().max(dy.abs()) as usize <= radius && distance as usize <= radius)
        })
    })
}

/// [`InspirationCounts::enemies_near`] for any radius: each enemy counts once for each offset that lands on it.
pub(crate) fn enemies_in_radius(state: &State, cell: Cell, player: PlayerId) -> u32 {
    let (torus, radius) = (state.torus(), state.constants.inspiration_radius as i32);
    let landings = |gap: i32, side: usize| {
        (radius - gap).div_euclid(side as i32) + (radius + gap).div_euclid(side as i32) + 1
    };
    let enemies = state
        .ships()
        .filter(|ship| ship.owner != player && torus.distance(cell, ship.cell) <= radius as u32);
    enemies
        .map(|enemy| {
            let (dx, dy) = torus.offset(cell, enemy.cell);
            (landings(dx, torus.width()) * landings(dy, torus.height())) as u32
        })
        .sum()
}
