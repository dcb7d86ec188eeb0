//! Training samples, encoded from compact recordings when a batch needs them.

use numpy::PyReadwriteArrayDyn;
use pyo3::prelude::*;
use saltern_game::PlayerId;
use saltern_learn::planes::{Side, Variation};

use crate::{
    convert::{self, invalid},
    crew::Crew,
    replay::Replay,
};

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct Recording(saltern_learn::Recording);

#[pymethods]
impl Recording {
    #[new]
    fn new(py: Python<'_>, replay: &Replay) -> PyResult<Self> {
        let recording = py.detach(|| saltern_learn::Recording::new(&replay.replay));
        recording.map(Self).map_err(|cause| replay.error(cause))
    }

    /// How many turns each seat played.
    fn turns(&self) -> Vec<u32> {
        PlayerId::all(self.0.players()).map(|id| self.0.turns(id)).collect()
    }
}

/// A game, a seat and a turn, and then the fields of a [`Variation`].
type Sample<'py> = (Bound<'py, Recording>, u8, u32, [u8; 4]);

/// Fills a row of each array for each sample: the planes, the legal actions, and those that were
/// taken, with -1 where the player has no ship. Returns whether it could spawn, and whether it did.
#[pyfunction]
pub(crate) fn encode_samples<'py>(
    py: Python<'py>,
    samples: Vec<Sample<'py>>,
    encoder: &str,
    mut planes: PyReadwriteArrayDyn<'py, f32>,
    mut masks: PyReadwriteArrayDyn<'py, bool>,
    mut moves: PyReadwriteArrayDyn<'py, i64>,
    threads: Option<usize>,
) -> PyResult<Vec<(bool, bool)>> {
    fn rows<T>(values: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
        values.chunks_mut((values.len() / count.max(1)).max(1))
    }
    let (encoder, count) = (convert::encoder(encoder)?, samples.len());
    let rows = rows(planes.as_slice_mut()?, count)
        .zip(rows(masks.as_slice_mut()?, count))
        .zip(rows(moves.as_slice_mut()?, count));
    let samples =
        samples.iter().map(|(game, seat, turn, [mirror_x, mirror_y, shift_x, shift_y])| {
            let (mirror_x, mirror_y) = (*mirror_x != 0, *mirror_y != 0);
            let variation = Variation { mirror_x, mirror_y, shift_x: *shift_x, shift_y: *shift_y };
            (&game.get().0, PlayerId(*seat), *turn, variation)
        });
    let tasks = samples.zip(rows).collect();
    let encoded = py.detach(|| {
        Crew::new(threads, count).map(
            tasks,
            |((game, me, turn, variation), ((planes, mask), moves))| {
                let state = game.state(turn).ok_or_else(|| invalid(format!("no turn {turn}")))?;
                let side = Side::of(&state, me).varied(variation);
                encoder.encode(side, planes);
                side.mask(mask);
                let (actions, spawned) = game.decision(turn, me);
                moves.fill(-1);
                for (ship, &action) in side.ships().iter().zip(actions) {
                    let action = side.orientation().action(action);
                    moves[side.orientation().index(ship.cell)] = action as i64;
                }
                Ok((side.can_spawn(), spawned))
            },
        )
    });
    encoded?.into_iter().collect()
}
