//! The start of a game, with what replays and snapshots say about its origin.

use saltern_game::{Constants, Generator, Grid, Halite, Setup, SetupError, State, Torus};

/// A first position and where it came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opening {
    /// The position.
    pub state: State,
    /// The seed of the map and of the last tie-break.
    pub seed: u32,
    /// The generator of the map.
    pub generator: Generator,
    /// The number of players that the map was made for, which may exceed those who play.
    pub map_players: usize,
    /// The generator's output.
    pub production: Grid<Halite>,
    /// Whether a snapshot was laid over that output.
    pub from_snapshot: bool,
}

impl Opening {
    /// A contest game: default constants on a square fractal map.
    pub fn standard(size: usize, players: usize, seed: u32) -> Result<Self, SetupError> {
        Self::generate(
            Generator::Fractal,
            Torus::new(size, size)?,
            players,
            players,
            seed,
            Constants::default(),
        )
    }

    /// A new map for `map_players`, with `players` on it. The constants are adjusted to the map.
    pub fn generate(
        generator: Generator,
        torus: Torus,
        map_players: usize,
        players: usize,
        seed: u32,
        constants: Constants,
    ) -> Result<Self, SetupError> {
        let constants = constants.for_game(torus, seed);
        let map = generator.generate(torus, map_players, seed, &constants)?;
        let state = State::new(Setup::on(&map, constants, players)?)?;
        Ok(Self {
            state,
            seed,
            generator,
            map_players,
            production: map.halite,
            from_snapshot: false,
        })
    }

    /// A game from a position that was not generated, such as a drawn one. `seed` breaks complete ties.
    pub fn from_position(setup: Setup, seed: u32) -> Result<Self, SetupError> {
        let state = State::new(Setup { turn: 1, ..setup })?;
        let (map_players, production) = (state.players().len(), state.halite().clone());
        let generator = Generator::Fractal;
        Ok(Self { state, seed, generator, map_players, production, from_snapshot: true })
    }

    /// The halite that the generator put on the map.
    pub fn total_halite(&self) -> Halite {
        self.production.values().iter().fold(0, |sum, cell| cell.saturating_add(sum))
    }
}
