//! A game in the few bytes that a database keeps of it: what the bots answered.
//!
//! It is text, compressed with zstd. The first line is a JSON [`Header`], and each turn then has one
//! line of protocol commands for each seat. The map follows from the game's seed.

use std::{fmt::Write, io::Read};

use saltern_formats::{Opening, Recording, protocol::decode_commands};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// As for a replay.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    names: Vec<String>,
    /// By seat, the turn in which it was terminated.
    terminations: Vec<Option<u32>>,
}

pub(crate) fn write(recording: &Recording) -> Vec<u8> {
    let seats = recording.opening().state.player_ids();
    let terminations = seats.clone().map(|seat| recording.termination(seat)).collect();
    let header = Header { version: VERSION, names: recording.names.clone(), terminations };
    let mut text = serde_json::to_string(&header).expect("it has only text and numbers");
    for turn in 1..=recording.turns() {
        for seat in seats.clone() {
            text.push('\n');
            recording.commands(turn, seat).for_each(|command| _ = write!(text, "{command} "));
        }
    }
    zstd::bulk::compress(text.as_bytes(), 1).expect("compressing into memory cannot fail")
}

/// `None` if the bytes are damaged, or of a later version.
pub(crate) fn read(bytes: &[u8], opening: Opening) -> Option<Recording> {
    let mut text = String::new();
    zstd::Decoder::new(bytes).ok()?.take(MAX_BYTES).read_to_string(&mut text).ok()?;
    let mut lines = text.split('\n');
    let Header { version, names, terminations } = serde_json::from_str(lines.next()?).ok()?;
    let seats: Vec<_> = opening.state.player_ids().zip(terminations).collect();
    if version != VERSION || [seats.len(), names.len()] != [opening.state.players().len(); 2] {
        return None;
    }
    let mut recording = Recording::new(opening);
    recording.names = names;
    seats.iter().filter(|(_, end)| *end == Some(0)).for_each(|&(seat, _)| recording.withdraw(seat));
    let mut orders = vec![Vec::new(); seats.len()];
    for (turn, answers) in (1..).zip(lines.collect::<Vec<_>>().chunks_exact(seats.len())) {
        if recording.game().is_over() {
            return None;
        }
        for ((&(seat, end), answer), orders) in seats.iter().zip(answers).zip(&mut orders) {
            orders.clear();
            decode_commands(answer.as_bytes(), orders).ok()?;
            // A player whose commands broke a rule is terminated by the step itself.
            if end == Some(turn) && orders.is_empty() {
                recording.terminate(seat);
            }
        }
        recording.step(&orders);
    }
    Some(recording)
}
