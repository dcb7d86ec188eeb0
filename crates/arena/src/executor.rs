//! Who plays the games.

use std::{
    ops::ControlFlow,
    sync::{
        Condvar, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use crate::{Error, Job, Played, error::Result};

/// A source of games, which takes their results back.
pub trait Work: Send {
    /// A game and its ticket. `None` means no more until another result is in; if no game is out,
    /// the work is done.
    fn take(&mut self) -> Result<Option<(u64, Job)>>;

    /// Takes a result, in any order. `Break` ends the work, and the games still out are not wanted.
    fn finish(&mut self, ticket: u64, played: Played) -> Result<ControlFlow<()>>;
}

/// Plays games, here or elsewhere, as many at a time as it likes.
pub trait Executor {
    /// Calls [`Job::play`] on the games of `work` until it is done, or until the first error.
    fn execute(&mut self, work: &mut dyn Work) -> Result;
}

/// Plays on this machine, one game on each thread.
#[derive(Clone, Copy, Debug)]
pub struct Threads(usize);

impl Threads {
    /// `count` games at a time, or at least one.
    pub fn new(count: usize) -> Self {
        Self(count.max(1))
    }
}

impl Default for Threads {
    /// A game on each core.
    fn default() -> Self {
        Self(thread::available_parallelism().map_or(1, usize::from))
    }
}

impl Executor for Threads {
    /// Each thread hands in its own results, so a game is stored the moment it ends.
    fn execute(&mut self, work: &mut dyn Work) -> Result {
        let desk = Mutex::new(Desk { work, out: 0 });
        let crew = Crew { desk, changed: Condvar::new(), over: AtomicBool::new(false) };
        thread::scope(|scope| {
            let shift = Shift(&crew);
            let hire = |_| thread::Builder::new().spawn_scoped(scope, || Shift(&crew).work());
            let others = (1..self.0).map(hire).collect::<Result<Vec<_>, _>>();
            let others = others.map_err(|cause| Error::Run(format!("no new thread: {cause}")))?;
            let mine = shift.work();
            let outcomes = others.into_iter().map(|other| other.join());
            outcomes.fold(mine, |all, it| {
                all.and(it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }
}

struct Desk<'a> {
    work: &'a mut dyn Work,
    /// The games being played.
    out: usize,
}

struct Crew<'a> {
    desk: Mutex<Desk<'a>>,
    changed: Condvar,
    over: AtomicBool,
}

/// One thread's work. However it ends, even by a panic, it ends everyone's.
struct Shift<'a, 'b>(&'a Crew<'b>);

impl Shift<'_, '_> {
    fn work(self) -> Result {
        let Crew { desk, changed, over } = self.0;
        let lock = || desk.lock().unwrap_or_else(PoisonError::into_inner);
        let mut desk = lock();
        let outcome = loop {
            if over.load(Ordering::Relaxed) {
                break Ok(());
            }
            let (ticket, job) = match desk.work.take() {
                Ok(Some(taken)) => taken,
                Ok(None) if desk.out > 0 => {
                    desk = changed.wait(desk).unwrap_or_else(PoisonError::into_inner);
                    continue;
                }
                end => break end.map(drop),
            };
            desk.out += 1;
            drop(desk);
            let played = job.play_until(over);
            desk = lock();
            desk.out -= 1;
            if over.load(Ordering::Relaxed) {
                break Ok(());
            }
            match played.and_then(|played| desk.work.finish(ticket, played)) {
                Ok(ControlFlow::Continue(())) => changed.notify_all(),
                end => break end.map(drop),
            }
        };
        // Set while the desk is still held, so that nobody hands in a result after the end.
        over.store(true, Ordering::Relaxed);
        outcome
    }
}

impl Drop for Shift<'_, '_> {
    fn drop(&mut self) {
        let _desk = self.0.desk.lock();
        self.0.over.store(true, Ordering::Relaxed);
        self.0.changed.notify_all();
    }
}
