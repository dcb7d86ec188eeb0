//! Following a game while it is played.

use std::fmt;

use saltern_game::{Command, Game, PlayerId, State};
use saltern_kit::Thought;

/// Is told what happens in a game. `()` ignores everything.
pub trait Observer {
    /// A line of the official engine's log.
    fn log(&mut self, _line: LogLine<'_>) {}

    /// Why an in-process bot gave its commands for `turn`, if the options ask for thoughts.
    fn thoughts(&mut self, _seat: PlayerId, _turn: u32, _thoughts: &[Thought]) {}

    /// What a child process wrote to stderr until it answered `turn`, where 0 is its start, if the
    /// options ask for thoughts.
    fn stderr(&mut self, _seat: PlayerId, _turn: u32, _text: &str) {}

    /// May change the `commands` that a bot gave in `state`, before they are played.
    fn amend(&mut self, _state: &State, _seat: PlayerId, _commands: &mut Vec<Command>) {}

    /// The game after each turn.
    fn turn(&mut self, _game: &Game) {}

    /// Whether to break the game off before the coming turn.
    fn stops(&mut self, _game: &Game) -> bool {
        false
    }
}

impl Observer for () {}

/// How much a line of the log matters, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A player failed, or the map is unfair.
    Error,
    /// A player made a tolerated mistake, or is being stopped.
    Warn,
    /// The course of the game.
    Info,
    /// Every message to and from a bot.
    Debug,
}

/// A line of the log. It displays as the official engine prints it, which is always in colour.
#[derive(Clone, Copy, Debug)]
pub struct LogLine<'a> {
    /// How much it matters.
    pub level: Level,
    /// The turn, while the game runs.
    pub turn: Option<u32>,
    /// Whom it is about.
    pub player: Option<PlayerId>,
    /// What it says.
    pub text: fmt::Arguments<'a>,
}

impl fmt::Display for LogLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (colour, name) =
            [("1;31", "error"), ("1;33", "warn"), ("0;36", "info"), ("0", "debug")]
                [self.level as usize];
        write!(f, "[\x1b[{colour}m{name}\x1b[0m] ")?;
        self.turn.map_or(Ok(()), |turn| write!(f, "[{turn}] "))?;
        self.player.map_or(Ok(()), |player| write!(f, "[P{player}] "))?;
        f.write_fmt(self.text)
    }
}
