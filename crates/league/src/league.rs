//! A league's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use saltern_formats::files;

use crate::{
    Error,
    error::{Result, require},
    hand_in::set_mode,
    settings::{Settings, TEMPLATE},
    store::Store,
};

const SETTINGS_FILE: &str = "league.toml";
const DATABASE_FILE: &str = "league.db";

/// An open league. Each thread needs its own: see [`Self::reopen`].
pub struct League {
    /// Its full path.
    pub(crate) folder: PathBuf,
    pub(crate) settings: Settings,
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
        let settings = read_settings(folder)?;
        Ok(Self { folder: std::path::absolute(folder)?, settings, store })
    }

    /// The same league with the same settings, for another thread.
    pub fn reopen(&self) -> Result<Self> {
        let store = Store::open(&self.folder.join(DATABASE_FILE))?;
        Ok(Self { folder: self.folder.clone(), settings: self.settings.clone(), store })
    }

    /// Reads `league.toml` again. If it has a mistake, the settings stay as they were.
    pub(crate) fn reload(&mut self) -> Result {
        read_settings(&self.folder).map(|settings| self.settings = settings)
    }

    /// The files that no output may replace.
    pub(crate) fn own_files(&self) -> [PathBuf; 2] {
        [SETTINGS_FILE, DATABASE_FILE].map(|name| self.folder.join(name))
    }
}

fn read_settings(folder: &Path) -> Result<Settings> {
    let path = folder.join(SETTINGS_FILE);
    let settings = Settings::read(&path)?;
    for house in &settings.house {
        let bot = crate::entrants::built_in(&house.bot, folder, &settings);
        bot.map_err(|cause| Error::in_file(&path, cause))?;
    }
    Ok(settings)
}
