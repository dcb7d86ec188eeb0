//! What entrants may do on the site, and how often.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use axum::http::StatusCode;

use super::{Answer, Denial, Shared};
use crate::{
    Added, Error, League,
    entrants::Repeat,
    hand_in::HandIn,
    links::Holder,
    settings::{now, show_time},
    store::Entrant,
};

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
pub(super) struct RateLimits(Mutex<HashMap<(i64, Action), Vec<Instant>>>);

impl RateLimits {
    /// Counts an action, or denies it if there have been too many.
    pub fn count(&self, league: &League, entrant: i64, action: Action) -> Answer<()> {
        let (most, name) = match action {
            Action::Upload => (league.settings.site.uploads_per_hour, "uploads"),
            Action::Request => (league.settings.site.requests_per_hour, "requested games"),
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

pub(super) fn entrant(holder: Holder) -> Answer<Entrant> {
    match holder {
        Holder::Entrant(entrant) => Ok(*entrant),
        Holder::Teacher => Err(forbidden("That is for an entrant.")),
    }
}

pub(super) fn check_upload(league: &League, shared: &Shared, entrant: &Entrant) -> Answer<()> {
    if !shared.takes_uploads {
        return Err(forbidden(
            "This league has no sandbox, and takes no uploads. Give your bot to the teacher.",
        ));
    }
    check_open(league, entrant, now(), 0)
}

fn check_open(league: &League, entrant: &Entrant, time: i64, bytes: usize) -> Answer<()> {
    let (closing, most) = (league.settings.closing_time(), league.settings.site.uploads_mib);
    if entrant.withdrawn {
        Err(forbidden("You are withdrawn from this league."))
    } else if time > closing {
        Err(forbidden(format!("Uploads closed at the deadline, {}.", show_time(closing))))
    } else if league.store.stored_bytes(entrant.id)? + bytes as u64 > u64::from(most) << 20 {
        Err(forbidden(format!(
            "Your versions together may take {most} MiB. Ask the teacher for more."
        )))
    } else {
        Ok(())
    }
}

pub(super) fn upload(
    league: &League,
    entrant: &Entrant,
    file: &str,
    bytes: Vec<u8>,
    arrived: i64,
) -> Answer<String> {
    check_open(league, entrant, arrived, bytes.len())?;
    let receipt =
        league.accept(&entrant.name, HandIn::from_file(file, bytes), Repeat::Skip, true)?;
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
    let settings = &league.settings;
    let version = entrant.active().ok_or(forbidden("You have no version that plays."))?;
    let house = league.store.entrant_named(opponent)?;
    let house = house.filter(|it| settings.house.iter().any(|house| house.bot == it.name));
    let house = house.and_then(|it| it.playing).ok_or(Error::input("That is no house bot."))?;
    let size = size.filter(|size| settings.games.sizes.contains(size));
    let size = size.ok_or(Error::input("That is not one of the league's sizes."))?;
    shared.limits.count(league, entrant.id, Action::Request)?;
    league.store.add_request(version.id, house.id, size)?;
    Ok("The game is next in line. It will be at the top of your games.".to_owned())
}
