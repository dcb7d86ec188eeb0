//! Writing a game's replay and logs, and announcing them as the official engine does.

use std::path::{Path, PathBuf};

use saltern_formats::{Results, files, replay::Encoding};
use saltern_game::{PlayerId, Torus};
use saltern_referee::{FileStem, Level, Report};

use super::{Flags, Log};

pub(super) struct GameFiles<'a> {
    flags: &'a Flags,
    log: &'a Log,
    stem: FileStem,
    /// It ends in a separator.
    folder: String,
    /// Whether something could not be written anywhere.
    pub lost_a_file: bool,
}

impl<'a> GameFiles<'a> {
    pub fn new(flags: &'a Flags, log: &'a Log, seed: u32) -> Self {
        let given =
            flags.replay_directory.as_deref().filter(|folder| !folder.is_empty()).unwrap_or(".");
        let folder = if given.ends_with(std::path::is_separator) {
            given.to_owned()
        } else {
            format!("{given}/")
        };
        Self { flags, log, stem: FileStem::now(seed), folder, lost_a_file: false }
    }

    pub fn save_replay(&mut self, report: &Report, results: &mut Results) {
        let Some(replay) = &report.replay else { return };
        let bytes = replay.to_bytes(if self.flags.has("--no-compression") {
            Encoding::Json
        } else {
            Encoding::Zstd
        });
        let torus = replay.production_map.torus();
        results.replay =
            self.write("replay", |stem, folder| files::create(stem.replay(folder, torus), &bytes));
        if let Some(path) = &results.replay {
            self.log.say(Level::Info, None, format_args!("Opening a file at {path}"));
        }
    }

    /// `torus` is the size that goes into the names.
    pub fn save_logs(&mut self, report: &Report, torus: Torus, results: &mut Results) {
        for (id, seat) in PlayerId::all(report.seats.len())
            .zip(&report.seats)
            .filter(|(_, seat)| !seat.log.is_empty())
        {
            if self.flags.has("--no-logs") && seat.fault.is_none() {
                self.log.say(
                    Level::Info,
                    Some(id),
                    format_args!("Player has log output, but log was suppressed."),
                );
            } else if let Some(path) = self.write("log", |stem, folder| {
                files::create(stem.log(folder, torus, id), seat.log.as_bytes())
            }) {
                self.log.say(
                    Level::Info,
                    Some(id),
                    format_args!("Player has log output. Writing a log at {path}"),
                );
                results.error_logs.insert(id.to_string(), path);
            }
        }
    }

    /// Tries the folder that was asked for, and from its first failure on the current one.
    fn write(
        &mut self,
        what: &str,
        create: impl Fn(&FileStem, &Path) -> std::io::Result<PathBuf>,
    ) -> Option<String> {
        match create(&self.stem, Path::new(&self.folder)) {
            Ok(path) => Some(path.display().to_string()),
            Err(cause) if self.folder == "./" => {
                note!("halite: could not write the {what} to the current directory: {cause}");
                self.lost_a_file = true;
                None
            }
            Err(_) => {
                let folder = std::mem::replace(&mut self.folder, "./".to_owned());
                let text = format_args!(
                    "Error: could not write {what} to directory {folder}, falling back on current directory."
                );
                self.log.say(Level::Error, None, text);
                self.write(what, create)
            }
        }
    }
}
