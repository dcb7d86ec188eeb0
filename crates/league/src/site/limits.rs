//! How often a student may do the things that cost the league work.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use axum::http::StatusCode;

use super::{
    layout::count,
    refusal::{Answer, Refusal},
};
use crate::{EntrantId, League};

const HOUR: Duration = Duration::from_secs(3600);
const REVIEWS_PER_HOUR: u32 = 30;
const ALIASES_PER_HOUR: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Upload,
    Request,
    Review,
    Alias,
}

/// When each student did each thing in the last hour.
#[derive(Default)]
pub(super) struct RateLimits(Mutex<HashMap<(EntrantId, Action), Vec<Instant>>>);

impl RateLimits {
    /// Counts an action, or refuses it if there have been too many.
    pub fn count(&self, league: &League, student: EntrantId, action: Action) -> Answer<()> {
        let site = &league.settings().site;
        let (most, name) = match action {
            Action::Upload => (site.uploads_per_hour, "uploads"),
            Action::Request => (site.requests_per_hour, "requested games"),
            Action::Review => (REVIEWS_PER_HOUR, "reviews"),
            Action::Alias => (ALIASES_PER_HOUR, "changes of alias"),
        };
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let times = all.entry((student, action)).or_default();
        times.retain(|time| time.elapsed() < HOUR);
        if times.len() < most as usize {
            times.push(Instant::now());
            return Ok(());
        }
        let advice = times.first().map_or(String::new(), |first| {
            let minutes = HOUR.saturating_sub(first.elapsed()).as_secs() / 60 + 1;
            format!(" Try again in {}.", count(minutes, "minute"))
        });
        let reason = format!("The limit on {name} is {most} an hour.{advice}");
        Err(Refusal(StatusCode::TOO_MANY_REQUESTS, reason))
    }

    /// Takes back the latest count, for an action that turned out to do nothing.
    pub fn refund(&self, student: EntrantId, action: Action) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry((student, action)).or_default().pop();
    }
}
