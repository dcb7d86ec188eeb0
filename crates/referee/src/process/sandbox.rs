//! Running code that cannot be trusted, under bubblewrap. Only Linux has it.
//!
//! The whole file system inside is one fresh tmpfs of a fixed size, with the system's programs and
//! the bot's own files mounted on it read-only.

#[cfg(target_os = "linux")]
mod advice;
#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(target_os = "linux")]
mod syscalls;
#[cfg(all(test, target_os = "linux"))]
mod tests;
#[cfg(target_os = "linux")]
mod toolchains;
#[cfg(target_os = "linux")]
mod usage;

use std::{
    fmt::Display,
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
};

use serde::{Deserialize, Serialize};

use super::{Monitor, ShellCommand, Wrapper};

/// Folders of the system's programs, which every sandbox shows.
const SYSTEM: [&str; 6] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/// What a sandboxed command may see and use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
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
    /// More programs whose installations it shows, wherever the `PATH` finds them.
    pub programs: Vec<String>,
    /// Folders that look empty, even where they lie in something that is mounted.
    pub hidden: Vec<PathBuf>,
    /// A shell line to run inside, before the command.
    pub setup: Option<String>,
    /// The one file outside that it may write, as `/output`.
    pub output: Option<PathBuf>,
    /// Whether what the command started lives on once it has succeeded, as a launcher's bot must.
    pub waits_for_children: bool,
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
            programs: Vec::new(),
            hidden: Vec::new(),
            setup: None,
            output: None,
            waits_for_children: true,
        }
    }
}

impl Sandbox {
    /// Starts an empty sandbox. If that cannot be done here, it says why, and what would help.
    pub fn check() -> Result<(), String> {
        let refusal = |cause: &dyn Display| format!("no sandbox can start: {cause}");
        let (mut command, _) = Self::default().prepare("true").map_err(|cause| refusal(&cause))?;
        let cause = match command.stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => {
                String::from_utf8_lossy(&output.stderr).trim_end_matches(['.', '\n']).into()
            }
            Err(error) => error.to_string(),
        };
        #[cfg(target_os = "linux")]
        let cause = format!("{cause}. {}", advice::for_this_machine());
        Err(refusal(&cause))
    }

    /// Whether it has a program of this name on its `PATH`, or the file with this full path.
    #[cfg(target_os = "linux")]
    pub fn has(&self, program: &str) -> bool {
        toolchains::Toolchains::of(self).has(program)
    }

    /// Without a sandbox, no program is in one.
    #[cfg(not(target_os = "linux"))]
    pub fn has(&self, _program: &str) -> bool {
        false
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
        static WORKS: AtomicBool = AtomicBool::new(false);
        if !WORKS.load(Ordering::Relaxed) {
            Self::check().map_err(io::Error::other)?;
            WORKS.store(true, Ordering::Relaxed);
        }
        self.prepare(&command.line)
    }
}
