//! Reading a wide row by the names of its columns.

use std::cell::Cell;

use rusqlite::{Error, Result, Row, types::FromSql};

/// A row whose columns are found quickest when they are read in their order.
///
/// [`Row::get`] searches for each name from the first column, and every page of the site reads a
/// version and a record of each entrant. This searches from the column after the last one read.
pub(super) struct Columns<'a> {
    row: &'a Row<'a>,
    next: Cell<usize>,
}

impl<'a> Columns<'a> {
    pub fn of(row: &'a Row<'a>) -> Self {
        Self { row, next: Cell::new(0) }
    }

    pub fn get<T: FromSql>(&self, name: &str) -> Result<T> {
        let (statement, next) = (self.row.as_ref(), self.next.get());
        let index = (next..statement.column_count())
            .chain((0..next).rev())
            .find(|&index| statement.column_name(index).is_ok_and(|column| column == name))
            .ok_or_else(|| Error::InvalidColumnName(name.to_owned()))?;
        self.next.set(index + 1);
        self.row.get(index)
    }
}
