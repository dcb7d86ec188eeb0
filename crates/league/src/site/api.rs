//! What a private page asks of the server, with its token.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, to_bytes},
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode},
    response::{Html, IntoResponse},
};
use serde::Deserialize;

use super::{
    layout::Layout,
    limits::Action,
    pages::Pages,
    refusal::{Answer, Refusal},
    review::review_latest_games,
    state::{Queue, Shared},
    student::{self, StudentPages},
    teacher,
};
use crate::{
    Account, Added, Audience, Entrant, EntrantId, Error, GameId, Gradebook, League, Time,
    hand_in::MAX_PACKED_BYTES,
};

const UPLOAD_TIME: Duration = Duration::from_secs(300);

type Context = State<Arc<Shared>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Parameters {
    /// The student whom the teacher looks at.
    student: Option<EntrantId>,
    /// Asks for the page of this one game.
    game: Option<GameId>,
    /// Asks for the list of the games before this one.
    before: Option<GameId>,
    /// Asks for the page of the games behind the mark.
    explain: bool,
    size: usize,
    /// The name of a house bot, an uploaded file or a gradebook, or an alias.
    name: String,
}

/// Who is looking, and at which student. A student can only look at themselves.
fn subject(league: &League, account: Account, query: &Parameters) -> Answer<(Audience, Entrant)> {
    match account {
        Account::Student(student) => Ok((Audience::Student(student.id), *student)),
        Account::Teacher => {
            let student = query.student.map(|id| league.class().get(id)).transpose()?.flatten();
            Ok((Audience::Teacher, student.ok_or(Refusal::not_found("There is no such student."))?))
        }
    }
}

pub(super) async fn page(
    State(shared): Context,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> Answer<Html<String>> {
    let answer = move |league: &League, shared: &Shared, account| {
        let (layout, memory) = (Layout::served(league), &shared.memory);
        if matches!(account, Account::Teacher) && query.student.is_none() {
            return Ok(Html(league.snapshot(|| teacher::page(layout, memory))?.into_string()));
        }
        let (audience, student) = subject(league, account, &query)?;
        let markup = league.snapshot(|| {
            let pages = Pages::new(layout, Some(memory))?;
            let own = StudentPages { pages: &pages, memory, audience, student: &student };
            match (query.game, query.before) {
                (Some(game), _) => own.game(game),
                (None, Some(before)) => own.earlier_games(before).map(Some),
                (None, None) if query.explain => own.explanation(),
                (None, None) => own.home().map(Some),
            }
        })?;
        Ok(Html(markup.ok_or(Refusal::not_found("There is no such page of yours."))?.into_string()))
    };
    shared.for_account(&headers, None, answer).await
}

/// The CSV file. A header counts the students whom it leaves out, since they have no id there.
pub(super) async fn marks(
    State(shared): Context,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> Answer {
    let gradebook = match query.name.as_str() {
        "canvas" => Gradebook::Canvas,
        "moodle" => Gradebook::Moodle,
        _ => Gradebook::Plain,
    };
    let answer = move |league: &League, _: &Shared, account| match account {
        Account::Teacher => {
            let export = league.marks().csv(gradebook)?;
            Ok(([("saltern-left-out", export.without_id.len())], export.bytes).into_response())
        }
        Account::Student(_) => Err(Refusal::forbidden("That is for the teacher.")),
    };
    shared.for_account(&headers, None, answer).await
}

pub(super) async fn log(
    State(shared): Context,
    Path(game): Path<GameId>,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> Answer<String> {
    let answer = move |league: &League, _: &Shared, account| {
        let (audience, student) = subject(league, account, &query)?;
        let log = league.games().log(audience, game, student.id)?;
        let log = log.ok_or(Refusal::not_found("There is no log of yours for this game."))?;
        Ok(log.error.map_or(String::new(), |error| error + "\n\n") + &log.text)
    };
    shared.for_account(&headers, None, answer).await
}

pub(super) async fn alias(
    State(shared): Context,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> Answer<&'static str> {
    let answer = move |league: &League, shared: &Shared, student: &Entrant| {
        shared.limits.count(league, student.id, Action::Alias)?;
        league.class().choose_alias(student.id, &query.name)?;
        Ok("Your alias is changed.")
    };
    shared.for_student(&headers, None, answer).await
}

pub(super) async fn review(State(shared): Context, headers: HeaderMap) -> Answer<Html<String>> {
    // Only a request that is admitted takes a place in the queue.
    let admit = |league: &League, shared: &Shared, student: &Entrant| {
        shared.limits.count(league, student.id, Action::Review)
    };
    shared.for_student(&headers, None, admit).await?;
    let answer = |league: &League, shared: &Shared, student: &Entrant| {
        let review = review_latest_games(league, &shared.memory, student)?;
        let html = Html(review.html.0.clone());
        shared.memory.keep_review(student.id, review);
        Ok(html)
    };
    shared.for_student(&headers, Some(Queue::Reviews), answer).await
}

pub(super) async fn request(
    State(shared): Context,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> Answer<&'static str> {
    let answer = move |league: &League, shared: &Shared, student: &Entrant| {
        shared.limits.count(league, student.id, Action::Request)?;
        let is_added = league.games().request(student, &query.name, query.size);
        if !matches!(is_added, Ok(true)) {
            shared.limits.refund(student.id, Action::Request);
        }
        Ok(if is_added? { "The game is next in line." } else { "That game is in line already." })
    };
    shared.for_student(&headers, None, answer).await
}

pub(super) async fn upload(
    State(shared): Context,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
    body: Body,
) -> Answer<String> {
    // The body is read only from one who may upload.
    let admit = |league: &League, shared: &Shared, student: &Entrant| {
        if let Some(reason) = student::why_no_uploads(league, &shared.memory, student)? {
            return Err(Refusal::forbidden(reason));
        }
        shared.limits.count(league, student.id, Action::Upload)
    };
    shared.for_student(&headers, None, admit).await?;
    let reading = tokio::time::timeout(UPLOAD_TIME, to_bytes(body, MAX_PACKED_BYTES as usize));
    let too_slow = |_| Refusal(StatusCode::REQUEST_TIMEOUT, "The upload took too long.".into());
    let bytes = reading.await.map_err(too_slow)?.map_err(|_| {
        let complaint = "The file broke off, or is larger than the limit of 20 MiB.";
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, complaint.to_owned())
    })?;
    // The wait in the queue does not count against the deadline.
    let arrived = Time::now();
    let answer = move |league: &League, _: &Shared, student: &Entrant| {
        league.hand_ins().check_upload(student, arrived, bytes.len())?;
        let receipt = league.hand_ins().upload(student, &query.name, bytes.into(), arrived)?;
        match receipt.added {
            Added::New => Ok(format!("Version {} is in.", receipt.version)),
            Added::Unchanged => Ok(format!("That is the same as version {}.", receipt.version)),
            Added::Refused(reason) => {
                Err(Error::Input(format!("The file is refused: {reason}")).into())
            }
        }
    };
    shared.for_student(&headers, Some(Queue::Uploads), answer).await
}
