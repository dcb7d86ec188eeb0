//! Training samples, encoded from recorded games when a batch needs them.

use saltern_game::PlayerId;
use saltern_models::{
    Demonstration,
    planes::{Augmentation, BoardEncoder, SeatView},
};

use crate::{ThreadPool, split};

/// A game, a seat, a turn that the seat played, and how the board is mirrored and shifted.
pub type Sample<'a> = (&'a Demonstration, PlayerId, u32, Augmentation);

/// The arrays that have a value for each cell, with a row for each sample.
pub struct Buffers<'a> {
    /// The encoder's planes.
    pub planes: &'a mut [f32],
    /// A plane for each action: where it is legal.
    pub mask: &'a mut [bool],
    /// The action taken, or -1 where the player has no ship.
    pub moves: &'a mut [i64],
    /// The turns until the player builds a dropoff on the cell, or -1.
    pub builds_in: &'a mut [i32],
}

/// Fills `buffers`. Returns for each sample whether the player could spawn, and whether it did.
///
/// # Panics
///
/// If a sample's turn was not played, or an array does not fit.
pub fn encode(
    samples: &[Sample<'_>],
    encoder: BoardEncoder,
    buffers: Buffers<'_>,
    threads: &mut ThreadPool,
) -> std::io::Result<Vec<(bool, bool)>> {
    let count = samples.len();
    let inputs = split(buffers.planes, count).zip(split(buffers.mask, count));
    let labels = split(buffers.moves, count).zip(split(buffers.builds_in, count));
    let tasks = samples.iter().zip(inputs.zip(labels)).collect();
    threads.map(tasks, |(&(game, me, turn, augmentation), ((planes, mask), (moves, builds_in)))| {
        let state = game.state(turn).expect("the turn was played");
        let view = SeatView::of(&state, me).augmented(augmentation);
        let (orientation, (actions, spawned)) = (view.orientation(), game.label(turn, me));
        encoder.encode(view, planes);
        view.mask(mask);
        moves.fill(-1);
        for (ship, &action) in view.ships().iter().zip(actions) {
            moves[orientation.index(ship.cell)] = orientation.action(action) as i64;
        }
        builds_in.fill(-1);
        for (built, cell) in game.dropoffs(me).filter(|&(built, _)| built >= turn) {
            builds_in[orientation.index(cell)] = (built - turn) as i32;
        }
        (view.can_spawn(), spawned)
    })
}
