//! What each address leads to, and the public pages.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Path, Query, State},
    http::{HeaderValue, StatusCode, header},
    middleware::map_response,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use maud::html;
use saltern_formats::replay::Encoding;
use serde::Deserialize;

use super::{
    address::Page,
    api, front,
    game_page::GameView,
    layout::{self, Layout},
    pages::Pages,
    refusal::Answer,
    results,
    state::{Queue, Shared},
    studio,
};
use crate::{GameId, League};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A game's page brings its own policy for scripts.
const GAME_POLICY: &str = "frame-ancestors 'none'";

#[derive(Default, Deserialize)]
#[serde(default)]
struct PageQuery {
    /// The public key of the entrant whose games are listed.
    entrant: Option<String>,
    before: Option<GameId>,
    /// With `pass`, the seat whose private view of a game is wanted.
    seat: usize,
    pass: String,
    analysis: bool,
}

pub(super) fn router(shared: Arc<Shared>) -> Router {
    let file = |kind, text: String| get(([(header::CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(|state, query| page(state, Path(Page::Front.address()), query)))
        .route("/style.css", file("text/css; charset=utf-8", layout::style()))
        .route("/site.js", file("text/javascript; charset=utf-8", layout::SCRIPT.to_owned()))
        .route("/{page}", get(page))
        .route("/studio", get(Redirect::temporary("studio/")))
        .route("/studio/", get(|state| studio_file(state, Path("index.html".to_owned()))))
        .route("/studio/{*path}", get(studio_file))
        .route("/api/page", get(api::page))
        .route("/api/marks", get(api::marks))
        .route("/api/log/{game}", get(api::log))
        .route("/api/alias", post(api::alias))
        .route("/api/review", post(api::review))
        .route("/api/request", post(api::request))
        .route("/api/upload", post(api::upload))
        .layer(map_response(with_headers))
        .with_state(shared)
}

async fn with_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn page(
    State(shared): State<Arc<Shared>>,
    Path(name): Path<String>,
    Query(query): Query<PageQuery>,
) -> Answer {
    let page = Page::named(&name);
    let is_game = matches!(page, Some(Page::Game(_) | Page::Replay(_)));
    let queue = is_game.then_some(if query.analysis { Queue::Reviews } else { Queue::Games });
    let answer = move |league: &League, shared: &Shared| {
        let found = page.map(|page| respond(league, shared, &page, &query)).transpose()?;
        let words = if is_game {
            "This game is private, or its replay is no longer kept. Open a game of your own from \
             your page."
        } else {
            "There is no such page. An entrant's page moves when the alias changes."
        };
        let missing = || (StatusCode::NOT_FOUND, Html(Layout::served(league).not_found(words)));
        Ok(found.flatten().unwrap_or_else(|| missing().into_response()))
    };
    shared.with_league(queue, answer).await
}

fn respond(
    league: &League,
    shared: &Shared,
    page: &Page,
    query: &PageQuery,
) -> crate::Result<Option<Response>> {
    let (layout, memory) = (Layout::served(league), &shared.memory);
    let pages = || Pages::new(layout, Some(memory));
    let game = |id| {
        let seat = memory.is_pass(&query.pass, id, query.seat).then_some(query.seat);
        GameView::open(league, id, seat)
    };
    let html = match page {
        Page::Front => Some(league.snapshot(|| front::page(&pages()?))?),
        Page::Standings => Some(league.snapshot(|| results::standings(&pages()?))?),
        Page::Entrant(key) => league.snapshot(|| results::entrant(&pages()?, key))?,
        Page::Games => results::games(&pages()?, query.entrant.as_deref(), query.before)?,
        Page::Private => {
            let shell = html! { div #private { noscript { "This page needs JavaScript." } } };
            Some(layout.page(page, "Your page", &shell))
        }
        Page::Replay(id) => {
            let headers = [
                (header::CONTENT_TYPE, "application/octet-stream"),
                (header::CONTENT_DISPOSITION, "attachment"),
            ];
            let file = game(*id)?.map(|game| (headers, game.replay.to_bytes(Encoding::Zstd)));
            return Ok(file.map(IntoResponse::into_response));
        }
        Page::Game(id) => {
            let policy = [(header::CONTENT_SECURITY_POLICY, GAME_POLICY)];
            let script = [(header::CONTENT_TYPE, "text/javascript")];
            return Ok(game(*id)?.map(|game| match game.seat {
                Some(_) if query.analysis => (script, game.analysis_script()).into_response(),
                Some(seat) => {
                    let analysis = format!("{}&analysis=true", memory.game_query(*id, seat));
                    (policy, Html(game.private_page(layout, &analysis))).into_response()
                }
                None => (policy, Html(game.public_page(layout))).into_response(),
            }));
        }
    };
    Ok(html.map(|html| Html(html).into_response()))
}

async fn studio_file(State(shared): State<Arc<Shared>>, Path(path): Path<String>) -> Answer {
    shared.with_league(None, move |league, _| studio::file(league, &path)).await
}
