//! Who plays the games.

use std::{
    ops::ControlFlow,
    sync::{
        Condvar, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use crate::{Error, GameResult, Job, error::Result};

/// A source of games, which takes their results back.
pub trait Work: Send {
    /// A game and its ticket. `None` means no more until another result is in; if no game is out,
    /// the work is done.
    fn take(&mut self) -> Result<Option<(u64, Job)>>;

    /// Takes a result, in any order. `Break` ends the work, and the games still out are not wanted.
    fn finish(&mut self, ticket: u64, played: GameResult) -> Result<ControlFlow<()>>;
}

/// Plays games, here or elsewhere, as many at a time as it likes.
pub trait Executor {
    /// Calls [`Job::play`] on the games of `work` until it is done, or until the first error.
    fn execute(&mut self, work: &mut dyn Work) -> Result;
}

/// Plays on this machine, one game on each thread.
#[derive(Clone, Copy, Debug)]
pub struct Threads {
    slots: usize,
    /// The slots that a game takes.
    cost: fn(&Job) -> usize,
}

impl Threads {
    /// `count` games at a time, or at least one.
    pub fn new(count: usize) -> Self {
        Self { slots: count.max(1), cost: |_| 1 }
    }

    /// As many games as leave one of the `cores` for each bot that is a process, or at least one.
    pub fn for_cores(cores: usize) -> Self {
        Self { slots: cores.max(1), cost: |job| job.processes().max(1) }
    }
}

impl Default for Threads {
    /// [`Self::for_cores`], with this machine's.
    fn default() -> Self {
        Self::for_cores(thread::available_parallelism().map_or(1, usize::from))
    }
}

impl Executor for Threads {
    /// Each thread hands in its own results, so a game is stored the moment it ends.
    fn execute(&mut self, work: &mut dyn Work) -> Result {
        let pool = ThreadPool {
            threads: *self,
            queue: Mutex::new(WorkQueue { work, next: None, busy_slots: 0 }),
            changed: Condvar::new(),
            over: AtomicBool::new(false),
        };
        thread::scope(|scope| {
            let worker = Worker(&pool);
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || Worker(&pool).work());
            let others = (1..self.slots).map(spawn).collect::<Result<Vec<_>, _>>();
            let others = others.map_err(|cause| Error::Run(format!("no new thread: {cause}")))?;
            let mine = worker.work();
            let outcomes = others.into_iter().map(|other| other.join());
            outcomes.fold(mine, |all, joined| {
                all.and(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }
}

struct WorkQueue<'a> {
    work: &'a mut dyn Work,
    /// A game that waits for slots.
    next: Option<(u64, Job)>,
    busy_slots: usize,
}

impl WorkQueue<'_> {
    /// The next game and the slots that it takes, unless it must wait or there is none.
    fn take(&mut self, Threads { slots, cost }: Threads) -> Result<Option<(u64, Job, usize)>> {
        if self.next.is_none() {
            self.next = self.work.take()?;
        }
        let cost = self.next.as_ref().map_or(0, |(_, job)| cost(job).min(slots));
        let taken = self.next.take_if(|_| self.busy_slots + cost <= slots);
        self.busy_slots += if taken.is_some() { cost } else { 0 };
        Ok(taken.map(|(ticket, job)| (ticket, job, cost)))
    }
}

struct ThreadPool<'a> {
    threads: Threads,
    queue: Mutex<WorkQueue<'a>>,
    changed: Condvar,
    over: AtomicBool,
}

/// One thread. However it ends, even by a panic, it ends all the others.
struct Worker<'a, 'b>(&'a ThreadPool<'b>);

impl Worker<'_, '_> {
    fn work(self) -> Result {
        let ThreadPool { threads, queue, changed, over } = self.0;
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let mut queue = lock();
        let outcome = loop {
            if over.load(Ordering::Relaxed) {
                break Ok(());
            }
            let (ticket, job, cost) = match queue.take(*threads) {
                Ok(Some(taken)) => taken,
                Ok(None) if queue.busy_slots > 0 => {
                    queue = changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                    continue;
                }
                end => break end.map(drop),
            };
            drop(queue);
            let played = job.play_until(over);
            queue = lock();
            queue.busy_slots -= cost;
            if over.load(Ordering::Relaxed) {
                break Ok(());
            }
            match played.and_then(|played| queue.work.finish(ticket, played)) {
                Ok(ControlFlow::Continue(())) => changed.notify_all(),
                end => break end.map(drop),
            }
        };
        // Set while the queue is still locked, so that nobody hands in a result after the end.
        over.store(true, Ordering::Relaxed);
        outcome
    }
}

impl Drop for Worker<'_, '_> {
    fn drop(&mut self) {
        let _queue = self.0.queue.lock();
        self.0.over.store(true, Ordering::Relaxed);
        self.0.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{NamedBot, Program};

    struct Endless(Job);

    impl Work for Endless {
        fn take(&mut self) -> Result<Option<(u64, Job)>> {
            Ok(Some((0, self.0.clone())))
        }

        fn finish(&mut self, _: u64, _: GameResult) -> Result<ControlFlow<()>> {
            unreachable!()
        }
    }

    #[test]
    fn by_default_each_process_gets_a_core() {
        for (threads, bots, games) in [
            (Threads::for_cores(8), "idle idle idle idle", 8),
            (Threads::for_cores(8), "./a idle", 8),
            (Threads::for_cores(8), "./a ./b", 4),
            (Threads::for_cores(8), "./a ./b ./c idle", 2),
            (Threads::for_cores(2), "./a ./b ./c ./d", 1),
            (Threads::new(8), "./a ./b", 8),
        ] {
            let player = |bot| Arc::new(NamedBot::new(bot, Program::parse(bot).unwrap()));
            let job = Job::new(bots.split(' ').map(player).collect(), 8, 1, Arc::default());
            let mut queue = WorkQueue { work: &mut Endless(job), next: None, busy_slots: 0 };
            assert_eq!(
                std::iter::from_fn(|| queue.take(threads).unwrap()).count(),
                games,
                "{bots}"
            );
        }
    }
}
