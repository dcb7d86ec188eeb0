//! What the engine sent to one seat of a recorded game.

use saltern_formats::{
    Recording,
    output::Kind,
    protocol::{self, OfficialOrder},
};
use saltern_game::{Command, PlayerId, Ship, State};

/// A turn of a recorded game, as the bots met it. Ships have the replay's ids.
pub(crate) struct RecordedTurn {
    pub state: State,
    /// The engine's message.
    pub frame: Vec<u8>,
    /// The answer that was played, which is unknown if it ended the player's game.
    pub commands: Option<Vec<Command>>,
}

/// What [`bot_input`] gives, for the guard of outputs: the constants, and then two numbers.
pub const BOT_INPUT: Kind = Kind {
    name: "input for a bot",
    recognises: |head| {
        let second_line = head.split(|&byte| byte == b'\n').nth(1).unwrap_or_default();
        head.starts_with(b"{\"CAPTURE_ENABLED\":")
            && second_line.first().is_some_and(u8::is_ascii_digit)
    },
};

/// Every byte that the engine sent to `seat`, which must be one of the game's.
pub fn bot_input(recording: &Recording, seat: PlayerId) -> Vec<u8> {
    let mut bytes = greeting(recording, seat);
    turns(recording, seat).for_each(|turn| bytes.extend(turn.frame));
    bytes
}

pub(crate) fn greeting(recording: &Recording, seat: PlayerId) -> Vec<u8> {
    let (opening, mut bytes) = (recording.opening(), Vec::new());
    protocol::write_greeting(&mut bytes, &opening.state, opening.seed, seat);
    bytes
}

/// The turns that `seat` was asked to play.
pub(crate) fn turns(recording: &Recording, seat: PlayerId) -> impl Iterator<Item = RecordedTurn> {
    let (mut cursor, mut order) =
        (recording.seek(1), OfficialOrder::new(&recording.opening().state));
    let asked = move |turn: &u32| !recording.is_terminated_by(seat, turn - 1);
    (1..=recording.last_playable_turn()).take_while(asked).map(move |turn| {
        if turn > 1 {
            cursor.advance();
            order.follow(cursor.game());
        }
        recorded_turn(recording, cursor.state(), &order, seat)
    })
}

fn recorded_turn(
    recording: &Recording,
    played: &State,
    order: &OfficialOrder,
    seat: PlayerId,
) -> RecordedTurn {
    let mut setup = played.to_setup();
    let ships = setup.players.iter_mut().flat_map(|player| &mut player.ships);
    ships.for_each(|ship| ship.id = recording.recorded_id(ship.id));
    // Ids that no position can have are those of a damaged replay, and ours will do.
    let state = State::new(setup).unwrap_or_else(|_| played.clone());

    let mut frame = Vec::new();
    let renamed = |ship: &Ship| state.ship_at(ship.cell);
    let ships = |owner| order.ships(played, owner).filter_map(renamed);
    protocol::write_frame(&mut frame, &state, ships, order.marked_cells());

    let turn = state.turn();
    let answered = turn <= recording.turns() && !recording.is_terminated_by(seat, turn);
    let rename = |command: Command| command.with_ship(|ship| recording.recorded_id(ship));
    let commands = answered.then(|| recording.commands(turn, seat).map(rename).collect());
    RecordedTurn { state, frame, commands }
}
