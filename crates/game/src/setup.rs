//! A position that has not been checked yet.

use crate::{
    Cell, Constants, Generator, Grid, Halite, MAX_PLAYERS, MAX_SIDE, MAX_TURNS, Map, Player,
    ShipId, Torus,
};

/// The parts of a position, which may be nonsense. [`State::new`](crate::State::new) checks them.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// The constants, as [`Constants::for_game`] gives them.
    pub constants: Constants,
    /// The halite in each cell.
    pub halite: Grid<Halite>,
    /// The players, by seat.
    pub players: Vec<Player>,
    /// The turn to be played next, from 1.
    pub turn: u32,
}

impl Setup {
    /// The start of a game on `map`, with `players` on its first shipyards.
    pub fn on(map: &Map, constants: Constants, players: usize) -> Result<Self, SetupError> {
        let shipyards = map.shipyards.get(..players).ok_or(SetupError::Players(players))?;
        let mut halite = map.halite.clone();
        for &shipyard in shipyards {
            halite[shipyard] = 0;
        }
        let players =
            shipyards.iter().map(|&cell| Player::new(cell, constants.initial_energy)).collect();
        Ok(Self { constants, halite, players, turn: 1 })
    }

    /// The start of a contest game: default constants on a square fractal map.
    pub fn standard(size: usize, players: usize, seed: u32) -> Result<Self, SetupError> {
        let torus = Torus::new(size, size)?;
        let constants = Constants::default().for_game(torus, seed);
        Self::on(
            &Generator::Fractal.generate(torus, players, seed, &constants)?,
            constants,
            players,
        )
    }
}

/// Why a game cannot be set up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum SetupError {
    #[error("a map of {width} x {height} is not possible: each side must be 1 to {MAX_SIDE}")]
    Size { width: usize, height: usize },
    #[error(
        "a game of {0} players is not possible: there must be 1 to {MAX_PLAYERS}, each with a shipyard"
    )]
    Players(usize),
    #[error("a map of {width} x {height} is too small for {players} players")]
    TooSmall { width: usize, height: usize, players: usize },
    #[error("{name} is {value}, but must be {allowed}")]
    Constant { name: &'static str, value: String, allowed: String },
    #[error("turn {0} is not possible: a game has turns 1 to at most {MAX_TURNS}")]
    Turn(u32),
    #[error("{0} is not on the map")]
    OffTheMap(Cell),
    #[error("two ships share {0}")]
    SharedCell(Cell),
    #[error("two structures share {0}")]
    SharedSite(Cell),
    #[error("ship {0} is listed twice, under the wrong owner, or with an id out of range")]
    Ship(ShipId),
    #[error("{0} is not a possible amount of halite")]
    Amount(Halite),
}
