//! A bot as users name it: built in, or a command.

use std::{fmt, path::Path};

use saltern_bots::{BuiltIn, ParameterError};
use saltern_referee::{Contestant, ShellCommand};

/// A bot that can be entered into any number of games.
#[derive(Clone, Debug)]
pub enum Entrant {
    /// It plays in this process, with no text protocol and no time limit.
    BuiltIn(BuiltIn),
    /// A shell command that speaks the official protocol.
    Command(ShellCommand),
}

impl Entrant {
    /// Reads a built-in bot's `NAME` or `NAME@PARAMETERS.toml`. Anything else is a shell command.
    pub fn parse(text: &str) -> Result<Self, ParameterError> {
        let (name, file) =
            text.split_once('@').map_or((text, None), |(name, file)| (name, Some(file)));
        let Some(mut bot) = BuiltIn::named(name) else {
            return Ok(Self::Command(ShellCommand::new(text)));
        };
        if let Some(file) = file {
            bot.load(Path::new(file))?;
        }
        Ok(Self::BuiltIn(bot))
    }

    /// What to do about a failed start, if its command is a folder or a source file, or is not found.
    pub fn start_advice(&self) -> Option<String> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Command(command) => super::advice::start_advice(command),
        }
    }

    /// Refuses a game of this many players if it has weights that were not trained for one.
    pub fn check_players(&self, players: usize) -> Result<(), ParameterError> {
        if let Self::BuiltIn(bot) = self { bot.check_players(players) } else { Ok(()) }
    }

    /// The bot as the referee takes it.
    pub fn contestant(&self) -> Contestant {
        match self.clone() {
            Self::BuiltIn(bot) => {
                Contestant::in_process(bot.name(), move |state, me| bot.start(state, me))
            }
            Self::Command(command) => Contestant::Command(command),
        }
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BuiltIn(bot) => bot.name(),
            Self::Command(command) => &command.line,
        })
    }
}
