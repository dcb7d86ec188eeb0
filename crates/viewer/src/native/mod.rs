//! What needs a machine and not only a browser: folders of games, and the HTTP server.

mod collection;
mod folder;
mod http;
mod server;

pub use collection::{GameCollection, LoadedGame};
pub use folder::ReplayFolder;
pub use http::HttpServer;
pub use server::ListServer;
