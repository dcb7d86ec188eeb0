//! The game loop: start the bots, play the turns, report.

use std::{io, time::Instant};

use saltern_formats::{
    Opening, Recording,
    protocol::{self, OfficialOrder},
    snapshot::Snapshot,
};
use saltern_game::{Game, PlayerId, Standing};

use crate::{
    Contestant, Elimination, FaultKind, Limits, Observer, Report,
    log::{OfficialLog, purchases},
    process::{self, Launcher},
    seat::{self, ReplyFailure, Seat},
};

/// How to run a game.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GameOptions {
    /// The time that child processes get. The default is the official limits.
    pub limits: Limits,
    /// Whether to make a replay.
    pub record: bool,
    /// Names for the first seats, in place of those that the bots give.
    pub names: Vec<String>,
    /// Whether the observer gets the thoughts of in-process bots, and the stderr of the others.
    pub thoughts: bool,
}

/// Why a game could not be played. A bot's failure is no such reason: it is part of the result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum PlayError {
    #[error("the game has {seats} seats, and there are {bots} bots")]
    Seats { seats: usize, bots: usize },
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

/// Plays one game from `opening`, with a contestant for each seat.
pub fn play(
    opening: &Opening,
    contestants: &[Contestant],
    options: &GameOptions,
    observer: &mut dyn Observer,
) -> Result<Report, PlayError> {
    run(opening, None, contestants, options, observer)
}

/// Plays the recorded commands before `turn`, and then the rest of the game between `contestants`.
///
/// An in-process bot is first shown the earlier turns, so it goes on as if it had played them. A child
/// process is greeted with the map as it is by then. A player who was terminated stays so, and its
/// contestant is not started. The report and the observer cover the whole game.
pub fn play_on(
    recording: &Recording,
    turn: u32,
    contestants: &[Contestant],
    options: &GameOptions,
    observer: &mut dyn Observer,
) -> Result<Report, PlayError> {
    if !(1..=recording.last_playable_turn()).contains(&turn) {
        return Err(PlayError::NoSuchTurn { turn, last: recording.last_playable_turn() });
    }
    let past = (turn > 1).then_some(Past { recording, turn });
    run(recording.opening(), past, contestants, options, observer)
}

/// Enough for nearly every turn of a contest game.
const FRAME_BYTES: usize = 8192;

/// The turns of a recorded game before `turn`.
#[derive(Clone, Copy)]
struct Past<'a> {
    recording: &'a Recording,
    turn: u32,
}

fn run(
    opening: &Opening,
    past: Option<Past<'_>>,
    contestants: &[Contestant],
    options: &GameOptions,
    observer: &mut dyn Observer,
) -> Result<Report, PlayError> {
    let seats = opening.state.players().len();
    if contestants.len() != seats {
        return Err(PlayError::Seats { seats, bots: contestants.len() });
    }
    let began = Instant::now();
    let mut referee = Referee {
        recording: Recording::new(opening.clone()),
        options,
        log: OfficialLog::new(observer, seats),
        seats: Vec::new(),
        order: None,
        launcher: Launcher::default(),
    };
    referee.launch(contestants, past)?;
    if let Some(past) = past {
        referee.catch_up(past);
    }
    referee.greet()?;
    while !referee.recording.game().is_over()
        && !referee.log.observer.stops(referee.recording.game())
    {
        if process::is_interrupted() {
            return Err(PlayError::Interrupted);
        }
        referee.play_turn()?;
    }
    Ok(referee.finish(began))
}

struct Referee<'a> {
    recording: Recording,
    options: &'a GameOptions,
    log: OfficialLog<'a>,
    seats: Vec<Seat>,
    /// It exists only when child processes play.
    order: Option<OfficialOrder>,
    /// After the seats, so that it is dropped after their processes.
    launcher: Launcher,
}

impl Referee<'_> {
    fn launch(&mut self, contestants: &[Contestant], past: Option<Past<'_>>) -> io::Result<()> {
        let state = self.recording.state();
        for (id, contestant) in state.player_ids().zip(contestants) {
            self.seats.push(match past {
                Some(Past { recording, turn }) if recording.is_terminated_by(id, turn - 1) => {
                    Seat::empty(id, &recording.names[id.index()])
                }
                _ => {
                    self.log.launching(id, contestant);
                    Seat::start(id, contestant, &mut self.launcher)?
                }
            });
        }
        self.order = self.seats.iter().any(Seat::is_child).then(|| OfficialOrder::new(state));
        Ok(())
    }

    /// Shows the recorded turns to the in-process bots and the observer.
    fn catch_up(&mut self, Past { recording, turn }: Past<'_>) {
        let mut cursor = recording.seek(1);
        for played in 1..turn {
            for place in 0..self.seats.len() {
                if let Err(failure) = self.seats[place].begin_turn(cursor.state()) {
                    self.terminate(place, 0, failure);
                }
            }
            cursor.advance();
            self.order.iter_mut().for_each(|order| order.follow(cursor.game()));
            for seat in &mut self.seats {
                seat.eliminated = seat.eliminated.or(elimination(cursor.game(), seat.id, played));
            }
            self.log.observer.turn(cursor.game());
        }
        self.seats.iter_mut().for_each(|seat| seat.timing = Default::default());
        self.recording = recording.fork(turn);
    }

    fn greet(&mut self) -> io::Result<()> {
        let (state, seed) = (self.recording.state(), self.recording.opening().seed);
        let mut greetings = vec![Vec::new(); self.seats.len()];
        for (seat, greeting) in
            self.seats.iter().zip(&mut greetings).filter(|(seat, _)| seat.is_child())
        {
            protocol::write_greeting(greeting, state, seed, seat.id);
            self.log.greeting(seat.id, greeting.len());
        }
        let replies = seat::greet(&mut self.seats, &greetings, self.options.limits)?;
        self.report_stderr(0);
        for (place, reply) in replies {
            let seat = &mut self.seats[place];
            let Err(failure) = reply else {
                self.log.initialized(seat.id, &seat.name);
                continue;
            };
            seat.name = "(failed to initialize)".to_owned();
            if self.recording.state().turn() == 1 {
                self.recording.withdraw(seat.id);
            }
            self.terminate(place, 0, failure);
        }
        for (seat, name) in self.seats.iter_mut().zip(&self.options.names) {
            seat.name.clone_from(name);
        }
        self.log.all_initialized();
        Ok(())
    }

    fn play_turn(&mut self) -> io::Result<()> {
        let turn = self.recording.state().turn();
        self.log.starting_turn(turn);
        // Everyone answers for the same position, so no one is terminated until all have.
        for (place, failure) in self.collect_commands()? {
            self.terminate(place, turn, failure);
        }
        // This includes a bot that failed to start in the middle of a game.
        for seat in self.seats.iter().filter(|seat| seat.fault.is_some()) {
            self.recording.terminate(seat.id);
        }
        for seat in self.seats.iter_mut().filter(|seat| seat.fault.is_none()) {
            self.log.observer.amend(self.recording.state(), seat.id, &mut seat.commands);
        }

        let orders: Vec<_> = self.seats.iter().map(|seat| seat.commands.as_slice()).collect();
        let purchases = purchases(self.recording.state(), &orders);
        self.recording.step(&orders);
        let game = self.recording.game();
        self.order.iter_mut().for_each(|order| order.follow(game));

        for violations in game.last_turn().violations.chunk_by(|a, b| a.0 == b.0) {
            let (id, first) = violations[0];
            let seat = &mut self.seats[id.index()];
            self.log.violations(violations, &seat.commands, &purchases[id.index()]);
            self.log.terminated(seat.terminate(turn, FaultKind::Illegal, first.to_string(), None));
        }
        self.log.warnings(game.last_turn(), self.order.as_ref(), &self.seats);
        for seat in self.seats.iter_mut().filter(|seat| seat.eliminated.is_none()) {
            seat.eliminated = elimination(game, seat.id, turn);
            seat.eliminated.inspect(|_| self.log.eliminated(seat.id));
        }
        self.log.observer.turn(game);
        Ok(())
    }

    /// Asks every bot for its commands, and returns who failed to give any.
    fn collect_commands(&mut self) -> io::Result<Vec<(usize, ReplyFailure)>> {
        let (state, mut failures) = (self.recording.state(), Vec::new());
        // In-process bots go first, so that their thinking is never on a child's clock.
        for (place, seat) in self.seats.iter_mut().enumerate() {
            if let Err(failure) = seat.begin_turn(state) {
                failures.push((place, failure));
            } else if self.options.thoughts
                && let Some(thoughts) = seat.thoughts(state)
            {
                self.log.observer.thoughts(seat.id, state.turn(), &thoughts);
            }
        }
        let Some(order) = &self.order else { return Ok(failures) };
        let mut frame = Vec::with_capacity(FRAME_BYTES);
        let ships = |owner| order.ships(state, owner);
        protocol::write_frame(&mut frame, state, ships, order.marked_cells());
        for (place, reply) in seat::ask_children(&mut self.seats, &frame, self.options.limits)? {
            let seat = &self.seats[place];
            self.log.asked(seat.id, frame.len(), reply.is_ok().then_some(seat.commands.len()));
            failures.extend(reply.err().map(|failure| (place, failure)));
        }
        self.report_stderr(self.recording.state().turn());
        Ok(failures)
    }

    fn report_stderr(&mut self, turn: u32) {
        for seat in self.seats.iter_mut().filter(|_| self.options.thoughts) {
            let text = seat.new_stderr();
            if !text.is_empty() {
                self.log.observer.stderr(seat.id, turn, &text);
            }
        }
    }

    fn terminate(&mut self, place: usize, turn: u32, failure: ReplyFailure) {
        let fault = self.seats[place].terminate(turn, failure.kind, failure.reason, failure.line);
        self.log.reply_failed(fault, &failure.received);
    }

    fn finish(mut self, began: Instant) -> Report {
        self.log.game_ended();
        let execution_time = began.elapsed();
        self.recording.names = self.seats.iter().map(|seat| seat.name.clone()).collect();
        let seats = self.seats.drain(..).map(|mut seat| {
            let log = self.log.finish_player(seat.id, &seat.stop());
            seat.into_report(log)
        });
        let seats = seats.collect();

        let state = self.recording.state();
        let mut snapshot = Snapshot::of(self.recording.opening(), state);
        if let Some(order) = &self.order {
            for (id, player) in state.player_ids().zip(&mut snapshot.players) {
                player.ships = order.ships(state, id).copied().collect();
            }
        }
        Report {
            outcome: self.recording.game().outcome(),
            replay: self.options.record.then(|| self.recording.to_replay(execution_time)),
            snapshot,
            seats,
            execution_time,
            recording: self.recording,
        }
    }
}

/// The elimination of a player who was still in before `turn`, if that turn ended it.
fn elimination(game: &Game, id: PlayerId, turn: u32) -> Option<Elimination> {
    let (halite, constants) = (game.state().player(id).bank, game.state().constants());
    let ship_cost = constants.new_entity_energy_cost;
    (game.standing(id) == Standing::Eliminated).then_some(Elimination { turn, halite, ship_cost })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::ShellCommand;

    impl Observer for Vec<(u32, String)> {
        fn stderr(&mut self, _seat: PlayerId, turn: u32, text: &str) {
            self.push((turn, text.to_owned()));
        }
    }

    #[test]
    fn stderr_is_tied_to_the_turn_on_which_it_was_written() {
        // Alone on 8 × 8 and without ships, the greeting has 12 lines and a turn has 3.
        let bot = "take() { for i in $(seq $1); do read line; done; }; take 12; echo start >&2; \
                   echo bot; take 3; echo; take 3; echo two >&2; echo; take 3; echo end >&2; exit 1";
        let bots = [Contestant::Command(ShellCommand::new(bot))];
        let options = GameOptions { thoughts: true, limits: Limits::NONE, ..Default::default() };
        let mut heard = Vec::new();
        play(&Opening::standard(8, 1, 1).unwrap(), &bots, &options, &mut heard).unwrap();
        let expected = [(0, "start\n"), (2, "two\n"), (3, "end\n")];
        assert_eq!(heard, expected.map(|(turn, text)| (turn, text.to_owned())));
    }
}
