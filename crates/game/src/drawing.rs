//! Positions drawn in text.

use crate::{
    Cell, Constants, Dropoff, Grid, Halite, MAX_PLAYERS, Player, PlayerId, Setup, Ship, ShipId,
    State, Torus,
};

/// Where a player's shipyard is until one is drawn. It lies off every map but the largest.
const NO_SHIPYARD: Cell = Cell::new(u8::MAX, u8::MAX);

/// Why a text is not a drawn position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct DrawingError {
    line: Option<usize>,
    cause: String,
}

/// What the lines `size`, `background` and `banks` of a drawing say.
#[derive(Default)]
struct Settings {
    size: Option<Torus>,
    background: Halite,
    banks: Vec<Halite>,
}

impl Setup {
    /// The position in `text`, which has a line for each row and a word for each cell. A word's parts
    /// are joined by `/`, and `#` begins a comment.
    ///
    /// | Part | Is |
    /// |---|---|
    /// | `.` | nothing |
    /// | `120` | halite in the cell |
    /// | `A`, `B`, … | the shipyard of player 0, 1, …; every player needs one |
    /// | `A+` | a dropoff |
    /// | `a`, `a:500` | a ship of player 0, empty or with cargo; ids follow reading order |
    ///
    /// | Line | Says |
    /// |---|---|
    /// | `size 32`, `size 32 24` | the drawing is the north-west corner of a map of that size |
    /// | `background 80` | the halite of cells that name no amount |
    /// | `banks 0 5000` | each player's bank, in place of the first bank of `constants` |
    ///
    /// ```
    /// # use saltern_game::{Cell, Constants, Setup};
    /// let setup = Setup::from_drawing("size 32\n A  a:500/120  .  B/b", Constants::default())?;
    /// assert_eq!(setup.into_state().ship_at(Cell::new(1, 0)).unwrap().cargo, 500);
    /// # Ok::<(), saltern_game::DrawingError>(())
    /// ```
    pub fn from_drawing(text: &str, constants: Constants) -> Result<Self, DrawingError> {
        let on = |line| move |cause| DrawingError { line: Some(line), cause };
        let whole = |cause| DrawingError { line: None, cause };
        let (mut settings, mut rows) = (Settings::default(), Vec::new());
        for (line, words) in lines(text) {
            if !settings.read(&words).map_err(on(line))? {
                rows.push((line, words));
            }
        }
        let columns = rows.first().ok_or_else(|| whole("no board is drawn".into()))?.1.len();
        let torus = settings.size.map_or_else(|| Torus::new(columns, rows.len()), Ok);
        let torus = torus.map_err(|cause| whole(cause.to_string()))?;
        let mut setup = Self::blank(torus, settings.background, constants);
        let mut shipyards = Vec::new();
        for (y, (line, words)) in rows.iter().enumerate() {
            let (width, height, cells) = (torus.width(), torus.height(), words.len());
            if settings.size.is_none() && cells != width {
                return Err(on(*line)(format!("it has {cells} cells, and the first row {width}")));
            } else if cells > width || y >= height {
                return Err(on(*line)(format!("it does not fit on a map of {width} x {height}")));
            }
            setup.draw_row(y, words).map_err(on(*line))?;
            shipyards.extend(words.iter().flat_map(|word| word.split('/')));
            shipyards.retain(|part| matches!(part.as_bytes(), [b'A'..=b'Z']));
        }
        for letter in (b'A'..).take(setup.players.len().max(1)) {
            let count = shipyards.iter().filter(|part| part.as_bytes() == [letter]).count();
            if count != 1 {
                let letter = char::from(letter);
                return Err(whole(format!("it needs one shipyard `{letter}`, and has {count}")));
            }
        }
        let (banks, players) = (settings.banks.len(), setup.players.len());
        if banks != 0 && banks != players {
            return Err(whole(format!("`banks` has {banks} amounts for {players} players")));
        }
        setup.players.iter_mut().zip(settings.banks).for_each(|(player, bank)| player.bank = bank);
        Ok(setup)
    }

    /// For tests: the rows of a [drawing](Self::from_drawing), on turn 1 of 400 with banks of 5,000.
    ///
    /// # Panics
    ///
    /// On a drawing that it cannot read.
    pub fn drawn(drawing: &str) -> Self {
        let columns = lines(drawing).next().map_or(0, |(_, words)| words.len());
        Self::drawn_on(columns, lines(drawing).count(), 0, drawing)
    }

    /// As [`Self::drawn`], in the north-west corner of a larger map. `.` and the cells beyond the
    /// drawing hold `background` halite, as does a ship's cell unless it names an amount.
    pub fn drawn_on(width: usize, height: usize, background: Halite, drawing: &str) -> Self {
        let torus = Torus::new(width, height).expect("a possible size");
        let mut setup = Self::blank(torus, background, Constants::default().with_turn_limit(400));
        for (y, (_, words)) in lines(drawing).enumerate() {
            setup.draw_row(y, &words).expect("a readable drawing");
        }
        setup
    }

    /// [`State::new`] for a setup that is known to be good.
    ///
    /// # Panics
    ///
    /// If it is not.
    pub fn into_state(self) -> State {
        State::new(self).expect("a possible position")
    }

    fn blank(torus: Torus, background: Halite, constants: Constants) -> Self {
        Self { constants, halite: Grid::filled(torus, background), players: Vec::new(), turn: 1 }
    }

    fn draw_row(&mut self, y: usize, words: &[&str]) -> Result<(), String> {
        words.iter().enumerate().try_for_each(|(x, word)| {
            let drawn =
                word.split('/').try_for_each(|part| self.draw(Cell::new(x as u8, y as u8), part));
            drawn.ok_or_else(|| {
                let word: String = word.chars().take(40).flat_map(char::escape_debug).collect();
                format!(
                    "`{word}` is no cell; cells look like ., 120, A, A+, a, a:500 and a:500/120"
                )
            })
        })
    }

    fn draw(&mut self, cell: Cell, part: &str) -> Option<()> {
        let (first, rest) = (*part.as_bytes().first()?, part.get(1..)?);
        if !first.is_ascii_alphabetic() {
            if part != "." {
                self.halite[cell] = amount(part)?;
            }
            return Some(());
        }
        let owner = PlayerId(first.to_ascii_lowercase() - b'a');
        if owner.index() >= MAX_PLAYERS {
            return None;
        }
        while self.players.len() <= owner.index() {
            self.players.push(Player::new(NO_SHIPYARD, self.constants.initial_energy));
        }
        let ships = self.players.iter().map(|player| player.ships.len() as i64).sum();
        let dropoffs = self.players.iter().map(|player| player.dropoffs.len() as u32).sum();
        let player = &mut self.players[owner.index()];
        if first.is_ascii_lowercase() {
            let cargo = if rest.is_empty() { 0 } else { amount(rest.strip_prefix(':')?)? };
            player.ships.push(Ship::new(ShipId(ships), owner, cell, cargo));
            return Some(());
        }
        self.halite[cell] = 0;
        match rest {
            "" => player.shipyard = cell,
            "+" => player.dropoffs.push(Dropoff { id: dropoffs, cell }),
            _ => return None,
        }
        Some(())
    }
}

impl Settings {
    /// Takes the line of `words`, or returns false if that is no setting.
    fn read(&mut self, words: &[&str]) -> Result<bool, String> {
        let numbers: Option<Vec<Halite>> = words[1..].iter().map(|word| amount(word)).collect();
        let size = |width: Halite, height: Halite| {
            let side = |side: Halite| usize::try_from(side).unwrap_or(usize::MAX);
            Torus::new(side(width), side(height)).map_err(|cause| cause.to_string())
        };
        match (words[0], numbers.as_deref()) {
            ("size", Some(&[side])) => self.size = Some(size(side, side)?),
            ("size", Some(&[width, height])) => self.size = Some(size(width, height)?),
            ("background", Some(&[halite])) => self.background = halite,
            ("banks", Some(banks @ [_, ..])) => self.banks = banks.to_vec(),
            ("size" | "background" | "banks", _) => {
                return Err(
                    "settings look like `size 32`, `background 80` and `banks 0 5000`".into()
                );
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn amount(text: &str) -> Option<Halite> {
    text.parse().ok().filter(|&amount| amount >= 0)
}

/// The words of each line that has any, with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = text.lines().map(|line| line.split_once('#').map_or(line, |(before, _)| before));
    let words = lines.map(|line| line.split_whitespace().collect::<Vec<_>>());
    (1..).zip(words).filter(|(_, words)| !words.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Setup, String> {
        let constants = Constants::default().with_turn_limit(400);
        Setup::from_drawing(text, constants).map_err(|error| error.to_string())
    }

    #[test]
    fn settings_place_the_drawing_on_a_larger_map() {
        let mut expected = Setup::drawn_on(9, 8, 70, "A a:5/20\nB+ B/b");
        (expected.players[0].bank, expected.players[1].bank) = (0, 30);
        let text = "# A duel\nsize 9 8\nbackground 70\n\nA a:5/20 # ours\nB+ B/b\nbanks 0 30";
        assert_eq!(read(text), Ok(expected));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, message) in [
            ("# nothing", "no board is drawn"),
            ("A .\n\n. . .", "line 3: it has 3 cells, and the first row 2"),
            ("size 2\nA . .", "line 2: it does not fit on a map of 2 x 2"),
            ("size 300\nA", "line 1: a map of 300 x 300 is not possible"),
            ("size big\nA", "line 1: settings look like"),
            ("A a500", "line 1: `a500` is no cell"),
            ("A é a/ -3 z", "line 1: `é` is no cell"),
            ("A b", "it needs one shipyard `B`, and has 0"),
            ("A A", "it needs one shipyard `A`, and has 2"),
            ("A B\nbanks 7", "`banks` has 1 amounts for 2 players"),
        ] {
            assert!(read(text).unwrap_err().starts_with(message), "{:?}", read(text));
        }
    }
}
