//! The league's site.
//!
//! All pages lie side by side and link to each other relatively, so the site works under any prefix
//! of a proxy's, and as files. A private page is a public shell whose script sends the token in a
//! header. There are no cookies, so no other site can act for a visitor.

mod address;
mod api;
mod export;
mod front;
mod game_page;
mod game_rows;
mod layout;
mod limits;
mod mark;
mod memory;
mod pages;
mod refusal;
mod results;
mod review;
mod routes;
mod state;
mod student;
mod studio;
mod teacher;

use std::{io, net::SocketAddr, sync::Arc};

pub use export::export_site;
use saltern_viewer::HttpServer;
use state::Shared;

use crate::{Error, Isolation, League, Result};

/// A league's site, which listens and does not yet answer.
pub struct Site {
    server: HttpServer,
    shared: Arc<Shared>,
}

impl Site {
    /// Listens on `port`, or on a free one if it is 0. Only a league with a sandbox takes uploads.
    pub fn bind(league: &League, host: &str, port: u16, isolation: Isolation) -> Result<Self> {
        let failed = |cause| Error::Run(format!("cannot listen on {host}, port {port}: {cause}"));
        let server = HttpServer::bind(host, port).map_err(failed)?;
        league.prepare()?;
        league.links().set_address(&format!("http://{}", server.address()))?;
        let shared = Shared::new(league.reopen()?, isolation == Isolation::Sandbox)?;
        Ok(Self { server, shared: Arc::new(shared) })
    }

    /// Where a browser reaches it.
    pub fn address(&self) -> SocketAddr {
        self.server.address()
    }

    /// Answers until the process ends.
    pub fn run(self) -> io::Result<()> {
        let router = routes::router(Arc::clone(&self.shared));
        self.server.run(router, move || self.shared.reloaded().settings().address.clone())
    }
}
