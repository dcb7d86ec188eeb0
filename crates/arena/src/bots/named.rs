//! A bot as a run holds it, here or on a worker.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use saltern_bots::BuiltIn;
use serde::{Deserialize, Serialize};

use super::{FileWatch, Program, placeholders, roster, watch};
use crate::{Error, Result, require};

/// A bot with its name in results. Its games are refused once its listed files have changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedBot {
    /// Its name in results.
    pub name: String,
    /// How it is run.
    pub program: Program,
    #[serde(with = "watch::sent")]
    pub(crate) watch: Option<Arc<FileWatch>>,
    /// Further files and folders that belong to it.
    #[serde(skip)]
    pub(super) extra_files: Vec<PathBuf>,
    #[serde(skip)]
    parameter_file: Option<PathBuf>,
}

impl NamedBot {
    /// A bot whose files are not watched.
    pub fn new(name: impl Into<String>, program: Program) -> Self {
        let (watch, extra_files, parameter_file) = Default::default();
        Self { name: name.into(), program, watch, extra_files, parameter_file }
    }

    /// Reads a bot as [`Program::parse`] does, and lists its files. The text is also its name.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_in(text, Path::new(""))?.with_files(Vec::new())
    }

    /// The bots of a roster file.
    pub fn roster(path: &Path) -> Result<Vec<Self>> {
        roster::read(path)
    }

    pub(super) fn parse_in(text: &str, folder: &Path) -> Result<Self> {
        let file = BuiltIn::split(text).and_then(|(_, file)| file).map(|file| folder.join(file));
        Ok(Self { parameter_file: file, ..Self::new(text, Program::parse_in(text, folder)?) })
    }

    /// Lists its files, with `extra_files` among them, and watches them from now on.
    pub(super) fn with_files(mut self, extra_files: Vec<PathBuf>) -> Result<Self> {
        self.watch = FileWatch::of(&self.program, &extra_files)?.map(Arc::new);
        self.extra_files = extra_files;
        Ok(self)
    }

    /// The file in `NAME@FILE`.
    pub fn parameter_file(&self) -> Option<&Path> {
        self.parameter_file.as_deref()
    }

    /// Changes a built-in bot's parameter, or fills in a command's placeholder.
    pub fn set(&mut self, name: &str, value: f64) -> Result {
        let line = match &mut self.program {
            Program::BuiltIn(bot) => return bot.set(name, value).map_err(Error::input),
            Program::Command { line, .. } => line,
            Program::Saved(bot) => &mut bot.command,
        };
        let whole = placeholders::takes_whole_numbers(line, name);
        require(whole.is_some(), format!("the command has no {{{name}}}"))?;
        let fits = if whole == Some(true) { value.fract() == 0.0 } else { value.is_finite() };
        require(fits, format!("`{name}` cannot be {value}"))?;
        *line = placeholders::fill(line, name, value);
        Ok(())
    }

    /// Its watch, if each game reads its files. On this machine a built-in bot has read them once.
    pub(crate) fn game_watch(&self) -> Option<&FileWatch> {
        self.watch.as_deref().filter(|watch| !self.program.is_built_in() || watch.is_on_worker())
    }
}

/// Numbers the repeats of a name: `random`, `random #2`.
pub fn tell_apart(bots: &mut [NamedBot]) {
    let mut taken = HashSet::new();
    for NamedBot { name, .. } in bots {
        let stem = name.clone();
        let mut repeat = 1;
        while !taken.insert(name.clone()) {
            repeat += 1;
            *name = format!("{stem} #{repeat}");
        }
    }
}

/// The bots as a [`Job`](crate::Job) holds them.
pub fn shared(bots: &[NamedBot]) -> Vec<Arc<NamedBot>> {
    bots.iter().cloned().map(Arc::new).collect()
}
