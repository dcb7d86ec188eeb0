//! One bot's place in a running game.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Instant,
};

use saltern_bots::{Bot, BuiltIn, Thought};
use saltern_formats::protocol;
use saltern_game::{Command, PlayerId, State};

use crate::{
    Elimination, Fault, FaultKind, SeatReport, Timing,
    journal::{Journal, Moment},
    process::{Failure, Process},
};

pub(crate) enum Occupant {
    /// The bot is made on its first turn, from the same state as over the protocol.
    BuiltIn(BuiltIn, Option<Box<dyn Bot>>),
    Child(Process),
    Gone,
}

pub(crate) struct Seat {
    pub id: PlayerId,
    pub command: String,
    pub name: String,
    pub occupant: Occupant,
    pub journal: Journal,
    pub timing: Timing,
    pub fault: Option<Fault>,
    pub eliminated: Option<Elimination>,
}

/// A failure to answer, before it is logged.
pub(crate) struct Silence {
    pub kind: FaultKind,
    pub reason: String,
    /// The line that could not be used.
    pub line: Vec<u8>,
}

impl From<Failure> for Silence {
    fn from(failure: Failure) -> Self {
        let kind = match failure {
            Failure::SendTimeout(_) | Failure::ReadTimeout(_) => FaultKind::TimedOut,
            Failure::CannotSend(_) | Failure::OutputEnded => FaultKind::Crashed,
            Failure::LineTooLong => FaultKind::Garbled,
            Failure::OverLimit(_) => FaultKind::OverLimit,
        };
        Self { kind, reason: failure.to_string(), line: Vec::new() }
    }
}

impl Silence {
    /// Adds the commands in a child's reply to `commands`.
    pub fn decode(line: Result<Vec<u8>, Failure>, commands: &mut Vec<Command>) -> Result<(), Self> {
        let line = line?;
        let decoded = protocol::decode_commands(&line, commands);
        decoded.map_err(|error| Self { kind: FaultKind::Garbled, reason: error.to_string(), line })
    }
}

impl Seat {
    /// The seat of a player who was out before the bots started.
    pub fn empty(id: PlayerId, name: &str) -> Self {
        Self::new(id, name.to_owned(), Occupant::Gone)
    }

    pub fn new(id: PlayerId, command: String, occupant: Occupant) -> Self {
        let (name, journal, timing) = (command.clone(), Journal::default(), Timing::default());
        Self { id, command, name, occupant, journal, timing, fault: None, eliminated: None }
    }

    pub fn process(&mut self) -> Option<&mut Process> {
        if let Occupant::Child(process) = &mut self.occupant { Some(process) } else { None }
    }

    /// The commands of a built-in bot, or `None` if none sits here.
    pub fn think(&mut self, state: &State) -> Option<Result<Vec<Command>, Silence>> {
        let Occupant::BuiltIn(design, bot) = &mut self.occupant else { return None };
        let began = Instant::now();
        // A bot that panicked is dropped, so its broken state is never seen.
        let play = AssertUnwindSafe(|| {
            bot.get_or_insert_with(|| design.start(state, self.id)).play(state)
        });
        let commands = catch_unwind(play).map_err(|panic| {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            let reason = format!("the bot panicked: {}", text.unwrap_or("no message"));
            Silence { kind: FaultKind::Crashed, reason, line: Vec::new() }
        });
        self.timing.add(began.elapsed());
        Some(commands)
    }

    /// What lay behind a built-in bot's latest commands. A panic here loses only the thoughts.
    pub fn thoughts(&self, state: &State) -> Option<Vec<Thought>> {
        let Occupant::BuiltIn(_, Some(bot)) = &self.occupant else { return None };
        catch_unwind(AssertUnwindSafe(|| bot.thoughts(state))).ok()
    }

    /// Stops the bot, and returns what it wrote to stderr, which also goes into its journal.
    pub fn vacate(&mut self, moment: Moment) -> String {
        let Occupant::Child(process) = std::mem::replace(&mut self.occupant, Occupant::Gone) else {
            return String::new();
        };
        let stderr = process.stop();
        if !stderr.is_empty() {
            self.journal.line(moment, format_args!("Bot error output was:\n{stderr}"));
        }
        stderr
    }

    /// Stops the bot for a fault, and returns its stderr.
    pub fn expel(&mut self, moment: Moment, kind: FaultKind, reason: String) -> String {
        let stderr = self.vacate(moment);
        let turn = if let Moment::Turn(turn) = moment { turn } else { 0 };
        let command = self.command.clone();
        self.fault =
            Some(Fault { seat: self.id, command, turn, kind, reason, stderr: stderr.clone() });
        stderr
    }

    pub fn into_report(mut self) -> SeatReport {
        self.vacate(Moment::End);
        SeatReport {
            name: self.name,
            fault: self.fault,
            eliminated: self.eliminated,
            log: self.journal.text,
            timing: self.timing,
        }
    }
}
