//! A bot as a game holds it, here or on a worker.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use saltern_referee::{Sandbox, ShellCommand};
use serde::{Deserialize, Serialize, Serializer, ser};

use super::{
    Description, FileWatch,
    files::{Manifest, Origin},
    placeholders,
};
use crate::{
    Entrant, Error,
    error::{Result, require},
};

/// A named [`Entrant`] that can be serialised.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SentBot")]
pub struct NamedBot {
    /// Its name in results.
    pub name: String,
    /// How it is run.
    pub entrant: Entrant,
    pub(crate) watch: Option<Arc<FileWatch>>,
}

impl NamedBot {
    /// A player whose files are not watched.
    pub fn new(name: impl Into<String>, entrant: Entrant) -> Self {
        Self { name: name.into(), entrant, watch: None }
    }

    /// Changes a built-in bot's parameter, or fills in a command's placeholder.
    pub fn set(&mut self, name: &str, value: f64) -> Result {
        let line = match &mut self.entrant {
            Entrant::BuiltIn(bot) => return bot.set(name, value).map_err(Error::input),
            Entrant::Command(command) => &mut command.line,
        };
        let whole = placeholders::takes_whole_numbers(line, name);
        require(whole.is_some(), format!("the command has no {{{name}}}"))?;
        let fits = if whole == Some(true) { value.fract() == 0.0 } else { value.is_finite() };
        require(fits, format!("`{name}` cannot be {value}"))?;
        *line = placeholders::fill(line, name, value);
        Ok(())
    }

    /// Refuses weights that were trained for games of other numbers of players than these.
    pub fn check_players(&self, counts: &[usize]) -> Result {
        let Entrant::BuiltIn(bot) = &self.entrant else { return Ok(()) };
        counts.iter().try_for_each(|&count| bot.check_players(count)).map_err(Error::input)
    }

    /// Watches what it is made of, and the `listed` files and folders.
    pub(super) fn watch_files(&mut self, mut listed: Vec<PathBuf>) {
        let (command, folder) = match &self.entrant {
            Entrant::Command(it) => (it.line.clone(), it.folder.clone().unwrap_or_default()),
            Entrant::BuiltIn(bot) => {
                listed.extend(bot.weights_file().map(PathBuf::from));
                Default::default()
            }
        };
        let has_files = !command.is_empty() || !listed.is_empty();
        self.watch =
            has_files.then(|| Arc::new(FileWatch::new(Origin { command, folder, listed })));
    }

    /// Its watch, if it reads its files for each game. Here a built-in bot has read them once.
    pub(crate) fn game_watch(&self) -> Option<&FileWatch> {
        let is_command = matches!(self.entrant, Entrant::Command(_));
        self.watch.as_deref().filter(|watch| is_command || watch.is_on_worker())
    }
}

#[derive(Serialize, Deserialize)]
struct SentBot {
    name: String,
    command: String,
    folder: Option<PathBuf>,
    parameters: Option<BTreeMap<String, f64>>,
    files: Option<Manifest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox: Option<Sandbox>,
}

impl Serialize for NamedBot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Description { name, command, parameters } = Description::of(self);
        let files = self.watch.as_ref().map(|watch| watch.manifest());
        let mut sent = SentBot { name, command, folder: None, parameters, files, sandbox: None };
        if let Entrant::Command(ShellCommand { line, folder, wrapper }) = &self.entrant {
            if let Some(wrapper) = wrapper {
                let other = || ser::Error::custom("only a sandbox can be sent to a worker");
                sent.sandbox = Some(Sandbox::of(&**wrapper).ok_or_else(other)?.clone());
            }
            (sent.command, sent.folder) = (line.clone(), folder.clone());
        }
        sent.serialize(serializer)
    }
}

impl TryFrom<SentBot> for NamedBot {
    type Error = Error;

    fn try_from(
        SentBot { name, command, folder, parameters, files, sandbox }: SentBot,
    ) -> Result<Self> {
        let entrant = match parameters {
            Some(parameters) => Entrant::BuiltIn(super::identity::built_in(&command, &parameters)?),
            None => {
                let wrapper = sandbox.map(|sandbox| Arc::new(sandbox) as _);
                Entrant::Command(ShellCommand { line: command, folder, wrapper })
            }
        };
        Ok(Self { name, entrant, watch: files.map(FileWatch::of_manifest) })
    }
}
