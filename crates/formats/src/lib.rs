//! The official engine's wire and file formats, in types of their own.

pub mod constants;
#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "files")]
pub mod flog;
mod opening;
#[cfg(feature = "files")]
pub mod output;
pub mod protocol;
#[cfg(feature = "files")]
mod recording;
#[cfg(feature = "files")]
pub mod replay;
#[cfg(feature = "files")]
mod results;
#[cfg(feature = "files")]
pub mod shell;
pub mod snapshot;
#[cfg(feature = "files")]
pub mod timeline;

pub use opening::Opening;
#[cfg(feature = "files")]
pub use recording::{Cursor, Recording};
#[cfg(feature = "files")]
pub use results::{Placing, Results};

/// The version of the official engine whose behaviour and formats these are.
pub const ENGINE_VERSION: &str = "1.2.2.finals";
