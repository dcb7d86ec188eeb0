//! Bots as child processes. Everything that depends on the operating system is in this module.
//!
//! `unix` and `windows` have the same items: a `Launcher` that starts a game's bots, a `Child` with
//! non-blocking pipes that dies with all its descendants, `wait`, and the handling of Ctrl-C. A
//! sandbox is a [`Wrapper`] around a command. The rest is the same on every system.

mod clock;
mod command;
mod exchange;
mod interrupt;
mod run;
mod sandbox;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{fmt, io, sync::RwLock, time::Duration};

pub use clock::{Clock, Limits};
pub use command::{Monitor, ShellCommand, Wrapper};
pub(crate) use exchange::{Process, exchange};
pub use interrupt::{InterruptGuard, defer_interrupts, is_interrupted};
pub use run::{Exit, run_command};
pub use sandbox::Sandbox;
pub(crate) use system::Launcher;
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

/// The most that is read from a pipe at once.
const CHUNK: usize = 1 << 16;

/// Shared by the threads that are starting a process.
static STARTING: RwLock<()> = RwLock::new(());

/// Call this after writing a program and before running it. A child that another thread is starting
/// holds our open files until its `exec`, and Unix refuses to run a file that is open for writing.
pub fn wait_for_starting_processes() {
    drop(STARTING.write());
}

/// Which of a bot's pipes to wait for, or which are ready.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Pipes {
    stdin: bool,
    stdout: bool,
    stderr: bool,
}

/// Why a bot gave no line. It displays in the official engine's words, where it has any.
#[derive(Debug)]
pub(crate) enum ProcessFailure {
    SendTimeout(Duration),
    ReadTimeout(Duration),
    CannotSend(io::Error),
    OutputEnded,
    LineTooLong,
    OverLimit(String),
}

impl fmt::Display for ProcessFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const BROKEN: &str = "communication error with bot";
        match self {
            Self::SendTimeout(limit) => {
                write!(f, "timed out after {} ms (when sending string)", limit.as_millis())
            }
            Self::ReadTimeout(limit) => {
                write!(f, "timed out after {} ms (when reading string)", limit.as_millis())
            }
            Self::CannotSend(cause) => {
                let errno = cause.raw_os_error().unwrap_or(0);
                write!(f, "{BROKEN}: could not send string, errno was: {errno} ({})", cause.kind())
            }
            Self::OutputEnded => write!(f, "{BROKEN}: read failed, errno was: 0 (Success)"),
            Self::LineTooLong => write!(f, "{BROKEN}: a line is longer than the limit of 1 MiB"),
            Self::OverLimit(reason) => f.write_str(reason),
        }
    }
}
