//! Why a run could not begin or go on.

use std::{fmt::Display, io, path::Path};

/// Why a run or a league could not go on. A bot's failure in a game or a build is no such reason.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A setting or a file is at fault.
    #[error("{0}")]
    Input(String),
    /// A bot could not start, or the system failed.
    #[error("{0}")]
    Run(String),
    /// The user asked for the end, as with Ctrl-C.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// A setting is at fault.
    pub fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    /// A file that the user named is at fault.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    /// The system failed to write a file.
    pub fn writing(path: &Path, cause: impl Display) -> Self {
        Self::Run(format!("cannot write {}: {cause}", path.display()))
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

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Run(format!("the database failed: {cause}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::Run(format!("a stored value is damaged: {cause}"))
    }
}

/// The result of anything that a run does.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Refuses input, with `complaint`, unless `condition` holds.
pub fn require(condition: bool, complaint: impl Display) -> Result {
    if condition { Ok(()) } else { Err(Error::input(complaint)) }
}
