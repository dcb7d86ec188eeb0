//! One game, stepped from Python.

use std::{path::PathBuf, time::Duration};

use pyo3::{exceptions::PyRuntimeError, prelude::*, types::PyBytes};
use saltern_formats::{
    Recording,
    output::Guard,
    replay::{self, Encoding},
    snapshot::Snapshot,
};
use saltern_game::{Halite, PlayerId};
use saltern_models::planes::Action;
use saltern_viewer::GamePage;

use crate::{
    convert::{self, Array, invalid, output_error},
    replay::{Replay, ReplayError},
    settings::{GameSettings, read_constants},
    state::{self, State},
};

#[pyclass(module = "_saltern.native")]
pub(crate) struct Game(pub Recording);

#[pymethods]
impl Game {
    #[new]
    fn new(settings: &GameSettings, seed: u32) -> PyResult<Self> {
        Ok(Self(Recording::new(settings.opening(seed).map_err(invalid)?)))
    }

    #[staticmethod]
    fn from_snapshot(text: &str, turns: Option<u32>, constants: &str) -> PyResult<Self> {
        let snapshot: Snapshot = text.parse().map_err(invalid)?;
        let opening = snapshot.open(snapshot.players.len(), read_constants(turns, constants)?);
        Ok(Self(Recording::new(opening.map_err(invalid)?)))
    }

    #[staticmethod]
    fn from_replay(py: Python<'_>, replay: &Replay, turns: u32) -> PyResult<Self> {
        let recording = py.detach(|| Recording::from_first_turns(&replay.replay, turns));
        recording.map(Self).map_err(|cause| replay.error(cause))
    }

    /// A pickle holds a replay, the one format of a game that every release reads.
    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_replay(Duration::ZERO).to_bytes(Encoding::Zstd))
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        let damaged = |cause: String| ReplayError::new_err(format!("the pickled game: {cause}"));
        let replay =
            replay::Replay::from_bytes(bytes).map_err(|cause| damaged(cause.to_string()))?;
        let recording = Recording::from_first_turns(&replay, replay.full_frames.len() as u32 - 2);
        recording.map(Self).map_err(|cause| damaged(cause.to_string()))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn state(&self) -> State {
        State(self.0.state().clone())
    }

    /// The positions before the turns from `first` up to `stop`, all of which have been played.
    fn states(&self, first: u32, stop: u32) -> Vec<State> {
        let mut cursor = self.0.seek(first);
        let state = |_| (State(cursor.state().clone()), cursor.advance()).0;
        (first..stop).map(state).collect()
    }

    fn seed(&self) -> u32 {
        self.0.opening().seed
    }

    fn names(&self) -> Vec<String> {
        self.0.names.clone()
    }

    fn rename(&mut self, seat: usize, name: String) -> PyResult<()> {
        let seat = convert::seat(self.0.names.len(), seat)?;
        self.0.names[seat.index()] = name;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.0.game().is_over()
    }

    /// Each seat's rank and score.
    fn placings(&self) -> Vec<(u32, Halite)> {
        let outcome = self.0.game().outcome();
        outcome.players.iter().map(|player| (player.rank, player.final_production)).collect()
    }

    /// All that has reached each seat's bank.
    fn deposited(&self) -> Vec<Halite> {
        self.0.state().player_ids().map(|id| self.0.game().deposited(id)).collect()
    }

    fn snapshot(&self) -> String {
        Snapshot::of(self.0.opening(), self.0.state()).to_string()
    }

    fn step(&mut self, commands: Vec<Vec<String>>) -> PyResult<()> {
        self.check_not_over()?;
        self.0.step(&convert::orders(self.0.state(), &commands)?);
        Ok(())
    }

    /// A turn of the single-ship game. Returns the ship's window, its cargo, all that it has
    /// deposited, the turns left, and whether the game is over.
    fn step_single_ship<'py>(
        &mut self,
        py: Python<'py>,
        action: usize,
    ) -> PyResult<(Array<'py, f32>, Halite, Halite, u32, bool)> {
        self.check_not_over()?;
        let me = PlayerId(0);
        let ship = |recording: &Recording| {
            recording.state().player(me).ships.first().copied().ok_or_else(|| invalid("no ship"))
        };
        let action = Action::ALL[..5].get(action).ok_or_else(|| invalid("no such action"))?;
        let command = action.command(ship(&self.0)?.id);
        self.0.step(&[command.as_slice(), &[]]);
        let (ship, game) = (ship(&self.0)?, self.0.game());
        let window = state::window_of(py, game.state(), &ship)?;
        Ok((window, ship.cargo, game.deposited(me), game.state().turns_left(), game.is_over()))
    }

    fn save_replay(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let plain = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let encoding = if plain { Encoding::Json } else { Encoding::Zstd };
        let output = Guard::default().claim(&path, replay::Replay::OUTPUT).map_err(output_error)?;
        py.detach(|| output.write(&self.replay().to_bytes(encoding))).map_err(output_error)
    }

    /// The turns so far under the game's own limit, so that a review sees if it is unfinished.
    fn to_replay(&self) -> Replay {
        Replay { replay: self.0.to_replay(Duration::ZERO), path: "game.hlt".into() }
    }

    fn to_html(&self, py: Python<'_>) -> String {
        py.detach(|| GamePage::new(&self.replay()).to_html())
    }
}

impl Game {
    /// The turns so far, as a finished game.
    fn replay(&self) -> replay::Replay {
        self.0.ended_here().to_replay(Duration::ZERO)
    }

    fn check_not_over(&self) -> PyResult<()> {
        if self.is_over() { Err(PyRuntimeError::new_err("the game is over")) } else { Ok(()) }
    }
}
