//! An author's saved versions, by name.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use saltern_bots::BuiltIn;
use saltern_formats::files;
use serde::{Deserialize, Serialize};

use super::{Program, SavedBot, freeze::Source, listing::absolute, sha256};
use crate::{Error, Result, require};

/// The version of the file `NAME.toml`.
const FORMAT: u32 = 1;
const FOLDER: &str = ".saltern/versions";
const LONGEST_NAME: usize = 64;

/// A folder with a file `NAME.toml` for each version, and their contents by hash in `files/`.
#[derive(Clone, Debug)]
pub struct Versions(PathBuf);

/// A saved version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    version: u32,
    /// What follows `saved:`.
    #[serde(skip)]
    pub name: String,
    /// When it was saved, as in `2027-01-31T12:00:00Z`.
    pub date: String,
    /// The shell command, or the name of a built-in bot.
    pub command: String,
    /// Where the command runs, from the top of its archive, with `/` between its parts.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    folder: String,
    /// The SHA-256 of a command's archive.
    archive: Option<String>,
    /// A built-in bot's parameter file.
    parameters: Option<toml::Table>,
}

impl Versions {
    /// The versions that `SALTERN_VERSIONS` names, or else the nearest ones in `folder` or above it,
    /// or else those of the current folder, which may be none yet.
    pub fn near(folder: &Path) -> Self {
        if let Some(named) = env::var_os("SALTERN_VERSIONS").filter(|named| !named.is_empty()) {
            return Self(absolute(Path::new(&named)));
        }
        let (folder, current) = (absolute(folder), absolute(Path::new("")));
        let mut places = folder.ancestors().chain(current.ancestors()).map(|top| top.join(FOLDER));
        Self(places.find(|place| place.is_dir()).unwrap_or_else(|| current.join(FOLDER)))
    }

    /// Every version, the oldest first.
    pub fn list(&self) -> Result<Vec<Version>> {
        let entries = match fs::read_dir(&self.0) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| Error::in_file(&self.0, cause))?,
        };
        let files = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let names = files.filter_map(|file| Some(file.strip_suffix(".toml")?.to_owned()));
        let names = names.filter(|name| check_name(name).is_ok());
        let mut versions = names.map(|name| self.read(&name)).collect::<Result<Vec<_>>>()?;
        versions.sort_by(|a, b| (&a.date, &a.name).cmp(&(&b.date, &b.name)));
        Ok(versions)
    }

    /// The bot that `saved:NAME` means.
    pub fn program(&self, name: &str) -> Result<Program> {
        let version = self.read(name)?;
        let damaged = |cause: &dyn std::fmt::Display| Error::in_file(&self.file(name), cause);
        if let Some(hash) = &version.archive {
            let mut bot = SavedBot::stored(&self.contents(), &version.command, hash);
            bot.folder = version.folder.split('/').filter(|part| !part.is_empty()).collect();
            return bot.verify().map(|()| Program::Saved(bot));
        }
        let mut bot =
            BuiltIn::named(&version.command).ok_or_else(|| damaged(&"it names no bot"))?;
        let parameters = version.parameters.unwrap_or_default();
        bot.read_table(&parameters, &self.0).map_err(|cause| damaged(&cause))?;
        Ok(Program::BuiltIn(bot))
    }

    /// Freezes a bot and `extra_files` under `name`, and returns the files that were frozen and the
    /// installed programs that were not. Another version of that name is refused unless `replace`.
    pub fn save(
        &self,
        name: &str,
        program: &Program,
        extra_files: &[PathBuf],
        replace: bool,
    ) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        check_name(name)?;
        if let Some(missing) = extra_files.iter().find(|file| !file.exists()) {
            return Err(Error::input(format!("there is no file {}", missing.display())));
        }
        let is_command = matches!(program, Program::Command { .. });
        require(is_command || extra_files.is_empty(), "only a shell command takes further files")?;
        let mut version = Version {
            version: FORMAT,
            name: name.to_owned(),
            date: jiff::Timestamp::now().strftime("%FT%TZ").to_string(),
            command: program.to_string(),
            folder: String::new(),
            archive: None,
            parameters: None,
        };
        let (mut frozen, mut installed) = (Vec::new(), Vec::new());
        match program {
            Program::BuiltIn(bot) => version.parameters = Some(self.freeze_built_in(bot)?),
            Program::Saved(bot) => version.hold(bot),
            Program::Command { line, folder } => {
                let source = Source::for_saving(line, folder, extra_files)?;
                if let Some(advice) = program.start_advice() {
                    return Err(Error::input(format!("the bot could not start: {advice}")));
                }
                version.hold(&source.freeze(&self.contents(), true)?);
                let tools = source.listing.mentions.into_iter().filter(|tool| tool.is_installed);
                (frozen, installed) = (source.files, tools.map(|tool| tool.path).collect());
            }
        }
        self.write(&version, replace).map(|()| (frozen, installed))
    }

    fn freeze_built_in(&self, bot: &BuiltIn) -> Result<toml::Table> {
        let mut table: toml::Table = bot.to_toml().parse().map_err(Error::input)?;
        let mut frozen = Vec::new();
        for file in bot.weights_files() {
            let bytes = fs::read(file).map_err(|cause| Error::in_file(file, cause))?;
            let name = format!("{}.safetensors", sha256(&bytes));
            fs::create_dir_all(self.contents())
                .and_then(|()| files::replace(&self.contents().join(&name), &bytes))
                .map_err(|cause| Error::writing(&self.contents(), cause))?;
            frozen.push(toml::Value::from(format!("files/{name}")));
        }
        if let Some(weights) = table.get_mut("weights") {
            *weights = if frozen.len() == 1 { frozen.remove(0) } else { frozen.into() };
        }
        Ok(table)
    }

    fn write(&self, version: &Version, replace: bool) -> Result {
        let (name, file) = (&version.name, self.file(&version.name));
        let text = toml::to_string(version).map_err(Error::input)?;
        let failure = |cause| Error::writing(&file, cause);
        fs::create_dir_all(&self.0).map_err(failure)?;
        if replace {
            return files::replace(&file, text.as_bytes()).map_err(failure);
        }
        match files::create([file.clone()], text.as_bytes()) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                let old = self.read(name)?;
                let complaint = format!(
                    "`{name}` was saved on {} with other contents: choose another name, or pass --replace",
                    old.date
                );
                require(old == Version { date: old.date.clone(), ..version.clone() }, complaint)
            }
            created => created.map(drop).map_err(failure),
        }
    }

    fn read(&self, name: &str) -> Result<Version> {
        check_name(name)?;
        let file = self.file(name);
        let complaint = format!("there is no saved version `{name}` in {}", self.0.display());
        require(file.exists(), complaint)?;
        let text = files::read_settings(&file).map_err(|cause| Error::in_file(&file, cause))?;
        let table: toml::Table = text.parse().map_err(|cause| Error::in_file(&file, cause))?;
        if table.get("version").and_then(toml::Value::as_integer) != Some(FORMAT.into()) {
            return Err(Error::in_file(&file, format!("this Saltern reads version {FORMAT}")));
        }
        let version = table.try_into().map_err(|cause| Error::in_file(&file, cause))?;
        Ok(Version { name: name.to_owned(), ..version })
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.toml"))
    }

    fn contents(&self) -> PathBuf {
        self.0.join("files")
    }
}

impl Version {
    fn hold(&mut self, bot: &SavedBot) {
        let parts: Vec<_> = bot.folder.iter().map(|part| part.to_string_lossy()).collect();
        (self.command, self.folder) = (bot.command.clone(), parts.join("/"));
        self.archive = Some(bot.hash().to_owned());
    }
}

fn check_name(name: &str) -> Result {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let is_valid = name.starts_with(char::is_alphanumeric)
        && name.chars().all(is_plain)
        && name.len() <= LONGEST_NAME;
    let complaint = format!(
        "`{}` cannot name a version: use up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`, \
         and begin with a letter or a digit",
        files::printable(name)
    );
    require(is_valid, complaint)
}
