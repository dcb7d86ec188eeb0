//! Running code that cannot be trusted, under bubblewrap. Only Linux has it.
//!
//! The whole file system inside is one fresh tmpfs of a fixed size, with the system's programs and
//! the bot's own files mounted on it read-only.

#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(target_os = "linux")]
mod syscalls;
#[cfg(all(test, target_os = "linux"))]
mod tests;
#[cfg(target_os = "linux")]
mod usage;

use std::{
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize};

use super::{Monitor, ShellCommand, Wrapper};

/// Folders of the system's programs, which every sandbox shows.
const SYSTEM: [&str; 6] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/// What a sandboxed command may see and use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sandbox {
    /// The memory of all its processes together.
    pub memory_mib: u64,
    /// Its processes and threads together.
    pub processes: u64,
    /// All that it writes.
    pub disk_mib: u64,
    /// Whether it shares this machine's network.
    pub network: bool,
    /// The folder inside in which it starts.
    pub folder: PathBuf,
    /// Files and folders to read: the path outside, and the path inside.
    pub mounts: Vec<(PathBuf, PathBuf)>,
    /// Links to make inside: the target, and the link.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// More toolchains to read. The `bin` of each goes on the `PATH`.
    pub tools: Vec<PathBuf>,
    /// Folders that look empty, even where they lie in something that is mounted.
    pub hidden: Vec<PathBuf>,
    /// A shell line to run inside, before the command.
    pub setup: Option<String>,
    /// The one file outside that it may write, as `/output`.
    pub output: Option<PathBuf>,
}

impl Default for Sandbox {
    /// The contest's memory limit, and no files but the system's.
    fn default() -> Self {
        Self {
            memory_mib: 1024,
            processes: 128,
            disk_mib: 256,
            network: false,
            folder: "/bot".into(),
            mounts: Vec::new(),
            links: Vec::new(),
            tools: Vec::new(),
            hidden: Vec::new(),
            setup: None,
            output: None,
        }
    }
}

impl Sandbox {
    /// Starts an empty sandbox, and says why if that cannot be done here.
    pub fn check() -> Result<(), String> {
        let attempt = Self::default().prepare("true");
        let cause = match attempt.and_then(|(mut it, _)| it.stdin(Stdio::null()).output()) {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => format!(
                "{}. It needs bubblewrap 0.8 or later, and a system that allows user namespaces",
                String::from_utf8_lossy(&output.stderr).trim().trim_end_matches('.')
            ),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                format!("{error}. The system, or its container, allows no new namespaces")
            }
            Err(error) => error.to_string(),
        };
        Err(format!("no sandbox can start: {cause}"))
    }

    /// Whether every sandbox shows `path`, as one of the system's programs.
    pub fn shows(path: &Path) -> bool {
        SYSTEM.iter().any(|folder| path.starts_with(folder))
    }

    #[cfg(target_os = "linux")]
    fn prepare(&self, line: &str) -> io::Result<(Command, Box<dyn Monitor>)> {
        Ok((bubblewrap::command(self, line)?, Box::new(usage::UsageMonitor::new(self))))
    }

    #[cfg(not(target_os = "linux"))]
    fn prepare(&self, _line: &str) -> io::Result<(Command, Box<dyn Monitor>)> {
        Err(io::Error::other("it needs bubblewrap, which only Linux has"))
    }
}

impl Wrapper for Sandbox {
    fn wrap(&self, command: &ShellCommand) -> io::Result<(Command, Box<dyn Monitor>)> {
        // Bubblewrap's own failure would look like the bot's crash.
        static CHECK: LazyLock<Result<(), String>> = LazyLock::new(Sandbox::check);
        CHECK.clone().map_err(io::Error::other)?;
        self.prepare(&command.line)
    }
}
