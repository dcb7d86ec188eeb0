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

mod collection;
mod flog;
mod folder;
mod game;
mod html;
mod list;
mod report;
mod server;

pub use collection::{GameCollection, LoadedGame};
pub use flog::{Flog, FlogError, FlogWriter, Remark};
pub use folder::ReplayFolder;
pub use game::{GamePage, Reviewed};
pub use html::{PAGE, REPORT};
pub use list::{GameList, ListedGame, ListedPlayer};
pub use report::ReviewReport;
pub use server::Server;
