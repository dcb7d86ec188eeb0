//! Where a hand-in is built.
//!
//! In a sandbox each step works in a fresh tmpfs and leaves a tar of it, so nothing that a build
//! makes is ever a file or a link of this machine's.

use std::{
    fs::{self, File},
    io::{self, BufReader, ErrorKind},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use saltern_arena::SavedBot;
use saltern_formats::shell::quote;
use saltern_referee::{Exit, Sandbox, ShellCommand, run_command, wait_for_starting_processes};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{
    Builder, Isolation, Stop,
    output::{KEPT_BYTES, both_ends, excerpt},
};
use crate::{
    Error,
    hand_in::{HandIn, MAX_BUILT_BYTES, MAX_FILES, check_path, set_mode},
    language::{Language, split_path},
};

/// Room for a compiler's own files.
const DISK_MIB: u64 = 1024;
const PROCESSES: u64 = 256;
/// A build may add as many files as a hand-in may have.
const MAX_BUILT_FILES: usize = 2 * MAX_FILES;
/// The files' bytes, and room for their headers.
const MAX_TAR_BYTES: u64 = MAX_BUILT_BYTES + 4096 * MAX_BUILT_FILES as u64;
const PACK: &str = "cd /bot && tar cf /output --exclude='*/.build/*/*' --exclude='bot-?.log' .";
const WORK_PREFIX: &str = "work-";
/// No build lasts this long, so an older folder is one that a killed league left.
const STALE: Duration = Duration::from_secs(3 * 86_400);

pub(super) struct Workspace<'a> {
    builder: &'a Builder<'a>,
    /// It holds the hand-in in `bot/`, and the sandboxes' archives.
    folder: TempDir,
    /// What the latest sandbox left.
    archive: Option<PathBuf>,
    /// The folder that wraps the whole hand-in, and is left out of the build.
    wrapper: String,
    /// The files after the latest step, by their paths in the hand-in.
    pub files: Vec<String>,
    /// More for a sandbox to read.
    pub mounts: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Workspace<'a> {
    pub fn new(builder: &'a Builder<'a>, hand_in: &HandIn) -> Result<Self, Stop> {
        let store = &builder.store;
        remove_stale_work(store);
        let folder = fs::create_dir_all(store)
            .and_then(|()| TempDir::with_prefix_in(WORK_PREFIX, store))
            .map_err(|cause| Error::writing(store, cause))?;
        let files: Vec<_> = hand_in.0.keys().cloned().collect();
        let mut wrapper = files.first().map_or("", |path| split_path(path).0);
        while !files.iter().all(|path| path.starts_with(wrapper)) {
            wrapper = split_path(&wrapper[..wrapper.len() - 1]).0;
        }
        let (wrapper, mounts) = (wrapper.to_owned(), Vec::new());
        let workspace = Self { builder, folder, archive: None, wrapper, files, mounts };
        match workspace.write(hand_in) {
            Err(cause) if cause.kind() == ErrorKind::InvalidFilename => {
                Err(format!("its files cannot be unpacked: {cause}").into())
            }
            Err(cause) => Err(Error::writing(store, cause).into()),
            Ok(()) => Ok(workspace),
        }
    }

    /// Zips lose the bits that let a file run, so every file gets them.
    fn write(&self, hand_in: &HandIn) -> io::Result<()> {
        let unpacked = self.folder.path().join("unpacked");
        hand_in.write_exact(&unpacked)?;
        fs::rename(unpacked.join(&self.wrapper).components().as_path(), self.top())?;
        for entry in WalkDir::new(self.top()) {
            set_mode(entry?.path(), 0o755)?;
        }
        wait_for_starting_processes();
        Ok(())
    }

    fn top(&self) -> PathBuf {
        self.folder.path().join("bot")
    }

    /// A path of the hand-in's, from the top of the build.
    pub fn inside<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.wrapper).unwrap_or(path)
    }

    /// Runs the `install.sh` in `folder`, and says so if that failed. What it made is kept even then.
    pub fn install(&mut self, folder: &str, log: &mut String) -> Result<Option<String>, Stop> {
        let languages = crate::language::all(self.builder.languages);
        let programs = languages.iter().flat_map(|language| language.tools()).collect();
        let name = format!("{}install.sh", self.inside(folder));
        let (exit, output) = self.run(folder, "bash ./install.sh", programs, log)?;
        let failure = self.failure(&exit, &output)?.map(|failure| format!("{name} {failure}"));
        match (exit, failure) {
            (Exit::TimedOut | Exit::OverLimit(_), Some(failure)) => Err(failure.into()),
            (_, failure) => self.take_files().map(|()| failure),
        }
    }

    /// Runs a language's build in `folder`, and says how it failed, if it did.
    pub fn compile(
        &mut self,
        folder: &str,
        line: &str,
        language: &Language,
        log: &mut String,
    ) -> Result<Option<String>, Stop> {
        let (exit, output) = self.run(folder, line, language.tools(), log)?;
        match self.failure(&exit, &output)? {
            None => self.take_files().map(|()| None),
            failure => Ok(failure),
        }
    }

    fn run(
        &self,
        folder: &str,
        line: &str,
        programs: Vec<String>,
        log: &mut String,
    ) -> Result<(Exit, String), Error> {
        let (mut command, folder) = (ShellCommand::new(line), self.inside(folder));
        if self.builder.isolation == Isolation::Sandbox {
            let folder = quote(&format!("./{folder}"));
            command.line =
                format!("(cd {folder} || exit\n{line}\n); status=$?; {PACK} && exit $status");
            command.wrapper = Some(Arc::new(self.sandbox(programs)?));
        } else {
            command.folder = Some(self.top().join(folder));
        }
        let (exit, output) =
            run_command(&command, Duration::from_secs(self.builder.settings.seconds))?;
        *log += &format!("$ {}\n{}\n", both_ends(line, 1000), both_ends(&output, KEPT_BYTES));
        Ok((exit, output))
    }

    /// How a step failed, as the rest of a sentence. It is an error if the machine may be the cause.
    fn failure(&self, exit: &Exit, output: &str) -> Result<Option<String>, Error> {
        let seconds = self.builder.settings.seconds;
        let cause = match exit {
            Exit::Succeeded => return Ok(None),
            Exit::Failed => "failed".to_owned(),
            Exit::TimedOut => format!("took longer than the limit of {seconds} s"),
            Exit::OverLimit(reason) => format!("was stopped, as {reason}"),
        };
        self.builder.check_machine()?;
        Ok(Some(cause + &excerpt(output)))
    }

    fn output(&self) -> PathBuf {
        self.folder.path().join("output.tar")
    }

    fn sandbox(&self, programs: Vec<String>) -> Result<Sandbox, Error> {
        let output = self.output();
        // Root's sandbox runs as nobody. The league's folder keeps other users out.
        File::create(&output)
            .and_then(|_| set_mode(&output, 0o666))
            .map_err(|cause| Error::writing(&output, cause))?;
        let (source, setup) = match &self.archive {
            Some(archive) => ((archive.clone(), "/bot.tar".into()), "tar xf /bot.tar"),
            None => ((self.top(), "/source".into()), "cp -R /source/. ."),
        };
        Ok(Sandbox {
            memory_mib: self.builder.settings.memory_mib,
            network: self.builder.settings.network,
            processes: PROCESSES,
            disk_mib: DISK_MIB,
            mounts: [source].into_iter().chain(self.mounts.iter().cloned()).collect(),
            setup: Some(setup.to_owned()),
            output: Some(output),
            waits_for_children: false,
            ..self.builder.sandbox(programs)
        })
    }

    /// Lists what a step left, and holds it to the limits.
    fn take_files(&mut self) -> Result<(), Stop> {
        let too_large = || "once built, its files are larger than the limit of 100 MiB".to_owned();
        let files = if self.builder.isolation == Isolation::Sandbox {
            let (output, archive) = (self.output(), self.folder.path().join("bot.tar"));
            if output.metadata()?.len() > MAX_TAR_BYTES {
                return Err(too_large().into());
            }
            // A copy, since the build could have set the first file's mode and attributes.
            set_mode(&output, 0o600)?;
            File::create(&archive)
                .and_then(|mut copy| io::copy(&mut File::open(&output)?, &mut copy))
                .map_err(|cause| Error::writing(&archive, cause))?;
            set_mode(&archive, 0o644)?;
            fs::remove_file(output)?;
            let files = files_in_tar(File::open(&archive)?);
            self.archive = Some(archive);
            files.map_err(|cause| format!("once built, its files cannot be packed: {cause}"))?
        } else {
            let length = |file: &Path| file.symlink_metadata().map_or(0, |metadata| metadata.len());
            let files = self.files_on_disk().into_iter();
            files
                .map(|(path, file)| (path.to_string_lossy().replace('\\', "/"), length(&file)))
                .collect()
        };
        if files.len() > MAX_BUILT_FILES {
            return Err("once built, it has more than the limit of 20,000 files".to_owned().into());
        } else if files.iter().fold(0, |sum: u64, (_, bytes)| sum.saturating_add(*bytes))
            > MAX_BUILT_BYTES
        {
            return Err(too_large().into());
        }
        // These names go into commands, and the build chose them.
        let is_plain = |path: &String| {
            check_path(path).is_ok() && path.split('/').all(|name| !["", ".", ".."].contains(&name))
        };
        let paths = files.into_iter().map(|(path, _)| path).filter(is_plain);
        self.files = paths.map(|path| format!("{}{path}", self.wrapper)).collect();
        self.files.sort();
        Ok(())
    }

    /// Each file's and link's path from the top, and its full path.
    fn files_on_disk(&self) -> Vec<(PathBuf, PathBuf)> {
        let top = self.top();
        let is_kept = |entry: &walkdir::DirEntry| {
            let parent = entry.path().parent().and_then(Path::file_name);
            !entry.file_type().is_dir() || parent.is_none_or(|name| name != ".build")
        };
        let entries = WalkDir::new(&top).into_iter().filter_entry(is_kept).flatten();
        let files = entries.filter(|entry| entry.file_type().is_file() || entry.path_is_symlink());
        let paths = |file: PathBuf| Some((file.strip_prefix(&top).ok()?.to_owned(), file));
        files.filter_map(|entry| paths(entry.into_path())).collect()
    }

    /// Puts the files into the store, and returns their hash.
    pub fn finish(self) -> Result<String, Error> {
        let store = &self.builder.store;
        let bot = match &self.archive {
            Some(archive) => File::open(archive).and_then(|tar| SavedBot::from_tar(store, "", tar)),
            None => SavedBot::pack(store, "", &self.files_on_disk()),
        };
        Ok(bot.map_err(|cause| Error::writing(store, cause))?.hash().to_owned())
    }
}

/// The path and size of everything but folders.
fn files_in_tar(tar: File) -> io::Result<Vec<(String, u64)>> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(BufReader::new(tar)).entries_with_seek()? {
        let entry = entry?;
        if !entry.header().entry_type().is_dir() {
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            files.push((path.trim_start_matches("./").to_owned(), entry.size()));
        }
    }
    Ok(files)
}

fn remove_stale_work(store: &Path) {
    for entry in store.read_dir().into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(WORK_PREFIX) && age() > Some(STALE) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
