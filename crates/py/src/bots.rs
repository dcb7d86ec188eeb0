//! Built-in bots for Python, and an engine's messages for Python's bots.

use std::{
    io::{BufReader, Stdin, stdin},
    sync::{Mutex, PoisonError},
};

use pyo3::prelude::*;
use saltern_bots::{Bot, BuiltIn};
use saltern_formats::protocol::EngineFeed;
use saltern_game::{Command, PlayerId};

use crate::{
    convert::{self, invalid},
    state::State,
};

/// A built-in bot in one seat of one game, which it joins when first asked to play.
pub(crate) struct Seated {
    design: BuiltIn,
    /// Python's classes must be `Sync`, and bots are not. The lock is never taken.
    bot: Mutex<Option<Box<dyn Bot>>>,
}

impl Seated {
    pub fn new(design: BuiltIn) -> Self {
        Self { design, bot: Mutex::new(None) }
    }

    pub fn name(&self) -> &'static str {
        self.design.name()
    }

    pub fn play(&mut self, state: &saltern_game::State, me: PlayerId) -> Vec<Command> {
        let bot = self.bot.get_mut().unwrap_or_else(PoisonError::into_inner);
        bot.get_or_insert_with(|| self.design.start(state, me)).play(state)
    }
}

#[pyclass(module = "_saltern.native")]
pub(crate) struct BuiltInBot(Seated);

#[pymethods]
impl BuiltInBot {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        convert::built_in(name).map(Seated::new).map(Self)
    }

    /// The same bot with the same parameters, before any game.
    fn fresh(&self) -> Self {
        Self(Seated::new(self.0.design.clone()))
    }

    fn play(&mut self, py: Python<'_>, state: &State, me: usize) -> PyResult<Vec<String>> {
        let me = convert::seat(state.0.players().len(), me)?;
        Ok(convert::texts(&py.detach(|| self.0.play(&state.0, me))))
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
