//! What the games of an environment have in common.

use pyo3::prelude::*;
use saltern_formats::{Opening, constants};
use saltern_game::{Constants, Generator, SetupError, Torus};

use crate::convert::invalid;

#[pyclass(frozen, module = "_saltern.native")]
#[derive(Clone, Copy)]
pub(crate) struct GameSettings {
    torus: Torus,
    players: usize,
    constants: Constants,
}

#[pymethods]
impl GameSettings {
    #[new]
    fn new(size: usize, players: usize, turns: Option<u32>, constants: &str) -> PyResult<Self> {
        let torus = Torus::new(size, size).map_err(invalid)?;
        let settings = Self { torus, players, constants: read_constants(turns, constants)? };
        if settings.opening(0).map_err(invalid)?.state.turns_left() == 0 {
            return Err(invalid("these constants give a game of no turns"));
        }
        Ok(settings)
    }
}

impl GameSettings {
    pub fn opening(&self, seed: u32) -> Result<Opening, SetupError> {
        let Self { torus, players, constants } = *self;
        Opening::generate(Generator::Fractal, torus, players, players, seed, constants)
    }
}

/// The usual constants, but for those in a JSON object and a length.
pub(crate) fn read_constants(turns: Option<u32>, json: &str) -> PyResult<Constants> {
    let changes: constants::Table = serde_json::from_str(json).map_err(invalid)?;
    let known = constants::to_table(&Constants::default());
    if let Some(key) = changes.keys().find(|&key| !known.contains_key(key)) {
        let names = known.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        return Err(invalid(format!("there is no constant {key:?}; there are {names}")));
    }
    let constants = constants::from_table(&changes).map_err(invalid)?;
    if constants.strict_errors {
        return Err(invalid("STRICT_ERRORS is for the command line: its aborts have no replay"));
    }
    let constants = constants.capped_by_max_turns();
    Ok(turns.map_or(constants, |turns| constants.with_turn_limit(turns)))
}
