//! A bot's command line, and the shell that reads it: `sh -c`, or `cmd.exe /C` on Windows.

use std::{fmt, io, path::PathBuf, process::Command, sync::Arc};

/// A shell command that speaks the official protocol. It displays as its line.
#[derive(Clone, Debug)]
pub struct ShellCommand {
    /// What the shell is given.
    pub line: String,
    /// Where it runs, if not in the current folder.
    pub folder: Option<PathBuf>,
    /// What it runs inside.
    pub wrapper: Option<Arc<dyn Wrapper>>,
}

impl ShellCommand {
    /// A command that runs in the current folder, with no wrapper.
    pub fn new(line: impl Into<String>) -> Self {
        Self { line: line.into(), folder: None, wrapper: None }
    }
}

impl fmt::Display for ShellCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)
    }
}

/// Runs bots inside another program, such as a sandbox. Only Unix has wrappers.
pub trait Wrapper: fmt::Debug + Send + Sync {
    /// The program that runs `command`'s line in its folder for one game, and its monitor. The
    /// referee gives the program its pipes and its process group.
    fn wrap(&self, command: &ShellCommand) -> io::Result<(Command, Box<dyn Monitor>)>;
}

/// Watches one wrapped bot during one game. It is dropped after the bot's processes are killed.
pub trait Monitor {
    /// The limit that the bot has broken, in words for its author. This is asked every 50 ms or so,
    /// and when the bot fails. `pid` is that of the wrapper's program, which may have exited.
    fn broken_limit(&mut self, pid: u32) -> Option<String>;
}
