//! Self-contained HTML pages of Halite III games, and a local server for lists of them.
//!
//! ```no_run
//! use saltern_formats::replay::Replay;
//! use saltern_viewer::GamePage;
//!
//! let replay = Replay::read("game.hlt".as_ref())?;
//! std::fs::write("game.html", GamePage::new(&replay).to_html())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod game;
mod html;
mod list;
mod modules;
#[cfg(feature = "native")]
mod native;
mod report;

pub use game::{GamePage, Reviewed};
pub use html::{PAGE, REPORT, with_navigation};
pub use list::{GameList, ListedGame, ListedPlayer};
#[cfg(feature = "native")]
pub use native::{GameCollection, HttpServer, ListServer, LoadedGame, ReplayFolder};
pub use report::ReviewReport;
pub use saltern_formats::flog::{Flog, FlogError, FlogWriter, Remark};
