//! Numbers and commands in few bytes: seven bits to a byte, the lowest first (LEB128).

use saltern_game::{Command, Direction, PlayerId, ShipId};

const MORE: u8 = 0x80;
/// The low three bits of a command are its kind. Those below these two are directions.
const CONSTRUCT: u8 = 5;
const SPAWN: u8 = 6;

#[inline]
pub(super) fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
pub(super) fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & !MORE) << shift;
        shift += 7;
        if byte < MORE {
            return Some(number);
        }
    }
}

/// Lists of commands, for each turn and in it each seat.
#[derive(Clone, Debug)]
pub(super) struct CommandLog {
    seats: usize,
    bytes: Vec<u8>,
    /// Where each list begins, and where the last one ends.
    bounds: Vec<usize>,
}

impl CommandLog {
    pub fn new(seats: usize) -> Self {
        Self { seats, bytes: Vec::new(), bounds: vec![0] }
    }

    pub fn turns(&self) -> u32 {
        ((self.bounds.len() - 1) / self.seats) as u32
    }

    /// Adds the next seat's list.
    pub fn push(&mut self, commands: &[Command]) {
        for &command in commands {
            let (kind, ShipId(ship)) = match command {
                Command::Move(ship, direction) => (direction as u8, ship),
                Command::Construct(ship) => (CONSTRUCT, ship),
                Command::Spawn => (SPAWN, ShipId(0)),
            };
            // The first byte has the kind and five bits of the id, and any id fits in the rest.
            self.bytes.push(kind | (ship as u8) << 3);
            push_number(&mut self.bytes, ship as u64 >> 5);
        }
        self.bounds.push(self.bytes.len());
    }

    pub fn get(&self, turn: u32, seat: PlayerId) -> impl Iterator<Item = Command> + Clone {
        let place = turn.checked_sub(1).map(|before| before as usize * self.seats + seat.index());
        let bounds = place.and_then(|place| self.bounds.get(place..place + 2));
        let mut bytes = bounds.map_or(&[][..], |bounds| &self.bytes[bounds[0]..bounds[1]]);
        std::iter::from_fn(move || {
            let first = *bytes.split_off_first()?;
            let ship = ShipId((take_number(&mut bytes)? << 5 | u64::from(first >> 3)) as i64);
            Some(match first & 7 {
                SPAWN => Command::Spawn,
                CONSTRUCT => Command::Construct(ship),
                direction => Command::Move(ship, Direction::ALL[usize::from(direction)]),
            })
        })
    }

    pub fn first_turns(&self, turns: u32) -> Self {
        let bounds = self.bounds[..=turns as usize * self.seats].to_vec();
        Self { seats: self.seats, bytes: self.bytes[..bounds[bounds.len() - 1]].to_vec(), bounds }
    }

    pub fn shrink(&mut self) {
        self.bytes.shrink_to_fit();
        self.bounds.shrink_to_fit();
    }
}
