//! Telling the machine's failures from a hand-in's.

use std::{fs, io::Write, path::Path, sync::Arc, time::Duration};

use saltern_formats::shell::quote;
use saltern_referee::{Exit, Sandbox, ShellCommand, run_command};

use super::{Builder, BuiltBot, Isolation, output::excerpt};
use crate::{Error, Result, language::extension};

/// A failure is held against a hand-in only if the disks still have this much room.
const SPARE_BYTES: usize = 16 << 20;

impl Builder<'_> {
    /// Fails if the machine may be why a bot could not play: its runtime is gone, a disk is full, or
    /// no sandbox starts.
    pub fn check_can_play(&self, built: &BuiltBot) -> Result {
        self.check_machine()?;
        self.require_tools("a bot", built.runtime.as_slice(), None)?;
        self.check_tools_start(built.runtime.as_slice())
    }

    pub(super) fn has_tool(&self, tool: &str) -> bool {
        match self.isolation {
            Isolation::Sandbox => self.sandbox([tool.to_owned()]).has(tool),
            Isolation::None if Path::new(tool).is_absolute() => Path::new(tool).is_file(),
            Isolation::None => which::which(tool).is_ok(),
        }
    }

    pub(super) fn require_tools(
        &self,
        user: &str,
        tools: &[String],
        packages: Option<&str>,
    ) -> Result {
        let Some(tool) = tools.iter().find(|tool| !self.has_tool(tool)) else { return Ok(()) };
        self.check_machine()?;
        let step =
            packages.map(|names| format!(" (`sudo apt install {names}`)")).unwrap_or_default();
        Err(Error::Run(format!(
            "{user} needs `{tool}`, which this machine lacks: install it{step}, or list its \
             folder under `tools` in league.toml"
        )))
    }

    /// Fails if a tool is there but cannot start, as with a launcher whose program is gone. A shell
    /// gives the status 126 or 127 for that.
    pub(super) fn check_tools_start(&self, tools: &[String]) -> Result {
        for tool in tools.iter().filter(|tool| cfg!(unix) && extension(tool) != "dll") {
            let scratch = tempfile::tempdir_in(&self.store)?;
            let line = format!("{} --version; test $? != 126 -a $? != 127", quote(tool));
            let mut command = ShellCommand::new(line);
            match self.isolation {
                Isolation::Sandbox => {
                    command.wrapper = Some(Arc::new(self.sandbox(tools.to_vec())))
                }
                Isolation::None => command.folder = Some(scratch.path().to_owned()),
            }
            if let (Exit::Failed, output) = run_command(&command, Duration::from_secs(60))? {
                return Err(Error::Run(format!("`{tool}` cannot start:{}", excerpt(&output))));
            }
        }
        Ok(())
    }

    /// Fails if the machine is in a state that can make a sound hand-in fail.
    pub(super) fn check_machine(&self) -> Result {
        let mut folders = vec![self.store.clone()];
        match self.isolation {
            Isolation::Sandbox => Sandbox::check().map_err(Error::Run)?,
            Isolation::None => folders.push(std::env::temp_dir()),
        }
        // Only writing shows a quota.
        folders.iter().try_for_each(|folder| {
            fs::create_dir_all(folder)
                .and_then(|()| tempfile::tempfile_in(folder)?.write_all(&vec![1; SPARE_BYTES]))
                .map_err(|cause| Error::writing(folder, cause))
        })
    }
}
