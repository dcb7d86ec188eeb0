//! One child process that is asked turn by turn, for a caller that steps the game itself.

use std::{
    io,
    sync::mpsc::{Receiver, Sender, channel},
    thread,
};

use saltern_formats::protocol;
use saltern_game::{Command, PlayerId, State};

use crate::{
    Contestant, FaultKind, Limits, ShellCommand,
    process::Launcher,
    seat::{self, Seat},
};

type Answer = Result<Vec<Command>, String>;

/// A bot's process in one seat of one game. Dropping it ends the process.
///
/// The bot is sent each player's ships by id, which is not always the official engine's order.
pub struct Session {
    // A process belongs to the thread that started it, so each session has its own.
    positions: Sender<State>,
    answers: Receiver<Answer>,
}

impl Session {
    /// The process starts with the first position, and is told that the map has this `seed`.
    pub fn new(command: ShellCommand, me: PlayerId, seed: u32, limits: Limits) -> io::Result<Self> {
        let ((positions, asked), (answer, answers)) = (channel(), channel());
        thread::Builder::new().spawn(move || {
            if let Err(cause) = serve(command, (me, seed), limits, &asked, &answer) {
                let _ = answer.send(Err(format!("the system could not run the bot: {cause}")));
            }
        })?;
        Ok(Self { positions, answers })
    }

    /// The bot's legal commands for the next position of its game, or a description of its fault.
    pub fn play(&mut self, state: &State) -> Answer {
        let _ = self.positions.send(state.clone());
        self.answers.recv().unwrap_or_else(|_| Err("the bot has been stopped".to_owned()))
    }
}

fn serve(
    command: ShellCommand,
    (me, seed): (PlayerId, u32),
    limits: Limits,
    positions: &Receiver<State>,
    answers: &Sender<Answer>,
) -> io::Result<()> {
    let Ok(first) = positions.recv() else { return Ok(()) };
    let (mut launcher, mut greeting) = (Launcher::default(), Vec::new());
    let mut seats = [Seat::start(me, &Contestant::Command(command), &mut launcher)?];
    let fail = |seat: &mut Seat, turn, kind, reason, line| {
        let _ = answers.send(Err(seat.terminate(turn, kind, reason, line).to_string()));
        Ok(())
    };
    protocol::write_greeting(&mut greeting, &first, seed, me);
    if let Some((_, Err(failure))) = seat::greet(&mut seats, &[greeting], limits)?.pop() {
        return fail(&mut seats[0], 0, failure.kind, failure.reason, failure.line);
    }
    let mut halite = first.halite().clone();
    for state in std::iter::once(first).chain(positions) {
        let changed = state.torus().cells().filter(|&cell| halite[cell] != state.halite()[cell]);
        let (changed, mut frame) = (Vec::from_iter(changed), Vec::new());
        let ships = |owner| state.player(owner).ships.iter();
        protocol::write_frame(&mut frame, &state, ships, changed.into_iter());
        halite.clone_from(state.halite());
        if let Some((_, Err(failure))) = seat::ask_children(&mut seats, &frame, limits)?.pop() {
            return fail(&mut seats[0], state.turn(), failure.kind, failure.reason, failure.line);
        }
        let commands = std::mem::take(&mut seats[0].commands);
        if let Some(violation) = state.violations(me, &commands).first() {
            return fail(
                &mut seats[0],
                state.turn(),
                FaultKind::Illegal,
                violation.to_string(),
                None,
            );
        }
        if answers.send(Ok(commands)).is_err() || state.turns_left() <= 1 {
            break;
        }
    }
    Ok(())
}
