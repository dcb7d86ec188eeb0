//! How a bot is run, and the one reader of the text that names a bot.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use saltern_bots::BuiltIn;
use saltern_referee::{Contestant, ShellCommand};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{SavedBot, Versions};
use crate::{Error, Result, require};

/// How a bot is run. It displays as a built-in bot's name, or as a command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Program {
    /// It plays in this process, with no text protocol and no time limit.
    BuiltIn(#[serde(with = "by_name")] BuiltIn),
    /// A shell command that speaks the official protocol, and runs among the user's own files.
    Command {
        /// What the shell is given.
        line: String,
        /// Where it runs. An empty path is the current folder.
        folder: PathBuf,
    },
    /// A shell command that runs in a fresh copy of its frozen files.
    Saved(SavedBot),
}

impl Program {
    /// Reads a built-in bot's `NAME` or `NAME@FILE`, or `saved:NAME`. Anything else is a shell
    /// command.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_in(text, Path::new(""))
    }

    /// As [`Self::parse`], with paths and commands that start from `folder`.
    pub fn parse_in(text: &str, folder: &Path) -> Result<Self> {
        require(!text.trim().is_empty(), "a bot's command is empty")?;
        if let Some(name) = text.strip_prefix("saved:") {
            return Versions::near(folder).program(name);
        }
        let Some((mut bot, file)) = BuiltIn::split(text) else {
            return Ok(Self::Command { line: text.to_owned(), folder: folder.to_owned() });
        };
        file.iter().try_for_each(|file| bot.load_from(folder, file)).map_err(Error::input)?;
        Ok(Self::BuiltIn(bot))
    }

    /// The built-in bot that `NAME` or `NAME@WEIGHTS` names, with these parameters.
    pub(super) fn built_in(text: &str, parameters: &BTreeMap<String, f64>) -> Result<BuiltIn> {
        let Self::BuiltIn(mut bot) = Self::parse(text)? else {
            return Err(Error::input(format!("there is no built-in bot `{text}`")));
        };
        for (key, &value) in parameters {
            bot.set(key, value).map_err(Error::input)?;
        }
        Ok(bot)
    }

    /// Whether it is a built-in bot, and so no process.
    pub fn is_built_in(&self) -> bool {
        matches!(self, Self::BuiltIn(_))
    }

    /// What to do about a failed start, if its command is a folder or a source file, or is not found.
    pub fn start_advice(&self) -> Option<String> {
        let Self::Command { line, folder } = self else { return None };
        super::advice::start_advice(line, &Path::new(".").join(folder))
    }

    /// Refuses weights that were not trained for games of each of these numbers of players.
    pub fn check_players(&self, counts: &[usize]) -> Result {
        let Self::BuiltIn(bot) = self else { return Ok(()) };
        counts.iter().try_for_each(|&count| bot.check_players(count)).map_err(Error::input)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BuiltIn(bot) => bot.name(),
            Self::Command { line, .. } => line,
            Self::Saved(bot) => &bot.command,
        })
    }
}

/// The bots of one game as the referee takes them. Dropping it removes their scratch copies.
pub struct Seating {
    /// By seat.
    pub contestants: Vec<Contestant>,
    _copies: Vec<TempDir>,
}

impl Seating {
    /// Makes a scratch copy of each saved bot.
    pub fn new<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Result<Self> {
        let (mut contestants, mut copies) = (Vec::new(), Vec::new());
        for program in programs {
            contestants.push(match program.clone() {
                Program::BuiltIn(bot) => {
                    Contestant::in_process(bot.name(), move |state, me| bot.start(state, me))
                }
                Program::Command { line, folder } => {
                    let folder = (!folder.as_os_str().is_empty()).then_some(folder);
                    Contestant::Command(ShellCommand { folder, ..ShellCommand::new(line) })
                }
                Program::Saved(bot) => {
                    let (command, copy) = bot.prepare()?;
                    copies.extend(copy);
                    Contestant::Command(command)
                }
            });
        }
        Ok(Self { contestants, _copies: copies })
    }
}

/// A built-in bot as `NAME` or `NAME@WEIGHTS`, and the values of its parameters.
pub(super) fn describe(bot: &BuiltIn) -> (String, BTreeMap<String, f64>) {
    let files: Vec<_> = bot.weights_files().iter().map(|file| file.to_string_lossy()).collect();
    let weights = (!files.is_empty()).then(|| format!("@{}", files.join(",")));
    let values = bot.parameters().iter().map(|parameter| (parameter.name.clone(), parameter.value));
    (format!("{}{}", bot.name(), weights.unwrap_or_default()), values.collect())
}

mod by_name {
    use saltern_bots::BuiltIn;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(bot: &BuiltIn, to: S) -> Result<S::Ok, S::Error> {
        super::describe(bot).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<BuiltIn, D::Error> {
        let (text, parameters) = <(String, _)>::deserialize(from)?;
        super::Program::built_in(&text, &parameters).map_err(de::Error::custom)
    }
}
