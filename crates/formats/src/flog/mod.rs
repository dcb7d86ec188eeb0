//! F-logs: a bot's remarks about cells, in the format of the viewer Fluorine.
//!
//! ```json
//! [{"t": 1, "x": 8, "y": 16, "msg": "ship 0: mining", "color": "#ff0000", "topic": "ship"},
//! ```

mod read;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Write},
    path::{Path, PathBuf},
};

use saltern_game::{Cell, PlayerId, ShipId};
use serde::Serialize;

use crate::output::Kind;
pub use read::FlogError;

/// What a bot says about one cell on one turn. Any of its texts may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remark<'a> {
    /// The turn, as the protocol counts it.
    pub turn: u32,
    /// The cell.
    pub cell: Cell,
    /// The words.
    pub message: &'a str,
    /// A CSS colour for the cell.
    pub colour: &'a str,
    /// The name of a group of remarks, which the page can show or hide.
    pub topic: &'a str,
}

impl Remark<'_> {
    /// Whether a terminal lists it. Paths and dangers cover many cells, and say little of each.
    pub fn is_listed(&self) -> bool {
        !self.message.is_empty() && !matches!(self.topic, "path" | "danger")
    }

    /// Whether a terminal lists it for `ship`, which is on `cell`: it is on that cell, or names the ship.
    pub fn is_about(&self, ship: ShipId, cell: Cell) -> bool {
        self.is_listed()
            && (self.cell == cell || ships_named(self.message).any(|named| named == ship))
    }
}

/// The ships that `message` names, as in `ship 7`, `Ship #7` or `ship=7`.
pub fn ships_named(message: &str) -> impl Iterator<Item = ShipId> {
    message.match_indices(['s', 'S']).filter_map(|(start, _)| {
        let (before, (word, rest)) = (&message[..start], message[start..].split_at_checked(4)?);
        let is_word = word.eq_ignore_ascii_case("ship")
            && !before.ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        let mut numbers = rest
            .trim_start_matches([' ', '#', ':', '='])
            .split(|letter: char| !letter.is_ascii_digit());
        numbers.next().filter(|_| is_word)?.parse().ok().map(ShipId)
    })
}

/// An f-log in memory. Each text is kept once, since a bot repeats itself for a whole game.
#[derive(Clone, Debug, Default)]
pub struct Flog {
    /// What a page calls its author, unless that is the player in [`Self::seat`].
    pub name: String,
    /// The seat that it was written in.
    pub seat: Option<PlayerId>,
    /// Whether another bot than the game's own wrote it, in that seat.
    pub is_rerun: bool,
    texts: Vec<String>,
    indices: HashMap<String, u32>,
    /// For each turn, the cells with the indices of their message, colour and topic.
    turns: BTreeMap<u32, Vec<(Cell, [u32; 3])>>,
    warnings: Vec<String>,
}

impl Flog {
    /// An f-log as [`FlogWriter`] lays it out.
    pub const OUTPUT: Kind = Kind {
        name: "f-log",
        recognises: |head| head.starts_with(b"[\n{\"t\":") || head == b"[]\n",
    };

    /// An empty log, with the name that the page shows for it.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// An empty log of the player in `seat`.
    pub fn of_seat(seat: PlayerId) -> Self {
        Self { seat: Some(seat), ..Self::new(format!("Player {seat}")) }
    }

    /// The name of the file that a bot in `seat` writes in its own folder, as the starters do.
    pub fn name_for_bot(seat: PlayerId) -> String {
        format!("seat-{seat}.flog")
    }

    /// Where the f-log of `seat` lies beside a replay.
    pub fn path_beside(replay: &Path, seat: PlayerId) -> PathBuf {
        let mut path = replay.as_os_str().to_owned();
        path.push(format!(".{seat}.flog"));
        path.into()
    }

    /// Adds a remark. Turns may come in any order.
    pub fn add(&mut self, remark: Remark<'_>) {
        let indices = [remark.message, remark.colour, remark.topic].map(|text| self.index_of(text));
        self.turns.entry(remark.turn).or_default().push((remark.cell, indices));
    }

    /// The remarks, by turn and then as they were added.
    pub fn remarks(&self) -> impl Iterator<Item = Remark<'_>> {
        self.turns.keys().flat_map(|&turn| self.remarks_on(turn))
    }

    /// The remarks on one turn.
    pub fn remarks_on(&self, turn: u32) -> impl Iterator<Item = Remark<'_>> {
        self.turns.get(&turn).into_iter().flatten().map(move |&(cell, indices)| {
            let [message, colour, topic] = indices.map(|index| &*self.texts[index as usize]);
            Remark { turn, cell, message, colour, topic }
        })
    }

    /// Each remark's turn and cell, with the places of its message, colour and topic in [`Self::texts`].
    pub fn entries(&self) -> impl Iterator<Item = (u32, Cell, [u32; 3])> {
        let turns = self.turns.iter();
        turns.flat_map(|(&turn, remarks)| {
            remarks.iter().map(move |&(cell, texts)| (turn, cell, texts))
        })
    }

    /// Its different texts.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// What was passed over when the log was read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The log as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = FlogWriter::new(&mut bytes);
        writer
            .write(self.remarks())
            .and_then(|()| writer.finish())
            .expect("memory takes any bytes");
        bytes
    }

    fn index_of(&mut self, text: &str) -> u32 {
        self.indices.get(text).copied().unwrap_or_else(|| {
            let index = self.texts.len() as u32;
            self.texts.push(text.to_owned());
            self.indices.insert(text.to_owned(), index);
            index
        })
    }
}

/// Writes an f-log as a game goes on. Readers accept one that was never finished.
#[derive(Debug)]
pub struct FlogWriter<W> {
    output: W,
    begun: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    t: u32,
    x: u8,
    y: u8,
    msg: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    color: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    topic: &'a str,
}

impl<W: Write> FlogWriter<W> {
    /// A writer that has written nothing yet.
    pub fn new(output: W) -> Self {
        Self { output, begun: false }
    }

    /// Writes `remarks` and flushes them, since engines kill their bots without notice.
    pub fn write<'a>(&mut self, remarks: impl IntoIterator<Item = Remark<'a>>) -> io::Result<()> {
        let mut separator: &[u8] = if self.begun { b",\n" } else { b"[\n" };
        for Remark { turn, cell, message, colour, topic } in remarks {
            self.output.write_all(std::mem::replace(&mut separator, b",\n"))?;
            self.begun = true;
            let line = Line { t: turn, x: cell.x, y: cell.y, msg: message, color: colour, topic };
            serde_json::to_writer(&mut self.output, &line)?;
        }
        self.output.flush()
    }

    /// Closes the list.
    pub fn finish(mut self) -> io::Result<()> {
        self.output.write_all(if self.begun { b"\n]\n" } else { b"[]\n" })?;
        self.output.flush()
    }
}
