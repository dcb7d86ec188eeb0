//! Bots as child processes. Everything that depends on the operating system is in this module.
//!
//! One thread serves all the bots of a game through non-blocking pipes, so no bot can stall it.

mod family;
mod pipes;

use std::{fmt, io, time::Duration};

pub(crate) use family::Family;
pub use family::{stop_bots_on_signals, stop_bots_on_signals_then};
pub(crate) use pipes::{Process, exchange};

/// How long a child process may take, by the wall clock. `None` is no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// For its name.
    pub start: Option<Duration>,
    /// For a turn's commands, from when the turn has been sent.
    pub turn: Option<Duration>,
    /// For taking in a message.
    pub send: Option<Duration>,
}

impl Limits {
    /// No limits.
    pub const NONE: Self = Self { start: None, turn: None, send: None };

    /// The official limits with another for a turn. The rest grow with it, and never shrink.
    pub fn with_turn(turn: Duration) -> Self {
        let at_least = |seconds| Some(turn.max(Duration::from_secs(seconds)));
        Self { start: at_least(30), turn: Some(turn), send: at_least(2) }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::with_turn(Duration::from_secs(2))
    }
}

/// Why a bot gave no line. It displays in the official engine's words.
#[derive(Debug)]
pub(crate) enum Failure {
    SendTimeout(Duration),
    ReadTimeout(Duration),
    CannotSend(io::Error),
    OutputEnded,
    LineTooLong,
}

impl fmt::Display for Failure {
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
        }
    }
}
