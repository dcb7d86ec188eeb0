//! Sending a message to several bots at once, and waiting for a line from each.

use std::{
    io::{self, ErrorKind, Read, Write},
    os::fd::{AsFd, BorrowedFd},
    process::{ChildStderr, ChildStdin, ChildStdout},
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, ioctl_fionbio},
};

use super::{Failure, Family, family::Group};

const MAX_LINE: usize = 1 << 20;
/// How much of the end of a bot's stderr is kept.
const KEPT_ERRORS: usize = 1 << 20;
const CHUNK: usize = 1 << 16;

/// A running bot.
pub(crate) struct Process {
    // First, so that the bot dies before it can see its pipes close and complain.
    group: Option<Group>,
    stdin: ChildStdin,
    stdout: ChildStdout,
    /// `None` once it has ended.
    stderr: Option<ChildStderr>,
    /// Output from `consumed` on has not been used yet. Surplus lines answer later turns.
    output: Vec<u8>,
    consumed: usize,
    errors: Vec<u8>,
    chunk: Vec<u8>,
}

impl Process {
    pub fn start(family: &Family, command: &str) -> io::Result<Self> {
        let mut group = family.start(command)?;
        let leader = &mut group.leader;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (leader.stdin.take(), leader.stdout.take(), leader.stderr.take())
        else {
            return Err(io::Error::other("the bot has no pipes"));
        };
        for pipe in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(pipe, true)?;
        }
        let (output, errors, chunk) = (Vec::new(), Vec::new(), vec![0; CHUNK]);
        Ok(Self {
            group: Some(group),
            stdin,
            stdout,
            stderr: Some(stderr),
            output,
            consumed: 0,
            errors,
            chunk,
        })
    }

    /// What the bot has written that was not used as a line.
    pub fn unused_output(&self) -> &[u8] {
        &self.output[self.consumed..]
    }

    /// Kills the bot, and returns the end of its stderr.
    pub fn stop(mut self) -> String {
        self.group = None;
        // Bounded, since a process that left the group may still be writing.
        for _ in 0..KEPT_ERRORS / CHUNK {
            if !self.drain_errors() {
                break;
            }
        }
        String::from_utf8_lossy(&self.errors[self.errors.len().saturating_sub(KEPT_ERRORS)..])
            .into_owned()
    }

    /// Returns whether there was anything to read.
    fn drain_errors(&mut self) -> bool {
        match self.stderr.as_mut().map(|stderr| stderr.read(&mut self.chunk)) {
            Some(Ok(count @ 1..)) => {
                if self.errors.len() > 2 * KEPT_ERRORS {
                    self.errors.drain(..self.errors.len() - KEPT_ERRORS);
                }
                self.errors.extend_from_slice(&self.chunk[..count]);
                return true;
            }
            Some(Err(error)) if is_passing(&error) => {}
            _ => self.stderr = None,
        }
        false
    }

    fn read_output(&mut self) -> Result<(), Failure> {
        self.output.drain(..std::mem::take(&mut self.consumed));
        match self.stdout.read(&mut self.chunk) {
            Ok(count @ 1..) => self.output.extend_from_slice(&self.chunk[..count]),
            Err(error) if is_passing(&error) => {}
            _ => return Err(Failure::OutputEnded),
        }
        Ok(())
    }

    /// The next whole line, if there is one. The first `searched` bytes are known to hold no end.
    fn take_line(&mut self, searched: usize) -> Result<Option<Vec<u8>>, Failure> {
        let unused = self.unused_output();
        let end =
            unused[searched..].iter().position(|&byte| byte == b'\n').map(|end| searched + end);
        if end.unwrap_or(unused.len()) > MAX_LINE {
            return Err(Failure::LineTooLong);
        }
        let line = end.map(|end| unused[..end].to_vec());
        self.consumed += end.map_or(0, |end| end + 1);
        Ok(line)
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// A bot's line, and how long it took once the message was sent.
pub(crate) struct Reply {
    pub line: Result<Vec<u8>, Failure>,
    pub time: Duration,
}

/// Sends each bot its message and waits for a line, all at once. Meanwhile it drains their stderr.
pub(crate) fn exchange<'a>(
    bots: impl Iterator<Item = (&'a mut Process, &'a [u8])>,
    send_limit: Option<Duration>,
    read_limit: Option<Duration>,
) -> io::Result<Vec<Reply>> {
    let begin = |(process, unsent)| Call {
        process,
        unsent,
        send_limit,
        read_limit,
        since: Instant::now(),
        reply: None,
    };
    let mut calls: Vec<Call<'a>> = bots.map(begin).collect();
    calls.iter_mut().for_each(Call::proceed);
    while calls.iter().any(|call| call.reply.is_none()) {
        // Taken before the wait, so that a delay of our own cannot time out a bot that has answered.
        let now = Instant::now();
        let ready = wait(&calls, now)?;
        for (call, [pipe, errors]) in calls.iter_mut().zip(ready) {
            if errors {
                call.process.drain_errors();
            }
            if pipe {
                call.proceed();
            }
            call.check_time(now);
        }
    }
    Ok(calls.into_iter().filter_map(|call| call.reply).collect())
}

/// Waits for any pipe or the nearest deadline. For each call: is its pipe ready, and its stderr?
fn wait(calls: &[Call<'_>], now: Instant) -> io::Result<Vec<[bool; 2]>> {
    let watched = calls.iter().flat_map(Call::watched).flatten();
    let mut polled: Vec<PollFd<'_>> =
        watched.map(|(pipe, flags)| PollFd::from_borrowed_fd(pipe, flags)).collect();
    let patience = calls.iter().filter_map(|call| call.time_left(now)).min();
    // macOS refuses very long waits.
    let patience =
        patience.and_then(|time| Timespec::try_from(time.min(Duration::from_secs(3600))).ok());
    match poll(&mut polled, patience.as_ref()) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut ready = polled.iter().map(|pipe| !pipe.revents().is_empty());
    Ok(calls
        .iter()
        .map(|call| call.watched().map(|pipe| pipe.is_some() && ready.next() == Some(true)))
        .collect())
}

/// One bot's part in an exchange: first sending, then reading, then done.
struct Call<'a> {
    process: &'a mut Process,
    unsent: &'a [u8],
    send_limit: Option<Duration>,
    read_limit: Option<Duration>,
    /// When the present stage began.
    since: Instant,
    reply: Option<Reply>,
}

impl Call<'_> {
    fn watched(&self) -> [Option<(BorrowedFd<'_>, PollFlags)>; 2] {
        let pipe = if self.unsent.is_empty() {
            (self.process.stdout.as_fd(), PollFlags::IN)
        } else {
            (self.process.stdin.as_fd(), PollFlags::OUT)
        };
        [
            self.reply.is_none().then_some(pipe),
            self.process.stderr.as_ref().map(|errors| (errors.as_fd(), PollFlags::IN)),
        ]
    }

    fn proceed(&mut self) {
        let progress = if self.unsent.is_empty() { self.read() } else { self.send() };
        if let Some(line) = progress.transpose() {
            self.reply = Some(Reply { line, time: self.since.elapsed() });
        }
    }

    fn send(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        match self.process.stdin.write(self.unsent) {
            Ok(count) => self.unsent = &self.unsent[count..],
            Err(error) if is_passing(&error) => {}
            Err(error) => return Err(Failure::CannotSend(error)),
        }
        if !self.unsent.is_empty() {
            return Ok(None);
        }
        self.since = Instant::now();
        self.process.take_line(0)
    }

    fn read(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        let searched = self.process.unused_output().len();
        self.process.read_output()?;
        self.process.take_line(searched)
    }

    fn limit(&self) -> Option<Duration> {
        if self.unsent.is_empty() { self.read_limit } else { self.send_limit }
            .filter(|_| self.reply.is_none())
    }

    fn time_left(&self, now: Instant) -> Option<Duration> {
        self.limit().map(|limit| limit.saturating_sub(now.saturating_duration_since(self.since)))
    }

    fn check_time(&mut self, now: Instant) {
        if let Some(limit) =
            self.limit().filter(|&limit| now.saturating_duration_since(self.since) > limit)
        {
            let failure = if self.unsent.is_empty() {
                Failure::ReadTimeout(limit)
            } else {
                Failure::SendTimeout(limit)
            };
            self.reply = Some(Reply { line: Err(failure), time: limit });
        }
    }
}
