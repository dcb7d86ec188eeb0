//! Tables, for a terminal or a page.

use comfy_table::{CellAlignment, presets};
use maud::{Markup, Render, html};
use saltern_formats::files::printable;

/// Lines up `rows` for a terminal, with control characters replaced. The columns in `left`
/// are flush left, and the others flush right.
pub fn text_table(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    left: &[usize],
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING);
    for row in rows {
        table.add_row(row.into_iter().map(|cell| printable(cell.as_ref())).collect::<Vec<_>>());
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if !left.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// One cell of a [`Table`].
#[derive(Clone, Debug)]
pub struct TableCell {
    text: String,
    markup: Option<Markup>,
}

impl TableCell {
    /// A cell that is `text` in a terminal, and `markup` on a page.
    pub fn rich(text: impl Into<String>, markup: Markup) -> Self {
        Self { text: text.into(), markup: Some(markup) }
    }
}

impl From<String> for TableCell {
    fn from(text: String) -> Self {
        Self { text, markup: None }
    }
}

impl Render for TableCell {
    fn render(&self) -> Markup {
        self.markup.clone().unwrap_or_else(|| self.text.render())
    }
}

/// A titled table whose first column holds names, and the rest figures. On a page, one without rows
/// shows nothing.
#[derive(Clone, Debug)]
pub struct Table {
    title: String,
    headings: Vec<String>,
    rows: Vec<Vec<TableCell>>,
    key: Vec<(String, String)>,
}

impl Table {
    /// A table without a key.
    pub fn new(
        title: impl Into<String>,
        headings: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<TableCell>>>,
    ) -> Self {
        Self {
            title: title.into(),
            headings: headings.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect(),
            key: Vec::new(),
        }
    }

    /// Adds terms and their meanings, which a page shows under the table.
    #[must_use]
    pub fn with_key<'a>(mut self, key: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        self.key.extend(key.into_iter().map(|(term, meaning)| (term.into(), meaning.into())));
        self
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The title and the table, for a terminal.
    pub fn to_text(&self) -> String {
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| &cell.text).collect());
        let rows = [self.headings.iter().collect::<Vec<_>>()].into_iter().chain(rows);
        format!("{}\n{}", printable(&self.title), text_table(rows, &[0]))
    }
}

impl Render for Table {
    fn render(&self) -> Markup {
        html! {
            @if !self.is_empty() {
                h2 { (self.title) }
                // It takes the focus, so that the arrow keys can scroll it.
                div.scroll tabindex="0" role="region" aria-label=(self.title) {
                    table {
                        tr { @for heading in &self.headings { th scope="col" { (heading) } } }
                        @for (name, figures) in self.rows.iter().filter_map(|row| row.split_first()) {
                            tr { th scope="row" { (name) } @for cell in figures { td { (cell) } } }
                        }
                    }
                }
                @if !self.key.is_empty() {
                    dl.key { @for (term, meaning) in &self.key { div { dt { (term) } dd { (meaning) } } } }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_their_width_on_a_terminal() {
        let rows = [["bot", "wins"], ["船長", "7"], ["a\x1b[2J\n", "12"]];
        assert_eq!(
            text_table(rows, &[0]),
            "bot     wins\n船長       7\na\u{fffd}[2J\u{fffd}    12"
        );
    }
}
