//! Training samples, encoded from compact recordings when a batch needs them.

use numpy::PyReadwriteArrayDyn;
use pyo3::prelude::*;
use saltern_game::PlayerId;
use saltern_models::{
    Demonstration,
    planes::{Side, Variation},
};

use crate::{
    bots::Seated,
    convert::{self, invalid},
    crew::Crew,
    replay::Replay,
};

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct Recording(Demonstration);

#[pymethods]
impl Recording {
    /// With an `adviser`, the labels of `seats` are what that built-in bot would have done.
    #[new]
    fn new(
        py: Python<'_>,
        replay: &Replay,
        seats: Vec<u8>,
        adviser: Option<&str>,
    ) -> PyResult<Self> {
        let adviser = adviser.map(convert::built_in).transpose()?;
        let seated = |&seat| Some((PlayerId(seat), Seated::new(adviser.clone()?)));
        let mut bots: Vec<_> = seats.iter().filter_map(seated).collect();
        py.detach(|| {
            let recording = saltern_formats::Recording::from_replay(&replay.replay);
            Ok(Self(Demonstration::new(recording.map_err(|it| replay.error(it))?, |state, me| {
                bots.iter_mut().find(|(seat, _)| *seat == me).map(|(_, bot)| bot.play(state, me))
            })))
        })
    }

    /// How many turns each seat played.
    fn turns(&self) -> Vec<u32> {
        PlayerId::all(self.0.players()).map(|id| self.0.turns(id)).collect()
    }
}

/// A game, a seat and a turn, and then the fields of a [`Variation`].
type Sample<'py> = (Bound<'py, Recording>, u8, u32, [u8; 4]);

/// The arrays of a batch that have a value for each cell.
#[derive(FromPyObject)]
pub(crate) struct Boards<'py>(
    PyReadwriteArrayDyn<'py, f32>,
    PyReadwriteArrayDyn<'py, bool>,
    PyReadwriteArrayDyn<'py, i64>,
    PyReadwriteArrayDyn<'py, i32>,
);

/// Fills a row of each array for each sample: the planes, the legal actions, those that were taken,
/// and the turns until the player builds a dropoff. The last two are -1 where there is no such
/// thing. Returns whether the player could spawn, and whether it did.
#[pyfunction]
pub(crate) fn encode_samples<'py>(
    py: Python<'py>,
    samples: Vec<Sample<'py>>,
    encoder: &str,
    boards: Boards<'py>,
    threads: Option<usize>,
) -> PyResult<Vec<(bool, bool)>> {
    fn rows<T>(values: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
        values.chunks_mut((values.len() / count.max(1)).max(1))
    }
    let (encoder, count) = (convert::encoder(encoder)?, samples.len());
    let Boards(mut planes, mut masks, mut moves, mut builds) = boards;
    let rows = rows(planes.as_slice_mut()?, count)
        .zip(rows(masks.as_slice_mut()?, count))
        .zip(rows(moves.as_slice_mut()?, count).zip(rows(builds.as_slice_mut()?, count)));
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
            |((game, me, turn, variation), ((planes, mask), (moves, builds)))| {
                let state = game.state(turn).ok_or_else(|| invalid(format!("no turn {turn}")))?;
                let side = Side::of(&state, me).varied(variation);
                encoder.encode(side, planes);
                side.mask(mask);
                let (actions, spawned) = game.label(turn, me);
                moves.fill(-1);
                for (ship, &action) in side.ships().iter().zip(actions) {
                    let action = side.orientation().action(action);
                    moves[side.orientation().index(ship.cell)] = action as i64;
                }
                builds.fill(-1);
                for (built, cell) in game.dropoffs(me).filter(|&(built, _)| built >= turn) {
                    builds[side.orientation().index(cell)] = (built - turn) as i32;
                }
                Ok((side.can_spawn(), spawned))
            },
        )
    });
    encoded?.into_iter().collect()
}
