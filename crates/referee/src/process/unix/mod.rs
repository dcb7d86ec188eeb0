//! Processes on Linux and macOS.

mod family;
#[cfg(not(target_os = "macos"))]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

use std::{
    io::{self, Read, Write},
    os::{fd::AsFd, unix::process::CommandExt},
    process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio},
    sync::Once,
    time::Duration,
};

use family::{Family, GameMark};
#[cfg(not(target_os = "macos"))]
use linux as process_table;
#[cfg(target_os = "macos")]
use macos as process_table;
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, ioctl_fionbio},
    process::{Resource, Rlimit, getrlimit, setrlimit},
};

use super::{CHUNK, Monitor, Pipes, ShellCommand, clock::ProcessActivity};

/// Starts the bots of one game. Drop it after them, to end any process that they left behind.
#[derive(Default)]
pub(crate) struct Launcher {
    mark: Option<GameMark>,
}

impl Launcher {
    pub(super) fn start(
        &mut self,
        command: &ShellCommand,
    ) -> io::Result<(Child, Option<Box<dyn Monitor>>)> {
        allow_many_pipes();
        let (mut program, monitor) = match &command.wrapper {
            Some(wrapper) => {
                wrapper.wrap(command).map(|(program, monitor)| (program, Some(monitor)))?
            }
            None => (shell(&command.line), None),
        };
        if let (Some(folder), None) = (&command.folder, &command.wrapper) {
            program.current_dir(folder);
        }
        program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mark = match &mut self.mark {
            Some(mark) => mark,
            None => self.mark.insert(GameMark::new()?),
        };
        let mut family = Family::start(program, mark)?;
        let (stdin, stdout, stderr) = family.take_pipes().ok_or(io::ErrorKind::BrokenPipe)?;
        for pipe in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(pipe, true)?;
        }
        Ok((Child { family, stdin: Some(stdin), stdout, stderr, chunk: vec![0; CHUNK] }, monitor))
    }
}

fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg0("sh").arg("-c").arg(script);
    shell
}

/// Each bot takes three files, and macOS starts a program with room for 256.
fn allow_many_pipes() {
    /// The most that every macOS accepts.
    const WANTED: u64 = 10_240;
    static RAISE: Once = Once::new();
    RAISE.call_once(|| {
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let current = current.map(|limit| limit.max(maximum.unwrap_or(WANTED).min(WANTED)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    });
}

/// A bot's processes and its non-blocking pipes.
pub(super) struct Child {
    /// First, so that the bot dies before it can see its pipes close and complain.
    family: Family,
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    stderr: ChildStderr,
    chunk: Vec<u8>,
}

impl Child {
    pub fn id(&self) -> u32 {
        self.family.id()
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write(bytes)
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn read_stdout(&mut self, output: &mut Vec<u8>) -> io::Result<usize> {
        self.stdout.read(&mut self.chunk).inspect(|&count| output.extend(&self.chunk[..count]))
    }

    pub fn read_stderr(&mut self, output: &mut Vec<u8>) -> io::Result<usize> {
        self.stderr.read(&mut self.chunk).inspect(|&count| output.extend(&self.chunk[..count]))
    }

    pub fn exit_success(&self) -> Option<bool> {
        self.family.exit_success()
    }

    pub fn activity(&mut self) -> ProcessActivity {
        self.family.activity()
    }

    pub fn kill(&mut self) {
        self.family.kill();
    }
}

/// Waits until any wanted pipe is ready or `timeout` has passed, and says which are ready.
pub(super) fn wait(wanted: Vec<(Pipes, &mut Child)>, timeout: Duration) -> io::Result<Vec<Pipes>> {
    let pipes = wanted.iter().flat_map(|(wanted, child)| {
        [
            child
                .stdin
                .as_ref()
                .filter(|_| wanted.stdin)
                .map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            wanted.stdout.then(|| PollFd::new(&child.stdout, PollFlags::IN)),
            wanted.stderr.then(|| PollFd::new(&child.stderr, PollFlags::IN)),
        ]
    });
    let mut polled: Vec<PollFd<'_>> = pipes.flatten().collect();
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    while let Err(error) = poll(&mut polled, Some(&timeout)) {
        if error != Errno::INTR {
            return Err(error.into());
        }
    }
    let mut results = polled.iter().map(|pipe| !pipe.revents().is_empty());
    let mut is_ready = |wanted: bool| wanted && results.next() == Some(true);
    let ready = wanted.iter().map(|(wanted, _)| Pipes {
        stdin: is_ready(wanted.stdin),
        stdout: is_ready(wanted.stdout),
        stderr: is_ready(wanted.stderr),
    });
    Ok(ready.collect())
}

/// Calls `handler`, which must be safe in a signal handler, on each signal that asks us to end.
#[expect(unsafe_code, reason = "system calls")]
pub(super) fn catch_interrupts(handler: fn(i32)) -> io::Result<()> {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: zeroes are a valid `sigaction`, which the call only fills in. `handler` neither
        // locks nor allocates.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            // `nohup`, and `&` in a script, ask for this.
            if action.sa_sigaction != libc::SIG_IGN {
                signal_hook::low_level::register(signal, move || handler(signal))?;
            }
        }
    }
    Ok(())
}

/// Ends this process as `signal` does by default, so that a calling script stops too.
pub(super) fn end_by(signal: i32) {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}
