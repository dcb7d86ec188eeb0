//! Serving a list to the browser on this machine, so that a game is packed only when it is opened.

use std::{
    hash::{BuildHasher, RandomState},
    io,
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
};

use axum::{
    Router,
    extract::{Query, RawQuery, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use serde::Deserialize;

use crate::{GameCollection, GameList, html::problem_page};

/// A server on 127.0.0.1 for the games of a [`GameCollection`].
pub struct Server {
    listener: TcpListener,
    /// Hard to guess, which keeps out other users of the machine and other sites in the browser.
    root: String,
    title: String,
    collection: Box<dyn GameCollection>,
}

#[derive(Deserialize)]
struct Request {
    game: Option<u64>,
    #[serde(default)]
    analysis: bool,
}

impl Server {
    /// Listens on `port`, or on a free port if it is 0.
    pub fn bind(title: String, collection: Box<dyn GameCollection>, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        // The standard library keys this hash with random bytes from the system.
        let root = format!("/{:016x}/", RandomState::new().hash_one(()));
        Ok(Self { listener, root, title, collection })
    }

    /// The address of the list.
    pub fn address(&self) -> io::Result<String> {
        Ok(format!("http://{}{}", self.listener.local_addr()?, self.root))
    }

    /// Serves until the process ends.
    pub fn run(self) -> io::Result<()> {
        let listener = self.listener.try_clone()?;
        let router = Router::new()
            .route(&self.root, get(answer))
            .fallback((StatusCode::NOT_FOUND, "Use the address that saltern printed."))
            .with_state(Arc::new(self));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        })
    }

    fn respond(&self, request: &Request) -> anyhow::Result<Response> {
        let Some(number) = request.game else {
            return Ok(
                Html(GameList::new(&self.title, self.collection.list()?).to_html()).into_response()
            );
        };
        let game = self.collection.load(number)?;
        Ok(if request.analysis {
            let script = game.bare_page().analysis_script();
            ([(header::CONTENT_TYPE, "text/javascript")], script).into_response()
        } else {
            Html(game.listed_page().to_quick_html(&format!("?game={number}&analysis=true")))
                .into_response()
        })
    }
}

async fn answer(
    State(server): State<Arc<Server>>,
    Query(request): Query<Request>,
    RawQuery(query): RawQuery,
) -> Response {
    let query = query.unwrap_or_default();
    let search: Vec<_> = query.split('&').filter(|field| !field.starts_with("game=")).collect();
    let back = format!("?{}", search.join("&"));
    let page = tokio::task::spawn_blocking(move || server.respond(&request)).await;
    match page.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(page) => ([(header::CACHE_CONTROL, "no-cache")], page).into_response(),
        Err(error) => (StatusCode::NOT_FOUND, Html(problem_page(&format!("{error:#}"), &back)))
            .into_response(),
    }
}
