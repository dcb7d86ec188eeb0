//! The bots of a run: how they are named, sent elsewhere and recognised later.

mod identity;
pub mod placeholders;
mod roster;

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use identity::Identity;
use saltern_bots::BuiltIn;
use saltern_referee::ShellCommand;
use serde::{Deserialize, Serialize};

use crate::{
    Entrant, Error,
    error::{Result, require},
};

/// A bot that is entered into a run.
#[derive(Clone, Debug)]
pub struct Contender {
    /// Its name, and how it is run.
    pub player: Player,
    /// Files and folders that belong to it, beyond those in its command.
    files: Vec<PathBuf>,
    parameter_file: Option<PathBuf>,
}

impl Contender {
    /// Reads `NAME`, `NAME@PARAMETERS.toml` or a shell command. The text is also its name.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_in(text, Path::new(""))
    }

    /// The bots of a roster file.
    pub fn roster(path: &Path) -> Result<Vec<Self>> {
        roster::read(path)
    }

    /// Gives it another name in results.
    pub fn rename(&mut self, name: &str) {
        name.clone_into(&mut self.player.name);
    }

    /// The file in `NAME@FILE`.
    pub fn parameter_file(&self) -> Option<&Path> {
        self.parameter_file.as_deref()
    }

    /// As [`Self::parse`], with paths and commands starting from `folder`.
    fn parse_in(text: &str, folder: &Path) -> Result<Self> {
        require(!text.trim().is_empty(), "a bot's command is empty")?;
        let built_in =
            text.split_once('@').and_then(|(name, it)| Some((BuiltIn::named(name)?, it)));
        let parameter_file = built_in.as_ref().map(|(_, file)| folder.join(file));
        let mut entrant = match built_in {
            Some((mut bot, file)) => bot.load(&folder.join(file)).map(|()| Entrant::BuiltIn(bot)),
            None => Entrant::parse(text),
        }
        .map_err(Error::input)?;
        if let Entrant::Command(command) = &mut entrant
            && !folder.as_os_str().is_empty()
        {
            let folder = Path::new(".").join(folder);
            let folder = folder.to_str().and_then(|folder| shlex::try_quote(folder).ok());
            let folder = folder.ok_or(Error::input("the name of the bot's folder is not UTF-8"))?;
            command.line = format!("cd {folder} && {command}");
        }
        Ok(Self {
            player: Player { name: text.to_owned(), entrant },
            files: Vec::new(),
            parameter_file,
        })
    }

    /// What it is recognised by in a database.
    pub fn identity(&self) -> Result<Identity> {
        Identity::of(&self.player, &self.files)
    }
}

/// Numbers the repeats of a name: `random`, `random #2`.
pub fn tell_apart(bots: &mut [Contender]) {
    let mut taken = HashSet::new();
    for Contender { player: Player { name, .. }, .. } in bots {
        let stem = name.clone();
        let mut repeat = 1;
        while !taken.insert(name.clone()) {
            repeat += 1;
            *name = format!("{stem} #{repeat}");
        }
    }
}

/// The bots as a [`Job`](crate::Job) holds them.
pub fn players(bots: &[Contender]) -> Vec<Arc<Player>> {
    bots.iter().map(|bot| Arc::new(bot.player.clone())).collect()
}

/// A named [`Entrant`] that can be serialised.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Description", try_from = "Description")]
pub struct Player {
    /// Its name in results.
    pub name: String,
    /// How it is run.
    pub entrant: Entrant,
}

impl Player {
    /// Changes a built-in bot's parameter, or fills in a command's placeholder.
    pub fn set(&mut self, name: &str, value: f64) -> Result {
        if let Entrant::BuiltIn(bot) = &mut self.entrant {
            return bot.set(name, value).map_err(Error::input);
        }
        let command = self.entrant.to_string();
        let whole = placeholders::takes_whole_numbers(&command, name);
        require(whole.is_some(), format!("the command has no {{{name}}}"))?;
        let fits = if whole == Some(true) { value.fract() == 0.0 } else { value.is_finite() };
        require(fits, format!("`{name}` cannot be {value}"))?;
        self.entrant =
            Entrant::Command(ShellCommand::new(placeholders::fill(&command, name, value)));
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub name: String,
    /// A shell command, or a built-in bot as `NAME` or `NAME@WEIGHTS`.
    pub command: String,
    /// Only a built-in bot has these.
    pub parameters: Option<BTreeMap<String, f64>>,
}

fn weights_file(entrant: &Entrant) -> Option<&Path> {
    if let Entrant::BuiltIn(bot) = entrant { bot.weights_file() } else { None }
}

impl From<Player> for Description {
    fn from(Player { name, entrant }: Player) -> Self {
        let parameters = match &entrant {
            Entrant::BuiltIn(bot) => {
                Some(bot.parameters().iter().map(|it| (it.name.clone(), it.value)).collect())
            }
            _ => None,
        };
        let weights = weights_file(&entrant).map(|file| format!("@{}", file.display()));
        Self { name, command: entrant.to_string() + &weights.unwrap_or_default(), parameters }
    }
}

impl TryFrom<Description> for Player {
    type Error = Error;

    fn try_from(Description { name, command, parameters }: Description) -> Result<Self> {
        let Some(parameters) = parameters else {
            return Ok(Self { name, entrant: Entrant::Command(ShellCommand::new(command)) });
        };
        let unknown = || Error::input(format!("there is no built-in bot `{command}`"));
        let Entrant::BuiltIn(mut bot) = Entrant::parse(&command).map_err(Error::input)? else {
            return Err(unknown());
        };
        for (key, value) in parameters {
            bot.set(&key, value).map_err(Error::input)?;
        }
        Ok(Self { name, entrant: Entrant::BuiltIn(bot) })
    }
}
