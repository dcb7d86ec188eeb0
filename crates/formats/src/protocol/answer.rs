//! A bot's lines: its name, and then its commands for each turn.

use std::fmt;

use saltern_game::{Command, Direction, ShipId};

const NAME_BYTES: usize = 30;

/// The name in a bot's first line: 30 bytes of it, less carriage returns.
pub fn decode_name(line: &[u8]) -> String {
    let mut name = &line[..line.len().min(NAME_BYTES)];
    if let Some(cut) = str::from_utf8(name).err().filter(|error| error.error_len().is_none()) {
        name = &name[..cut.valid_up_to()];
    }
    String::from_utf8_lossy(name).replace('\r', "")
}

/// The line for `commands`, without its end.
pub fn encode_commands(commands: &[Command]) -> String {
    commands.iter().map(Command::to_string).collect::<Vec<_>>().join(" ")
}

/// Why a line is not a list of commands. It displays in the official engine's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub struct DecodeError {
    found: Option<u8>,
    position: Option<usize>,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = match self.found {
            Some(byte) if byte.is_ascii_graphic() => char::from(byte).to_string(),
            other => other.map_or_else(String::new, |byte| byte.escape_ascii().to_string()),
        };
        write!(f, "failed to decode bot message: \"{found}\"")?;
        self.position.map_or(Ok(()), |position| write!(f, " (at position {position})"))
    }
}

/// Appends the commands in `line`. Spaces are optional, as on the official engine: `m1ng` is valid.
pub fn decode_commands(line: &[u8], commands: &mut Vec<Command>) -> Result<(), DecodeError> {
    let mut scanner = Scanner { line, position: 0 };
    while let Some(kind) = scanner.letter() {
        commands.push(match kind {
            b'g' => Command::Spawn,
            b'c' => match scanner.ship() {
                Some(ship) => Command::Construct(ship),
                // The official engine drops a malformed construct, and the rest of the line.
                None => break,
            },
            b'm' => {
                let (ship, found) = (scanner.ship(), scanner.letter());
                let direction = found.and_then(|letter| Direction::from_letter(letter.into()));
                let (ship, direction) =
                    ship.zip(direction).ok_or(DecodeError { found, position: None })?;
                Command::Move(ship, direction)
            }
            _ => return Err(DecodeError { found: Some(kind), position: Some(scanner.position) }),
        });
    }
    Ok(())
}

struct Scanner<'a> {
    line: &'a [u8],
    position: usize,
}

impl Scanner<'_> {
    fn letter(&mut self) -> Option<u8> {
        self.skip_spaces();
        self.take(|_| true)
    }

    fn ship(&mut self) -> Option<ShipId> {
        self.skip_spaces();
        let start = self.position;
        self.take(|byte| matches!(byte, b'+' | b'-'));
        while self.take(|byte| byte.is_ascii_digit()).is_some() {}
        str::from_utf8(&self.line[start..self.position]).ok()?.parse().ok().map(ShipId)
    }

    /// Spaces are those of C's `isspace`.
    fn skip_spaces(&mut self) {
        while self.take(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).is_some() {}
    }

    fn take(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let byte = self.line.get(self.position).copied().filter(|&byte| wanted(byte))?;
        self.position += 1;
        Some(byte)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_always_text() {
        assert_eq!(
            decode_name(format!("a{}", "é".repeat(20)).as_bytes()),
            format!("a{}", "é".repeat(14))
        );
        assert_eq!(decode_name(b"a\xFFb\r"), "a\u{fffd}b");
    }

    #[test]
    fn bytes_that_are_not_text_are_shown_escaped() {
        let error = decode_commands(b"g \xFF", &mut Vec::new()).unwrap_err();
        assert_eq!(error.to_string(), "failed to decode bot message: \"\\xff\" (at position 3)");
    }
}
