//! Arguments that several commands share.

use std::time::Duration;

use saltern_arena::Program;
use saltern_bots::BuiltIn;
use saltern_referee::Limits;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct LimitArguments {
    /// The time that a shell command has for each turn, not counting any wait for a core
    #[arg(long, value_name = "MS", default_value_t = 2000, value_parser = clap::value_parser!(u64).range(1..))]
    turn_timeout_ms: u64,
    /// Let shell commands take any time
    #[arg(long, conflicts_with = "turn_timeout_ms")]
    no_timeout: bool,
}

impl LimitArguments {
    pub fn limits(&self) -> Limits {
        if self.no_timeout {
            Limits::NONE
        } else {
            Limits::with_turn(Duration::from_millis(self.turn_timeout_ms)).excluding_load()
        }
    }
}

/// The built-in bot that `NAME` or `NAME@FILE` means.
pub(crate) fn built_in(text: &str) -> Outcome<BuiltIn> {
    match Program::parse(text)? {
        Program::BuiltIn(bot) => Ok(bot),
        _ => {
            Err(Failure::input(format!("there is no built-in bot `{text}`; {}", built_in_names())))
        }
    }
}

pub(crate) fn built_in_names() -> String {
    format!(
        "the built-in bots are {}",
        BuiltIn::all().map(|bot| bot.name()).collect::<Vec<_>>().join(", ")
    )
}
