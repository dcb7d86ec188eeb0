//! Training samples from replays.

use numpy::PyReadwriteArrayDyn;
use pyo3::prelude::*;
use saltern_env::{ThreadPool, samples};
use saltern_formats::Recording;
use saltern_game::PlayerId;
use saltern_models::planes::Augmentation;

use crate::{
    convert::{self, invalid},
    replay::Replay,
};

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct Demonstration(saltern_models::Demonstration);

#[pymethods]
impl Demonstration {
    /// With an `adviser`, the labels of `seats` are what that built-in bot would have done.
    #[new]
    fn new(
        py: Python<'_>,
        replay: &Replay,
        seats: Vec<u8>,
        adviser: Option<&str>,
    ) -> PyResult<Self> {
        let adviser = adviser.map(convert::built_in).transpose()?;
        adviser
            .iter()
            .try_for_each(|adviser| adviser.check_players(replay.replay.players.len()))
            .map_err(invalid)?;
        py.detach(|| {
            let recording =
                Recording::from_replay(&replay.replay).map_err(|cause| replay.error(cause))?;
            let first = &recording.opening().state;
            let start = |id: PlayerId| {
                Some(adviser.as_ref().filter(|_| seats.contains(&id.0))?.start(first, id))
            };
            let mut bots: Vec<_> = first.player_ids().map(start).collect();
            Ok(Self(saltern_models::Demonstration::new(recording, |state, me| {
                Some(bots[me.index()].as_mut()?.play(state))
            })))
        })
    }

    /// How many turns each seat played.
    fn turns(&self) -> Vec<u32> {
        PlayerId::all(self.0.players()).map(|id| self.0.turns(id)).collect()
    }
}

/// A game, a seat and a turn, and then the fields of an [`Augmentation`].
type Sample<'py> = (Bound<'py, Demonstration>, u8, u32, [u8; 4]);

#[derive(FromPyObject)]
pub(crate) struct Boards<'py>(
    PyReadwriteArrayDyn<'py, f32>,
    PyReadwriteArrayDyn<'py, bool>,
    PyReadwriteArrayDyn<'py, i64>,
    PyReadwriteArrayDyn<'py, i32>,
);

#[pyfunction]
pub(crate) fn encode_samples<'py>(
    py: Python<'py>,
    samples: Vec<Sample<'py>>,
    encoder: &str,
    mut boards: Boards<'py>,
    threads: Option<usize>,
) -> PyResult<Vec<(bool, bool)>> {
    let (encoder, mut threads) =
        (convert::encoder(encoder)?, ThreadPool::new(threads, samples.len()));
    let buffers = samples::Buffers {
        planes: boards.0.as_slice_mut()?,
        mask: boards.1.as_slice_mut()?,
        moves: boards.2.as_slice_mut()?,
        builds_in: boards.3.as_slice_mut()?,
    };
    let samples = samples.iter().map(|&(ref game, seat, turn, [x, y, shift_x, shift_y])| {
        let augmentation = Augmentation { mirror_x: x != 0, mirror_y: y != 0, shift_x, shift_y };
        (&game.get().0, PlayerId(seat), turn, augmentation)
    });
    let samples: Vec<_> = samples.collect();
    Ok(py.detach(|| samples::encode(&samples, encoder, buffers, &mut threads))?)
}
