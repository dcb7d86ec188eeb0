//! The threads that build versions. Any number of commands may build at once.

use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use saltern_arena::{Error, Result};
use saltern_referee::is_interrupted;

use crate::{
    builder::Isolation,
    builds::Builds,
    context::Context,
    events::{LeagueEvent, Listener},
    ids::VersionId,
    store::{Status, Version},
};

/// How long a version rests after the league's machine has failed to build it.
const RETRY: Duration = Duration::from_secs(120);

pub(crate) struct Queue<'a> {
    isolation: Isolation,
    listener: Listener<'a>,
    /// When the machine last failed to build each version.
    failed: Mutex<HashMap<VersionId, Instant>>,
    /// The error that has stopped a thread.
    stopped: Mutex<Option<Error>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl<'a> Queue<'a> {
    pub fn new(isolation: Isolation, listener: Listener<'a>) -> Self {
        Self { isolation, listener, failed: Mutex::default(), stopped: Mutex::default() }
    }

    /// Tries all that needs a build once. It waits for builds that another process has begun.
    pub fn build_all(&self, context: &Context) -> Result {
        let is_done = |context: &Context| Ok(self.due(context, Duration::MAX)?.is_empty());
        if is_done(context)? {
            return Ok(());
        }
        self.with_threads(context, Duration::MAX, &is_done, || Ok(()))
    }

    /// Runs `work`, and meanwhile builds what is handed in.
    pub fn build_during(&self, context: &Context, work: impl FnOnce() -> Result) -> Result {
        let is_over = AtomicBool::new(false);
        self.with_threads(context, RETRY, &|_| Ok(is_over.load(Ordering::Relaxed)), || {
            let _stop_threads = SetOnDrop(&is_over);
            work()
        })
    }

    /// Fails if a thread has stopped.
    pub fn check(&self) -> Result {
        lock(&self.stopped).clone().map_or(Ok(()), Err)
    }

    fn with_threads(
        &self,
        context: &Context,
        retry: Duration,
        is_done: &(dyn Fn(&Context) -> Result<bool> + Sync),
        work: impl FnOnce() -> Result,
    ) -> Result {
        // Two at least, so that one hanging build does not hold up the rest.
        let count = thread::available_parallelism().map_or(2, usize::from).clamp(2, 8);
        let contexts = (0..count).map(|_| context.reopen()).collect::<Result<Vec<_>>>()?;
        let build = |mut context: Context| {
            while !is_done(&context)? {
                let _ = context.reload();
                if is_interrupted() {
                    return Err(Error::Interrupted);
                } else if !self.build_next(&context, retry)? && !is_done(&context)? {
                    // Together they look for work eight times a second.
                    thread::park_timeout(Duration::from_millis(125 * count as u64));
                }
            }
            Ok(())
        };
        let note = |error: &Error| *lock(&self.stopped) = Some(error.clone());
        thread::scope(|scope| {
            let spawn = |context| scope.spawn(|| build(context).inspect_err(note));
            let threads: Vec<_> = contexts.into_iter().map(spawn).collect();
            let outcome = work();
            threads.iter().for_each(|thread| thread.thread().unpark());
            threads.into_iter().fold(outcome, |all, thread| {
                all.and(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }

    fn is_due(&self, version: VersionId, retry: Duration) -> bool {
        lock(&self.failed).get(&version).is_none_or(|time| time.elapsed() >= retry)
    }

    fn due(&self, context: &Context, retry: Duration) -> Result<Vec<Version>> {
        let mut versions = Builds::new(context, self.isolation).unbuilt()?;
        versions.retain(|version| self.is_due(version.id, retry));
        Ok(versions)
    }

    /// Builds one version whose entrant has no build under way, and says whether there was one.
    fn build_next(&self, context: &Context, retry: Duration) -> Result<bool> {
        let builds = Builds::new(context, self.isolation);
        for candidate in self.due(context, retry)? {
            fs::create_dir_all(&builds.builder.store)?;
            let file =
                File::create(builds.builder.store.join(format!("{}.lock", candidate.entrant)))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                taken => taken.map_err(std::io::Error::from)?,
            }
            let before = context.store.version(candidate.id)?.under(&context.settings.build_rules);
            if !builds.needs_build(&before) || !self.is_due(before.id, retry) {
                continue;
            }
            let version = builds.build(before.clone())?;
            let mut is_news = before.status == Status::Waiting || !before.league_error.is_empty();
            // A bot that cannot play even after its build must not be built without end.
            if builds.needs_build(&version) {
                let is_first = lock(&self.failed).insert(version.id, Instant::now()).is_none();
                is_news = is_first || before.league_error != version.league_error;
            }
            if let Some(student) = context.store.entrant(version.entrant)?.filter(|_| is_news) {
                (self.listener)(LeagueEvent::Built(&student.name_and_id(), &version));
            }
            return Ok(true);
        }
        Ok(false)
    }
}
