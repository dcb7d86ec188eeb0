//! How a `saltern` command fails.

use std::fmt::Display;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// A failure and its exit status. `?` makes any error bad input.
#[derive(Debug)]
pub(crate) enum Failure {
    /// A check or a run failed: status 1.
    Run(anyhow::Error),
    /// Bad usage or input: status 2.
    Input(anyhow::Error),
    /// The command has explained it already, and this is the status.
    Reported(u8),
}

impl Failure {
    pub fn run(message: impl Display) -> Self {
        Self::Run(anyhow::anyhow!("{message:#}"))
    }

    pub fn input(message: impl Display) -> Self {
        Self::Input(anyhow::anyhow!("{message:#}"))
    }

    /// Prints the failure, and returns the exit status.
    pub fn report(self) -> u8 {
        let (status, error) = match self {
            Self::Run(error) => (1, error),
            Self::Input(error) => (2, error),
            Self::Reported(status) => return status,
        };
        // Our errors repeat their causes in their own words.
        let mut causes: Vec<String> = error.chain().map(ToString::to_string).collect();
        causes.dedup_by(|cause, before| before.contains(cause.as_str()));
        note!("error: {}", causes.join(": "));
        status
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Input(error.into())
    }
}
