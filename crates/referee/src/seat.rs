//! The running bots of a game: starting them, asking them for commands, and stopping them.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Instant,
};

use saltern_formats::protocol;
use saltern_game::{Command, PlayerId, State};
use saltern_kit::{Bot, Thought};

use crate::{
    Contestant, Elimination, Fault, FaultKind, Limits, SeatReport, StartBot, Timing,
    process::{self, Launcher, Process, ProcessFailure},
};

enum RunningBot {
    /// The bot is made on its first turn, from the same state as over the protocol.
    InProcess(StartBot, Option<Box<dyn Bot>>),
    Child(Box<Process>),
    Stopped,
}

pub(crate) struct Seat {
    pub id: PlayerId,
    pub name: String,
    /// Its latest answer.
    pub commands: Vec<Command>,
    pub timing: Timing,
    pub fault: Option<Fault>,
    pub eliminated: Option<Elimination>,
    /// The command or the name that it was entered with.
    entered_as: String,
    bot: RunningBot,
}

/// Why a bot gave no usable answer.
pub(crate) struct ReplyFailure {
    pub kind: FaultKind,
    pub reason: String,
    /// The line, if it was no list of commands.
    pub line: Option<String>,
    /// The line that could not be used, and whatever followed it, in the official log's form.
    pub received: Vec<u8>,
}

impl ReplyFailure {
    fn new(failure: &ProcessFailure, received: Vec<u8>) -> Self {
        let kind = match failure {
            ProcessFailure::SendTimeout(_) | ProcessFailure::ReadTimeout(_) => FaultKind::TimedOut,
            ProcessFailure::CannotSend(_) | ProcessFailure::OutputEnded => FaultKind::Crashed,
            ProcessFailure::LineTooLong => FaultKind::Garbled,
            ProcessFailure::OverLimit(_) => FaultKind::OverLimit,
        };
        Self { kind, reason: failure.to_string(), line: None, received }
    }
}

/// How it went for each of the bots that were asked, by its place among the seats.
pub(crate) type Replies = Vec<(usize, Result<(), ReplyFailure>)>;

/// Sends each child process its greeting, and takes its name.
pub(crate) fn greet(
    seats: &mut [Seat],
    greetings: &[Vec<u8>],
    limits: Limits,
) -> io::Result<Replies> {
    let requests = seats.iter_mut().zip(greetings);
    let requests = requests.filter_map(|(seat, bytes)| Some((seat.process()?, bytes.as_slice())));
    let replies = process::exchange(requests, limits, limits.start)?;
    let children = seats.iter_mut().enumerate().filter(|(_, seat)| seat.is_child());
    let results = children.zip(replies).map(|((place, seat), reply)| {
        let name = reply
            .line
            .map_err(|failure| ReplyFailure::new(&failure, seat.unused_output().to_vec()));
        (place, name.map(|line| seat.name = protocol::decode_name(&line)))
    });
    Ok(results.collect())
}

/// Sends each child process a turn's `frame`, and takes its commands.
pub(crate) fn ask_children(
    seats: &mut [Seat],
    frame: &[u8],
    limits: Limits,
) -> io::Result<Replies> {
    let requests = seats.iter_mut().filter_map(|seat| Some((seat.process()?, frame)));
    let replies = process::exchange(requests, limits, limits.turn)?;
    let children = seats.iter_mut().enumerate().filter(|(_, seat)| seat.is_child());
    let results = children.zip(replies).map(|((place, seat), reply)| {
        seat.timing.add(reply.time);
        (place, seat.read_commands(reply.line))
    });
    Ok(results.collect())
}

impl Seat {
    pub fn start(
        id: PlayerId,
        contestant: &Contestant,
        launcher: &mut Launcher,
    ) -> io::Result<Self> {
        let bot = match contestant {
            Contestant::InProcess(_, start) => RunningBot::InProcess(start.clone(), None),
            Contestant::Command(command) => {
                RunningBot::Child(Box::new(Process::start(launcher, command)?))
            }
        };
        Ok(Self { bot, ..Self::empty(id, &contestant.to_string()) })
    }

    /// The seat of a player who was out before the bots started.
    pub fn empty(id: PlayerId, name: &str) -> Self {
        Self {
            id,
            name: name.to_owned(),
            commands: Vec::new(),
            timing: Timing::default(),
            fault: None,
            eliminated: None,
            entered_as: name.to_owned(),
            bot: RunningBot::Stopped,
        }
    }

    pub fn is_child(&self) -> bool {
        matches!(self.bot, RunningBot::Child(_))
    }

    fn process(&mut self) -> Option<&mut Process> {
        if let RunningBot::Child(process) = &mut self.bot { Some(process) } else { None }
    }

    fn unused_output(&self) -> &[u8] {
        if let RunningBot::Child(process) = &self.bot { process.unused_output() } else { &[] }
    }

    fn read_commands(&mut self, line: Result<Vec<u8>, ProcessFailure>) -> Result<(), ReplyFailure> {
        let received = |seat: &Self, line: &[u8]| [line, b"\n", seat.unused_output()].concat();
        let line = line.map_err(|failure| ReplyFailure::new(&failure, received(self, b"")))?;
        protocol::decode_commands(&line, &mut self.commands).map_err(|error| ReplyFailure {
            kind: FaultKind::Garbled,
            reason: error.to_string(),
            line: Some(String::from_utf8_lossy(&line).into_owned()),
            received: received(self, &line),
        })
    }

    /// Forgets the last turn's commands, and takes new ones if the bot plays in this process.
    pub fn begin_turn(&mut self, state: &State) -> Result<(), ReplyFailure> {
        self.commands.clear();
        let RunningBot::InProcess(start, bot) = &mut self.bot else { return Ok(()) };
        let began = Instant::now();
        // A bot that panics is terminated, so its broken state is never seen.
        let play =
            AssertUnwindSafe(|| bot.get_or_insert_with(|| start(state, self.id)).play(state));
        let commands = catch_unwind(play);
        self.timing.add(began.elapsed());
        commands.map(|commands| self.commands = commands).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
            let reason = format!("the bot panicked: {text}");
            ReplyFailure { kind: FaultKind::Crashed, reason, line: None, received: Vec::new() }
        })
    }

    /// The reasons for an in-process bot's latest commands. A panic here loses only these.
    pub fn thoughts(&self, state: &State) -> Option<Vec<Thought>> {
        let RunningBot::InProcess(_, Some(bot)) = &self.bot else { return None };
        catch_unwind(AssertUnwindSafe(|| bot.thoughts(state))).ok()
    }

    /// What a child process has written to stderr since the last call.
    pub fn new_stderr(&mut self) -> String {
        self.process().map(Process::new_stderr).unwrap_or_default()
    }

    /// Stops the bot, and returns the end of its stderr.
    pub fn stop(&mut self) -> String {
        match std::mem::replace(&mut self.bot, RunningBot::Stopped) {
            RunningBot::Child(process) => process.stop(),
            _ => String::new(),
        }
    }

    /// Stops the bot for a fault on `turn`, where 0 is its start.
    pub fn terminate(
        &mut self,
        turn: u32,
        kind: FaultKind,
        reason: String,
        line: Option<String>,
    ) -> &Fault {
        let (command, stderr) = (self.entered_as.clone(), self.stop());
        self.fault.insert(Fault { seat: self.id, command, turn, kind, reason, line, stderr })
    }

    pub fn into_report(self, log: String) -> SeatReport {
        let Self { name, fault, eliminated, timing, .. } = self;
        SeatReport { name, fault, eliminated, log, timing }
    }
}
