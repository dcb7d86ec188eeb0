//! The official engine's log and its players' log files, word for word.

mod blame;
mod player_log;

use std::fmt::Arguments;

use blame::BlameFinder;
pub(crate) use blame::purchases;
use player_log::{PlayerLog, Section};
use saltern_formats::protocol::OfficialOrder;
use saltern_game::{Command, Halite, PlayerId, Turn, Violation, Warning};

use crate::{
    Contestant, Fault,
    Level::{self, Debug, Error, Info, Warn},
    LogLine, Observer,
    seat::Seat,
};

/// The most of a failed bot's last output, and of its stderr, that goes into the log.
const QUOTED_BYTES: usize = 1 << 16;

/// Is told each event of a game, and passes the engine's lines for it to the observer.
pub(crate) struct OfficialLog<'a> {
    pub observer: &'a mut dyn Observer,
    turn: Option<u32>,
    players: Vec<PlayerLog>,
}

impl<'a> OfficialLog<'a> {
    pub fn new(observer: &'a mut dyn Observer, players: usize) -> Self {
        Self { observer, turn: None, players: (0..players).map(|_| PlayerLog::default()).collect() }
    }

    pub fn launching(&mut self, id: PlayerId, contestant: &Contestant) {
        self.line(Info, id, format_args!("Launching with command {contestant}"));
    }

    pub fn greeting(&mut self, id: PlayerId, length: usize) {
        self.line(Info, id, format_args!("Initializing player"));
        self.line(Debug, id, format_args!("Sending init message"));
        self.line(Debug, None, format_args!("Sending message with length {length}"));
        self.line(Debug, id, format_args!("Init message sent"));
    }

    pub fn initialized(&mut self, id: PlayerId, name: &str) {
        self.line(Debug, id, format_args!("Init message received, name: {name}"));
        self.line(Info, id, format_args!("Initialized player {name}"));
    }

    pub fn all_initialized(&mut self) {
        self.line(Info, None, format_args!("Player initialization complete"));
    }

    pub fn starting_turn(&mut self, turn: u32) {
        self.turn = Some(turn);
        self.line(Debug, None, format_args!("Starting turn {turn}"));
    }

    /// A frame of `length` bytes was sent, and perhaps answered with a number of `commands`.
    pub fn asked(&mut self, id: PlayerId, length: usize, commands: Option<usize>) {
        self.line(Debug, None, format_args!("Sending message with length {length}"));
        self.line(Debug, id, format_args!("Turn info sent"));
        if let Some(count) = commands {
            self.line(Debug, id, format_args!("Received {count} commands"));
        }
    }

    pub fn reply_failed(&mut self, fault: &Fault, received: &[u8]) {
        let (id, section) = (fault.seat, self.section());
        let received = String::from_utf8_lossy(&received[..received.len().min(QUOTED_BYTES)]);
        let file = &mut self.players[id.index()];
        file.line(section, format_args!("error: {}", fault.reason));
        if !received.is_empty() {
            file.line(section, format_args!("Last input received was:\n{received}"));
        }
        let headline =
            if fault.turn == 0 { "Failed to initialize" } else { "Communication failed" };
        self.line(Error, id, format_args!("{headline}"));
        self.quote(id, "Last input received was:", &received);
        self.quote(id, "Player's error output was:", &fault.stderr);
        self.terminated(fault);
    }

    pub fn terminated(&mut self, fault: &Fault) {
        self.stderr(fault.seat, self.section(), &fault.stderr);
        self.line(Warn, fault.seat, format_args!("Killing player"));
    }

    /// One player's `violations`, with its `commands` and its part of [`purchases`].
    pub fn violations(
        &mut self,
        violations: &[(PlayerId, Violation)],
        commands: &[Command],
        purchases: &[(usize, Halite)],
    ) {
        let (section, mut finder) = (self.section(), BlameFinder::new(commands));
        for &(id, violation) in violations {
            self.line(Error, id, format_args!("{violation}"));
            let (text, blame) =
                (format!("error: {violation}"), finder.violation(violation, purchases));
            self.players[id.index()].report(section, text, commands, blame);
        }
    }

    pub fn warnings(&mut self, turn: &Turn, order: Option<&OfficialOrder>, seats: &[Seat]) {
        if turn.warnings.is_empty() {
            return;
        }
        let ranks = order.map(OfficialOrder::collision_ranks).unwrap_or_default();
        let mut warnings: Vec<_> = turn.warnings.iter().collect();
        warnings.sort_by_key(|(id, warning)| match warning {
            Warning::NoFuel { .. } => (*id, 0, None),
            Warning::SelfCollision { cell, .. } => (*id, 1, ranks.get(cell)),
            Warning::SpawnedOntoShip { .. } => (*id, 2, None),
        });
        let (level, label) = if turn.aborted { (Error, "error") } else { (Warn, "warning") };
        let (section, mut players) = (self.section(), Vec::new());
        for warnings in warnings.chunk_by(|a, b| a.0 == b.0) {
            let id = warnings[0].0;
            let commands = &seats[id.index()].commands;
            let mut finder = BlameFinder::new(commands);
            for (_, warning) in warnings {
                self.line(level, id, format_args!("{warning}"));
                let (text, blame) = (format!("{label}: {warning}"), finder.warning(warning));
                self.players[id.index()].report(section, text, commands, blame);
            }
            players.push(id.to_string());
        }
        if turn.aborted {
            let players = players.join(", ");
            let text = format_args!(
                "Command processing failed for players: {players}, aborting due to strict error check"
            );
            self.line(Error, None, text);
        }
    }

    pub fn eliminated(&mut self, id: PlayerId) {
        self.line(Info, id, format_args!("player has insufficient resources to continue"));
    }

    pub fn game_ended(&mut self) {
        self.turn.get_or_insert(0);
        self.line(Info, None, format_args!("Game has ended"));
    }

    /// The text of a player's log file, with the `stderr` of a bot that lasted to the end.
    pub fn finish_player(&mut self, id: PlayerId, stderr: &str) -> String {
        self.stderr(id, Section::End, stderr);
        std::mem::take(&mut self.players[id.index()].text)
    }

    fn section(&self) -> Section {
        self.turn.map_or(Section::Start, Section::Turn)
    }

    fn stderr(&mut self, id: PlayerId, section: Section, stderr: &str) {
        if !stderr.is_empty() {
            self.players[id.index()].line(section, format_args!("Bot error output was:\n{stderr}"));
        }
    }

    fn line(&mut self, level: Level, player: impl Into<Option<PlayerId>>, text: Arguments<'_>) {
        self.observer.log(LogLine { level, turn: self.turn, player: player.into(), text });
    }

    /// Logs the end of what a bot wrote, line by line, unless it is empty.
    fn quote(&mut self, id: PlayerId, heading: &str, text: &str) {
        let mut starts = text.len().saturating_sub(QUOTED_BYTES)..text.len();
        let Some(start) = starts.find(|&index| text.is_char_boundary(index)) else { return };
        for line in [heading].into_iter().chain(text[start..].split_terminator('\n')) {
            self.line(Error, id, format_args!("{line}"));
        }
    }
}
