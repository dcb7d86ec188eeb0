//! Reading a wide row, column after column.

use std::cell::Cell;

use rusqlite::{Result, Row, types::FromSql};

/// A row whose columns are read in their order.
///
/// [`Row::get`] searches for each name, and every page of the site reads a version and a record of
/// each entrant. Here only tests check the names.
pub(super) struct Columns<'a> {
    row: &'a Row<'a>,
    next: Cell<usize>,
}

impl<'a> Columns<'a> {
    pub fn of(row: &'a Row<'a>) -> Self {
        Self { row, next: Cell::new(0) }
    }

    /// The next column, which has this `name`.
    pub fn get<T: FromSql>(&self, name: &str) -> Result<T> {
        let index = self.next.replace(self.next.get() + 1);
        debug_assert_eq!(self.row.as_ref().column_name(index).ok(), Some(name));
        self.row.get(index)
    }
}
