//! A league's folder, and the way to each of its parts.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use saltern_arena::{Error, Result, require};
use saltern_formats::files;

use crate::{
    backup::{self, Backups},
    builder::Isolation,
    built_ins::BuiltIns,
    calendar::Calendar,
    class::Class,
    context::{Context, DATABASE_FILE, SETTINGS_FILE},
    downloads::{self, Intake},
    events::Listener,
    games::Games,
    hand_in::set_mode,
    links::Links,
    marks::{Marks, RatingCache},
    records::HandIns,
    runner::Runner,
    settings::{LeagueSettings, template},
    standings::Standings,
    store::Store,
    upgrade::upgrade,
};

/// A database within both of these is checked whenever it is opened, which is too quick to notice. A
/// larger one is checked by each export and backup.
const ALWAYS_VERIFIED_BYTES: u64 = 64 << 20;
const ALWAYS_VERIFIED_GAMES: u64 = 5000;

/// An open league. Each thread needs its own: see [`Self::reopen`].
pub struct League {
    context: Context,
    ratings: Arc<RatingCache>,
}

impl League {
    /// Makes a league in `folder`, which must be new, empty, or hold only a `league.toml` to keep.
    pub fn create(folder: &Path) -> Result<Self> {
        make_folder(folder, &[SETTINGS_FILE])?;
        let settings = folder.join(SETTINGS_FILE);
        if !settings.exists() {
            files::create([settings], template().as_bytes())
                .map_err(|cause| Error::in_file(folder, cause))?;
        }
        Store::create(&folder.join(DATABASE_FILE))?;
        Self::open(folder)
    }

    /// Makes the league of a backup in `folder`, which must be new or empty.
    pub fn restore(folder: &Path, backup: &Path) -> Result {
        make_folder(folder, &[])?;
        backup::unpack(backup, folder)
    }

    /// Opens the league in `folder`, and upgrades it if an earlier release made it.
    pub fn open(folder: &Path) -> Result<Self> {
        let database = folder.join(DATABASE_FILE);
        let complaint =
            format!("{}: there is no league; `saltern league new` makes one", folder.display());
        require(database.is_file(), complaint)?;
        let context = Context::open(folder, upgrade)?;
        if database.metadata()?.len() <= ALWAYS_VERIFIED_BYTES
            && context.store.game_count()? <= ALWAYS_VERIFIED_GAMES
        {
            context.store.verify()?;
        }
        Ok(Self { context, ratings: Arc::default() })
    }

    /// The same league with the same settings, for another thread.
    pub fn reopen(&self) -> Result<Self> {
        Ok(Self { context: self.context.reopen()?, ratings: Arc::clone(&self.ratings) })
    }

    /// Whether it is still what [`Self::reopen`] of `other` would give.
    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        self.context.has_settings_of(&other.context)
    }

    /// Reads `league.toml` again. If it has a mistake, the settings stay as they were.
    pub fn reload(&mut self) -> Result {
        self.context.reload()
    }

    /// The mistake that the last [`Self::reload`] found.
    pub fn settings_error(&self) -> Option<&str> {
        self.context.settings_error()
    }

    /// Brings the house bots into line with `league.toml`. A run does so by itself.
    pub fn prepare(&self) -> Result {
        BuiltIns(&self.context).update_all()
    }

    /// The full path of its folder.
    pub fn folder(&self) -> &Path {
        &self.context.folder
    }

    /// The files that no output may replace.
    pub fn own_files(&self) -> [PathBuf; 2] {
        self.context.own_files()
    }

    #[cfg(test)]
    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn settings(&self) -> &LeagueSettings {
        &self.context.settings
    }

    /// Its deadline and time zone.
    pub fn calendar(&self) -> &Calendar {
        &self.context.calendar
    }

    /// Makes all that `read` reads see one moment.
    pub fn snapshot<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        self.context.store.snapshot(read)
    }

    /// The table as it stands.
    pub fn standings(&self) -> Result<Standings> {
        Standings::read(&self.context)
    }

    /// Its students and built-in bots.
    pub fn class(&self) -> Class<'_> {
        Class(&self.context)
    }

    /// Its private links.
    pub fn links(&self) -> Links<'_> {
        Links(&self.context)
    }

    /// What has been handed in.
    pub fn hand_ins(&self) -> HandIns<'_> {
        HandIns(&self.context)
    }

    /// Takes in every attempt in a folder of hand-ins or a course site's download. `on_time` holds
    /// for those to which the site gives neither a time nor a mark of lateness.
    pub fn add_each(&self, path: &Path, on_time: bool) -> Result<Intake> {
        downloads::add_each(&self.context, path, on_time)
    }

    /// Its stored games.
    pub fn games(&self) -> Games<'_> {
        Games(&self.context)
    }

    /// Its marks.
    pub fn marks(&self) -> Marks<'_> {
        Marks { context: &self.context, cache: &self.ratings }
    }

    /// Its backups.
    pub fn backups(&self) -> Backups<'_> {
        Backups(&self.context)
    }

    /// What builds its versions and plays its games, and tells `listener` of each.
    pub fn runner<'a>(&'a self, isolation: Isolation, listener: Listener<'a>) -> Runner<'a> {
        Runner { context: &self.context, isolation, listener }
    }
}

/// Makes a folder for its owner alone, or takes one that holds nothing but `allowed` files.
fn make_folder(folder: &Path, allowed: &[&str]) -> Result {
    let failed = |cause| Error::in_file(folder, cause);
    fs::create_dir_all(folder).map_err(failed)?;
    let mut entries = folder.read_dir().map_err(failed)?.flatten();
    let is_free = entries.all(|entry| allowed.iter().any(|name| entry.file_name() == *name));
    require(is_free, format!("{}: it is not empty; choose a new folder", folder.display()))?;
    // It will hold everyone's code and marks, and students may have accounts on this machine.
    set_mode(folder, 0o700).map_err(failed)
}
