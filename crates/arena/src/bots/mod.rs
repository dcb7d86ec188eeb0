//! The bots of a run: how they are named, sent elsewhere and recognised later.

mod advice;
mod entrant;
mod files;
mod identity;
pub mod placeholders;
mod player;
mod roster;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use entrant::Entrant;
pub(crate) use files::{FileWatch, Outputs, play_watched, sha256};
pub(crate) use identity::{Description, Identity, in_words};
pub use player::NamedBot;
use saltern_bots::BuiltIn;
use saltern_referee::ShellCommand;

use crate::{
    Error,
    error::{Result, require},
};

/// A bot that is entered into a run. Its games are refused once its files have changed.
#[derive(Clone, Debug)]
pub struct Contender {
    /// Its name, and how it is run.
    pub player: NamedBot,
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
        let (name, file) = text.split_once('@').map_or((text, None), |(name, it)| (name, Some(it)));
        let (entrant, parameter_file) = if let Some(mut bot) = BuiltIn::named(name) {
            let file = file.map(|file| folder.join(file));
            file.iter().try_for_each(|file| bot.load(file)).map_err(Error::input)?;
            (Entrant::BuiltIn(bot), file)
        } else {
            let folder = (!folder.as_os_str().is_empty()).then(|| folder.to_owned());
            (Entrant::Command(ShellCommand { folder, ..ShellCommand::new(text) }), None)
        };
        let mut player = NamedBot::new(text, entrant);
        player.watch_files(Vec::new());
        Ok(Self { player, parameter_file })
    }
}

/// Numbers the repeats of a name: `random`, `random #2`.
pub fn tell_apart(bots: &mut [Contender]) {
    let mut taken = HashSet::new();
    for Contender { player: NamedBot { name, .. }, .. } in bots {
        let stem = name.clone();
        let mut repeat = 1;
        while !taken.insert(name.clone()) {
            repeat += 1;
            *name = format!("{stem} #{repeat}");
        }
    }
}

/// The bots as a [`Job`](crate::Job) holds them.
pub fn players(bots: &[Contender]) -> Vec<Arc<NamedBot>> {
    bots.iter().map(|bot| Arc::new(bot.player.clone())).collect()
}
