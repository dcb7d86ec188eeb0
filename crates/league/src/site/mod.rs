//! The site: its server, and what each address does.
//!
//! All pages lie side by side and link to each other relatively, so the site works under any prefix
//! of a proxy's, and as files. A private page is a public shell whose script sends the token in a
//! header. There are no cookies, so no other site can act for a visitor.

mod actions;
mod export;
mod layout;
mod private;
mod public;

use std::{
    io,
    net::{SocketAddr, TcpListener},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use actions::{Action, RateLimits};
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Path, Query, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::map_response,
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
pub use export::export_site;
use public::{Page, PublicPages};
use serde::Deserialize;
use tokio::sync::Semaphore;

use crate::{Account, Error, Isolation, League, Result, hand_in::MAX_PACKED_BYTES};

const UPLOAD_TIME: Duration = Duration::from_secs(300);
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A game's page brings its own policy for scripts.
const GAME_POLICY: &str = "frame-ancestors 'none'";

/// A league's site, which listens and does not yet answer.
pub struct Site {
    listener: TcpListener,
    shared: Arc<Shared>,
}

struct Shared {
    /// Holds the last settings that could be read.
    league: Mutex<League>,
    takes_uploads: bool,
    limits: RateLimits,
    /// Long work takes turns, so that it cannot hold up other pages. Games' pages, which anyone can
    /// ask for, have a queue apart from entrants' uploads and reviews.
    game_pages: Arc<Semaphore>,
    entrants_work: Arc<Semaphore>,
}

/// A status, and a sentence for the visitor.
struct Denial(StatusCode, String);
type Answer<T = Response> = Result<T, Denial>;

impl From<Error> for Denial {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(message) => Self(StatusCode::BAD_REQUEST, message),
            error => {
                let _ =
                    io::Write::write_all(&mut io::stderr(), format!("error: {error}\n").as_bytes());
                Self(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "The league has a fault. Tell the teacher.".into(),
                )
            }
        }
    }
}

impl IntoResponse for Denial {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

impl Site {
    /// The port unless another is asked for.
    pub const DEFAULT_PORT: u16 = crate::DEFAULT_PORT;

    /// Listens on `port`, or on a free one if it is 0. Only a league with a sandbox takes uploads.
    pub fn bind(league: &League, host: &str, port: u16, isolation: Isolation) -> Result<Self> {
        let failed = |cause| Error::Run(format!("cannot listen on {host}, port {port}: {cause}"));
        let listener = TcpListener::bind((host, port)).map_err(failed)?;
        listener.set_nonblocking(true)?;
        league.prepare()?;
        let shared = Arc::new(Shared {
            league: Mutex::new(league.reopen()?),
            takes_uploads: isolation == Isolation::Sandbox,
            limits: RateLimits::default(),
            game_pages: Arc::new(Semaphore::new(2)),
            entrants_work: Arc::new(Semaphore::new(2)),
        });
        let site = Self { listener, shared };
        league.links().set_address(&format!("http://{}", site.address()?))?;
        Ok(site)
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Answers until the process ends.
    pub fn run(self) -> io::Result<()> {
        let file = |kind, text: String| get(([(header::CONTENT_TYPE, kind)], text));
        let router = Router::new()
            .route("/", get(|state, query| page(state, Path("index.html".to_owned()), query)))
            .route("/style.css", file("text/css", layout::style()))
            .route("/private.js", file("text/javascript", include_str!("private.js").to_owned()))
            .route("/{page}", get(page))
            .route("/api/page", get(private_page))
            .route("/api/marks", get(marks))
            .route("/api/log/{game}", get(log))
            .route("/api/review", post(review))
            .route("/api/request", post(request))
            .route("/api/upload", post(upload))
            .layer(map_response(with_headers))
            .with_state(self.shared);
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_all().max_blocking_threads(16).build()?.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
        })
    }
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

impl Shared {
    /// Runs `work` on a thread that may wait for the database.
    async fn with_league<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&League, &Self) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let shared = Arc::clone(self);
        let task = tokio::task::spawn_blocking(move || {
            let mut first = shared.league.lock().unwrap_or_else(PoisonError::into_inner);
            let _ = first.reload();
            let league = first.reopen()?;
            drop(first);
            work(&league, &shared)
        });
        task.await.map_err(|panic| Error::Run(panic.to_string()))?
    }

    /// As [`Self::with_league`], for the holder of the request's token.
    async fn for_holder<T: Send + 'static>(
        self: &Arc<Self>,
        headers: &HeaderMap,
        work: impl FnOnce(&League, &Self, Account) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let sent = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = sent.and_then(|it| it.strip_prefix("Bearer ")).unwrap_or_default().to_owned();
        let unknown = "This link is not valid, or no longer. Ask the teacher for a new one.";
        self.with_league(move |league, shared| match league.links().account(&token)? {
            Some(holder) => work(league, shared, holder),
            None => Err(Denial(StatusCode::UNAUTHORIZED, unknown.to_owned())),
        })
        .await
    }
}

type Context = State<Arc<Shared>>;

#[derive(Deserialize)]
struct Parameters {
    entrant: Option<crate::EntrantId>,
    before: Option<crate::GameId>,
    size: Option<usize>,
    /// Of a house bot, or of an uploaded file.
    #[serde(default)]
    name: String,
}

async fn page(
    State(shared): Context,
    Path(name): Path<String>,
    Query(query): Query<Parameters>,
) -> Answer {
    let page = Page::named(&name, query.entrant, query.before);
    let is_game = matches!(page, Some(Page::Game(_)));
    let turn = if is_game { Some(shared.game_pages.clone().acquire_owned().await) } else { None };
    let answer = move |league: &League, _: &Shared| {
        // It lasts as long as the work, even if the visitor leaves.
        let _turn = turn;
        let pages = PublicPages::new(league, false)?;
        Ok(match page.map(|page| pages.render(page)).transpose()?.flatten() {
            Some(html) if is_game => {
                ([(header::CONTENT_SECURITY_POLICY, GAME_POLICY)], Html(html)).into_response()
            }
            Some(html) => Html(html).into_response(),
            None => (StatusCode::NOT_FOUND, Html(pages.missing(is_game))).into_response(),
        })
    };
    shared.with_league(answer).await
}

async fn private_page(State(shared): Context, headers: HeaderMap) -> Answer<Html<String>> {
    let answer = |league: &League, shared: &Shared, holder| {
        let pages = PublicPages::new(league, false)?;
        let markup = match holder {
            Account::Teacher => private::teacher_page(&pages),
            Account::Student(entrant) => {
                let closed = actions::check_upload(league, shared, &entrant).err().map(|it| it.1);
                private::entrant_page(&pages, &entrant, closed)
            }
        };
        Ok(Html(markup?.into_string()))
    };
    shared.for_holder(&headers, answer).await
}

async fn marks(State(shared): Context, headers: HeaderMap) -> Answer<Vec<u8>> {
    let answer = |league: &League, _: &Shared, holder| match holder {
        Account::Teacher => Ok(league.marks().csv(crate::Gradebook::Plain)?.bytes),
        Account::Student(_) => {
            Err(Denial(StatusCode::FORBIDDEN, "That is for the teacher.".into()))
        }
    };
    shared.for_holder(&headers, answer).await
}

async fn log(
    State(shared): Context,
    Path(game): Path<crate::GameId>,
    headers: HeaderMap,
) -> Answer<String> {
    let answer = move |league: &League, _: &Shared, holder| {
        let none = "There is no log of yours for this game. Logs hold warnings and stderr.";
        let id = actions::entrant(holder)?.id;
        let log = league.games().log(crate::Audience::Student(id), game, id)?.map(|log| log.text);
        log.ok_or(Denial(StatusCode::NOT_FOUND, none.to_owned()))
    };
    shared.for_holder(&headers, answer).await
}

async fn review(State(shared): Context, headers: HeaderMap) -> Answer<Html<String>> {
    let admit = |league: &League, shared: &Shared, holder| {
        let entrant = actions::entrant(holder)?;
        shared.limits.count(league, entrant.id, Action::Review).map(|()| entrant)
    };
    let entrant = shared.for_holder(&headers, admit).await?;
    let turn = shared.entrants_work.clone().acquire_owned().await;
    let answer = move |league: &League, _: &Shared| {
        let _turn = turn;
        Ok(Html(private::review(league, &entrant)?.into_string()))
    };
    shared.with_league(answer).await
}

async fn request(
    State(shared): Context,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> Answer<String> {
    let answer = move |league: &League, shared: &Shared, holder| {
        actions::request_game(league, shared, &actions::entrant(holder)?, &query.name, query.size)
    };
    shared.for_holder(&headers, answer).await
}

async fn upload(
    State(shared): Context,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
    body: Body,
) -> Answer<String> {
    // Nothing is read from one who may not upload.
    let admit = |league: &League, shared: &Shared, holder| {
        let entrant = actions::entrant(holder)?;
        actions::check_upload(league, shared, &entrant)?;
        shared.limits.count(league, entrant.id, Action::Upload)
    };
    shared.for_holder(&headers, admit).await?;
    let reading = to_bytes(body, MAX_PACKED_BYTES as usize);
    let bytes = match tokio::time::timeout(UPLOAD_TIME, reading).await {
        Ok(Ok(bytes)) => bytes,
        Ok(Err(_)) => {
            let complaint = "The file broke off, or is larger than the limit of 20 MiB.";
            return Err(Denial(StatusCode::PAYLOAD_TOO_LARGE, complaint.to_owned()));
        }
        Err(_) => {
            return Err(Denial(StatusCode::REQUEST_TIMEOUT, "The upload took too long.".into()));
        }
    };
    let arrived = crate::Time::now();
    let turn = shared.entrants_work.clone().acquire_owned().await;
    let answer = move |league: &League, _: &Shared, holder| {
        let _turn = turn;
        actions::upload(league, &actions::entrant(holder)?, &query.name, bytes.into(), arrived)
    };
    shared.for_holder(&headers, answer).await
}
