//! The model at play.

use std::sync::Arc;

use saltern_game::{PlayerId, Ship, State};

use super::{MoveModel, features::MoveEncoder};
use crate::network::softmax;

/// The chances of a ship without the fuel to move.
const STAYING: [f32; 5] = [0.0, 0.0, 0.0, 0.0, 1.0];

/// Forecasts the moves of the enemy ships that could meet one player's.
#[derive(Clone, Debug)]
pub struct Forecaster {
    model: Arc<MoveModel>,
    encoder: MoveEncoder,
    me: PlayerId,
    forecasts: Vec<(Ship, [f32; 5])>,
}

impl Forecaster {
    /// A forecaster for seat `me`.
    pub fn new(model: Arc<MoveModel>, state: &State, me: PlayerId) -> Self {
        Self { model, encoder: MoveEncoder::new(state), me, forecasts: Vec::new() }
    }

    /// Forecasts the turn that begins in `state`. Call it every turn.
    pub fn follow(&mut self, state: &State) {
        self.encoder.follow(state);
        let near = |ship: &&Ship| {
            ship.owner != self.me
                && self.encoder.neighbours(state, ship).any(|other| other.owner == self.me)
        };
        let (mobile, stuck): (Vec<&Ship>, _) =
            state.ships().filter(near).partition(|ship| state.can_move(ship));
        let features: Vec<_> = mobile.iter().map(|ship| self.encoder.encode(state, ship)).collect();
        let logits = self.model.logits(&features);
        let chances = logits.as_chunks().0.iter().map(|&logits| softmax(logits));
        let ships = mobile.into_iter().chain(stuck).copied();
        self.forecasts = ships.zip(chances.chain(std::iter::repeat(STAYING))).collect();
    }

    /// Each enemy within two steps of our ships, and the chance of each of
    /// [`Direction::ALL`](saltern_game::Direction::ALL).
    pub fn forecasts(&self) -> impl Iterator<Item = (&Ship, [f32; 5])> {
        self.forecasts.iter().map(|(ship, chances)| (ship, *chances))
    }
}

#[cfg(test)]
mod tests {
    use saltern_game::{Direction, Setup};

    use super::*;

    fn chances(drawing: &str) -> [f32; 5] {
        // So poor a map is met only late in a game.
        let state = Setup { turn: 280, ..Setup::drawn_on(32, 32, 60, drawing) }.into_state();
        let mut forecaster = Forecaster::new(MoveModel::shipped(), &state, PlayerId(0));
        forecaster.follow(&state);
        forecaster.forecasts().next().unwrap().1
    }

    #[test]
    fn the_shipped_model_finds_obvious_moves() {
        let mining = chances("A . . a:200 . b:200/600 . . . B");
        assert!(mining[Direction::Still as usize] > 0.8, "{mining:?}");
        let homing = chances("A . . a:200 . b:990/20 . . . B");
        assert!(homing[Direction::East as usize] > 0.5, "{homing:?}");
        assert_eq!(chances("A . . a:200 . b/600 . . . B"), STAYING);
    }
}
