//! What can take a seat.

use std::{fmt, sync::Arc};

use saltern_game::{PlayerId, State};
use saltern_kit::Bot;

use crate::ShellCommand;

/// Makes the bot for one seat of one game, from the position of its first turn.
pub type StartBot = Arc<dyn Fn(&State, PlayerId) -> Box<dyn Bot> + Send + Sync>;

/// A bot that can be entered into any number of games. It displays as its name or its command.
#[derive(Clone)]
pub enum Contestant {
    /// A name, and a bot that plays in this process, with no text protocol and no time limit.
    InProcess(String, StartBot),
    /// A child process.
    Command(ShellCommand),
}

impl Contestant {
    /// A bot that plays in this process, and that `start` makes anew for each game.
    pub fn in_process(
        name: impl Into<String>,
        start: impl Fn(&State, PlayerId) -> Box<dyn Bot> + Send + Sync + 'static,
    ) -> Self {
        Self::InProcess(name.into(), Arc::new(start))
    }
}

impl fmt::Display for Contestant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InProcess(name, _) => name.fmt(f),
            Self::Command(command) => command.fmt(f),
        }
    }
}
