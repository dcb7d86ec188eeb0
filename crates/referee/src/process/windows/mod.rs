//! Processes on Windows.

#![expect(unsafe_code, reason = "system calls")]

mod job;
mod pipes;

use std::{
    fs::File,
    io,
    path::Path,
    sync::OnceLock,
    time::{Duration, Instant},
};

use job::Job;
use pipes::{Reader, Writer};
use windows_sys::Win32::{
    Foundation::STATUS_CONTROL_C_EXIT,
    System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler},
};

use super::{Monitor, Pipes, ShellCommand, clock::ProcessActivity};

/// Starts the bots of one game. Their job objects leave nothing to clean up after them.
#[derive(Default)]
pub(crate) struct Launcher {}

impl Launcher {
    pub(super) fn start(
        &mut self,
        command: &ShellCommand,
    ) -> io::Result<(Child, Option<Box<dyn Monitor>>)> {
        if command.wrapper.is_some() {
            return Err(io::Error::other("there is no sandbox on Windows"));
        }
        let (their_stdin, stdin) = job::pipe()?;
        let (stdout, their_stdout) = job::pipe()?;
        let (stderr, their_stderr) = job::pipe()?;
        let folder = command.folder.as_deref();
        let arguments = cmd_arguments(&command.line, folder.unwrap_or(Path::new(".")));
        let job = Job::start(&arguments, folder, [their_stdin, their_stdout, their_stderr])?;
        let stdin = Writer::start(File::from(stdin))?;
        let (stdout, stderr) = (Reader::start(stdout.into())?, Reader::start(stderr.into())?);
        Ok((Child { job, stdin, stdout, stderr }, None))
    }
}

/// `/C LINE`, as the official engine has it. If the line starts with a quote, `cmd.exe` removes that
/// and the last one, which breaks `"my python.exe" "my bot.py"`. So a line that starts with a quoted
/// program gets a pair to lose. One that has such a pair already is left alone.
fn cmd_arguments(line: &str, folder: &Path) -> String {
    let is_program = |(first, rest): (&str, &str)| {
        !first.is_empty() && (!rest.is_empty() || folder.join(first).is_file())
    };
    if line.trim().strip_prefix('"').and_then(|rest| rest.split_once('"')).is_some_and(is_program) {
        format!("/S /C \"{line}\"")
    } else {
        format!("/C {line}")
    }
}

/// A bot's processes and its non-blocking pipes. Use it on the thread that started it.
pub(super) struct Child {
    /// First, so that the bot dies before it can see its pipes close and complain.
    job: Job,
    stdin: Writer,
    stdout: Reader,
    stderr: Reader,
}

impl Child {
    pub fn id(&self) -> u32 {
        self.job.id()
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdin.write(bytes)
    }

    pub fn close_stdin(&mut self) {
        self.stdin.close();
    }

    pub fn read_stdout(&mut self, output: &mut Vec<u8>) -> io::Result<usize> {
        self.stdout.read(output)
    }

    pub fn read_stderr(&mut self, output: &mut Vec<u8>) -> io::Result<usize> {
        self.stderr.read(output)
    }

    pub fn exit_success(&self) -> Option<bool> {
        self.job.exit_success()
    }

    pub fn activity(&mut self) -> ProcessActivity {
        self.job.activity()
    }

    pub fn kill(&mut self) {
        self.job.kill();
        self.stdout.read_to_end();
        self.stderr.read_to_end();
    }
}

/// Waits until any wanted pipe is ready or `timeout` has passed, and says which are ready.
pub(super) fn wait(
    mut wanted: Vec<(Pipes, &mut Child)>,
    timeout: Duration,
) -> io::Result<Vec<Pipes>> {
    let deadline = Instant::now() + timeout;
    loop {
        let check = |(wanted, child): &mut (Pipes, &mut Child)| Pipes {
            stdin: wanted.stdin && child.stdin.is_ready(),
            stdout: wanted.stdout && child.stdout.is_ready(),
            stderr: wanted.stderr && child.stderr.is_ready(),
        };
        let left = deadline.saturating_duration_since(Instant::now());
        let ready: Vec<Pipes> = wanted.iter_mut().map(check).collect();
        if left.is_zero() || ready.iter().any(|&pipes| pipes != Pipes::default()) {
            return Ok(ready);
        }
        std::thread::park_timeout(left);
    }
}

/// Calls `handler`, on a thread of its own, on Ctrl-C and Ctrl-Break and when the console closes.
pub(super) fn catch_interrupts(handler: fn(i32)) -> io::Result<()> {
    static HANDLER: OnceLock<fn(i32)> = OnceLock::new();
    extern "system" fn on_event(event: u32) -> i32 {
        HANDLER.wait()(STATUS_CONTROL_C_EXIT);
        // Windows ends the process when this returns, or else after five seconds.
        if event >= CTRL_CLOSE_EVENT {
            std::thread::sleep(Duration::from_secs(5));
        }
        1
    }
    HANDLER.get_or_init(|| handler);
    // SAFETY: `on_event` has the signature of a handler, and lives as long as the process.
    job::check(unsafe { SetConsoleCtrlHandler(Some(on_event), 1) })
}

/// Ends this process with the status that Ctrl-C gives by default.
pub(super) fn end_by(status: i32) {
    std::process::exit(status);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_cmd_would_break_gets_more_quotes() {
        for (line, arguments) in [
            (r#"python "my bot.py""#, r#"/C python "my bot.py""#),
            (r#""my py.exe" "my bot.py""#, r#"/S /C ""my py.exe" "my bot.py"""#),
            (r#"""my py.exe" "my bot.py"""#, r#"/C ""my py.exe" "my bot.py"""#),
            (r#""python MyBot.py""#, r#"/C "python MyBot.py""#),
        ] {
            assert_eq!(cmd_arguments(line, Path::new(".")), arguments);
        }
    }
}
