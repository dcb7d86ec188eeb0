//! A table, for a terminal or a page.

use std::fmt::Write;

use super::html::escape;

/// The first column holds names, and the rest figures.
pub struct Table {
    title: String,
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        headings: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    ) -> Self {
        Self {
            title: title.into(),
            headings: headings.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().map(Vec::from_iter).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn to_text(&self) -> String {
        let rows = || [&self.headings].into_iter().chain(&self.rows);
        let length = |cell: &String| cell.chars().count();
        let width = |column| rows().filter_map(|row| row.get(column)).map(length).max();
        let widths: Vec<usize> = (0..self.headings.len()).filter_map(width).collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                // A name can be longer than the widths that `format!` takes.
                let gap = " ".repeat(width - length(cell));
                if column == 0 { printable(cell) + &gap } else { gap + &printable(cell) }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        [printable(&self.title)].into_iter().chain(rows().map(line)).collect::<Vec<_>>().join("\n")
    }

    pub fn to_html(&self) -> String {
        let mut html =
            format!("<h2>{}</h2>\n<div class=\"wide\"><table>\n<tr>", escape(&self.title));
        for heading in &self.headings {
            let _ = write!(html, "<th scope=\"col\">{}</th>", escape(heading));
        }
        for row in &self.rows {
            html += "</tr>\n<tr>";
            for cell in row {
                let _ = write!(html, "<td>{}</td>", escape(cell));
            }
        }
        html + "</tr>\n</table></div>\n"
    }
}

/// Someone else's text, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
