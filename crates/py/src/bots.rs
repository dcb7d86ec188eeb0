//! Built-in bots for Python, and an engine's messages for Python's bots.

use std::io::{BufReader, Stdin, stdin};

use pyo3::prelude::*;
use saltern_bots::BuiltIn;
use saltern_env::Opponent;
use saltern_formats::protocol::EngineFeed;
use saltern_kit::Bot;

use crate::{
    convert::{self, Unshared, invalid},
    state::State,
};

/// A built-in bot, which joins a game when it is first asked to play.
#[pyclass(module = "_saltern.native")]
pub(crate) struct BuiltInBot {
    pub definition: BuiltIn,
    running: Unshared<Option<Box<dyn Bot>>>,
}

#[pymethods]
impl BuiltInBot {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        Ok(Self { definition: convert::built_in(name)?, running: Unshared::new(None) })
    }

    fn check_players(&self, players: usize) -> PyResult<()> {
        self.definition.check_players(players).map_err(invalid)
    }

    fn fork(&mut self) -> Self {
        let running = Unshared::new(self.running.get().clone());
        Self { definition: self.definition.clone(), running }
    }

    fn play(&mut self, py: Python<'_>, state: &State, me: usize) -> PyResult<Vec<String>> {
        let (state, players) = (&state.0, state.0.players().len());
        let me = convert::seat(players, me)?;
        self.check_players(players)?;
        let Self { definition, running } = self;
        let play = || running.get().get_or_insert_with(|| definition.start(state, me)).play(state);
        Ok(convert::texts(&py.detach(play)))
    }
}

impl BuiltInBot {
    pub fn opponent(&self) -> Opponent {
        self.definition.clone().into()
    }
}

/// The positions that an engine sends to this process's stdin.
#[pyclass(module = "_saltern.native")]
pub(crate) struct Feed(EngineFeed<BufReader<Stdin>>);

#[pymethods]
impl Feed {
    #[new]
    fn new(py: Python<'_>) -> PyResult<Self> {
        py.detach(|| EngineFeed::connect(BufReader::new(stdin()))).map(Self).map_err(invalid)
    }

    fn me(&self) -> usize {
        self.0.me().index()
    }

    fn next_state(&mut self, py: Python<'_>) -> PyResult<Option<State>> {
        Ok(py.detach(|| self.0.next_state()).map_err(invalid)?.map(State))
    }
}
