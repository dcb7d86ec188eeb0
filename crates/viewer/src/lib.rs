//! The page of a game, and the list of games.

mod flog;
mod page;

pub use flog::{Flog, FlogError, FlogWriter, Remark};
pub use page::{Exhibit, Library, Listing};
