//! What the parts of a league share: its folder, settings, calendar and database.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    sync::Arc,
};

use saltern_arena::{Error, Result};
use saltern_formats::files;

use crate::{
    calendar::Calendar,
    settings::LeagueSettings,
    store::{Entrant, Revision, Store},
};

pub(crate) const SETTINGS_FILE: &str = "league.toml";
pub(crate) const DATABASE_FILE: &str = "league.db";

pub(crate) struct Context {
    /// Its full path.
    pub folder: PathBuf,
    pub settings: LeagueSettings,
    pub calendar: Calendar,
    pub store: Store,
    /// What [`Class::shared`](crate::Class::shared) last read.
    pub class: Cell<Option<(Revision, Arc<[Entrant]>)>>,
    /// The text that was last read, and its mistake if the settings are from an earlier one.
    last_read: (String, Option<String>),
}

impl Context {
    /// `upgrade` is given the store before anything else reads it.
    pub fn open(
        folder: &Path,
        upgrade: impl FnOnce(&Store, &LeagueSettings, &Path) -> Result,
    ) -> Result<Self> {
        let store = Store::open(&folder.join(DATABASE_FILE))?;
        let text = read_settings(folder)?;
        let settings = parse_settings(&text, folder)?;
        upgrade(&store, &settings, folder)?;
        let calendar = Calendar::read(settings.deadline.as_ref(), &store)?;
        let folder = std::path::absolute(folder)?;
        Ok(Self {
            folder,
            settings,
            calendar,
            store,
            class: Cell::default(),
            last_read: (text, None),
        })
    }

    /// The same league with the same settings, for another thread.
    pub fn reopen(&self) -> Result<Self> {
        Ok(Self {
            folder: self.folder.clone(),
            settings: self.settings.clone(),
            calendar: self.calendar.clone(),
            store: Store::open(&self.folder.join(DATABASE_FILE))?,
            class: Cell::default(),
            last_read: self.last_read.clone(),
        })
    }

    /// Whether both last read the same `league.toml`, with the same outcome.
    pub fn has_settings_of(&self, other: &Self) -> bool {
        self.last_read == other.last_read && self.calendar.deadline == other.calendar.deadline
    }

    /// Reads `league.toml` again. If it has a mistake, the settings stay as they were.
    pub fn reload(&mut self) -> Result {
        let outcome = read_settings(&self.folder).and_then(|text| {
            if text != self.last_read.0 || self.last_read.1.is_some() {
                let settings = parse_settings(&text, &self.folder)?;
                self.calendar = Calendar::read(settings.deadline.as_ref(), &self.store)?;
                (self.settings, self.last_read.0) = (settings, text);
                self.class.take();
            }
            Ok(())
        });
        self.last_read.1 = outcome.as_ref().err().map(Error::to_string);
        outcome
    }

    pub fn settings_error(&self) -> Option<&str> {
        self.last_read.1.as_deref()
    }

    /// The files that no output may replace.
    pub fn own_files(&self) -> [PathBuf; 2] {
        [SETTINGS_FILE, DATABASE_FILE].map(|name| self.folder.join(name))
    }
}

fn read_settings(folder: &Path) -> Result<String> {
    let path = folder.join(SETTINGS_FILE);
    files::read_settings(&path).map_err(|cause| Error::in_file(&path, cause))
}

fn parse_settings(text: &str, folder: &Path) -> Result<LeagueSettings> {
    let settings = LeagueSettings::parse(text, &std::path::absolute(folder)?);
    settings.map_err(|cause| Error::in_file(&folder.join(SETTINGS_FILE), cause))
}
