//! What a bot reads.

use std::{io::BufRead, str::FromStr};

use saltern_game::{
    Cell, Dropoff, Grid, MAX_PLAYERS, Player, PlayerId, Setup, SetupError, Ship, ShipId, State,
    Torus,
};

use crate::constants::{self, ConstantsError};

/// Why an engine's messages cannot be followed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum FeedError {
    #[error("cannot read from the engine: {0}")]
    Unreadable(#[from] std::io::Error),
    #[error("the engine's input ended where {0} should be")]
    Ended(&'static str),
    #[error("line {line} from the engine has `{found}` where {expected} should be")]
    Unexpected { line: usize, found: String, expected: &'static str },
    #[error("the engine's first line is wrong: {0}")]
    Constants(#[from] ConstantsError),
    #[error("the engine describes an impossible position: {0}")]
    Position(#[from] SetupError),
}

/// An engine's messages, read as positions.
#[derive(Debug)]
pub struct EngineFeed<R> {
    words: Words<R>,
    setup: Setup,
    me: PlayerId,
}

impl<R: BufRead> EngineFeed<R> {
    /// Reads the greeting.
    pub fn connect(mut input: R) -> Result<Self, FeedError> {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Err(FeedError::Ended("the constants"));
        }
        let table = serde_json::from_str(line.trim_start_matches('\u{feff}'))
            .map_err(ConstantsError::from)?;
        let constants = constants::from_table(&table)?;
        let mut words = Words { input, position: line.len(), line, line_number: 1 };
        let (count, me) =
            (words.next("the number of players")?, PlayerId(words.next("the bot's seat")?));
        if count > MAX_PLAYERS || me.index() >= count {
            return Err(SetupError::Players(count).into());
        }
        let mut players = Vec::new();
        for _ in 0..count {
            words.next::<u8>("a player")?;
            players.push(Player::new(words.cell()?, constants.initial_energy));
        }
        let mut halite =
            Grid::filled(Torus::new(words.next("the width")?, words.next("the height")?)?, 0);
        for cell in halite.values_mut() {
            *cell = words.next("a cell's halite")?;
        }
        Ok(Self { words, setup: Setup { constants, halite, players, turn: 1 }, me })
    }

    /// The bot's seat.
    pub fn me(&self) -> PlayerId {
        self.me
    }

    /// The position for the next turn, or `None` when the engine has no more.
    pub fn next_state(&mut self) -> Result<Option<State>, FeedError> {
        let (words, setup) = (&mut self.words, &mut self.setup);
        setup.turn = match words.next("the turn") {
            Err(FeedError::Ended(_)) => return Ok(None),
            turn => turn?,
        };
        for (owner, player) in PlayerId::all(setup.players.len()).zip(&mut setup.players) {
            words.next::<u8>("a player")?;
            let (ships, dropoffs): (u32, u32) =
                (words.next("a count of ships")?, words.next("a count of dropoffs")?);
            player.bank = words.next("a bank")?;
            player.ships.clear();
            for _ in 0..ships {
                player.ships.push(Ship::new(
                    ShipId(words.next("a ship")?),
                    owner,
                    words.cell()?,
                    words.next("cargo")?,
                ));
            }
            player.dropoffs.clear();
            for _ in 0..dropoffs {
                player.dropoffs.push(Dropoff { id: words.next("a dropoff")?, cell: words.cell()? });
            }
        }
        for _ in 0..words.next::<u32>("a count of cells")? {
            let cell = words.cell()?;
            if !setup.halite.torus().contains(cell) {
                return Err(SetupError::OffTheMap(cell).into());
            }
            setup.halite[cell] = words.next("a cell's halite")?;
        }
        Ok(Some(State::new(setup.clone())?))
    }
}

/// Words from a stream. It reads no line before it needs one, since the engine is waiting too.
#[derive(Debug)]
struct Words<R> {
    input: R,
    line: String,
    position: usize,
    line_number: usize,
}

impl<R: BufRead> Words<R> {
    fn next<T: FromStr>(&mut self, expected: &'static str) -> Result<T, FeedError> {
        loop {
            let rest = self.line[self.position..].trim_ascii_start();
            if let Some(word) = rest.split_ascii_whitespace().next() {
                self.position = self.line.len() - rest.len() + word.len();
                let found = || word.chars().take(40).collect();
                return word.parse().map_err(|_| FeedError::Unexpected {
                    line: self.line_number,
                    found: found(),
                    expected,
                });
            }
            self.line.clear();
            (self.position, self.line_number) = (0, self.line_number + 1);
            if self.input.read_line(&mut self.line)? == 0 {
                return Err(FeedError::Ended(expected));
            }
        }
    }

    fn cell(&mut self) -> Result<Cell, FeedError> {
        Ok(Cell::new(self.next("a column")?, self.next("a row")?))
    }
}
