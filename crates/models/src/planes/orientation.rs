//! The mirrorings and shifts of a torus, under which the rules stay the same.

use saltern_game::{Cell, Grid, PlayerId, State, Torus};

use super::Action;

/// A way to lay the map out on planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orientation {
    torus: Torus,
    x: Axis,
    y: Axis,
}

/// A further mirroring and then a shift, which make one training sample into many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Augmentation {
    /// Whether east and west change places.
    pub mirror_x: bool,
    /// Whether north and south change places.
    pub mirror_y: bool,
    /// How many cells everything moves east.
    pub shift_x: u8,
    /// How many cells everything moves south.
    pub shift_y: u8,
}

impl Orientation {
    /// The one that puts `player`'s shipyard where player 0 has its own: on a contest map a
    /// mirroring, which makes every seat look the same, and otherwise a shift.
    pub fn of_seat(state: &State, player: PlayerId) -> Self {
        let (torus, from, to) =
            (state.torus(), state.player(player).shipyard, state.player(PlayerId(0)).shipyard);
        let x = Axis::taking(from.x, to.x, torus.width());
        Self { torus, x, y: Axis::taking(from.y, to.y, torus.height()) }
    }

    /// This one, followed by `augmentation`.
    #[must_use]
    pub fn augmented(self, augmentation: Augmentation) -> Self {
        let x = self.x.then(augmentation.mirror_x, augmentation.shift_x);
        Self { x, y: self.y.then(augmentation.mirror_y, augmentation.shift_y), ..self }
    }

    /// Where a cell of the map lies on the planes.
    #[inline]
    pub fn cell(self, cell: Cell) -> Cell {
        Cell::new(self.x.place(cell.x.into()) as u8, self.y.place(cell.y.into()) as u8)
    }

    /// The same, as an index into one plane.
    #[inline]
    pub fn index(self, cell: Cell) -> usize {
        self.torus.index(self.cell(cell))
    }

    /// An action on the map as it is on the planes, and also the other way round.
    #[inline]
    pub fn action(self, action: Action) -> Action {
        match action {
            Action::North if self.y.mirrored => Action::South,
            Action::South if self.y.mirrored => Action::North,
            Action::East if self.x.mirrored => Action::West,
            Action::West if self.x.mirrored => Action::East,
            same => same,
        }
    }

    /// Lays a whole grid out, by rows, which is far faster than by cells.
    pub(super) fn lay_out<T: Copy>(self, grid: &Grid<T>, plane: &mut [f32], of: impl Fn(T) -> f32) {
        let width = self.torus.width();
        for (y, values) in grid.rows().enumerate() {
            let row = &mut plane[self.y.place(y) * width..][..width];
            row.iter_mut().zip(values).for_each(|(target, &value)| *target = of(value));
            if self.x.mirrored {
                row.reverse();
            }
            row.rotate_right(self.x.shift);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Axis {
    length: usize,
    mirrored: bool,
    /// Applied after the mirroring, and less than the length.
    shift: usize,
}

impl Axis {
    fn taking(from: u8, to: u8, length: usize) -> Self {
        let (from, to) = (usize::from(from), usize::from(to));
        let mirrored = from != to && from + to == length - 1;
        Self { length, mirrored, shift: if mirrored { 0 } else { (length + to - from) % length } }
    }

    fn then(self, mirror: bool, shift: u8) -> Self {
        let before = if mirror { self.length - self.shift } else { self.shift };
        let shift = (before + usize::from(shift)) % self.length;
        Self { mirrored: self.mirrored != mirror, shift, ..self }
    }

    #[inline]
    fn place(self, coordinate: usize) -> usize {
        let moved =
            self.shift + if self.mirrored { self.length - 1 - coordinate } else { coordinate };
        if moved >= self.length { moved - self.length } else { moved }
    }
}
