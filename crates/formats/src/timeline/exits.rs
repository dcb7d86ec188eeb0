//! When players went out of a game. A replay does not say so in as many words.

use saltern_game::{Halite, PlayerId};

use super::playback::constants;
use crate::replay::{Frame, Replay};

impl Replay {
    /// The turn in which `seat` failed to play. A bot that failed to start has turn 1.
    pub fn termination(&self, seat: PlayerId) -> Option<u32> {
        // In a strict abort no one has moves, and only the statistics name the offender. Engines before
        // 1.2 miscount them after an early end, but there the lost bank and ships tell.
        let statistics = &self.game_statistics;
        let is_out_early =
            statistics.player_statistics[seat.index()].last_turn_alive < statistics.number_turns;
        self.first_turn(|frame, next| {
            frame.moves.get(seat.0).is_none()
                && (is_out_early || self.is_broke(seat, frame, next, 1))
        })
    }

    /// The turn that left `seat` with no ship and too little for one, unless it was terminated by then.
    pub fn elimination(&self, seat: PlayerId) -> Option<u32> {
        if self.game_statistics.player_statistics[seat.index()].final_production != 0 {
            return None;
        }
        let price = constants(self).new_entity_energy_cost;
        let turn = self.first_turn(|frame, next| self.is_broke(seat, frame, next, price))?;
        self.termination(seat).is_none_or(|terminated| turn < terminated).then_some(turn)
    }

    /// Whether the turn of `frame` leaves `seat` with no ship and less than `amount`.
    fn is_broke(&self, seat: PlayerId, frame: &Frame, next: &Frame, amount: Halite) -> bool {
        *frame.energy.get(seat.0).unwrap_or(&self.players[seat.index()].energy) < amount
            && next.entities.get(seat.0).is_none_or(|fleet| fleet.iter().len() == 0)
    }

    /// The first turn that passes `test`, which is shown its frame and the next.
    fn first_turn(&self, test: impl Fn(&Frame, &Frame) -> bool) -> Option<u32> {
        let index = self.full_frames[1..].windows(2).position(|pair| test(&pair[0], &pair[1]))?;
        Some(index as u32 + 1)
    }
}
