//! The arena for bots that are Python functions.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use saltern_arena::{Arena, Error, Executor, NamedBot, Pairing, Plan, Program, Storage, Work};
use saltern_bots::BuiltIn;
use saltern_game::{Command, PlayerId};
use saltern_kit::Bot;
use saltern_stats::{Measure, Sprt};

use crate::{
    bots::BuiltInBot,
    convert::{self, invalid},
    settings::read_constants,
    state::State,
};

/// The first exception of any bot, which ends the run.
type Raised = Arc<OnceLock<PyErr>>;

#[derive(FromPyObject)]
pub(crate) enum PythonBot<'py> {
    BuiltIn(PyRef<'py, BuiltInBot>),
    /// Takes a position and a seat. A position of turn 1 begins a new game in that seat.
    Function(Py<PyAny>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    games: Option<u64>,
    players: Vec<usize>,
    sizes: Vec<usize>,
    seed: Option<u32>,
    turns: Option<u32>,
    constants: String,
    gauntlet: bool,
    sprt: Option<String>,
}

/// Returns the results as JSON and as text.
#[pyfunction]
pub(crate) fn run_arena(
    py: Python<'_>,
    bots: Vec<(String, PythonBot<'_>)>,
    options: Options,
) -> PyResult<(String, String)> {
    let raised = Raised::default();
    let named_bots = bots.into_iter().zip(0..).map(|((name, player), number)| {
        let bot = match player {
            PythonBot::BuiltIn(bot) => bot.definition.clone(),
            PythonBot::Function(function) => {
                let (function, raised) = (Arc::new(function), raised.clone());
                BuiltIn::in_process(number, move |_, me| {
                    Box::new(FunctionBot { function: function.clone(), me, raised: raised.clone() })
                })
            }
        };
        NamedBot::new(name, Program::BuiltIn(bot))
    });
    let mut plan = Plan::new(named_bots.collect());
    (plan.format.players, plan.format.sizes, plan.seed) =
        (options.players, options.sizes, options.seed);
    plan.format.rules.constants = read_constants(options.turns, &options.constants)?;
    plan.pairing = if options.gauntlet { Pairing::Gauntlet } else { Pairing::RoundRobin };
    plan.sprt = options
        .sprt
        .map(|measure| Sprt::new(if measure == "wins" { Measure::Wins } else { Measure::Margin }));
    plan.games = options.games.or(saltern_arena::default_games(&plan).map_err(invalid)?);

    let mut executor = OneThread(raised.clone());
    let summary =
        py.detach(|| Arena::open(plan, Storage::default())?.play(&mut executor, &mut |_| {}));
    if let Some(error) = raised.get() {
        return Err(error.clone_ref(py));
    }
    let summary = summary.map_err(invalid)?;
    Ok((serde_json::to_string(&summary).map_err(invalid)?, summary.to_text()))
}

#[derive(Clone)]
struct FunctionBot {
    function: Arc<Py<PyAny>>,
    me: PlayerId,
    raised: Raised,
}

impl Bot for FunctionBot {
    fn play(&mut self, state: &saltern_game::State) -> Vec<Command> {
        let ask = |py: Python<'_>| {
            let texts = self.function.call1(py, (State(state.clone()), self.me.0))?;
            convert::commands(state, self.me, &texts.extract::<Vec<String>>(py)?)
        };
        let answer = self.raised.get().is_none().then(|| Python::attach(ask));
        answer
            .and_then(|answer| answer.map_err(|error| self.raised.set(error)).ok())
            .unwrap_or_default()
    }
}

/// Plays on the calling thread, which alone sees a Ctrl-C.
struct OneThread(Raised);

impl Executor for OneThread {
    fn execute(&mut self, work: &mut dyn Work) -> Result<(), Error> {
        while let Some((ticket, job)) = work.take()? {
            let played = job.play()?;
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                let _ = self.0.set(error);
            }
            if self.0.get().is_some() {
                return Err(Error::Run("a bot raised an exception".to_owned()));
            } else if work.finish(ticket, played)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
