//! The parameter file and the page that a tuning writes.
//!
//! People edit parameter files, so one ends with a checksum, and is replaced only while that holds.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use saltern_arena::{NamedBot, Program};
use saltern_formats::{
    files,
    output::{Guard, Kind, Output, OutputError},
};
use saltern_report::is_page;

use super::{Tuner, Tuning, TuningResults, report::TITLE};

/// How often the answer so far is written.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);
const FINGERPRINT: &str = "# The tuning's fingerprint: ";
const CHECKSUM: &str = "# Once edited, this file is never written over. Checksum: ";

const PARAMETERS: Kind = Kind { name: "unedited answer of a tuning", recognises: is_unedited };
const PAGE: Kind = Kind { name: "tuning report", recognises: |head| is_page(head, TITLE) };

/// The outputs that the user has named. They are claimed before a database is opened.
pub struct TuningOutputs {
    guard: Guard,
    parameters: Option<Output>,
    page: Option<Output>,
}

/// Both files of a tuning.
pub struct TuningFiles {
    parameters: Output,
    page: Output,
    fingerprint: String,
    saved: Instant,
}

impl TuningOutputs {
    /// `inputs` are the files that the command reads, apart from those of the bots.
    pub fn claim<'a>(
        tuning: &'a Tuning,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        parameters: Option<&Path>,
        page: Option<&Path>,
    ) -> Result<Self, OutputError> {
        let bots = [&tuning.bot].into_iter().chain(&tuning.opponents);
        let inputs = inputs.into_iter().map(PathBuf::as_path);
        let mut guard = Guard::new(inputs.chain(bots.filter_map(NamedBot::parameter_file)));
        let parameters = parameters.map(|path| guard.claim(path, PARAMETERS)).transpose()?;
        let page = page.map(|path| guard.claim(path, PAGE)).transpose()?;
        Ok(Self { guard, parameters, page })
    }

    /// Names the others after the database and the tuning: `tune-1.toml`, or if that is edited or
    /// another tuning's, `tune-1-2.toml`.
    pub fn complete(mut self, tuner: &Tuner, database: &Path) -> Result<TuningFiles, OutputError> {
        let fingerprint = format!("{FINGERPRINT}{}\n", tuner.fingerprint);
        let is_free = |path: &Path| {
            let is_own = |text: String| text.contains(&fingerprint) && is_unedited(text.as_bytes());
            !path.exists() || std::fs::read_to_string(path).is_ok_and(is_own)
        };
        for attempt in 1u32.. {
            let mut name = database.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{}", tuner.id));
            name.push(if attempt > 1 { format!("-{attempt}.toml") } else { ".toml".to_owned() });
            let path = database.with_file_name(name);
            if self.parameters.is_none() && is_free(&path) {
                self.parameters = claim_if_free(&mut self.guard, &path, PARAMETERS)?;
            }
            if self.parameters.is_some() && self.page.is_none() && is_free(&path) {
                self.page = claim_if_free(&mut self.guard, &path.with_extension("html"), PAGE)?;
            }
            if let (Some(parameters), Some(page)) = (self.parameters.clone(), self.page.clone()) {
                return Ok(TuningFiles { parameters, page, fingerprint, saved: Instant::now() });
            }
        }
        unreachable!("some name is free")
    }
}

fn claim_if_free(
    guard: &mut Guard,
    path: &Path,
    kind: Kind,
) -> Result<Option<Output>, OutputError> {
    match guard.claim(path, kind) {
        Err(error) if error.cause.kind() == ErrorKind::AlreadyExists => Ok(None),
        claim => claim.map(Some),
    }
}

impl TuningFiles {
    /// Those of the parameters and of the page.
    pub fn paths(&self) -> [&Path; 2] {
        [self.parameters.path(), self.page.path()]
    }

    /// Writes both files.
    pub fn save(&self, results: &TuningResults) -> Result<(), OutputError> {
        let text = self.parameter_file(results) + "\n" + &self.fingerprint;
        self.parameters.write(format!("{text}{CHECKSUM}{}\n", checksum(&text)).as_bytes())?;
        self.page.write(results.to_html(self.parameters.path()).as_bytes())
    }

    /// Saves every few seconds. A failure waits for the last save, since the games are stored.
    pub fn save_if_due(&mut self, results: &TuningResults) {
        if self.saved.elapsed() >= SAVE_INTERVAL {
            let _ = self.save(results);
            self.saved = Instant::now();
        }
    }

    /// A built-in bot's parameter file. For a shell command it is a roster with that one bot.
    fn parameter_file(&self, results: &TuningResults) -> String {
        let header = format!("# {}\n# {}\n", results.description(), results.conclusion());
        let (space, answer) = (&results.space, results.answer());
        if let Program::BuiltIn(bot) = &space.player(&answer).program {
            return header + &bot.to_toml();
        }
        // The command runs in the working folder, and a roster's paths start from its own.
        let here = std::env::current_dir().and_then(|folder| folder.canonicalize()).ok();
        let is_here = files::folder_of(self.parameters.path()).canonicalize().ok() == here;
        let folder = std::env::current_dir().ok().filter(|_| !is_here).unwrap_or(".".into());
        // A saved version's command runs only among its own files.
        let is_saved = matches!(space.bot, Program::Saved(_));
        let command = if is_saved { space.name().to_owned() } else { space.bot.to_string() };
        let [command, folder] = [command, folder.display().to_string()].map(toml::Value::from);
        let values = space.dimensions.iter().zip(answer);
        let values: String =
            values.map(|(dimension, value)| format!("{} = {value}\n", dimension.name)).collect();
        format!(
            "{header}# Use as `saltern arena --roster FILE`.\nversion = 1\n\n[[bot]]\nname = \"tuned\"\n\
             command = {command}\nfolder = {folder}\n\n[bot.parameters]\n{values}"
        )
    }
}

pub(super) fn checksum(text: &str) -> String {
    saltern_arena::sha256(text)[..16].to_owned()
}

fn is_unedited(file: &[u8]) -> bool {
    let parts = str::from_utf8(file).ok().and_then(|text| text.rsplit_once(CHECKSUM));
    parts.is_some_and(|(text, sum)| sum.trim_end() == checksum(text))
}
