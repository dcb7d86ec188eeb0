//! `saltern bot`

use std::io::{stdin, stdout};

use crate::{failure::Outcome, options};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A built-in bot: NAME or NAME@PARAMETERS.toml
    bot: String,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    Ok(saltern_referee::serve(
        &options::built_in(&arguments.bot)?,
        stdin().lock(),
        stdout().lock(),
    )?)
}
