//! Where a hand-in is built.
//!
//! In a sandbox each step works in a fresh tmpfs and leaves a tar of it, so nothing that a build
//! makes is ever a file or a link of this machine's.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use saltern_referee::{Exit, Sandbox, ShellCommand, run_command};
use walkdir::WalkDir;

use super::{BuildError, Isolation, KEPT_LOG_BYTES, end_of, remove_if_there};
use crate::{
    League,
    hand_in::{HandIn, MAX_BUILT_BYTES, check_path, check_totals, set_mode},
    store::Version,
};

/// Room for a compiler's own files.
const DISK_MIB: u64 = 1024;
const PROCESSES: u64 = 256;
const SHOWN_LINES: usize = 12;
const PACK: &str = "tar cf /output --exclude='./.build/*/*' --exclude='./bot-?.log' .";

pub(super) struct Workspace<'a> {
    league: &'a League,
    isolation: Isolation,
    /// With a sandbox, it holds `source/` and `bot.tar`. Without one, it is the bot's folder.
    folder: PathBuf,
    is_packed: bool,
    /// The bot's files after the latest step.
    pub files: Vec<String>,
    /// More for a sandbox to read.
    pub mounts: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Workspace<'a> {
    pub fn new(
        league: &'a League,
        version: &Version,
        isolation: Isolation,
        hand_in: &HandIn,
    ) -> Result<Self, BuildError> {
        let (suffix, source) =
            if isolation == Isolation::Sandbox { (".work", "source") } else { ("", "") };
        let folder = league.builds().join(format!("{}{suffix}", version.id));
        remove_if_there(&folder)?;
        fs::create_dir_all(&folder)?;
        let (files, mounts) = (hand_in.0.keys().cloned().collect(), Vec::new());
        let workspace = Self { league, isolation, folder, is_packed: false, files, mounts };
        match hand_in.write(&workspace.folder.join(source)) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) =>
            {
                Err(cause.into())
            }
            Err(cause) => Err(format!("its files cannot be unpacked: {cause}").into()),
            Ok(()) => Ok(workspace),
        }
    }

    /// Runs `line`, if there is one, and adds its output to `log`.
    pub fn step(
        &mut self,
        name: &str,
        line: Option<&str>,
        log: &mut String,
    ) -> Result<(), BuildError> {
        let seconds = self.league.settings.build.seconds;
        let limit = Duration::from_secs(seconds);
        let mut command = ShellCommand::new(line.unwrap_or("exit 0"));
        if self.isolation == Isolation::Sandbox {
            command.line = format!("(\n{}\n) && {PACK}", command.line);
            command.wrapper = Some(Arc::new(self.sandbox()?));
        } else {
            command.folder = Some(self.folder.clone());
        }
        let (exit, output) = run_command(&command, limit)?;
        let output = end_of(&output, KEPT_LOG_BYTES);
        log.extend(line.map(|line| format!("$ {}\n{output}\n", end_of(line, 1000))));
        let cause = match exit {
            Exit::Succeeded => return self.list_files(limit),
            Exit::Failed => "failed".to_owned(),
            Exit::TimedOut => format!("took longer than the limit of {seconds} s"),
            Exit::OverLimit(reason) => format!("was stopped, as {reason}"),
        };
        Err(format!("{name} {cause}{}", excerpt(&output)).into())
    }

    fn sandbox(&self) -> io::Result<Sandbox> {
        let (output, build) = (self.folder.join("output.tar"), &self.league.settings.build);
        File::create(&output)?;
        // Root's sandbox runs as nobody. The league's folder keeps other users out.
        set_mode(&output, 0o666)?;
        let mut sandbox = self.league.sandbox_with(self.folder.join("bot.tar"));
        if !self.is_packed {
            sandbox.mounts = vec![(self.folder.join("source"), "/source".into())];
            sandbox.setup = Some("cp -R /source/. .".to_owned());
        }
        sandbox.mounts.extend(self.mounts.iter().cloned());
        (sandbox.memory_mib, sandbox.network) = (build.memory_mib, build.network);
        Ok(Sandbox { processes: PROCESSES, disk_mib: DISK_MIB, output: Some(output), ..sandbox })
    }

    fn list_files(&mut self, limit: Duration) -> Result<(), BuildError> {
        let too_much = |reason| format!("once built, {reason}");
        let mut bytes = 0;
        if self.isolation == Isolation::Sandbox {
            let (output, tar) = (self.folder.join("output.tar"), self.folder.join("bot.tar"));
            check_totals(0, output.metadata()?.len()).map_err(too_much)?;
            // A copy, since the build could have set the first file's mode and attributes.
            set_mode(&output, 0o600)?;
            let mut copy = File::create(&tar)?;
            io::copy(&mut File::open(&output)?.take(MAX_BUILT_BYTES), &mut copy)?;
            copy.sync_all()?;
            set_mode(&tar, 0o644)?;
            self.is_packed = true;
            let mut list = ShellCommand::new("tar tf /bot.tar --quoting-style=literal");
            list.wrapper = Some(Arc::new(Sandbox { setup: None, ..self.league.sandbox_with(tar) }));
            let names = run_command(&list, limit)?.1;
            let files = names.lines().filter_map(|name| name.strip_prefix("./"));
            self.files = files.filter(|it| !it.ends_with('/')).map(str::to_owned).collect();
        } else {
            self.files.clear();
            for entry in
                WalkDir::new(&self.folder).into_iter().flatten().filter(|it| it.path().is_file())
            {
                let path = entry.path().strip_prefix(&self.folder).unwrap_or(entry.path());
                let path = path.to_string_lossy().replace('\\', "/");
                if path.strip_prefix(".build/").is_some_and(|rest| rest.contains('/')) {
                    let _ = fs::remove_file(entry.path());
                } else {
                    bytes += entry.metadata().map_or(0, |it| it.len());
                    self.files.push(path);
                }
            }
        }
        check_totals(self.files.len(), bytes).map_err(too_much)?;
        // These names go into commands, and the build chose them.
        self.files.retain(|path| check_path(path).is_ok());
        Ok(())
    }

    pub fn finish(self, product: &Path) -> io::Result<()> {
        match self.isolation {
            Isolation::Sandbox => fs::rename(self.folder.join("bot.tar"), product),
            Isolation::None => fs::write(product, ""),
        }
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        if self.isolation == Isolation::Sandbox {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

/// The lines from a compiler's first error, or else the last lines.
fn excerpt(output: &str) -> String {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = lines.len().saturating_sub(SHOWN_LINES);
    let first = lines[..last].iter().position(|line| line.to_lowercase().contains("error"));
    let shown = lines[first.unwrap_or(last)..].iter().take(SHOWN_LINES);
    shown.map(|line| format!("\n    {}", line.chars().take(300).collect::<String>())).collect()
}
