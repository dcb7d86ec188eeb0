//! Showing a bot one seat's turns of a recorded game, whatever it answers.

use std::{io, ops::ControlFlow};

use saltern_bots::Thought;
use saltern_formats::{Recording, protocol};
use saltern_game::{Command, PlayerId, State};

use crate::{
    Entrant, Options, PlayError, SeatReport,
    journal::Moment,
    messages::{self, RecordedTurn},
    process::{self, Launcher, Limits, Process},
    seat::{Occupant, Seat, Silence},
};

/// What a bot answered to one turn of a recorded game. Ships have the replay's ids.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// The position.
    pub state: &'a State,
    /// The commands in the replay, unless this turn ended the seat's game.
    pub recorded: Option<&'a [Command]>,
    /// The bot's commands. They are not played, and may break the rules.
    pub given: &'a [Command],
    /// A built-in bot's thoughts, if the options ask for them.
    pub thoughts: &'a [Thought],
}

/// Sends `entrant` what the engine sent to `seat`, until the end, a fault, or a break by `listen`.
pub fn rerun(
    recording: &Recording,
    seat: PlayerId,
    entrant: &Entrant,
    options: &Options,
    mut listen: impl FnMut(Answer<'_>) -> ControlFlow<()>,
) -> Result<SeatReport, PlayError> {
    let seats = recording.opening().state.players().len();
    if seat.index() >= seats {
        return Err(PlayError::NoSuchSeat { seat, seats });
    }
    let mut launcher = Launcher::default();
    let occupant = match entrant {
        Entrant::BuiltIn(bot) => Occupant::BuiltIn(bot.clone(), None),
        Entrant::Command(command) => Occupant::Child(Process::start(&mut launcher, command)?),
    };
    let mut bot = Seat::new(seat, entrant.to_string(), occupant);
    if let Err(Silence { kind, reason, .. }) =
        greet(&mut bot, &messages::greeting(recording, seat), options.limits)?
    {
        bot.expel(Moment::Start, kind, reason);
        return Ok(bot.into_report());
    }
    for turn in messages::turns(recording, seat) {
        let given = match ask(&mut bot, &turn, options.limits)? {
            Ok(commands) => commands,
            Err(Silence { kind, reason, .. }) => {
                bot.expel(Moment::Turn(turn.state.turn()), kind, reason);
                break;
            }
        };
        let thoughts =
            options.thoughts.then(|| bot.thoughts(&turn.state)).flatten().unwrap_or_default();
        let recorded = turn.commands.as_deref();
        if listen(Answer { state: &turn.state, recorded, given: &given, thoughts: &thoughts })
            .is_break()
        {
            break;
        }
    }
    Ok(bot.into_report())
}

fn greet(bot: &mut Seat, greeting: &[u8], limits: Limits) -> io::Result<Result<(), Silence>> {
    let call = bot.process().map(|process| (process, greeting));
    let Some(reply) = process::exchange(call.into_iter(), limits, limits.start)?.pop() else {
        return Ok(Ok(()));
    };
    Ok(reply.line.map(|line| bot.name = protocol::decode_name(&line)).map_err(Silence::from))
}

fn ask(
    bot: &mut Seat,
    turn: &RecordedTurn,
    limits: Limits,
) -> io::Result<Result<Vec<Command>, Silence>> {
    if let Some(commands) = bot.think(&turn.state) {
        return Ok(commands);
    }
    let call = bot.process().map(|process| (process, turn.frame.as_slice()));
    let reply = process::exchange(call.into_iter(), limits, limits.turn)?.pop();
    let reply = reply.ok_or_else(|| io::Error::other("the bot has gone"))?;
    bot.timing.add(reply.time);
    let mut commands = Vec::new();
    Ok(Silence::decode(reply.line, &mut commands).map(|()| commands))
}
