//! Cells, directions and distances on a map that wraps at every edge.

use std::fmt;

use crate::{MAX_SIDE, SetupError};

/// A square of the map. `x` grows east and `y` south.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The column.
    pub x: u8,
    /// The row.
    pub y: u8,
}

impl Cell {
    /// The cell in column `x` of row `y`.
    #[inline]
    pub const fn new(x: u8, y: u8) -> Self {
        Self { x, y }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// Where a ship goes in one turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// Towards smaller `y`.
    North,
    /// Towards larger `y`.
    South,
    /// Towards larger `x`.
    East,
    /// Towards smaller `x`.
    West,
    /// Nowhere: the ship mines.
    Still,
}

impl Direction {
    /// The four directions that move a ship.
    pub const CARDINAL: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];
    /// All five, in the order of their discriminants.
    pub const ALL: [Self; 5] = [Self::North, Self::South, Self::East, Self::West, Self::Still];

    /// The change in `x` and `y`.
    #[inline]
    pub const fn offset(self) -> (i32, i32) {
        // A table by value would be copied to the stack for each call.
        const OFFSETS: &[(i32, i32); 5] = &[(0, -1), (0, 1), (1, 0), (-1, 0), (0, 0)];
        OFFSETS[self as usize]
    }

    /// The direction that undoes this one.
    #[inline]
    pub const fn opposite(self) -> Self {
        [Self::South, Self::North, Self::West, Self::East, Self::Still][self as usize]
    }

    /// The protocol's letter.
    #[inline]
    pub const fn letter(self) -> char {
        ['n', 's', 'e', 'w', 'o'][self as usize]
    }

    /// The direction that the protocol writes as `letter`.
    #[inline]
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.letter() == letter)
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["north", "south", "east", "west", "still"][*self as usize])
    }
}

/// The shape of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Torus {
    width: u16,
    height: u16,
}

impl Torus {
    /// Fails unless both sides lie between 1 and [`MAX_SIDE`].
    pub fn new(width: usize, height: usize) -> Result<Self, SetupError> {
        if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            Ok(Self { width: width as u16, height: height as u16 })
        } else {
            Err(SetupError::Size { width, height })
        }
    }

    /// The number of columns.
    #[inline]
    pub const fn width(self) -> usize {
        self.width as usize
    }

    /// The number of rows.
    #[inline]
    pub const fn height(self) -> usize {
        self.height as usize
    }

    /// The number of cells.
    #[inline]
    pub const fn area(self) -> usize {
        self.width() * self.height()
    }

    /// Whether `cell` is on this map.
    #[inline]
    pub const fn contains(self, cell: Cell) -> bool {
        (cell.x as u16) < self.width && (cell.y as u16) < self.height
    }

    /// The cell's place in reading order.
    #[inline]
    pub const fn index(self, cell: Cell) -> usize {
        cell.y as usize * self.width() + cell.x as usize
    }

    /// The inverse of [`Self::index`].
    #[inline]
    pub const fn cell(self, index: usize) -> Cell {
        Cell::new((index % self.width()) as u8, (index / self.width()) as u8)
    }

    /// Every cell, in reading order.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.height)
            .flat_map(move |y| (0..self.width).map(move |x| Cell::new(x as u8, y as u8)))
    }

    /// The cell `dx` east and `dy` south of `cell`.
    #[inline]
    pub fn shift(self, cell: Cell, dx: i32, dy: i32) -> Cell {
        Cell::new(
            wrap(i32::from(cell.x) + dx, self.width),
            wrap(i32::from(cell.y) + dy, self.height),
        )
    }

    /// The cell that one move from `cell` reaches.
    #[inline]
    pub fn step(self, cell: Cell, direction: Direction) -> Cell {
        let (dx, dy) = direction.offset();
        let along = |coordinate: u8, change: i32, side: u16| {
            let (moved, side) = (i32::from(coordinate) + change, i32::from(side));
            (if moved < 0 {
                side - 1
            } else if moved == side {
                0
            } else {
                moved
            }) as u8
        };
        Cell::new(along(cell.x, dx, self.width), along(cell.y, dy, self.height))
    }

    /// The four cells beside `cell`, in the order of [`Direction::CARDINAL`].
    #[inline]
    pub fn neighbours(self, cell: Cell) -> [Cell; 4] {
        let [north, south, east, west] = Direction::CARDINAL;
        [
            self.step(cell, north),
            self.step(cell, south),
            self.step(cell, east),
            self.step(cell, west),
        ]
    }

    /// The shortest `(dx, dy)` that leads from `from` to `to`.
    #[inline]
    pub fn offset(self, from: Cell, to: Cell) -> (i32, i32) {
        (shortest(from.x, to.x, self.width), shortest(from.y, to.y, self.height))
    }

    /// The fewest moves between two cells.
    #[inline]
    pub fn distance(self, a: Cell, b: Cell) -> u32 {
        let (dx, dy) = (u16::from(a.x.abs_diff(b.x)), u16::from(a.y.abs_diff(b.y)));
        u32::from(dx.min(self.width - dx) + dy.min(self.height - dy))
    }
}

#[inline]
fn wrap(coordinate: i32, side: u16) -> u8 {
    let side = i32::from(side);
    // Nearly every shift is shorter than a side, and so needs no division.
    let once = coordinate + if coordinate < 0 { side } else { 0 }
        - if coordinate >= side { side } else { 0 };
    if (0..side).contains(&once) { once as u8 } else { coordinate.rem_euclid(side) as u8 }
}

#[inline]
fn shortest(from: u8, to: u8, side: u16) -> i32 {
    let (direct, side) = (i32::from(to) - i32::from(from), i32::from(side));
    if 2 * direct.abs() > side { direct - side * direct.signum() } else { direct }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_lead_there_in_the_fewest_moves() {
        for (width, height) in [(1, 1), (2, 5), (7, 4)] {
            let torus = Torus::new(width, height).unwrap();
            for (from, to) in torus.cells().flat_map(|a| torus.cells().map(move |b| (a, b))) {
                let (dx, dy) = torus.offset(from, to);
                assert_eq!(torus.shift(from, dx, dy), to);
                assert_eq!(dx.unsigned_abs() + dy.unsigned_abs(), torus.distance(from, to));
            }
        }
    }

    #[test]
    fn the_largest_map_wraps() {
        let torus = Torus::new(256, 256).unwrap();
        assert_eq!(torus.step(Cell::new(255, 0), Direction::East), Cell::new(0, 0));
        assert_eq!(torus.shift(Cell::new(0, 0), -513, -1), Cell::new(255, 255));
        assert_eq!(torus.cells().count(), 65_536);
    }
}
