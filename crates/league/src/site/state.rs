//! What all requests share, and how one gets at the league.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::{HeaderMap, StatusCode, header};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{
    limits::RateLimits,
    memory::Memory,
    refusal::{Answer, Refusal},
};
use crate::{Account, Entrant, Error, League, Result};

/// How many jobs of each [`Queue`] run at once.
const JOBS_PER_QUEUE: usize = 2;
const IDLE_CONNECTIONS: usize = 8;

pub(super) struct Shared {
    /// Holds the last settings that could be read.
    league: Mutex<League>,
    /// Connections between requests. An open one has its queries prepared and its pages in memory.
    idle: Mutex<Vec<League>>,
    queues: [Arc<Semaphore>; 3],
    pub limits: RateLimits,
    pub memory: Memory,
}

/// Long work waits its turn, so that it cannot hold up other pages or work of another kind.
#[derive(Clone, Copy)]
pub(super) enum Queue {
    Games,
    Reviews,
    Uploads,
}

impl Shared {
    pub fn new(league: League, takes_uploads: bool) -> Result<Self> {
        Ok(Self {
            league: Mutex::new(league),
            idle: Mutex::default(),
            queues: std::array::from_fn(|_| Arc::new(Semaphore::new(JOBS_PER_QUEUE))),
            limits: RateLimits::default(),
            memory: Memory::new(takes_uploads)?,
        })
    }

    /// The league, with what `league.toml` says now.
    pub fn reloaded(&self) -> MutexGuard<'_, League> {
        let mut league = self.league.lock().unwrap_or_else(PoisonError::into_inner);
        // A mistake in the file leaves the old settings, and the teacher's page shows it.
        let _ = league.reload();
        league
    }

    fn connect(&self) -> Result<League> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let latest = self.reloaded();
        idle.filter(|league| league.has_settings_of(&latest)).map_or_else(|| latest.reopen(), Ok)
    }

    /// Runs `work` on a thread that may wait for the database, after its turn in any `queue`.
    pub async fn with_league<T: Send + 'static>(
        self: &Arc<Self>,
        queue: Option<Queue>,
        work: impl FnOnce(&League, &Self) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let turn: Option<OwnedSemaphorePermit> = match queue {
            Some(queue) => self.queues[queue as usize].clone().acquire_owned().await.ok(),
            None => None,
        };
        let shared = Arc::clone(self);
        let task = tokio::task::spawn_blocking(move || {
            // The turn lasts as long as the work, even if the visitor leaves.
            let _turn = turn;
            let league = shared.connect()?;
            let answer = work(&league, &shared);
            let mut idle = shared.idle.lock().unwrap_or_else(PoisonError::into_inner);
            if idle.len() < IDLE_CONNECTIONS {
                idle.push(league);
            }
            answer
        });
        task.await.map_err(|panic| Error::Run(panic.to_string()))?
    }

    /// As [`Self::with_league`], for the account of the request's token.
    pub async fn for_account<T: Send + 'static>(
        self: &Arc<Self>,
        headers: &HeaderMap,
        queue: Option<Queue>,
        work: impl FnOnce(&League, &Self, Account) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let sent = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = sent.and_then(|text| text.strip_prefix("Bearer ")).unwrap_or("").to_owned();
        let unknown = "This link is not valid, or no longer. Ask the teacher for a new one.";
        self.with_league(queue, move |league, shared| match league.links().account(&token)? {
            Some(account) => work(league, shared, account),
            None => Err(Refusal(StatusCode::UNAUTHORIZED, unknown.to_owned())),
        })
        .await
    }

    /// As [`Self::for_account`], for what only a student may do.
    pub async fn for_student<T: Send + 'static>(
        self: &Arc<Self>,
        headers: &HeaderMap,
        queue: Option<Queue>,
        work: impl FnOnce(&League, &Self, &Entrant) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        self.for_account(headers, queue, |league, shared, account| match account {
            Account::Student(student) => work(league, shared, &student),
            Account::Teacher => Err(Refusal::forbidden("That is for a student.")),
        })
        .await
    }
}
