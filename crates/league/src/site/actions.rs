//! What entrants may do on the site, and how often.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use axum::http::StatusCode;

use super::{Answer, Denial, Shared};
use crate::{Account, Added, Entrant, EntrantId, Error, League, Time};

const HOUR: Duration = Duration::from_secs(3600);
const REVIEWS_PER_HOUR: u32 = 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Upload,
    Request,
    Review,
}

/// When each entrant did each thing in the last hour.
#[derive(Default)]
pub(super) struct RateLimits(Mutex<HashMap<(EntrantId, Action), Vec<Instant>>>);

impl RateLimits {
    /// Counts an action, or denies it if there have been too many.
    pub fn count(&self, league: &League, entrant: EntrantId, action: Action) -> Answer<()> {
        let (most, name) = match action {
            Action::Upload => (league.settings().site.uploads_per_hour, "uploads"),
            Action::Request => (league.settings().site.requests_per_hour, "requested games"),
            Action::Review => (REVIEWS_PER_HOUR, "reviews"),
        };
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let times = all.entry((entrant, action)).or_default();
        times.retain(|time| time.elapsed() < HOUR);
        if times.len() < most as usize {
            times.push(Instant::now());
            return Ok(());
        }
        let wait =
            times.first().map(|first| HOUR.saturating_sub(first.elapsed()).as_secs() / 60 + 1);
        let advice = wait.map(|wait| format!(" Try again in {wait} minutes.")).unwrap_or_default();
        Err(Denial(
            StatusCode::TOO_MANY_REQUESTS,
            format!("The limit on {name} is {most} an hour.{advice}"),
        ))
    }
}

fn forbidden(reason: impl Into<String>) -> Denial {
    Denial(StatusCode::FORBIDDEN, reason.into())
}

pub(super) fn entrant(holder: Account) -> Answer<Entrant> {
    match holder {
        Account::Student(entrant) => Ok(*entrant),
        Account::Teacher => Err(forbidden("That is for an entrant.")),
    }
}

pub(super) fn check_upload(league: &League, shared: &Shared, entrant: &Entrant) -> Answer<()> {
    if !shared.takes_uploads {
        return Err(forbidden(
            "This league has no sandbox, and takes no uploads. Give your bot to the teacher.",
        ));
    }
    league
        .hand_ins()
        .check_upload(entrant, Time::now(), 0)
        .map_err(|cause| forbidden(cause.to_string()))
}

pub(super) fn upload(
    league: &League,
    entrant: &Entrant,
    file: &str,
    bytes: Vec<u8>,
    arrived: Time,
) -> Answer<String> {
    let receipt = league.hand_ins().upload(entrant, file, bytes, arrived)?;
    match receipt.added {
        Added::New => Ok(format!("Version {} is in.", receipt.version)),
        Added::Unchanged => Ok(format!("That is the same as version {}.", receipt.version)),
        Added::Refused(reason) => {
            Err(Error::Input(format!("The file is refused: {reason}.")).into())
        }
    }
}

pub(super) fn request_game(
    league: &League,
    shared: &Shared,
    entrant: &Entrant,
    opponent: &str,
    size: Option<usize>,
) -> Answer<String> {
    if league.games().request(entrant, opponent, size.unwrap_or(0))? {
        shared.limits.count(league, entrant.id, Action::Request)?;
    }
    Ok("The game is next in line. It will be at the top of your games.".to_owned())
}
