//! A shell command as an opponent.

use std::{
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use pyo3::{exceptions::PyChildProcessError, prelude::*};
use saltern_arena::Program;
use saltern_env::Opponent;
use saltern_game::{Command, PlayerId};
use saltern_kit::Bot;
use saltern_referee::{Limits, Session, ShellCommand};

use crate::{
    convert::{self, Unshared, invalid},
    state::State,
};

/// Training loads the machine, so this limit is only there to end a bot that hangs.
const TURN_LIMIT: Duration = Duration::from_secs(60);

/// A command, and its process once it has been asked to play.
#[pyclass(module = "_saltern.native")]
pub(crate) struct ShellBot {
    line: String,
    session: Unshared<Option<Session>>,
}

#[pymethods]
impl ShellBot {
    /// Refuses a command that is sure not to start, such as a misspelt name of a built-in bot.
    #[new]
    fn new(line: String) -> PyResult<Self> {
        let program = Program::Command { line: line.clone(), folder: Default::default() };
        match program.start_advice() {
            Some(advice) => {
                Err(invalid(format!("there is no built-in bot {line:?}, and {advice}")))
            }
            None => Ok(Self { line, session: Unshared::new(None) }),
        }
    }

    /// Whether `text` is neither `NAME` nor `NAME@FILE` of a built-in bot.
    #[staticmethod]
    fn is_command(text: &str) -> bool {
        saltern_bots::BuiltIn::split(text).is_none() && !text.trim().is_empty()
    }

    fn play(&mut self, py: Python<'_>, state: &State, me: usize) -> PyResult<Vec<String>> {
        let me = convert::seat(state.0.players().len(), me)?;
        let Self { line, session } = self;
        let answer = py.detach(|| ask(session.get(), line, &state.0, me));
        Ok(convert::texts(&answer.map_err(PyChildProcessError::new_err)?))
    }
}

impl ShellBot {
    /// The first fault of any of its games goes into `fault`, and that bot then stands still.
    pub fn opponent(&self, fault: &Arc<OnceLock<String>>) -> Opponent {
        let (line, fault) = (self.line.clone(), fault.clone());
        Opponent::new(move |_, me| {
            let (line, fault) = (line.clone(), fault.clone());
            Box::new(Seated { line, me, session: Arc::default(), fault })
        })
    }
}

/// A process cannot be copied, so clones share it. Training never forks its games.
#[derive(Clone)]
struct Seated {
    line: String,
    me: PlayerId,
    session: Arc<Mutex<Option<Session>>>,
    fault: Arc<OnceLock<String>>,
}

impl Bot for Seated {
    fn play(&mut self, state: &saltern_game::State) -> Vec<Command> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = ask(&mut session, &self.line, state, self.me);
        answer.map_err(|fault| self.fault.set(fault)).unwrap_or_default()
    }
}

fn ask(
    session: &mut Option<Session>,
    line: &str,
    state: &saltern_game::State,
    me: PlayerId,
) -> Result<Vec<Command>, String> {
    let session = match session {
        Some(session) => session,
        None => {
            // A position does not know its map's seed. Bots use it to seed their own draws.
            let (seed, limits) = (state.halite_left() as u32, Limits::with_turn(TURN_LIMIT));
            let started = Session::new(ShellCommand::new(line), me, seed, limits);
            session.insert(started.map_err(|cause| cause.to_string())?)
        }
    };
    session.play(state)
}
