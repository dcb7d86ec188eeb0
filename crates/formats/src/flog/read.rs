//! Reading f-logs as bots leave them: written by hand-made code, and cut off by a kill.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use saltern_game::{Cell, MAX_PLAYERS, PlayerId};
use serde_json::{Deserializer, Value};

use super::{Flog, Remark};
use crate::files;

const MAX_BYTES: u64 = 1 << 30;

/// Why a file is not a readable f-log.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum FlogError {
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    #[error("the f-log is larger than the limit of 1 GiB")]
    TooLarge,
    #[error("the f-log is empty; does the bot flush it before the engine kills it?")]
    Empty,
    #[error("not an f-log, which is a JSON list of objects with the keys t, x, y and msg")]
    Foreign,
    #[error("line {line} of the f-log is damaged: {cause}")]
    Damaged { line: usize, cause: String },
}

impl Flog {
    /// Reads a file in any usual text encoding. The log takes the file's name, and the seat in a name
    /// like `game.hlt.2.flog` or `seat-2.flog`.
    pub fn read(path: &Path) -> Result<Self, FlogError> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        if file.metadata()?.len() > MAX_BYTES
            || file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES
        {
            return Err(FlogError::TooLarge);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let seat = PlayerId::all(MAX_PLAYERS).find(|&seat| {
            name == Self::name_for_bot(seat) || name.ends_with(&format!(".{seat}.flog"))
        });
        Ok(Self { seat, ..Self::parse(&name, &files::decode_text(&bytes)?)? })
    }

    /// Reads the text of an f-log. Brackets and commas are optional, and the last entry may be cut short.
    pub fn parse(name: &str, text: &str) -> Result<Self, FlogError> {
        let text = text.trim_end();
        let mut rest = text.trim_start();
        match rest.chars().next() {
            Some('[') => rest = &rest[1..],
            Some('{') => {}
            Some(_) => return Err(FlogError::Foreign),
            None => return Err(FlogError::Empty),
        }
        let (mut flog, mut unplaced) = (Self::new(name), 0);
        loop {
            rest = rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
            if rest.is_empty() || rest == "]" {
                break;
            }
            let mut values = Deserializer::from_str(rest).into_iter::<Value>();
            match values.next() {
                Some(Ok(entry)) => unplaced += usize::from(flog.add_entry(&entry).is_none()),
                Some(Err(error)) if !error.is_eof() => {
                    return Err(damaged(&text[..text.len() - rest.len()], &error));
                }
                _ => {
                    flog.warnings.push("its last entry is cut short".to_owned());
                    break;
                }
            }
            rest = &rest[values.byte_offset()..];
        }
        if unplaced > 0 && flog.turns.is_empty() {
            return Err(FlogError::Foreign);
        } else if unplaced > 0 {
            flog.warnings.push(format!("entries without a possible t, x and y: {unplaced}"));
        }
        Ok(flog)
    }

    fn add_entry(&mut self, entry: &Value) -> Option<()> {
        let coordinate = |key| u8::try_from(whole(&entry[key])?).ok();
        let colour = [&entry["colour"], &entry["color"]]
            .into_iter()
            .find_map(|value| value.as_str().filter(|colour| !colour.is_empty()));
        self.add(Remark {
            turn: whole(&entry["t"])?,
            cell: Cell::new(coordinate("x")?, coordinate("y")?),
            message: &with_line_breaks(&words(&entry["msg"])),
            colour: colour.unwrap_or_default(),
            topic: &words(&entry["topic"]),
        });
        Some(())
    }
}

/// `before` is the text up to the entry in which `error` counts its lines.
fn damaged(before: &str, error: &serde_json::Error) -> FlogError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned();
    FlogError::Damaged { line: before.matches('\n').count() + error.line(), cause }
}

/// A count written as `3`, `3.0` or `"3"`.
fn whole(value: &Value) -> Option<u32> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

fn words(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// Fluorine shows messages as HTML, so its users end lines with `<br>`. Other markup stays text.
fn with_line_breaks(message: &str) -> Cow<'_, str> {
    if !message.contains("<br") {
        return message.into();
    }
    let tags = ["<br>", "<br/>", "<br />"];
    let broken = tags.iter().fold(message.to_owned(), |text, tag| text.replace(tag, "\n"));
    broken.trim_end().to_owned().into()
}
