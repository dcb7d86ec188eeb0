//! Reading frames that are laid out exactly as engines write them, several times as fast as serde does.
//!
//! Frames are nearly all of a replay. Any departure from that layout gives `None`, and serde reads the file.

use saltern_game::{Command, Direction, ShipId};
use serde::de::DeserializeOwned;

use super::{CellRecord, Frame, Keyed, MoveRecord, ShipRecord};

const FRAMES_KEY: &[u8] = b"\"full_frames\":";
/// The frames follow the constants, which take about a kilobyte.
const LONGEST_HEAD: usize = 1 << 14;

/// The frames of a replay, and its text with an empty list in their place.
pub(super) fn take_frames(text: &[u8]) -> Option<(Vec<Frame>, Vec<u8>)> {
    let key =
        text.windows(FRAMES_KEY.len()).take(LONGEST_HEAD).position(|key| key == FRAMES_KEY)?;
    let (head, mut input) =
        (&text[..key + FRAMES_KEY.len()], Input(&text[key + FRAMES_KEY.len()..]));
    let (mut frames, mut lists) = (Vec::new(), Lists::default());
    input.each(b"[", b"]", |input| input.frame(&mut lists).map(|frame| frames.push(frame)))?;
    Some((frames, [head, b"[]", input.0].concat()))
}

/// Lists are gathered here and then copied, so that each is allocated once.
#[derive(Default)]
struct Lists {
    cells: Vec<CellRecord>,
    /// By the digits of their ids. Keys come in byte order, in which those of one length ascend.
    ships: [Vec<(i64, ShipRecord)>; 4],
    moves: Vec<MoveRecord>,
}

/// The text that is still to be read.
struct Input<'a>(&'a [u8]);

impl Input<'_> {
    fn frame(&mut self, lists: &mut Lists) -> Option<Frame> {
        self.expect(b"{\"cells\":")?;
        lists.cells.clear();
        self.each(b"[", b"]", |input| input.cell().map(|cell| lists.cells.push(cell)))?;
        Some(Frame {
            cells: lists.cells.clone(),
            deposited: self.expect(b",\"deposited\":")?.keyed(Self::number)?,
            energy: self.expect(b",\"energy\":")?.keyed(Self::number)?,
            entities: self.expect(b",\"entities\":")?.keyed(|input| input.fleet(lists))?,
            events: self.expect(b",\"events\":")?.any_list()?,
            moves: self.expect(b",\"moves\":")?.keyed(|input| input.moves(lists))?,
        })
        .filter(|_| self.skip(b"}"))
    }

    fn cell(&mut self) -> Option<CellRecord> {
        let production = self.expect(b"{\"production\":")?.number()?;
        self.place().map(|(x, y)| CellRecord { production, x, y })
    }

    fn fleet(&mut self, lists: &mut Lists) -> Option<Keyed<ShipRecord>> {
        lists.ships.iter_mut().for_each(Vec::clear);
        self.each(b"{", b"}", |input| {
            let id = input.expect(b"\"")?.number()?;
            let energy = input.expect(b"\":{\"energy\":")?.number()?;
            let is_inspired = !input.expect(b",\"is_inspired\":")?.skip(b"false");
            let (x, y) = if is_inspired { input.expect(b"true")?.place() } else { input.place() }?;
            let list = usize::from(id >= 10) + usize::from(id >= 100) + usize::from(id >= 1000);
            lists.ships[list].push((id, ShipRecord { energy, is_inspired, x, y }));
            Some(())
        })?;
        Some(Keyed::new(lists.ships.concat()))
    }

    fn moves(&mut self, lists: &mut Lists) -> Option<Vec<MoveRecord>> {
        lists.moves.clear();
        self.each(b"[", b"]", |input| {
            input.command().map(|command| lists.moves.push(MoveRecord::Command(command)))
        })?;
        Some(lists.moves.clone())
    }

    #[inline]
    fn command(&mut self) -> Option<Command> {
        if self.skip(b"{\"direction\":\"") {
            let direction = Direction::from_letter((*self.0.split_off_first()?).into())?;
            let ship = ShipId(self.expect(b"\",\"id\":")?.number()?);
            self.skip(b",\"type\":\"m\"}").then_some(Command::Move(ship, direction))
        } else if self.skip(b"{\"id\":") {
            let ship = ShipId(self.number()?);
            self.skip(b",\"type\":\"c\"}").then_some(Command::Construct(ship))
        } else {
            self.skip(b"{\"type\":\"g\"}").then_some(Command::Spawn)
        }
    }

    /// The last two fields of a cell or of a ship.
    #[inline(always)]
    fn place(&mut self) -> Option<(u8, u8)> {
        let x = self.expect(b",\"x\":")?.number()?.try_into().ok()?;
        let y = self.expect(b",\"y\":")?.number()?.try_into().ok()?;
        self.skip(b"}").then_some((x, y))
    }

    fn keyed<T>(&mut self, mut value: impl FnMut(&mut Self) -> Option<T>) -> Option<Keyed<T>> {
        let mut entries = Vec::new();
        self.each(b"{", b"}", |input| {
            let key = input.expect(b"\"")?.number()?;
            value(input.expect(b"\":")?).map(|value| entries.push((key, value)))
        })?;
        Some(Keyed::new(entries))
    }

    /// A list of something too rare to be worth a reader of its own.
    fn any_list<T: DeserializeOwned>(&mut self) -> Option<Vec<T>> {
        let mut values = serde_json::Deserializer::from_slice(self.0).into_iter();
        let list = values.next()?.ok()?;
        self.0 = &self.0[values.byte_offset()..];
        Some(list)
    }

    /// Calls `item` for each item between the two brackets.
    #[inline(always)]
    fn each(
        &mut self,
        open: &[u8; 1],
        close: &[u8; 1],
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.expect(open)?.skip(close) {
            return Some(());
        }
        loop {
            item(self)?;
            if !self.skip(b",") {
                return self.skip(close).then_some(());
            }
        }
    }

    /// A whole number without a sign. A loop over its digits would mispredict its end most times.
    #[inline(always)]
    fn number(&mut self) -> Option<i64> {
        const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
        let digits = u64::from_le_bytes(*self.0.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
        // A byte's top bit is set in one of the two unless the byte is now 0 to 9.
        let others = (digits | digits.wrapping_add(EACH_BYTE * 0x76)) & (EACH_BYTE * 0x80);
        let count = others.trailing_zeros() / 8;
        if !(1..=7).contains(&count) | ((count > 1) & (digits as u8 == 0)) {
            return self.long_number();
        }
        self.0 = &self.0[count as usize..];
        // Neighbouring digits are joined into twos, then fours, and then the number.
        let ones = digits << (64 - 8 * count);
        let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64)
    }

    #[cold]
    fn long_number(&mut self) -> Option<i64> {
        let digits = self.0.split_off(..self.0.iter().position(|byte| !byte.is_ascii_digit())?)?;
        serde_json::from_slice(digits).ok()
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<&mut Self> {
        self.skip(text).then_some(self)
    }

    #[inline(always)]
    fn skip<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let rest = self.0.split_first_chunk().filter(|(first, _)| *first == text);
        rest.map(|(_, rest)| self.0 = rest).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use saltern_game::Setup;

    use super::*;
    use crate::{
        Opening, Recording,
        replay::{Encoding, Replay},
    };

    #[test]
    fn numbers_are_those_of_json() {
        let read = |text: &str| Input(format!("{text},\"x\":10,\"y\"").as_bytes()).number();
        for number in [0, 7, 10, 99, 100, 4096, 90_807, 123_456, 9_999_999, 10_000_000, i64::MAX] {
            assert_eq!(read(&number.to_string()), Some(number));
        }
        assert_eq!(["", "-1", "01", "é", ":", "99999999999999999999"].map(read), [None; 6]);
    }

    #[test]
    fn whatever_it_reads_serde_reads_alike() {
        let setup = Setup::drawn("A a:90/99 a:7 a . b:20 b B\n a a a a a a a/8 a/900");
        let mut game = Recording::new(Opening::from_position(setup, 1).unwrap());
        let first = [
            Command::Spawn,
            Command::Construct(ShipId(0)),
            Command::Move(ShipId(1), Direction::East),
        ];
        game.step(&[&first[..], &[]]);
        let text = game.to_replay(Duration::ZERO).to_bytes(Encoding::Json);
        let mut accepted = 0;
        for index in (0..text.len()).step_by(7) {
            for new in [&text[index..=index], b"", b"0", b"9", b",", b" ", b"-", b"\xFF"] {
                let changed = [&text[..index], new, &text[index + 1..]].concat();
                let Some((frames, rest)) = take_frames(&changed) else {
                    assert_ne!(changed, text);
                    continue;
                };
                if let Ok(rest) = serde_json::from_slice::<Replay>(&rest) {
                    let whole: Replay = serde_json::from_slice(&changed).unwrap();
                    assert_eq!(whole, Replay { full_frames: frames, ..rest });
                    accepted += 1;
                }
            }
        }
        assert!(accepted > 500, "{accepted}");
    }
}
