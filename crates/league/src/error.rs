//! Why a league's command could not be done.

use std::{fmt::Display, io, path::Path};

/// Why a league's command could not be done. A hand-in's failure is no such reason.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A setting, a name or a file is at fault.
    #[error("{0}")]
    Input(String),
    /// The system failed.
    #[error("{0}")]
    Run(String),
    /// Ctrl-C was pressed.
    #[error("interrupted")]
    Interrupted,
}

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Run(format!("league.db: {cause}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::Run(format!("league.db: {cause}"))
    }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::Interrupted => Self::Interrupted,
            _ => Self::Run(cause.to_string()),
        }
    }
}

impl From<saltern_arena::Error> for Error {
    fn from(error: saltern_arena::Error) -> Self {
        match error {
            saltern_arena::Error::Input(message) => Self::Input(message),
            saltern_arena::Error::Interrupted => Self::Interrupted,
            other => Self::Run(other.to_string()),
        }
    }
}

/// Refuses input, with `complaint`, unless `condition` holds.
pub(crate) fn require(condition: bool, complaint: impl Display) -> Result {
    if condition { Ok(()) } else { Err(Error::input(complaint)) }
}
