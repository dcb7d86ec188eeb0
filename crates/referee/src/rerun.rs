//! Showing a bot one seat's turns of a recorded game, whatever it answers.

use std::ops::ControlFlow;

use saltern_formats::Recording;
use saltern_game::{Command, PlayerId, State};
use saltern_kit::Thought;

use crate::{
    Contestant, Fault, GameOptions, PlayError, messages,
    process::Launcher,
    seat::{self, Seat},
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
    /// An in-process bot's thoughts, if the options ask for them.
    pub thoughts: &'a [Thought],
    /// What a child process wrote to stderr since its last answer, if the options ask for thoughts.
    pub stderr: &'a str,
}

/// Sends `contestant` what the engine sent to `seat`, until the end, a fault, or a break by `listen`.
/// It returns the fault.
pub fn rerun(
    recording: &Recording,
    seat: PlayerId,
    contestant: &Contestant,
    options: &GameOptions,
    mut listen: impl FnMut(Answer<'_>) -> ControlFlow<()>,
) -> Result<Option<Fault>, PlayError> {
    let seats = recording.opening().state.players().len();
    if seat.index() >= seats {
        return Err(PlayError::NoSuchSeat { seat, seats });
    }
    let mut launcher = Launcher::default();
    let mut seats = [Seat::start(seat, contestant, &mut launcher)?];
    let greetings = [messages::greeting(recording, seat)];
    let greeted = seat::greet(&mut seats, &greetings, options.limits)?.pop();
    let mut failure = greeted.and_then(|(_, reply)| Some((0, reply.err()?)));
    let mut turns = messages::turns(recording, seat);
    while failure.is_none()
        && let Some(messages::RecordedTurn { state, frame, commands }) = turns.next()
    {
        let own = seats[0].begin_turn(&state);
        let child = seat::ask_children(&mut seats, &frame, options.limits)?.pop();
        if let Err(cause) = child.map_or(own, |(_, reply)| reply) {
            failure = Some((state.turn(), cause));
            break;
        }
        let thoughts =
            &options.thoughts.then(|| seats[0].thoughts(&state)).flatten().unwrap_or_default();
        let stderr = &if options.thoughts { seats[0].new_stderr() } else { String::new() };
        let (recorded, given) = (commands.as_deref(), &seats[0].commands);
        if listen(Answer { state: &state, recorded, given, thoughts, stderr }).is_break() {
            break;
        }
    }
    Ok(failure.map(|(turn, cause)| {
        seats[0].terminate(turn, cause.kind, cause.reason, cause.line).clone()
    }))
}
