//! Marks. Each is computed from the class list, the marked versions, today's rules and the stored
//! games. Where any of those is missing, it is blank.

mod goals;
mod mark;
mod places;
mod sheet;

pub use mark::{Blank, Mark, MarkPart, MarkedGame};
pub(crate) use places::RatingCache;
pub use sheet::Marks;
