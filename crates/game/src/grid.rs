//! One value for each cell of a map.

use std::ops::{Index, IndexMut};

use crate::{Cell, Torus};

/// One value for each cell, stored in reading order.
#[derive(Debug, PartialEq, Eq)]
pub struct Grid<T> {
    torus: Torus,
    values: Vec<T>,
}

impl<T> Grid<T> {
    /// A grid with `value` everywhere.
    pub fn filled(torus: Torus, value: T) -> Self
    where
        T: Clone,
    {
        Self { torus, values: vec![value; torus.area()] }
    }

    /// Calls `value` for each cell, in reading order.
    pub fn from_fn(torus: Torus, mut value: impl FnMut(Cell) -> T) -> Self {
        let mut values = Vec::with_capacity(torus.area());
        for y in 0..torus.height() {
            values.extend((0..torus.width()).map(|x| value(Cell::new(x as u8, y as u8))));
        }
        Self { torus, values }
    }

    /// `None` unless there is exactly one value for each cell.
    pub fn from_values(torus: Torus, values: Vec<T>) -> Option<Self> {
        (values.len() == torus.area()).then_some(Self { torus, values })
    }

    /// A grid of the same shape, with `change` applied to each value.
    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Grid<U> {
        Grid { torus: self.torus, values: self.values.iter().map(change).collect() }
    }

    /// The shape.
    #[inline]
    pub fn torus(&self) -> Torus {
        self.torus
    }

    /// The values in reading order.
    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The values in reading order.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The rows, from north to south.
    pub fn rows(&self) -> impl Iterator<Item = &[T]> {
        self.values.chunks(self.torus.width())
    }
}

impl<T: Clone> Clone for Grid<T> {
    fn clone(&self) -> Self {
        Self { torus: self.torus, values: self.values.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.torus = source.torus;
        self.values.clone_from(&source.values);
    }
}

impl<T> Index<Cell> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, cell: Cell) -> &T {
        &self.values[self.torus.index(cell)]
    }
}

impl<T> IndexMut<Cell> for Grid<T> {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.values[self.torus.index(cell)]
    }
}
