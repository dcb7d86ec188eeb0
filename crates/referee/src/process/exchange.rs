//! Sending a message to several bots at once, and waiting for a line from each.
//!
//! One thread serves all the bots of a game through non-blocking pipes, so no bot can stall it.

use std::{
    io::{self, ErrorKind},
    time::{Duration, Instant},
};

use super::{
    CHUNK, Launcher, Limits, Monitor, Pipes, ProcessFailure, ShellCommand,
    clock::{Stopwatch, TICK},
    is_interrupted,
    system::{self, Child},
};

const MAX_LINE: usize = 1 << 20;
/// How much of the end of a bot's stderr is kept.
const KEPT_STDERR: usize = 1 << 20;

/// A running bot.
pub(crate) struct Process {
    child: Child,
    /// After `child`, so that it is dropped after the bot has died.
    monitor: Option<Box<dyn Monitor>>,
    monitored: Instant,
    /// Output from `consumed` on has not been used yet. Surplus lines answer later turns.
    output: Vec<u8>,
    consumed: usize,
    lines_taken: u32,
    /// Whether the command only started the real bot, and ended with success.
    detached: bool,
    stderr: Vec<u8>,
    /// How many bytes at the end of `stderr` [`Self::new_stderr`] has yet to return.
    unreported: usize,
    stderr_is_open: bool,
}

impl Process {
    pub fn start(launcher: &mut Launcher, command: &ShellCommand) -> io::Result<Self> {
        let (child, monitor) = launcher.start(command).map_err(|cause| {
            let place = command.folder.as_ref().map(|folder| format!(" in {}", folder.display()));
            io::Error::other(format!("`{command}`{}: {cause}", place.unwrap_or_default()))
        })?;
        Ok(Self {
            child,
            monitor,
            monitored: Instant::now(),
            output: Vec::new(),
            consumed: 0,
            lines_taken: 0,
            detached: false,
            stderr: Vec::new(),
            unreported: 0,
            stderr_is_open: true,
        })
    }

    /// What the bot has written that was not used as a line.
    pub fn unused_output(&self) -> &[u8] {
        &self.output[self.consumed..]
    }

    /// Kills the bot, and returns the end of its stderr.
    pub fn stop(mut self) -> String {
        self.child.kill();
        self.end_of_stderr(|_| KEPT_STDERR)
    }

    /// What the bot has written to stderr since the last call.
    pub fn new_stderr(&mut self) -> String {
        self.end_of_stderr(|process| std::mem::take(&mut process.unreported).min(KEPT_STDERR))
    }

    fn end_of_stderr(&mut self, length: impl FnOnce(&mut Self) -> usize) -> String {
        // Bounded, since the bot may still be writing.
        for _ in 0..KEPT_STDERR / CHUNK {
            if !self.read_stderr() {
                break;
            }
        }
        let length = length(self);
        String::from_utf8_lossy(&self.stderr[self.stderr.len().saturating_sub(length)..])
            .into_owned()
    }

    /// Whether the command has ended, though a child of it may hold its pipes open. Success before
    /// the first turn is answered does not count: a launcher ends so, and leaves its child to play.
    fn has_exited(&mut self) -> bool {
        let succeeded = self.child.exit_success();
        self.detached |= succeeded == Some(true) && self.lines_taken < 2;
        succeeded.is_some() && !self.detached
    }

    fn broken_limit(&mut self) -> Option<ProcessFailure> {
        self.monitored = Instant::now();
        self.monitor.as_mut()?.broken_limit(self.child.id()).map(ProcessFailure::OverLimit)
    }

    /// Returns whether there was anything to read.
    fn read_stderr(&mut self) -> bool {
        if self.stderr.len() > 2 * KEPT_STDERR {
            self.stderr.drain(..self.stderr.len() - KEPT_STDERR);
        }
        match self.child.read_stderr(&mut self.stderr) {
            Ok(count @ 1..) => {
                self.unreported = self.unreported.saturating_add(count);
                return true;
            }
            Err(error) if is_temporary(&error) => {}
            _ => self.stderr_is_open = false,
        }
        false
    }

    fn read_line(&mut self) -> Result<Option<Vec<u8>>, ProcessFailure> {
        self.output.drain(..std::mem::take(&mut self.consumed));
        let searched = self.output.len();
        match self.child.read_stdout(&mut self.output) {
            Ok(1..) => self.take_line(searched),
            Err(error) if is_temporary(&error) => Ok(None),
            _ => Err(ProcessFailure::OutputEnded),
        }
    }

    /// The next whole line, if there is one. The first `searched` bytes are known to hold no end.
    fn take_line(&mut self, searched: usize) -> Result<Option<Vec<u8>>, ProcessFailure> {
        let unused = self.unused_output();
        let end =
            unused[searched..].iter().position(|&byte| byte == b'\n').map(|end| searched + end);
        if end.unwrap_or(unused.len()) > MAX_LINE {
            return Err(ProcessFailure::LineTooLong);
        }
        let Some(end) = end else { return Ok(None) };
        let line = unused[..end].to_vec();
        if self.lines_taken == 1 {
            self.detached |= self.child.exit_success() == Some(true);
        }
        (self.consumed, self.lines_taken) = (self.consumed + end + 1, self.lines_taken + 1);
        Ok(Some(line))
    }
}

fn is_temporary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// A bot's line, and how long it took by the wall clock once the message was sent.
pub(crate) struct Reply {
    pub line: Result<Vec<u8>, ProcessFailure>,
    pub time: Duration,
}

/// Sends each bot its message and waits for a line, all at once. Meanwhile it drains their stderr.
/// An interrupt gives an error of that kind.
pub(crate) fn exchange<'a>(
    bots: impl Iterator<Item = (&'a mut Process, &'a [u8])>,
    limits: Limits,
    read_limit: Option<Duration>,
) -> io::Result<Vec<Reply>> {
    let begin = |(process, unsent)| {
        let stopwatch = Stopwatch::start(limits.send, limits.clock);
        Request { process, unsent, limits, read_limit, stopwatch, exited: false, reply: None }
    };
    let mut requests: Vec<Request<'a>> = bots.map(begin).collect();
    for request in &mut requests {
        request.advance(Pipes { stdin: true, ..Pipes::default() });
    }
    loop {
        // A signal to a whole session kills the bots too, and that is not their fault.
        if is_interrupted() {
            return Err(ErrorKind::Interrupted.into());
        }
        // Before the wait, so that a delay of our own cannot fail a bot that has answered.
        let pending = requests.iter_mut().filter(|request| request.reply.is_none());
        let Some(timeout) = pending.map(Request::inspect).min() else { break };
        let wanted =
            requests.iter_mut().map(|request| (request.wanted(), &mut request.process.child));
        let ready = system::wait(wanted.collect(), timeout)?;
        requests.iter_mut().zip(ready).for_each(|(request, ready)| request.advance(ready));
    }
    Ok(requests.into_iter().filter_map(|request| request.reply).collect())
}

/// One bot's part in an exchange: first sending, then reading, then done.
struct Request<'a> {
    process: &'a mut Process,
    unsent: &'a [u8],
    limits: Limits,
    read_limit: Option<Duration>,
    /// For the present stage.
    stopwatch: Stopwatch,
    exited: bool,
    reply: Option<Reply>,
}

impl Request<'_> {
    /// Looks at the bot's processes if that is due, and returns how long to wait for its pipes.
    fn inspect(&mut self) -> Duration {
        let now = Instant::now();
        if now >= self.stopwatch.next_update() {
            self.exited = self.process.has_exited();
            self.stopwatch.update(now, || self.process.child.activity());
        }
        if self.exited || self.stopwatch.exceeded().is_some() {
            return Duration::ZERO;
        }
        self.stopwatch.next_update() - now
    }

    fn wanted(&self) -> Pipes {
        let (pending, sending) = (self.reply.is_none(), !self.unsent.is_empty());
        let stderr = self.process.stderr_is_open;
        Pipes { stdin: pending && sending, stdout: pending && !sending, stderr }
    }

    fn advance(&mut self, ready: Pipes) {
        if ready.stderr {
            self.process.read_stderr();
        }
        if self.reply.is_none() {
            if ready.stdin || ready.stdout {
                self.transfer();
            } else if self.exited {
                self.fail(ProcessFailure::OutputEnded);
            }
        }
        if let (None, Some(limit)) = (&self.reply, self.stopwatch.exceeded()) {
            let sent = self.unsent.is_empty();
            self.fail(if sent {
                ProcessFailure::ReadTimeout(limit)
            } else {
                ProcessFailure::SendTimeout(limit)
            });
        }
        self.check_monitor();
    }

    fn transfer(&mut self) {
        match if self.unsent.is_empty() { self.process.read_line() } else { self.send() } {
            Ok(Some(line)) => self.finish(Ok(line)),
            Ok(None) => {}
            Err(failure) => self.fail(failure),
        }
    }

    fn send(&mut self) -> Result<Option<Vec<u8>>, ProcessFailure> {
        match self.process.child.write(self.unsent) {
            Ok(count) => self.unsent = &self.unsent[count..],
            Err(error) if is_temporary(&error) => {}
            Err(error) => return Err(ProcessFailure::CannotSend(error)),
        }
        if !self.unsent.is_empty() {
            return Ok(None);
        }
        self.stopwatch = Stopwatch::start(self.read_limit, self.limits.clock);
        self.process.take_line(0)
    }

    fn check_monitor(&mut self) {
        let failed = self.reply.as_ref().is_some_and(|reply| reply.line.is_err());
        if self.process.monitor.is_some()
            && !failed
            && self.process.monitored.elapsed() >= 2 * TICK
            && let Some(failure) = self.process.broken_limit()
        {
            self.finish(Err(failure));
        }
    }

    /// A broken limit, if there is one, explains any other failure.
    fn fail(&mut self, failure: ProcessFailure) {
        let failure = self.process.broken_limit().unwrap_or(failure);
        self.finish(Err(failure));
    }

    fn finish(&mut self, line: Result<Vec<u8>, ProcessFailure>) {
        self.reply = Some(Reply { line, time: self.stopwatch.wall_time() });
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{process::Command, sync::Arc};

    use super::*;
    use crate::Wrapper;

    /// Runs the line as a program, which is always over its limit.
    #[derive(Debug)]
    struct Strict;

    impl Wrapper for Strict {
        fn wrap(&self, command: &ShellCommand) -> io::Result<(Command, Box<dyn Monitor>)> {
            Ok((Command::new(&command.line), Box::new(Self)))
        }
    }

    impl Monitor for Strict {
        fn broken_limit(&mut self, _pid: u32) -> Option<String> {
            Some("too much memory".to_owned())
        }
    }

    #[test]
    fn a_monitor_stops_a_running_bot_and_explains_a_dead_one() {
        for program in ["sort", "false"] {
            let command =
                ShellCommand { wrapper: Some(Arc::new(Strict)), ..ShellCommand::new(program) };
            let mut launcher = Launcher::default();
            let mut bot = Process::start(&mut launcher, &command).unwrap();
            let replies = exchange([(&mut bot, &b"1\n"[..])].into_iter(), Limits::NONE, None);
            let failure = replies.unwrap().remove(0).line.unwrap_err();
            assert_eq!(failure.to_string(), "too much memory");
        }
    }
}
