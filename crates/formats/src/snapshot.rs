//! A position in one line of text, as in `--from-snapshot` and the results' `final_snapshot`.
//!
//! ```text
//! 1.2.2.finals;GENERATOR,WIDTH,HEIGHT,PLAYERS,SEED;HALITE,…;ID;BANK;X-Y,ID-X-Y,…;ID-X-Y-CARGO,…;…
//! ```

use std::{fmt, str::FromStr};

use saltern_game::{
    Cell, Constants, Dropoff, Generator, Grid, Halite, Player, PlayerId, Setup, SetupError, Ship,
    ShipId, State, Torus,
};

use crate::{ENGINE_VERSION, Opening};

/// A position without its turn number or constants.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The generator of the original map.
    pub generator: Generator,
    /// The number of players that the map was made for.
    pub map_players: usize,
    /// The seed of the original map.
    pub seed: u32,
    /// The halite in each cell.
    pub halite: Grid<Halite>,
    /// The players, with their ships in the order of the text.
    pub players: Vec<Player>,
}

/// Why a text is not a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("could not decode snapshot: {reason} (at position {position})")]
pub struct SnapshotError {
    reason: String,
    position: usize,
}

impl Snapshot {
    /// The position `state` of the game that began with `opening`.
    pub fn of(opening: &Opening, state: &State) -> Self {
        let Setup { halite, players, .. } = state.to_setup();
        Self {
            generator: opening.generator,
            map_players: opening.map_players,
            seed: opening.seed,
            halite,
            players,
        }
    }

    /// The start of a game for the first `players` seats. As on the official engine, it begins on
    /// turn 1, ids start again from 0, and the map underneath is a fractal one.
    pub fn open(&self, players: usize, constants: Constants) -> Result<Opening, SetupError> {
        let torus = self.halite.torus();
        let mut opening = Opening::generate(
            Generator::Fractal,
            torus,
            self.map_players,
            1,
            self.seed,
            constants,
        )?;
        let mut players = self.players.get(..players).ok_or(SetupError::Players(players))?.to_vec();
        for (ship, id) in players.iter_mut().flat_map(|player| &mut player.ships).zip(0..) {
            ship.id = ShipId(id);
        }
        for (dropoff, id) in players.iter_mut().flat_map(|player| &mut player.dropoffs).zip(0..) {
            dropoff.id = id;
        }
        let constants = *opening.state.constants();
        opening.state =
            State::new(Setup { constants, halite: self.halite.clone(), players, turn: 1 })?;
        opening.from_snapshot = true;
        Ok(opening)
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { generator, map_players, seed, .. }, torus) = (self, self.halite.torus());
        write!(
            f,
            "{ENGINE_VERSION};{generator},{},{},{map_players},{seed};",
            torus.width(),
            torus.height()
        )?;
        self.halite.values().iter().try_for_each(|halite| write!(f, "{halite},"))?;
        f.write_str(";")?;
        for (id, player) in self.players.iter().enumerate() {
            write!(f, "{id};{};{}-{},", player.bank, player.shipyard.x, player.shipyard.y)?;
            player
                .dropoffs
                .iter()
                .try_for_each(|Dropoff { id, cell }| write!(f, "{id}-{}-{},", cell.x, cell.y))?;
            f.write_str(";")?;
            for Ship { id, cell, cargo, .. } in &player.ships {
                write!(f, "{id}-{}-{}-{cargo},", cell.x, cell.y)?;
            }
            f.write_str(";")?;
        }
        Ok(())
    }
}

impl FromStr for Snapshot {
    type Err = SnapshotError;

    fn from_str(text: &str) -> Result<Self, SnapshotError> {
        let mut scanner = Scanner { text: text.trim(), position: 0 };
        if scanner.word(';') != ENGINE_VERSION {
            return Err(scanner.error("Halite engine version does not match"));
        }
        let name = scanner.word(',');
        let generator = Generator::named(name)
            .ok_or_else(|| scanner.error(format!("Unknown map type {name}")))?;
        // The official engine reports a position in this part doubled.
        let header = scanner
            .header()
            .map_err(|error| SnapshotError { position: 2 * error.position, ..error });
        let (width, height, map_players, seed) = header?;
        let torus = Torus::new(width, height).map_err(|cause| scanner.error(cause))?;
        let cells = scanner.list(Scanner::number)?;
        let wrong_count =
            scanner.error(format!("Expected {} cells but got {}", torus.area(), cells.len()));
        let halite = Grid::from_values(torus, cells).ok_or(wrong_count)?;
        let mut players = Vec::new();
        // A game with fewer bots than its map was made for leaves fewer players.
        while players.len() < map_players && (players.is_empty() || scanner.peek().is_some()) {
            players.push(scanner.player(players.len())?);
        }
        Ok(Self { generator, map_players, seed, halite, players })
    }
}

struct Scanner<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Scanner<'a> {
    fn header(&mut self) -> Result<(usize, usize, usize, u32), SnapshotError> {
        Ok((self.field(',')?, self.field(',')?, self.field(',')?, self.field(';')?))
    }

    fn player(&mut self, seat: usize) -> Result<Player, SnapshotError> {
        let owner = PlayerId(self.field(';')?);
        if owner.index() != seat {
            return Err(self.error(format!("Expected player {seat} but got {owner}")));
        }
        let bank = self.field(';')?;
        let shipyard = self.cell()?;
        self.separator()?;
        let dropoffs =
            self.list(|scanner| Ok(Dropoff { id: scanner.field('-')?, cell: scanner.cell()? }))?;
        let ships = self.list(|scanner| {
            let (id, cell) =
                (ShipId(scanner.field('-')?), Cell::new(scanner.field('-')?, scanner.field('-')?));
            Ok(Ship::new(id, owner, cell, scanner.number()?))
        })?;
        Ok(Player { bank, shipyard, dropoffs, ships })
    }

    /// Items up to a semicolon or the end of the text.
    fn list<T>(
        &mut self,
        item: impl Fn(&mut Self) -> Result<T, SnapshotError>,
    ) -> Result<Vec<T>, SnapshotError> {
        let mut items = Vec::new();
        while self.peek().is_some() && self.expect(';').is_err() {
            items.push(item(self)?);
            self.separator()?;
        }
        Ok(items)
    }

    /// The comma after an item, which is optional after the last.
    fn separator(&mut self) -> Result<(), SnapshotError> {
        if self.peek() == Some(';') { Ok(()) } else { self.expect(',') }
    }

    fn cell(&mut self) -> Result<Cell, SnapshotError> {
        Ok(Cell::new(self.field('-')?, self.number()?))
    }

    fn field<T: FromStr>(&mut self, end: char) -> Result<T, SnapshotError> {
        let number = self.number()?;
        self.expect(end).map(|()| number)
    }

    fn number<T: FromStr>(&mut self) -> Result<T, SnapshotError> {
        let rest = &self.text[self.position..];
        let digits = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
        if digits.is_empty() {
            return Err(self.unexpected("a number"));
        }
        let number = digits.parse().map_err(|_| self.error(format!("{digits} is too large")))?;
        self.position += digits.len();
        Ok(number)
    }

    fn word(&mut self, end: char) -> &'a str {
        let word = self.text[self.position..].split(end).next().unwrap_or_default();
        self.position = (self.position + word.len() + 1).min(self.text.len());
        word
    }

    fn expect(&mut self, wanted: char) -> Result<(), SnapshotError> {
        if self.peek() != Some(wanted) {
            return Err(self.unexpected(wanted));
        }
        self.position += 1;
        Ok(())
    }

    fn peek(&self) -> Option<char> {
        self.text[self.position..].chars().next()
    }

    fn unexpected(&self, wanted: impl fmt::Display) -> SnapshotError {
        self.error(format!(
            "Expected {wanted} but got {}",
            self.peek().map_or("EOF".to_owned(), String::from)
        ))
    }

    fn error(&self, reason: impl fmt::Display) -> SnapshotError {
        SnapshotError { reason: reason.to_string(), position: self.position }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "1.2.2.finals;basic,2,2,1,9;1,2,3,4,;0;50;0-0,7-1-1,;8-1-0-20,3-0-1-0,;";

    #[test]
    fn last_commas_are_optional() {
        assert_eq!(TEXT.replace(",;", ";").parse::<Snapshot>().unwrap().to_string(), TEXT);
    }

    #[test]
    fn no_cut_or_changed_letter_causes_a_panic() {
        let mut refused = 0;
        for index in 0..TEXT.len() {
            let changed = ["", "9", "999", ";", ",", "-", "é"]
                .map(|new| [&TEXT[..index], new, &TEXT[index + 1..]].concat());
            for text in changed.iter().map(String::as_str).chain([&TEXT[..index]]) {
                let opened =
                    text.parse::<Snapshot>().map(|snapshot| snapshot.open(1, Constants::default()));
                refused += usize::from(!matches!(opened, Ok(Ok(_))));
            }
        }
        assert!(refused > 6 * TEXT.len(), "only {refused} were refused");
    }

    #[test]
    fn impossible_positions_are_refused() {
        let open = |text: String| {
            text.parse::<Snapshot>().unwrap().open(1, Constants::default()).unwrap_err()
        };
        assert_eq!(open(TEXT.replace("3-0-1", "3-1-0")), SetupError::SharedCell(Cell::new(1, 0)));
        assert_eq!(open(TEXT.replace("7-1-1", "7-2-1")), SetupError::OffTheMap(Cell::new(2, 1)));
    }
}
