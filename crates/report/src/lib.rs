//! What reports are made of: tables for a terminal or a page, plots, and the page around them.

mod html;
mod plot;
mod table;

pub use html::{STYLE, is_page, page};
pub use plot::{Curve, Plot, Stroke, plots};
pub use table::{Table, TableCell, text_table};
