//! A position, read from Python.

use numpy::PyReadonlyArray2;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use saltern_formats::constants;
use saltern_game::{Halite, Ship, ShipId, Turn};
use saltern_models::planes::{Action, Side, window};

use crate::convert::{self, Array, Table, array, invalid, table};

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct State(pub saltern_game::State);

#[pymethods]
impl State {
    /// The width, the height, the players, the turn and the turns left.
    fn figures(&self) -> (usize, usize, usize, u32, u32) {
        let (state, torus) = (&self.0, self.0.torus());
        (torus.width(), torus.height(), state.players().len(), state.turn(), state.turns_left())
    }

    fn constants(&self) -> String {
        serde_json::Value::from(constants::to_table(self.0.constants())).to_string()
    }

    fn halite<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, Halite>> {
        let torus = self.0.torus();
        array(py, self.0.halite().values().to_vec(), &[torus.height(), torus.width()])
    }

    fn banks(&self) -> Vec<Halite> {
        self.0.players().iter().map(|player| player.bank).collect()
    }

    fn ships<'py>(&self, py: Python<'py>) -> Table<'py> {
        let row = |&Ship { id, owner, cell, cargo, inspired }: &Ship| {
            [id.0, owner.0.into(), cell.x.into(), cell.y.into(), cargo, inspired.into()]
        };
        table(py, self.0.ships().map(row))
    }

    fn structures<'py>(&self, py: Python<'py>) -> Table<'py> {
        let rows = self.0.players().iter().zip(0..).flat_map(|(player, owner)| {
            let cells = player.structures().enumerate();
            cells.map(move |(age, cell)| [owner, cell.x.into(), cell.y.into(), (age == 0).into()])
        });
        table(py, rows)
    }

    fn after(&self, commands: Vec<Vec<String>>) -> PyResult<Self> {
        if self.0.turns_left() == 0 {
            return Err(PyRuntimeError::new_err("the game is over"));
        }
        let mut next = self.0.clone();
        next.step(&convert::orders(&self.0, &commands)?, &mut Turn::new(&self.0));
        Ok(Self(next))
    }

    fn planes<'py>(&self, py: Python<'py>, me: usize, encoder: &str) -> PyResult<Array<'py, f32>> {
        let (encoder, torus) = (convert::encoder(encoder)?, self.0.torus());
        let count = encoder.planes(self.0.players().len()).len();
        let mut planes = vec![0.0; count * torus.area()];
        encoder.encode(self.side(me)?, &mut planes);
        array(py, planes, &[count, torus.height(), torus.width()])
    }

    /// Where each action is legal, and whether a spawn is.
    fn mask<'py>(&self, py: Python<'py>, me: usize) -> PyResult<(Array<'py, bool>, bool)> {
        let (side, torus) = (self.side(me)?, self.0.torus());
        let mut mask = vec![false; Action::ALL.len() * torus.area()];
        side.mask(&mut mask);
        let mask = array(py, mask, &[Action::ALL.len(), torus.height(), torus.width()])?;
        Ok((mask, side.can_spawn()))
    }

    fn commands(
        &self,
        me: usize,
        moves: PyReadonlyArray2<'_, i64>,
        spawn: bool,
    ) -> PyResult<Vec<String>> {
        let (moves, mut commands) = (moves.as_slice()?, Vec::new());
        let action_on = |cell| action(moves[self.0.torus().index(cell)]);
        self.side(me)?.command(action_on, spawn, &mut commands);
        Ok(convert::texts(&commands))
    }

    fn window<'py>(&self, py: Python<'py>, ship: i64) -> PyResult<Array<'py, f32>> {
        let found = self.0.ships().find(|it| it.id == ShipId(ship));
        window_of(py, &self.0, found.ok_or_else(|| invalid(format!("there is no ship {ship}")))?)
    }
}

impl State {
    fn side(&self, me: usize) -> PyResult<Side<'_>> {
        Ok(Side::of(&self.0, convert::seat(self.0.players().len(), me)?))
    }
}

/// The action with a number that Python has checked.
pub(crate) fn action(number: i64) -> Action {
    Action::ALL.get(number as usize).copied().unwrap_or_default()
}

pub(crate) fn window_of<'py>(
    py: Python<'py>,
    state: &saltern_game::State,
    ship: &Ship,
) -> PyResult<Array<'py, f32>> {
    let values = window::encode(state, ship).as_flattened().as_flattened().to_vec();
    array(py, values, &[window::PLANES.len(), window::SIDE, window::SIDE])
}

#[pyfunction]
pub(crate) fn plane_names(encoder: &str, players: usize) -> PyResult<Vec<String>> {
    if encoder == window::NAME {
        return Ok(window::PLANES.map(String::from).into());
    }
    Ok(convert::encoder(encoder)?.planes(players))
}
