//! The course of a game: start the bots, play the turns, report.

use std::{io, time::Instant};

use saltern_formats::{Opening, Recording, protocol, snapshot::Snapshot};
use saltern_game::{Command, Halite, PlayerId, Standing, Warning};

use crate::{
    Elimination, Entrant, FaultKind, Level, Limits, LogLine, Observer, Report,
    journal::{Accuser, Moment},
    order::OfficialOrder,
    process::{self, Launcher, Process},
    seat::{Occupant, Seat, Silence},
};

/// The most of a failed bot's last output, and of its stderr, that goes into the log.
const QUOTED_BYTES: usize = 1 << 16;

/// How to run a game.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The time that child processes get. The default is the official limits.
    pub limits: Limits,
    /// Whether to make a replay.
    pub record: bool,
    /// Names for the first seats, in place of those that the bots give.
    pub names: Vec<String>,
    /// Whether to ask built-in bots for their thoughts, and pass them to the observer.
    pub thoughts: bool,
}

/// Why a game could not be played. A bot's failure is no such reason: it is part of the result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum PlayError {
    #[error("the game has {seats} seats, and there are {entrants} bots")]
    Seats { seats: usize, entrants: usize },
    #[error("there is no player {seat}: the game's players are 0 to {}", seats - 1)]
    NoSuchSeat { seat: PlayerId, seats: usize },
    #[error("there is no turn {turn} to play: the last is {last}")]
    NoSuchTurn { turn: u32, last: u32 },
    #[error("the system could not run the bots: {0}")]
    System(io::Error),
    #[error("the game was interrupted")]
    Interrupted,
}

impl From<io::Error> for PlayError {
    fn from(error: io::Error) -> Self {
        if process::is_interrupted() { Self::Interrupted } else { Self::System(error) }
    }
}

/// Plays one game from `opening`, with an entrant for each seat.
pub fn play(
    opening: &Opening,
    entrants: &[Entrant],
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Report, PlayError> {
    conduct(opening, None, entrants, options, observer)
}

/// Plays the recorded commands before `turn`, and then the rest of the game between `entrants`.
///
/// A built-in bot is first shown the earlier turns, so it goes on as if it had played them. A child
/// process is greeted with the map as it is by then. A player who was terminated stays so, and its
/// entrant is not started. The report and the observer cover the whole game.
pub fn play_on(
    recording: &Recording,
    turn: u32,
    entrants: &[Entrant],
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Report, PlayError> {
    if !(1..=recording.last_playable_turn()).contains(&turn) {
        return Err(PlayError::NoSuchTurn { turn, last: recording.last_playable_turn() });
    }
    let past = (turn > 1).then_some(Past { recording, turn });
    conduct(recording.opening(), past, entrants, options, observer)
}

/// The turns of a recorded game before `turn`.
#[derive(Clone, Copy)]
struct Past<'a> {
    recording: &'a Recording,
    turn: u32,
}

fn conduct(
    opening: &Opening,
    past: Option<Past<'_>>,
    entrants: &[Entrant],
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Report, PlayError> {
    let seats = opening.state.players().len();
    if entrants.len() != seats {
        return Err(PlayError::Seats { seats, entrants: entrants.len() });
    }
    let began = Instant::now();
    let mut referee = Referee::new(opening, options, observer);
    referee.launch(entrants, past)?;
    if let Some(past) = past {
        referee.catch_up(past);
    }
    referee.greet(opening.seed)?;
    while !referee.recording.game().is_over()
        && !referee.log.observer.stops(referee.recording.game())
    {
        if process::is_interrupted() {
            return Err(PlayError::Interrupted);
        }
        referee.play_turn()?;
    }
    referee.log.turn.get_or_insert(0);
    referee.log.say(Level::Info, None, format_args!("Game has ended"));

    let execution_time = began.elapsed();
    referee.recording.names = referee.seats.iter().map(|seat| seat.name.clone()).collect();
    Ok(Report {
        outcome: referee.recording.game().outcome(),
        replay: options.record.then(|| referee.recording.to_replay(execution_time)),
        snapshot: referee.snapshot(opening),
        seats: referee.seats.drain(..).map(Seat::into_report).collect(),
        execution_time,
        recording: referee.recording,
    })
}

struct Referee<'a> {
    recording: Recording,
    options: &'a Options,
    log: Log<'a>,
    seats: Vec<Seat>,
    orders: Vec<Vec<Command>>,
    /// It exists only when child processes play.
    order: Option<OfficialOrder>,
    /// After the seats, so that it is dropped after their processes.
    launcher: Launcher,
}

impl<'a> Referee<'a> {
    fn new(opening: &Opening, options: &'a Options, observer: &'a mut dyn Observer) -> Self {
        Self {
            recording: Recording::new(opening.clone()),
            options,
            log: Log { observer, turn: None },
            seats: Vec::new(),
            orders: vec![Vec::new(); opening.state.players().len()],
            order: None,
            launcher: Launcher::default(),
        }
    }

    fn launch(&mut self, entrants: &[Entrant], past: Option<Past<'_>>) -> io::Result<()> {
        for (id, entrant) in self.recording.state().player_ids().zip(entrants) {
            if let Some(past) =
                past.filter(|past| past.recording.is_terminated_by(id, past.turn - 1))
            {
                self.seats.push(Seat::empty(id, &past.recording.names[id.index()]));
                continue;
            }
            self.log.say(Level::Info, Some(id), format_args!("Launching with command {entrant}"));
            let occupant = match entrant {
                Entrant::BuiltIn(bot) => Occupant::BuiltIn(bot.clone(), None),
                Entrant::Command(command) => {
                    self.order.get_or_insert_with(|| OfficialOrder::new(self.recording.state()));
                    Occupant::Child(Process::start(&mut self.launcher, command)?)
                }
            };
            self.seats.push(Seat::new(id, entrant.to_string(), occupant));
        }
        Ok(())
    }

    /// Shows the recorded turns to the built-in bots and the observer.
    fn catch_up(&mut self, Past { recording, turn }: Past<'_>) {
        let mut cursor = recording.seek(1);
        while cursor.state().turn() < turn {
            self.seats.iter_mut().for_each(|seat| drop(seat.think(cursor.state())));
            cursor.advance();
            self.order.iter_mut().for_each(|order| order.follow(cursor.game()));
            self.log.observer.turn(cursor.game());
        }
        self.seats.iter_mut().for_each(|seat| seat.timing = Default::default());
        self.recording = recording.fork(turn);
    }

    fn greet(&mut self, seed: u32) -> io::Result<()> {
        let children = self.children();
        let mut greetings = vec![Vec::new(); children.len()];
        for (&id, greeting) in children.iter().zip(&mut greetings) {
            protocol::write_greeting(greeting, self.recording.state(), seed, id);
            self.log.say(Level::Info, Some(id), format_args!("Initializing player"));
            self.log.say(Level::Debug, Some(id), format_args!("Sending init message"));
            self.log.say(
                Level::Debug,
                None,
                format_args!("Sending message with length {}", greeting.len()),
            );
            self.log.say(Level::Debug, Some(id), format_args!("Init message sent"));
        }
        let calls = self
            .seats
            .iter_mut()
            .filter_map(Seat::process)
            .zip(greetings.iter().map(Vec::as_slice));
        let replies = process::exchange(calls, self.options.limits, self.options.limits.start)?;
        for (id, reply) in children.into_iter().zip(replies) {
            self.seats[id.index()].name = match reply.line {
                Ok(line) => {
                    let name = protocol::decode_name(&line);
                    self.log.say(
                        Level::Debug,
                        Some(id),
                        format_args!("Init message received, name: {name}"),
                    );
                    self.log.say(Level::Info, Some(id), format_args!("Initialized player {name}"));
                    name
                }
                Err(failure) => {
                    self.dismiss(id, Moment::Start, failure.into());
                    if self.recording.state().turn() == 1 {
                        self.recording.withdraw(id);
                    }
                    "(failed to initialize)".to_owned()
                }
            };
        }
        self.seats
            .iter_mut()
            .zip(&self.options.names)
            .for_each(|(seat, name)| seat.name.clone_from(name));
        self.log.say(Level::Info, None, format_args!("Player initialization complete"));
        Ok(())
    }

    fn play_turn(&mut self) -> io::Result<()> {
        let turn = self.recording.state().turn();
        self.log.turn = Some(turn);
        self.log.say(Level::Debug, None, format_args!("Starting turn {turn}"));

        // Everyone answers for the same position, so no one is terminated until all have.
        for (id, silence) in self.collect_orders()? {
            self.dismiss(id, Moment::Turn(turn), silence);
        }
        // This includes a bot that failed to start in the middle of a game.
        for seat in self.seats.iter().filter(|seat| seat.fault.is_some()) {
            self.recording.terminate(seat.id);
        }
        let standings: Vec<Standing> =
            self.seats.iter().map(|seat| self.recording.game().standing(seat.id)).collect();
        let purchases: Vec<_> = self.seats.iter().map(|seat| self.purchases(seat.id)).collect();

        self.recording.step(&self.orders);
        self.order.iter_mut().for_each(|order| order.follow(self.recording.game()));
        self.report_violations(turn, &purchases);
        self.report_warnings(turn);
        for (id, before) in self.recording.state().player_ids().zip(standings) {
            if (before, self.recording.game().standing(id))
                == (Standing::Playing, Standing::Eliminated)
            {
                let state = self.recording.state();
                let ship_cost = state.constants().new_entity_energy_cost;
                self.seats[id.index()].eliminated =
                    Some(Elimination { turn, halite: state.player(id).bank, ship_cost });
                self.log.say(
                    Level::Info,
                    Some(id),
                    format_args!("player has insufficient resources to continue"),
                );
            }
        }
        self.log.observer.turn(self.recording.game());
        Ok(())
    }

    /// Fills in the orders, and returns who failed to give any.
    fn collect_orders(&mut self) -> io::Result<Vec<(PlayerId, Silence)>> {
        let mut silences = Vec::new();
        // Built-in bots go first, so that their thinking is never on a child's clock.
        for (seat, orders) in self.seats.iter_mut().zip(&mut self.orders) {
            orders.clear();
            match seat.think(self.recording.state()) {
                Some(Ok(commands)) => {
                    *orders = commands;
                    let state = self.recording.state();
                    if let Some(thoughts) =
                        self.options.thoughts.then(|| seat.thoughts(state)).flatten()
                    {
                        self.log.observer.thoughts(seat.id, state.turn(), &thoughts);
                    }
                }
                Some(Err(silence)) => silences.push((seat.id, silence)),
                None => {}
            }
        }
        let children = self.children();
        let Some(order) = &self.order else { return Ok(silences) };
        let (state, mut frame) = (self.recording.state(), Vec::new());
        protocol::write_frame(
            &mut frame,
            state,
            |owner| order.ships(state, owner),
            order.marked_cells(),
        );
        let calls = self
            .seats
            .iter_mut()
            .filter_map(Seat::process)
            .map(|process| (process, frame.as_slice()));
        let replies = process::exchange(calls, self.options.limits, self.options.limits.turn)?;
        for (id, reply) in children.into_iter().zip(replies) {
            self.log.say(
                Level::Debug,
                None,
                format_args!("Sending message with length {}", frame.len()),
            );
            self.log.say(Level::Debug, Some(id), format_args!("Turn info sent"));
            self.seats[id.index()].timing.add(reply.time);
            let orders = &mut self.orders[id.index()];
            match Silence::decode(reply.line, orders) {
                Ok(()) => self.log.say(
                    Level::Debug,
                    Some(id),
                    format_args!("Received {} commands", orders.len()),
                ),
                Err(silence) => silences.push((id, silence)),
            }
        }
        Ok(silences)
    }

    fn children(&mut self) -> Vec<PlayerId> {
        self.seats
            .iter_mut()
            .filter_map(|seat| seat.process().is_some().then_some(seat.id))
            .collect()
    }

    /// The place and price of each purchase in a player's orders. The turn forgets the prices.
    fn purchases(&self, id: PlayerId) -> Vec<(usize, Halite)> {
        let state = self.recording.state();
        let is_purchase = |command: Command| match command {
            Command::Spawn => true,
            Command::Construct(ship) => state.player(id).ship(ship).is_some(),
            Command::Move(..) => false,
        };
        let purchases = self.orders[id.index()]
            .iter()
            .enumerate()
            .filter(|&(_, &command)| is_purchase(command));
        purchases.map(|(place, &command)| (place, state.expense(id, command))).collect()
    }

    /// Logs and stops a bot that gave no usable line.
    fn dismiss(&mut self, id: PlayerId, moment: Moment, Silence { kind, reason, line }: Silence) {
        let seat = &mut self.seats[id.index()];
        let starting = moment == Moment::Start;
        let unused = seat.process().map_or(&[][..], |process| process.unused_output());
        let received = [&line[..], if starting { b"" } else { b"\n" }, unused].concat();
        let received = String::from_utf8_lossy(&received[..received.len().min(QUOTED_BYTES)]);
        let headline = if starting { "Failed to initialize" } else { "Communication failed" };
        self.log.say(Level::Error, Some(id), format_args!("{headline}"));
        seat.journal.line(moment, format_args!("error: {reason}"));
        if !received.is_empty() {
            seat.journal.line(moment, format_args!("Last input received was:\n{received}"));
        }
        self.log.quote(id, "Last input received was:", &received);
        let stderr = seat.expel(moment, kind, reason);
        self.log.quote(id, "Player's error output was:", &stderr);
        self.log.say(Level::Warn, Some(id), format_args!("Killing player"));
    }

    fn report_violations(&mut self, turn: u32, purchases: &[Vec<(usize, Halite)>]) {
        for violations in self.recording.game().last_turn().violations.chunk_by(|a, b| a.0 == b.0) {
            let (id, first) = violations[0];
            let (seat, commands) = (&mut self.seats[id.index()], &self.orders[id.index()]);
            let mut accuser = Accuser::new(commands);
            for &(_, violation) in violations {
                self.log.say(Level::Error, Some(id), format_args!("{violation}"));
                let blame = accuser.violation(violation, &purchases[id.index()]);
                seat.journal.complain(
                    Moment::Turn(turn),
                    format_args!("error: {violation}"),
                    commands,
                    blame,
                );
            }
            seat.expel(Moment::Turn(turn), FaultKind::Illegal, first.to_string());
            self.log.say(Level::Warn, Some(id), format_args!("Killing player"));
        }
    }

    fn report_warnings(&mut self, turn: u32) {
        let report = self.recording.game().last_turn();
        if report.warnings.is_empty() {
            return;
        }
        let ranks = self.order.as_ref().map(OfficialOrder::collision_ranks).unwrap_or_default();
        let mut warnings: Vec<_> = report.warnings.iter().collect();
        warnings.sort_by_key(|(id, warning)| match warning {
            Warning::NoFuel { .. } => (*id, 0, None),
            Warning::SelfCollision { cell, .. } => (*id, 1, ranks.get(cell)),
            Warning::SpawnedOntoShip { .. } => (*id, 2, None),
        });
        let (level, label) =
            if report.aborted { (Level::Error, "error") } else { (Level::Warn, "warning") };
        let mut culprits = Vec::new();
        for warnings in warnings.chunk_by(|a, b| a.0 == b.0) {
            let id = warnings[0].0;
            let (seat, commands) = (&mut self.seats[id.index()], &self.orders[id.index()]);
            let mut accuser = Accuser::new(commands);
            for (_, warning) in warnings {
                self.log.say(level, Some(id), format_args!("{warning}"));
                let blame = accuser.warning(warning);
                seat.journal.complain(
                    Moment::Turn(turn),
                    format_args!("{label}: {warning}"),
                    commands,
                    blame,
                );
            }
            culprits.push(id.to_string());
        }
        if report.aborted {
            let culprits = culprits.join(", ");
            let text = format_args!(
                "Command processing failed for players: {culprits}, aborting due to strict error check"
            );
            self.log.say(Level::Error, None, text);
        }
    }

    fn snapshot(&self, opening: &Opening) -> Snapshot {
        let state = self.recording.state();
        let mut snapshot = Snapshot::of(opening, state);
        if let Some(order) = &self.order {
            for (id, player) in state.player_ids().zip(&mut snapshot.players) {
                player.ships = order.ships(state, id).copied().collect();
            }
        }
        snapshot
    }
}

struct Log<'a> {
    observer: &'a mut dyn Observer,
    turn: Option<u32>,
}

impl Log<'_> {
    fn say(&mut self, level: Level, player: Option<PlayerId>, text: std::fmt::Arguments<'_>) {
        self.observer.log(LogLine { level, turn: self.turn, player, text });
    }

    /// Logs the end of what a bot wrote, line by line, unless it is empty.
    fn quote(&mut self, player: PlayerId, heading: &str, text: &str) {
        let start = (text.len().saturating_sub(QUOTED_BYTES)..text.len())
            .find(|&index| text.is_char_boundary(index));
        for line in start
            .into_iter()
            .flat_map(|start| [heading].into_iter().chain(text[start..].split_terminator('\n')))
        {
            self.say(Level::Error, Some(player), format_args!("{line}"));
        }
    }
}
