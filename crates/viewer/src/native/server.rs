//! Serving a list to the browser on this machine, so that a game is packed only when it is opened.

use std::{
    hash::{BuildHasher, RandomState},
    io,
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

use super::{GameCollection, HttpServer};
use crate::{GameList, html::problem_page};

/// A server on 127.0.0.1 for the games of a [`GameCollection`].
pub struct ListServer {
    server: HttpServer,
    /// A random path, which keeps out other users of the machine and other sites in the browser.
    root: String,
    games: Games,
}

struct Games {
    title: String,
    collection: Box<dyn GameCollection>,
}

#[derive(Deserialize)]
struct Request {
    game: Option<String>,
    #[serde(default)]
    analysis: bool,
}

impl ListServer {
    /// Listens on `port`, or on a free port if it is 0.
    pub fn bind(title: String, collection: Box<dyn GameCollection>, port: u16) -> io::Result<Self> {
        let server = HttpServer::bind("127.0.0.1", port)?;
        // The standard library keys this hash with random bytes from the system.
        let root = format!("/{:016x}/", RandomState::new().hash_one(()));
        Ok(Self { server, root, games: Games { title, collection } })
    }

    /// The address of the list.
    pub fn address(&self) -> String {
        format!("http://{}{}", self.server.address(), self.root)
    }

    /// Serves until the process ends.
    pub fn run(self) -> io::Result<()> {
        let router = Router::new()
            .route(&self.root, get(answer))
            .fallback((StatusCode::NOT_FOUND, "Use the address that saltern printed."))
            .with_state(Arc::new(self.games));
        self.server.run(router, || None)
    }
}

impl Games {
    fn respond(&self, request: &Request, query: &str) -> anyhow::Result<Response> {
        let Some(id) = &request.game else {
            let list = GameList::new(&self.title, self.collection.list()?);
            return Ok(Html(list.to_html()).into_response());
        };
        let game = self.collection.load(id)?;
        Ok(if request.analysis {
            let script = game.bare_page().analysis_script();
            ([(header::CONTENT_TYPE, "text/javascript")], script).into_response()
        } else {
            let analysis = format!("?{query}&analysis=true");
            Html(game.listed_page(id).to_quick_html(&analysis)).into_response()
        })
    }
}

async fn answer(
    State(games): State<Arc<Games>>,
    Query(request): Query<Request>,
    RawQuery(query): RawQuery,
) -> Response {
    let query = query.unwrap_or_default();
    let search: Vec<_> = query.split('&').filter(|field| !field.starts_with("game=")).collect();
    let back = format!("?{}", search.join("&"));
    let page = tokio::task::spawn_blocking(move || games.respond(&request, &query)).await;
    match page.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(page) => ([(header::CACHE_CONTROL, "no-cache")], page).into_response(),
        Err(error) => (StatusCode::NOT_FOUND, Html(problem_page(&format!("{error:#}"), &back)))
            .into_response(),
    }
}
