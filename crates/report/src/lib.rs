//! What all of Saltern's pages share: the shell, the look, tables, plots and findings.
//!
//! It reads and writes no files, so it also builds for the browser.

mod finding;
mod plot;
mod shell;
mod table;

pub use finding::{ExampleLink, findings};
pub use plot::{Curve, Plot, Stroke, plots};
pub use shell::{STYLE, Shell, has_generator, is_page, page};
pub use table::{Table, TableCell, text_table};
