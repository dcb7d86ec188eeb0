//! The official engine's wire and file formats, in types of their own.

pub mod constants;
pub mod files;
mod opening;
pub mod protocol;
mod recording;
pub mod replay;
mod results;
pub mod snapshot;

pub use opening::Opening;
pub use recording::{Cursor, Recording};
pub use results::{Placing, Results};

/// The version of the official engine whose behaviour and formats these are.
pub const ENGINE_VERSION: &str = "1.2.2.finals";
