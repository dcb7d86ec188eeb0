//! Many single-ship games in step, for the DQN trainer.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use saltern_game::{Command, Game, PlayerId, Setup, SetupError, Ship, State};
use saltern_models::{
    Weights,
    ship::{QNetwork, ShipEncoder},
};

use crate::convert::{self, Array, Table, invalid};

const ME: PlayerId = PlayerId(0);

/// The games of `SingleShip-v0` for some seeds. Each begins after the turn that buys the ship.
#[pyclass(module = "_saltern.native")]
pub(crate) struct Ships {
    games: Vec<Game>,
    encoder: ShipEncoder,
}

#[pymethods]
impl Ships {
    #[new]
    fn new(seeds: Vec<u32>, size: usize, turns: u32, encoder: &str) -> PyResult<Self> {
        let known = ShipEncoder::ALL.into_iter().find(|it| it.name() == encoder);
        let encoder =
            known.ok_or_else(|| invalid(format!("there is no ship encoder {encoder:?}")))?;
        let start = |seed| -> Result<Game, SetupError> {
            let mut setup = Setup::standard(size, 2, seed)?;
            setup.constants = setup.constants.with_turn_limit(turns.max(1));
            let mut game = Game::new(State::new(setup)?, seed);
            game.step(&[&[Command::Spawn][..], &[]]);
            Ok(game)
        };
        let games = seeds.into_iter().map(start).collect::<Result<_, _>>().map_err(invalid)?;
        Ok(Self { games, encoder })
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        let [planes, rows, columns] = self.encoder.shape();
        let mut inputs = Vec::with_capacity(self.games.len() * planes * rows * columns);
        for game in &self.games {
            self.encoder.encode(game.state(), ship(game), &mut inputs);
        }
        convert::array(py, inputs, &[self.games.len(), planes, rows, columns])
    }

    /// Plays a turn. Each row of the answer has a ship's cargo and all that it has deposited.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
    ) -> PyResult<Table<'py>> {
        let actions = actions.as_slice()?;
        if actions.len() != self.games.len() || actions.iter().any(|it| !(0..5).contains(it)) {
            return Err(invalid("each game needs an action from 0 to 4"));
        }
        for (game, &action) in self.games.iter_mut().zip(actions).filter(|it| !it.0.is_over()) {
            let way = self.encoder.directions(game.state(), ship(game))[action as usize];
            let command = Command::Move(ship(game).id, way);
            game.step(&[&[command][..], &[]]);
        }
        Ok(convert::table(py, self.games.iter().map(|it| [ship(it).cargo, it.deposited(ME)])))
    }

    /// The Q-values as the bot works them out from a weights file.
    fn q_values(&self, weights: &[u8]) -> PyResult<Vec<[f32; 5]>> {
        let network = Weights::from_bytes(weights).and_then(|it| QNetwork::new(&it));
        let network = network.map_err(invalid)?;
        let values = |game: &Game| network.values(game.state(), ship(game)).map(|it| it.1);
        Ok(self.games.iter().map(values).collect())
    }
}

/// It cannot sink, as there is no other.
fn ship(game: &Game) -> &Ship {
    &game.state().player(ME).ships[0]
}
