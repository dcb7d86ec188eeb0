//! Whole games for learners: the inside of every environment but the single ship's.

use numpy::{PyArray1, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use saltern_env::{Batch, Episode, ThreadPool, board, ships};
use saltern_game::PlayerId;

use crate::{
    bots::BuiltInBot,
    convert::{self, Table, Unshared, invalid},
    fleet::{self, FleetRules},
    game::Game,
};

/// A place, a game, and each seat's name with its built-in bot, if it has one.
type Start<'py> = (usize, PyRef<'py, Game>, Vec<(String, Option<PyRef<'py, BuiltInBot>>)>);

#[pyclass(module = "_saltern.native")]
pub(crate) struct Episodes(Unshared<Batch>);

#[pymethods]
impl Episodes {
    #[new]
    fn new(games: usize, learners: Vec<u8>, threads: Option<usize>) -> Self {
        let learners = learners.into_iter().map(PlayerId).collect();
        Self(Unshared::new(Batch::new(learners, ThreadPool::new(threads, games))))
    }

    fn start(&mut self, py: Python<'_>, starts: Vec<Start<'_>>) -> PyResult<()> {
        let starts = starts.into_iter().map(|(place, game, seats)| {
            let (names, bots): (_, Vec<_>) = seats.into_iter().unzip();
            let mut recording = game.0.clone();
            recording.names = names;
            (place, recording, bots.iter().map(|bot| Some(bot.as_ref()?.opponent())).collect())
        });
        let starts = starts.collect();
        Ok(py.detach(|| self.0.get().start(starts))?)
    }

    /// A copy of one game as it stands.
    fn game(&mut self, index: usize) -> PyResult<Game> {
        Ok(Game(self.episode(index)?.recording().clone()))
    }

    /// Sets what a Python bot does in the coming turn.
    fn order(&mut self, index: usize, seat: u8, commands: Vec<String>) -> PyResult<()> {
        let episode = self.episode(index)?;
        let commands = convert::commands(episode.state(), PlayerId(seat), &commands)?;
        episode.order(PlayerId(seat), commands);
        Ok(())
    }

    /// Returns each row's reward, and its seed, turn, score, rank or 0, illegal actions, and 1 if
    /// it can spawn.
    fn step_boards<'py>(
        &mut self,
        py: Python<'py>,
        settings: &BoardSettings,
        plays: Vec<bool>,
        actions: (PyReadonlyArrayDyn<'py, i64>, PyReadonlyArrayDyn<'py, i64>),
        mut buffers: Buffers<'py>,
        are_unchanged: bool,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, Table<'py>)> {
        let buffers = board::Buffers {
            planes: buffers.planes.as_slice_mut()?,
            mask: buffers.mask.as_slice_mut()?,
            ship_ids: buffers.ship_ids.as_slice_mut()?,
            ship_rewards: buffers.ship_rewards.as_slice_mut()?,
            are_unchanged,
        };
        let (batch, actions) = (self.0.get(), (actions.0.as_slice()?, actions.1.as_slice()?));
        let infos = py.detach(|| board::step(batch, settings.0, &plays, actions, buffers))?;
        let games = batch.episodes().iter().zip(infos.chunks(infos.len() / plays.len()));
        let rows = games.flat_map(|(episode, infos)| {
            let (seed, turn) = (episode.recording().opening().seed, episode.state().turn());
            infos.iter().map(move |info| {
                let (rank, illegal) = (info.rank.unwrap_or(0).into(), info.illegal.into());
                [seed.into(), turn.into(), info.score, rank, illegal, info.can_spawn.into()]
            })
        });
        Ok((
            PyArray1::from_iter(py, infos.iter().map(|info| info.reward)),
            convert::table(py, rows),
        ))
    }

    /// Each ship's observation and mask, and the tables. With a `side`, also raw maps of that size.
    fn observe_ships<'py>(
        &mut self,
        py: Python<'py>,
        side: Option<usize>,
    ) -> PyResult<(fleet::Arrays<'py>, fleet::Description<'py>)> {
        let batch = self.0.get();
        let seen = py.detach(|| ships::observe(batch))?;
        let learners = batch.episodes().iter().zip(0..).flat_map(|(episode, game)| {
            episode.learners().map(move |seat| (game, episode.state(), seat))
        });
        let description = fleet::describe(py, &Vec::from_iter(learners), side)?;
        Ok((fleet::arrays(py, seen.bytes, seen.masks)?, description))
    }

    /// Returns what each ship mined, burned, lost and deposited, and which games are over.
    fn step_ships<'py>(
        &mut self,
        py: Python<'py>,
        rules: &FleetRules,
        scores: PyReadonlyArrayDyn<'py, f32>,
        spawns: Option<Vec<bool>>,
    ) -> PyResult<(Table<'py>, Vec<bool>)> {
        let (batch, scores) = (self.0.get(), scores.as_slice()?.as_chunks().0);
        let flows = py.detach(|| ships::step(batch, &rules.0, scores, spawns.as_deref()))?;
        let flows = flows
            .iter()
            .map(|ship| [ship.gain() + ship.site, ship.fuel, ship.lost, ship.deposited]);
        let over = batch.episodes().iter().map(|episode| episode.recording().game().is_over());
        Ok((convert::table(py, flows), over.collect()))
    }
}

impl Episodes {
    fn episode(&mut self, index: usize) -> PyResult<&mut Episode> {
        self.0.get().episodes().get_mut(index).ok_or_else(|| invalid("there is no such game"))
    }
}

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct BoardSettings(board::Settings);

#[pymethods]
impl BoardSettings {
    #[new]
    fn new(encoder: &str, reward: &str, ship_reward: &str) -> PyResult<Self> {
        Ok(Self(board::Settings {
            encoder: convert::encoder(encoder)?,
            reward: reward.parse().map_err(invalid)?,
            ship_reward: ship_reward.parse().map_err(invalid)?,
        }))
    }
}

/// The large arrays, which Python owns and may use again.
#[derive(FromPyObject)]
struct Buffers<'py> {
    planes: PyReadwriteArrayDyn<'py, f32>,
    mask: PyReadwriteArrayDyn<'py, bool>,
    ship_ids: PyReadwriteArrayDyn<'py, i32>,
    ship_rewards: PyReadwriteArrayDyn<'py, f32>,
}

#[pyfunction]
pub(crate) fn are_actions(moves: PyReadonlyArrayDyn<'_, i64>) -> PyResult<bool> {
    Ok(board::are_actions(moves.as_slice()?))
}
