//! What the games of an environment have in common.

use pyo3::prelude::*;
use saltern_formats::{Opening, constants};
use saltern_game::{Constants, Generator, SetupError, Torus};

use crate::convert::invalid;

#[pyclass(frozen, module = "_saltern.native")]
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub torus: Torus,
    pub players: usize,
    constants: Constants,
}

#[pymethods]
impl Rules {
    #[new]
    fn new(size: usize, players: usize, turns: Option<u32>, constants: &str) -> PyResult<Self> {
        let torus = Torus::new(size, size).map_err(invalid)?;
        let rules = Self { torus, players, constants: read_constants(turns, constants)? };
        if rules.opening(0).map_err(invalid)?.state.turns_left() == 0 {
            return Err(invalid("these constants give a game of no turns"));
        }
        Ok(rules)
    }
}

impl Rules {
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
    // With MIN_TURNS it is one end of the official scale of lengths. Alone, it is meant as the length.
    let alone = changes.contains_key("MAX_TURNS") && !changes.contains_key("MIN_TURNS");
    let turns = turns.or(alone.then_some(constants.max_turns));
    Ok(turns.map_or(constants, |turns| constants.with_turn_limit(turns)))
}
