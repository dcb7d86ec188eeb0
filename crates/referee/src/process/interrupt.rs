//! Ctrl-C, put off until the program has stopped its bots and closed its files.

use std::{
    io,
    sync::{
        Mutex, OnceLock, PoisonError,
        atomic::{AtomicI32, AtomicU64, AtomicUsize, Ordering::SeqCst},
    },
    time::Instant,
};

use super::system;

/// `timeout` and other launchers pass on a signal that their child has also had, so a repeat within
/// this time is not the user's second Ctrl-C.
const REPEAT_MS: u64 = 1000;

static GUARDS: AtomicUsize = AtomicUsize::new(0);
/// The signal that was put off, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
/// When it came, counted from `EPOCH`.
static SIGNAL_MS: AtomicU64 = AtomicU64::new(u64::MAX);
static EPOCH: OnceLock<Instant> = OnceLock::new();

/// Puts off Ctrl-C. If one came, dropping the last guard ends the process as it would have.
#[derive(Debug)]
#[must_use = "Ctrl-C is put off only until the guard is dropped"]
pub struct InterruptGuard(());

/// Until the guard is dropped, Ctrl-C, SIGTERM and SIGHUP only set [`is_interrupted`] and make every
/// game return [`PlayError::Interrupted`](crate::PlayError::Interrupted). A second one ends the
/// process at once. A signal that the process was told to ignore stays ignored.
///
/// This is for a program's commands, not for a library. Bots die with the process without it too.
pub fn defer_interrupts() -> io::Result<InterruptGuard> {
    static INSTALLED: Mutex<bool> = Mutex::new(false);
    let mut installed = INSTALLED.lock().unwrap_or_else(PoisonError::into_inner);
    if !*installed {
        EPOCH.get_or_init(Instant::now);
        system::catch_interrupts(on_signal)?;
        *installed = true;
    }
    GUARDS.fetch_add(1, SeqCst);
    Ok(InterruptGuard(()))
}

/// Whether an interrupt has been put off, so that work should stop.
pub fn is_interrupted() -> bool {
    SIGNAL.load(SeqCst) != 0
}

/// It runs as a signal handler, so it may neither lock nor allocate.
fn on_signal(signal: i32) {
    let now = EPOCH.get().map_or(0, |epoch| epoch.elapsed().as_millis() as u64);
    let first = SIGNAL_MS.fetch_min(now, SeqCst);
    SIGNAL.store(signal, SeqCst);
    if GUARDS.load(SeqCst) == 0 || now.saturating_sub(first) > REPEAT_MS {
        system::end_by(signal);
    }
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        if GUARDS.fetch_sub(1, SeqCst) == 1 && is_interrupted() {
            system::end_by(SIGNAL.load(SeqCst));
        }
    }
}
