//! What an engine sends.

use std::sync::LazyLock;

use saltern_game::{Cell, PlayerId, Ship, State};
use serde_json::Value;

use crate::constants;

/// Appends the first message for the bot in seat `me`.
pub fn write_greeting(out: &mut Vec<u8>, state: &State, seed: u32, me: PlayerId) {
    let (width, height) = (state.torus().width() as i64, state.torus().height() as i64);
    let mut table = constants::to_table(state.constants());
    for (key, value) in [("game_seed", seed.into()), ("map_height", height), ("map_width", width)] {
        table.insert(key.to_owned(), value.into());
    }
    out.extend(Value::Object(table).to_string().bytes().chain([b'\n']));
    line(out, [state.players().len() as i64, me.0.into()]);
    for (id, player) in (0..).zip(state.players()) {
        line(out, [id, player.shipyard.x.into(), player.shipyard.y.into()]);
    }
    line(out, [width, height]);
    for row in state.halite().rows() {
        row.iter().for_each(|&halite| field(out, halite));
        out.push(b'\n');
    }
}

/// Appends the message for the coming turn. `ships` gives each player's ships in the order to send
/// them, and `changed` the cells that the last turn marked.
pub fn write_frame<'a, Ships: Iterator<Item = &'a Ship>>(
    out: &mut Vec<u8>,
    state: &State,
    ships: impl Fn(PlayerId) -> Ships,
    changed: impl ExactSizeIterator<Item = Cell>,
) {
    line(out, [state.turn().into()]);
    for (id, player) in state.player_ids().zip(state.players()) {
        line(
            out,
            [id.0.into(), player.ships.len() as i64, player.dropoffs.len() as i64, player.bank],
        );
        for ship in ships(id) {
            line(out, [ship.id.0, ship.cell.x.into(), ship.cell.y.into(), ship.cargo]);
        }
        for dropoff in &player.dropoffs {
            line(out, [dropoff.id.into(), dropoff.cell.x.into(), dropoff.cell.y.into()]);
        }
    }
    line(out, [changed.len() as i64]);
    for cell in changed {
        line(out, [cell.x.into(), cell.y.into(), state.halite()[cell]]);
    }
}

fn line<const N: usize>(out: &mut Vec<u8>, values: [i64; N]) {
    values.into_iter().for_each(|value| field(out, value));
    out.pop();
    out.push(b'\n');
}

/// The numbers that are most of a message: their digits and a space, and last the count of those.
static SMALL_NUMBERS: LazyLock<[[u8; 8]; 1024]> = LazyLock::new(|| {
    std::array::from_fn(|number| {
        let (mut digits, mut text) = (itoa::Buffer::new(), [b' '; 8]);
        let digits = digits.format(number).as_bytes();
        text[..digits.len()].copy_from_slice(digits);
        text[7] = digits.len() as u8 + 1;
        text
    })
});

#[inline]
fn field(out: &mut Vec<u8>, value: i64) {
    // A copy of a fixed length is one instruction. Formatting took a quarter of the referee's time.
    if let Some(text) = usize::try_from(value).ok().and_then(|value| SMALL_NUMBERS.get(value)) {
        let end = out.len() + usize::from(text[7]);
        out.extend_from_slice(text);
        return out.truncate(end);
    }
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    out.push(b' ');
}
