//! A backup is a zip of the files that cannot be made again, with the database as it was at one moment.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use saltern_arena::{Error, Result, require};
use saltern_bots::BuiltIn;
use saltern_formats::{
    files::folder_of,
    output::{Guard, Kind},
};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    context::{Context, DATABASE_FILE, SETTINGS_FILE},
    hand_in::set_mode,
    store::Store,
    time::Time,
};

/// The first file of a backup, which holds its version.
const LABEL_FILE: &str = "saltern-league-backup";
const VERSION: &str = "1";
const DAILY_FOLDER: &str = "backups";
const DAILY_PREFIX: &str = "league-";

const BACKUP: Kind = Kind {
    name: "backup of a league",
    // A zip's first name starts at its byte 30.
    recognises: |head| head.get(30..).is_some_and(|name| name.starts_with(LABEL_FILE.as_bytes())),
};

/// Makes a league's backups.
#[derive(Clone, Copy)]
pub struct Backups<'a>(pub(crate) &'a Context);

impl Backups<'_> {
    /// Writes a backup, which is whole even while games are played. Returns the files of house bots
    /// that are outside the league's folder, and so not in it.
    pub fn write(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let Context { store, folder, .. } = self.0;
        Guard::new(self.0.own_files()).claim(path, BACKUP).map_err(Error::input)?;
        let failed = |cause| Error::writing(path, cause);
        let scratch = tempfile::Builder::new().prefix(".saltern-").tempdir_in(folder_of(path));
        let scratch = scratch.map_err(failed)?;
        set_mode(scratch.path(), 0o700).map_err(failed)?;
        let (database, staged) = (scratch.path().join(DATABASE_FILE), scratch.path().join("zip"));
        store.copy_to(&database)?;
        // The copy is checked, since checking the league's own file would keep its games waiting.
        Store::open(&database)?.verify().or_else(|error| store.verify().and(Err(error)))?;

        let (inside, outside): (Vec<_>, Vec<_>) =
            self.house_files()?.into_iter().partition(|file| {
                let rest = file.strip_prefix(folder);
                rest.is_ok_and(|rest| {
                    rest.components().all(|part| matches!(part, Component::Normal(_)))
                })
            });
        let mut files = vec![(DATABASE_FILE.to_owned(), database)];
        for file in [folder.join(SETTINGS_FILE)].into_iter().chain(inside) {
            let name = file.strip_prefix(folder).unwrap_or(&file).to_string_lossy();
            files.push((name.replace('\\', "/"), file.clone()));
        }
        pack(&files, &staged).and_then(|()| fs::rename(&staged, path)).map_err(failed)?;
        Ok(outside)
    }

    /// The files of parameters and weights that house bots are read from.
    fn house_files(&self) -> Result<Vec<PathBuf>> {
        let Context { settings, folder, .. } = self.0;
        let mut files = Vec::new();
        for house in &settings.house {
            if let Some((_, Some(file))) = BuiltIn::split(&house.bot) {
                files.extend(Some(folder.join(file)).filter(|path| path.is_file()));
                files.extend_from_slice(settings.built_in(&house.bot, folder)?.weights_files());
            }
        }
        files.sort();
        files.dedup();
        Ok(files)
    }

    /// Writes today's backup into the league's folder unless it is there, and removes the oldest
    /// past the number that `league.toml` keeps.
    pub fn keep_daily(&self) -> Result {
        let Context { settings, calendar, folder, .. } = self.0;
        let (folder, kept) = (folder.join(DAILY_FOLDER), settings.site.backups);
        let date = Time::now().format(&calendar.zone, "%Y-%m-%d");
        let today = folder.join(format!("{DAILY_PREFIX}{date}.zip"));
        if kept == 0 || today.exists() {
            return Ok(());
        }
        fs::create_dir_all(&folder)?;
        let paths = || Ok::<_, Error>(folder.read_dir()?.flatten().map(|entry| entry.path()));
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        // What a backup that was killed has left.
        for scratch in paths()?.filter(|path| name(path).starts_with(".saltern-")) {
            let _ = fs::remove_dir_all(scratch);
        }
        self.write(&today)?;
        let is_daily = |path: &PathBuf| {
            let name = name(path);
            let date = name.strip_prefix(DAILY_PREFIX).and_then(|rest| rest.strip_suffix(".zip"));
            date.is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok())
        };
        let mut daily: Vec<_> = paths()?.filter(is_daily).collect();
        daily.sort();
        Ok(daily.iter().rev().skip(kept).try_for_each(fs::remove_file)?)
    }
}

fn pack(files: &[(String, PathBuf)], path: &Path) -> io::Result<()> {
    let mut zip = ZipWriter::new(File::create(path)?);
    // It holds everyone's code and marks.
    set_mode(path, 0o600)?;
    // Most of a database is replays and zips, which are compressed already.
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    zip.start_file(LABEL_FILE, options)?;
    zip.write_all(VERSION.as_bytes())?;
    for (name, file) in files {
        zip.start_file(name, options.large_file(true))?;
        io::copy(&mut File::open(file)?, &mut zip)?;
    }
    zip.finish()?.sync_all()
}

/// Unpacks a backup into `folder`, which is empty. The database comes last, so that a restore which
/// fails leaves no league.
pub(crate) fn unpack(backup: &Path, folder: &Path) -> Result {
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::in_file(backup, format!("it is no backup of a league, or a damaged one ({cause})"))
    };
    let file = File::open(backup).map_err(|cause| Error::in_file(backup, cause))?;
    let mut zip = ZipArchive::new(file).map_err(|cause| damaged(&cause))?;
    let label = zip.by_name(LABEL_FILE).map_err(|cause| damaged(&cause))?;
    let version = io::read_to_string(io::Read::take(label, 20)).map_err(|cause| damaged(&cause))?;
    let complaint = format!("it has version {version}, but this Saltern reads {VERSION}");
    require(version == VERSION, Error::in_file(backup, complaint))?;

    let scratch = tempfile::tempdir_in(folder)?;
    zip.extract(scratch.path()).map_err(|cause| damaged(&cause))?;
    fs::remove_file(scratch.path().join(LABEL_FILE))?;
    let whole = Store::open(&scratch.path().join(DATABASE_FILE)).and_then(|store| store.verify());
    whole.map_err(|_| damaged(&"its database cannot be read"))?;
    let mut names: Vec<_> =
        scratch.path().read_dir()?.flatten().map(|entry| entry.file_name()).collect();
    names.sort_by_key(|name| name == DATABASE_FILE);
    Ok(names
        .iter()
        .try_for_each(|name| fs::rename(scratch.path().join(name), folder.join(name)))?)
}
