//! Counting the enemies around a cell, which is the costliest part of a turn.
//!
//! The radar is a byte per cell, with a margin that repeats the opposite edges. A neighbourhood is
//! then a few unwrapped rows, and the compiler compares each row in one vector instruction.

use crate::{Cell, PlayerId, State, Torus, state::USUAL_FLEET};

const LANES: usize = 16;
/// The largest radius whose rows fit in [`LANES`] bytes.
const MAX_MARGIN: usize = (LANES - 1) / 2;
/// An enemy this close is an "interaction opportunity" in the statistics.
const CONTACT_RADIUS: usize = 2;

/// For each row of a neighbourhood: where it starts in the window, and 1 for the cells that count.
type Stencil = Vec<(usize, [u8; LANES])>;

#[derive(Clone, Debug)]
pub(crate) struct Radar {
    torus: Torus,
    inspiration_radius: usize,
    margin: usize,
    stride: usize,
    /// 0 for an empty cell, else the owner's seat plus 1.
    screen: Vec<u8>,
    shown: Vec<(Cell, PlayerId)>,
    inspiration: Stencil,
    contact: Stencil,
}

impl Radar {
    /// An empty radar for the map and constants of `state`.
    pub fn new(state: &State) -> Self {
        let (torus, inspiration_radius) =
            (state.torus(), state.constants.inspiration_radius as usize);
        let margin = inspiration_radius.clamp(CONTACT_RADIUS, MAX_MARGIN);
        let stride = torus.width() + 2 * margin;
        let stencil = |radius: usize| -> Stencil {
            let row = |y: usize| {
                std::array::from_fn(|x| {
                    let (dx, dy) = (x as i32 - margin as i32, y as i32 - margin as i32);
                    // The wrapped distance: on a tiny map the official engine counts a ship repeatedly.
                    let distance =
                        torus.distance(Cell::default(), torus.shift(Cell::default(), dx, dy));
                    u8::from(x.abs_diff(margin) <= radius && distance as usize <= radius)
                })
            };
            (margin - radius..=margin + radius).map(|y| (y * stride, row(y))).collect()
        };
        Self {
            torus,
            inspiration_radius,
            margin,
            stride,
            screen: vec![0; stride * (torus.height() + 2 * margin) + LANES],
            shown: Vec::with_capacity(USUAL_FLEET * state.players.len()),
            inspiration: stencil(inspiration_radius.min(margin)),
            contact: stencil(CONTACT_RADIUS),
        }
    }

    pub fn suits(&self, state: &State) -> bool {
        self.torus == state.torus()
            && self.inspiration_radius == state.constants.inspiration_radius as usize
    }

    /// Replaces what is on the screen.
    pub fn show(&mut self, objects: impl Iterator<Item = (Cell, PlayerId)>) {
        self.screen.fill(0);
        self.shown.clear();
        objects.for_each(|(cell, owner)| self.add(cell, owner));
    }

    #[inline]
    pub fn add(&mut self, cell: Cell, owner: PlayerId) {
        let (width, height, margin) = (self.torus.width(), self.torus.height(), self.margin);
        let (x, y) = (usize::from(cell.x), usize::from(cell.y));
        self.shown.push((cell, owner));
        if x >= margin && x + margin < width && y >= margin && y + margin < height {
            self.screen[(y + margin) * self.stride + x + margin] = owner.0 + 1;
            return;
        }
        let mut row = (y + margin) % height;
        while row < height + 2 * margin {
            let mut column = (x + margin) % width;
            while column < self.stride {
                self.screen[row * self.stride + column] = owner.0 + 1;
                column += width;
            }
            row += height;
        }
    }

    /// How many of `player`'s enemies count for inspiration at `cell`.
    #[inline]
    pub fn inspirers(&self, cell: Cell, player: PlayerId) -> u32 {
        if self.inspiration_radius > MAX_MARGIN {
            return self.distant_inspirers(cell, player);
        }
        self.count(&self.inspiration, cell, player)
    }

    #[inline]
    pub fn in_contact(&self, cell: Cell, player: PlayerId) -> bool {
        self.count(&self.contact, cell, player) > 0
    }

    #[inline]
    fn count(&self, stencil: &Stencil, cell: Cell, player: PlayerId) -> u32 {
        let window = &self.screen[usize::from(cell.y) * self.stride + usize::from(cell.x)..];
        let own = player.0 + 1;
        let mut counts = [0u8; LANES];
        for (start, mask) in stencil {
            let row = &window[*start..start + LANES];
            for lane in 0..LANES {
                counts[lane] += mask[lane] & u8::from(row[lane] != 0) & u8::from(row[lane] != own);
            }
        }
        // At most 15 x 15 cells count, so the sum fits a byte.
        counts.into_iter().fold(0, u8::wrapping_add).into()
    }

    /// For a radius too large for the screen: each enemy counts once per offset that lands on it.
    #[cold]
    fn distant_inspirers(&self, cell: Cell, player: PlayerId) -> u32 {
        let radius = self.inspiration_radius as i32;
        let landings = |gap: i32, side: usize| {
            (radius - gap).div_euclid(side as i32) + (radius + gap).div_euclid(side as i32) + 1
        };
        let near = |other: Cell| self.torus.distance(cell, other) <= radius as u32;
        let enemies = self.shown.iter().filter(|&&(other, owner)| owner != player && near(other));
        enemies
            .map(|&(other, _)| {
                let (dx, dy) = self.torus.offset(cell, other);
                (landings(dx, self.torus.width()) * landings(dy, self.torus.height())) as u32
            })
            .sum()
    }
}
