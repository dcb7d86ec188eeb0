//! Bringing the fleet home for the end of the game.

use saltern_game::{PlayerId, State};

/// Whether a ship `distance` moves from home must leave now to arrive with `margin` turns to spare.
pub fn must_return(state: &State, distance: u32, margin: u32) -> bool {
    distance.saturating_add(margin) >= state.turns_left()
}

/// The turns that a fleet needs to unload, shared evenly among structures that each admit four
/// ships a turn.
pub fn queue_turns(state: &State, player: PlayerId) -> u32 {
    let player = state.player(player);
    player.ships.len().div_ceil(4 * (1 + player.dropoffs.len())) as u32
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    #[test]
    fn the_recall_leaves_exactly_the_margin() {
        let state = Setup { turn: 396, ..Setup::drawn("A a a a a a B B+ b b b b b") }.into_state();
        assert!(must_return(&state, 5, 0) && must_return(&state, 3, 2));
        assert!(!must_return(&state, 4, 0));
        assert_eq!([0, 1].map(|seat| queue_turns(&state, PlayerId(seat))), [2, 1]);
    }
}
