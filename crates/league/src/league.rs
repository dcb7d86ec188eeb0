//! A league's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use saltern_formats::files;

use crate::{
    Error, Result,
    hand_in::set_mode,
    require,
    settings::{LeagueSettings, TEMPLATE},
    store::Store,
};

const SETTINGS_FILE: &str = "league.toml";
const DATABASE_FILE: &str = "league.db";

/// An open league. Each thread needs its own: see [`Self::reopen`].
pub struct League {
    /// Its full path.
    pub(crate) folder: PathBuf,
    pub(crate) settings: LeagueSettings,
    /// What they were read from.
    settings_text: String,
    pub(crate) store: Store,
}

impl League {
    /// Makes a league in `folder`, which must be new, empty, or hold only a `league.toml` to keep.
    pub fn create(folder: &Path) -> Result<Self> {
        let failed = |cause| Error::in_file(folder, cause);
        fs::create_dir_all(folder).map_err(failed)?;
        let mut entries = folder.read_dir().map_err(failed)?.flatten();
        let complaint = format!("{}: it is not empty; choose a new folder", folder.display());
        require(entries.all(|entry| entry.file_name() == SETTINGS_FILE), complaint)?;
        // It will hold everyone's code and marks, and entrants may have accounts on this machine.
        set_mode(folder, 0o700).map_err(failed)?;
        let settings = folder.join(SETTINGS_FILE);
        if !settings.exists() {
            files::create([settings], TEMPLATE.as_bytes()).map_err(failed)?;
        }
        Store::create(&folder.join(DATABASE_FILE))?;
        Self::open(folder)
    }

    /// Opens the league in `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let complaint =
            format!("{}: there is no league; `saltern league new` makes one", folder.display());
        require(folder.join(DATABASE_FILE).is_file(), complaint)?;
        let store = Store::open(&folder.join(DATABASE_FILE))?;
        let settings_text = read_settings(folder)?;
        let settings = parse_settings(&settings_text, folder)?;
        Ok(Self { folder: std::path::absolute(folder)?, settings, settings_text, store })
    }

    /// The same league with the same settings, for another thread.
    pub fn reopen(&self) -> Result<Self> {
        let store = Store::open(&self.folder.join(DATABASE_FILE))?;
        let (settings, settings_text) = (self.settings.clone(), self.settings_text.clone());
        Ok(Self { folder: self.folder.clone(), settings, settings_text, store })
    }

    /// Reads `league.toml` again. If it has a mistake, the settings stay as they were.
    pub(crate) fn reload(&mut self) -> Result {
        let text = read_settings(&self.folder)?;
        if text != self.settings_text {
            (self.settings, self.settings_text) = (parse_settings(&text, &self.folder)?, text);
        }
        Ok(())
    }

    /// The files that no output may replace.
    pub(crate) fn own_files(&self) -> [PathBuf; 2] {
        [SETTINGS_FILE, DATABASE_FILE].map(|name| self.folder.join(name))
    }
}

fn read_settings(folder: &Path) -> Result<String> {
    let path = folder.join(SETTINGS_FILE);
    files::read_settings(&path).map_err(|cause| Error::in_file(&path, cause))
}

fn parse_settings(text: &str, folder: &Path) -> Result<LeagueSettings> {
    let refuse = |cause| Error::in_file(&folder.join(SETTINGS_FILE), cause);
    let settings = LeagueSettings::parse(text).map_err(refuse)?;
    for house in &settings.house {
        crate::entrants::built_in(&house.bot, folder, &settings).map_err(refuse)?;
    }
    Ok(settings)
}
