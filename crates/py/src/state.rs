//! A position, read from Python.

use numpy::PyReadonlyArray2;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use saltern_analysis::evaluation::TurnEvaluation;
use saltern_formats::constants;
use saltern_game::{
    Cell, Dropoff, Grid, Halite, NextIds, Player, PlayerId, Setup, Ship, ShipId, Torus, Turn,
};
use saltern_models::planes::{Action, SeatView, window};

use crate::convert::{self, Array, Table, array, invalid, table};

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct State(pub saltern_game::State);

/// What a pickle holds: the constants, the turn, the rows of halite, the players, and the next ids.
type Parts = (String, u32, Vec<Vec<Halite>>, Vec<PlayerParts>, (i64, u32));
/// The bank, the shipyard, each dropoff's id and cell, and each ship's id, cell and cargo.
type PlayerParts = (Halite, (u8, u8), Vec<(u32, u8, u8)>, Vec<(i64, u8, u8, Halite)>);

#[pymethods]
impl State {
    fn to_parts(&self) -> Parts {
        let players = self.0.players().iter().map(|player| {
            let dropoffs =
                player.dropoffs.iter().map(|dropoff| (dropoff.id, dropoff.cell.x, dropoff.cell.y));
            let ships =
                player.ships.iter().map(|ship| (ship.id.0, ship.cell.x, ship.cell.y, ship.cargo));
            (
                player.bank,
                (player.shipyard.x, player.shipyard.y),
                dropoffs.collect(),
                ships.collect(),
            )
        });
        let (rows, NextIds(ship, dropoff)) = (self.0.halite().rows(), self.0.next_ids());
        let halite = rows.map(Vec::from).collect();
        (self.constants(), self.0.turn(), halite, players.collect(), (ship.0, dropoff))
    }

    #[staticmethod]
    fn from_parts(parts: Parts) -> PyResult<Self> {
        let (constants, turn, rows, players, (ship, dropoff)) = parts;
        let player = |((bank, (x, y), dropoffs, ships), owner): (PlayerParts, PlayerId)| {
            let dropoff = |(id, x, y)| Dropoff { id, cell: Cell::new(x, y) };
            let ship = |(id, x, y, cargo)| Ship::new(ShipId(id), owner, Cell::new(x, y), cargo);
            Player {
                dropoffs: dropoffs.into_iter().map(dropoff).collect(),
                ships: ships.into_iter().map(ship).collect(),
                ..Player::new(Cell::new(x, y), bank)
            }
        };
        let torus = Torus::new(rows.first().map_or(0, Vec::len), rows.len()).map_err(invalid)?;
        let constants = serde_json::from_str(&constants).map_err(invalid)?;
        let setup = Setup {
            constants: constants::from_table(&constants).map_err(invalid)?,
            halite: Grid::from_values(torus, rows.concat())
                .ok_or_else(|| invalid("ragged rows"))?,
            players: players.into_iter().zip(PlayerId::all(256)).map(player).collect(),
            turn,
        };
        let checked = saltern_game::State::new(setup).map_err(invalid)?.to_setup();
        Ok(Self(saltern_game::State::restore(checked, NextIds(ShipId(ship), dropoff))))
    }

    /// The width, the height, the players, the turn and the turns left.
    fn dimensions(&self) -> (usize, usize, usize, u32, u32) {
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

    fn evaluate(&self) -> (Vec<f32>, Vec<Halite>) {
        let evaluation = TurnEvaluation::of(&self.0);
        (evaluation.win_chance, evaluation.score)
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
        encoder.encode(self.view(me)?, &mut planes);
        array(py, planes, &[count, torus.height(), torus.width()])
    }

    /// Where each action is legal, and whether a spawn is.
    fn mask<'py>(&self, py: Python<'py>, me: usize) -> PyResult<(Array<'py, bool>, bool)> {
        let (view, torus) = (self.view(me)?, self.0.torus());
        let mut mask = vec![false; Action::ALL.len() * torus.area()];
        view.mask(&mut mask);
        let mask = array(py, mask, &[Action::ALL.len(), torus.height(), torus.width()])?;
        Ok((mask, view.can_spawn()))
    }

    fn commands(
        &self,
        me: usize,
        moves: PyReadonlyArray2<'_, i64>,
        spawn: bool,
    ) -> PyResult<Vec<String>> {
        let (moves, mut commands) = (moves.as_slice()?, Vec::new());
        let action_on = |cell| Action::numbered(moves[self.0.torus().index(cell)]);
        self.view(me)?.command(action_on, spawn, &mut commands);
        Ok(convert::texts(&commands))
    }

    fn window<'py>(&self, py: Python<'py>, ship: i64) -> PyResult<Array<'py, f32>> {
        let found = self.0.ships().find(|candidate| candidate.id == ShipId(ship));
        window_of(py, &self.0, found.ok_or_else(|| invalid(format!("there is no ship {ship}")))?)
    }
}

impl State {
    fn view(&self, me: usize) -> PyResult<SeatView<'_>> {
        Ok(SeatView::of(&self.0, convert::seat(self.0.players().len(), me)?))
    }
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
