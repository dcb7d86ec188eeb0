//! Why a run could not start or go on.

use std::{fmt::Display, path::Path};

use saltern_formats::output::OutputError;

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The recipe or the folder is at fault.
    #[error("{0}")]
    Input(String),
    /// A file could not be written.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// A weight is no longer a finite number.
    #[error("the training has diverged: try a lower `policy_rate` or `critic_rate`")]
    Diverged,
}

impl Error {
    pub(super) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub(super) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }
}

pub(super) fn require(holds: bool, demand: impl Display) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::input(demand)) }
}
