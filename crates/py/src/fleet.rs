//! Ships as agents: a trained policy's games, and one player's fleet for a policy in Python.

use std::sync::{Arc, OnceLock};

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::{exceptions::PyChildProcessError, prelude::*};
use saltern_env::{Episode, Opponent, Rollout, ThreadPool, ships};
use saltern_game::PlayerId;
use saltern_models::{
    Weights,
    fleet::{self, Encoder, PolicyBot},
    planes::Action,
};

use crate::{
    bots::BuiltInBot,
    convert::{self, Array, Table, invalid},
    game::Game,
    shell_bot::ShellBot,
    state::State,
};

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct Policy(Arc<fleet::Policy>);

#[derive(FromPyObject)]
enum SeatedBot<'py> {
    BuiltIn(PyRef<'py, BuiltInBot>),
    Policy(PyRef<'py, Policy>),
    Shell(PyRef<'py, ShellBot>),
}

/// Each ship's observation and mask.
pub(crate) type Arrays<'py> = (Array<'py, u8>, Array<'py, bool>);

type Numbers<'py> = Bound<'py, PyArray1<f32>>;
/// The bytes, the planes, a row for each step, the finished game, and the estimates.
type Played<'py> = (Bound<'py, PyArray1<u8>>, Numbers<'py>, Table<'py>, Game, Numbers<'py>);

/// A row of `STEP_COLUMNS`, in `python/saltern/train/_rollouts.py`.
type StepRow = [i64; 18];

#[pymethods]
impl Policy {
    #[new]
    fn new(weights: &[u8]) -> PyResult<Self> {
        let policy = Weights::from_bytes(weights).and_then(|file| fleet::Policy::new(&file));
        Ok(Self(Arc::new(policy.map_err(invalid)?)))
    }

    /// Plays each game to its end. It takes the seats without a player, and records them.
    fn play<'py>(
        &self,
        py: Python<'py>,
        games: Vec<(PyRef<'py, Game>, Vec<Option<SeatedBot<'py>>>)>,
        threads: usize,
    ) -> PyResult<Vec<Played<'py>>> {
        let fault = Arc::default();
        let games = games.iter().map(|(game, seats)| {
            (
                game.0.clone(),
                Vec::from_iter(seats.iter().map(|bot| Some(bot.as_ref()?.opponent(&fault)))),
            )
        });
        let games: Vec<_> = games.collect();
        let played = py.detach(|| {
            ThreadPool::new(Some(threads), games.len()).map(games, |(recording, seats)| {
                let free = PlayerId::all(seats.len()).filter(|id| seats[id.index()].is_none());
                let mut episode = Episode::new(recording, &seats, &Vec::from_iter(free));
                (Rollout::play(&self.0, &mut episode), Game(episode.recording().clone()))
            })
        })?;
        if let Some(fault) = fault.get() {
            return Err(PyChildProcessError::new_err(fault.clone()));
        }
        let convert = |(rollout, game): (Rollout, Game)| {
            let (side, players) = (game.0.state().torus().width(), game.0.state().players().len());
            let rows = rollout.steps.iter().map(|step| -> StepRow {
                let (next, [board, y, x]) = (
                    step.next.map_or(-1, |place| place as i64),
                    step.cell.map(|coordinate| coordinate as i64),
                );
                let (free, built) = (step.is_free.into(), step.built.into());
                [
                    step.turn.into(),
                    free,
                    step.action.into(),
                    built,
                    step.cargo,
                    step.deposited,
                    step.traded_for.unwrap_or(-1),
                    step.conceded,
                    step.depletion,
                    step.interest,
                    step.fleet_percent.into(),
                    next,
                    players as i64,
                    side as i64,
                    step.seat.0.into(),
                    board,
                    y,
                    x,
                ]
            });
            let steps = convert::table(py, rows);
            (
                PyArray1::from_vec(py, rollout.observations),
                PyArray1::from_vec(py, rollout.boards),
                steps,
                game,
                PyArray1::from_vec(py, rollout.estimates.into_flattened()),
            )
        };
        Ok(played.into_iter().map(convert).collect())
    }
}

/// For each step, the sum of the `gains` of the other ships within `radius` on its board: those of
/// its own player, less those of the mean opponent.
#[pyfunction]
pub(crate) fn nearby_gains<'py>(
    steps: PyReadonlyArray2<'py, i64>,
    gains: PyReadonlyArray1<'py, f32>,
    radius: i32,
) -> PyResult<Numbers<'py>> {
    let (rows, mut left): (&[StepRow], _) = (steps.as_slice()?.as_chunks().0, gains.as_slice()?);
    let mut sums = Vec::with_capacity(rows.len());
    for board in rows.chunk_by(|[.., a, _, _], [.., b, _, _]| a == b) {
        let ([.., players, side, _, _, _, _], gains) = (board[0], left.split_off(..board.len()));
        let gains = gains.ok_or_else(|| invalid("there must be a gain for each step"))?;
        let ships = board.iter().map(|&[.., seat, _, y, x]| [seat, x, y].map(|it| it as i32));
        let enemy_weight = -1.0 / (players - 1).max(1) as f32;
        sums.extend(saltern_env::nearby_gains(ships, gains, side as i32, radius, enemy_weight));
    }
    Ok(PyArray1::from_vec(steps.py(), sums))
}

impl SeatedBot<'_> {
    fn opponent(&self, fault: &Arc<OnceLock<String>>) -> Opponent {
        match self {
            Self::BuiltIn(bot) => bot.opponent(),
            Self::Shell(bot) => bot.opponent(fault),
            Self::Policy(policy) => {
                let policy = policy.0.clone();
                Opponent::new(move |state, me| Box::new(PolicyBot::new(policy.clone(), state, me)))
            }
        }
    }
}

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct FleetRules(pub fleet::FleetRules);

#[pymethods]
impl FleetRules {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(invalid)
    }

    fn commands(
        &self,
        state: &State,
        me: usize,
        scores: PyReadonlyArray2<'_, f32>,
        spawn: Option<bool>,
    ) -> PyResult<Vec<String>> {
        let (state, me) = (&state.0, convert::seat(state.0.players().len(), me)?);
        let ships = state.player(me).ships.iter().zip(scores.as_slice()?.as_chunks().0);
        let scores: Vec<_> = ships.map(|(ship, &seen)| fleet::on_map(state, ship, seen)).collect();
        Ok(convert::texts(&self.0.commands(state, me, &scores, spawn)))
    }
}

/// One player's ships, with their memories.
#[pyclass(module = "_saltern.native")]
pub(crate) struct FleetEncoder(Encoder);

#[pymethods]
impl FleetEncoder {
    #[new]
    fn new() -> Self {
        Self(Encoder::default())
    }

    fn fork(&self) -> Self {
        Self(self.0.clone())
    }

    /// Each ship's observation and mask.
    fn play<'py>(&mut self, py: Python<'py>, state: &State, me: usize) -> PyResult<Arrays<'py>> {
        let (state, me) = (&state.0, convert::seat(state.0.players().len(), me)?);
        let ships = state.player(me).ships.iter();
        let masks = ships.map(|ship| Action::ALL.map(|action| action.is_legal(state, ship)));
        arrays(py, self.0.encode(state, me), masks.collect())
    }
}

pub(crate) fn arrays(
    py: Python<'_>,
    bytes: Vec<u8>,
    masks: Vec<[bool; 6]>,
) -> PyResult<Arrays<'_>> {
    let count = masks.len();
    let bytes = convert::array(py, bytes, &[count, fleet::BYTES])?;
    Ok((bytes, convert::array(py, masks.into_flattened(), &[count, Action::ALL.len()])?))
}

/// A row for each ship, one for each learner, each ship's directions, and any raw maps.
pub(crate) type Description<'py> = (Table<'py>, Table<'py>, Table<'py>, Option<Array<'py, i32>>);

/// `learners` has each one's game, position and seat. With a `side`, maps of that size are made.
pub(crate) fn describe<'py>(
    py: Python<'py>,
    learners: &[(i64, &saltern_game::State, PlayerId)],
    side: Option<usize>,
) -> PyResult<Description<'py>> {
    let (mut rows, mut players, mut directions, mut maps) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (&(game, state, seat), row) in learners.iter().zip(0..) {
        let player = state.player(seat);
        for ship in &player.ships {
            rows.push([row, ship.id.0, ship.cell.x.into(), ship.cell.y.into(), ship.cargo]);
            directions.push(ships::directions(state, ship).map(|action| action as i64));
        }
        let (turn, turns_left) = (state.turn().into(), state.turns_left().into());
        let (fleet, size) = (player.ships.len() as i64, state.torus().width() as i64);
        let halite = state.halite_left();
        players.push([game, seat.0.into(), turn, turns_left, player.bank, fleet, halite, size]);
        side.iter().for_each(|&side| ships::add_raw_map(state, seat, side, &mut maps));
    }
    let shape = |side| [learners.len(), ships::RAW_PLANES, side, side];
    let maps = side.map(|side| convert::array(py, maps, &shape(side))).transpose()?;
    let tables = (convert::table(py, rows), convert::table(py, players));
    Ok((tables.0, tables.1, convert::table(py, directions), maps))
}

/// As [`describe`], for one player of one position.
#[pyfunction]
pub(crate) fn describe_ships<'py>(
    py: Python<'py>,
    state: &State,
    me: usize,
    has_maps: bool,
) -> PyResult<Description<'py>> {
    let (state, torus) = (&state.0, state.0.torus());
    let side = has_maps.then_some(torus.width().max(torus.height()));
    describe(py, &[(0, state, convert::seat(state.players().len(), me)?)], side)
}
