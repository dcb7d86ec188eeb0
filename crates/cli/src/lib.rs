//! The commands `saltern` and `halite`: parse, call, print.

#[macro_use]
mod output;

mod commands;
mod failure;
mod halite;
mod options;
mod runs;
mod starters;
mod thoughts;

use std::ffi::OsString;

use clap::Parser;
use saltern_arena::{Error, Executor};

/// Turns the address given to `--cluster` into an executor.
pub type Connect<'a> = &'a dyn Fn(&str) -> Result<Box<dyn Executor>, Error>;

/// The workbench for Halite III.
///
/// A BOT is a built-in name (see `saltern bots`), NAME@PARAMETERS.toml, or a shell command that
/// speaks the official protocol.
#[derive(Parser)]
#[command(name = "saltern", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs `saltern` with `arguments`, the program's name first, and returns its exit status.
pub fn saltern(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    saltern_with_cluster(arguments, &runs::no_cluster)
}

/// As [`saltern()`], with `connect` to serve `--cluster`.
pub fn saltern_with_cluster(
    arguments: impl IntoIterator<Item = OsString>,
    connect: Connect<'_>,
) -> u8 {
    match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command.run(connect).map_or_else(failure::Failure::report, |()| 0),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { 2 } else { 0 }
        }
    }
}

/// Runs `halite` with `arguments`, the program's name first, and returns its exit status.
pub fn halite(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    halite::run(arguments.into_iter().collect())
}
