//! Games that the player did not finish. Its score is 0, so only finishing them would gain anything.

use super::{
    Reviewer, TurnEvaluation,
    cause::Cause,
    finding::{Example, Measurement},
};
use crate::log::Exit;

impl Reviewer<'_> {
    /// The cost is the score that the evaluation expected before things went wrong.
    pub(super) fn exit(
        &self,
        exit: Exit,
        evaluation: &[TurnEvaluation],
        error: Option<&str>,
    ) -> Vec<Measurement> {
        let expected = |it: &TurnEvaluation| it.score[self.me.index()] as f32;
        let shipyard = self.log.start.player(self.me).shipyard;
        match exit {
            Exit::Terminated(turn) => {
                // A bot that failed to start is already out in the first position.
                let before = &evaluation[turn as usize - 1];
                let best = before.score.iter().copied().max().unwrap_or(0).max(1) as f32;
                let cost = if expected(before) > 0.0 { expected(before) } else { best };
                let text = error.map_or_else(
                    || "it gives no valid answer; the replay does not hold the error".to_owned(),
                    str::to_owned,
                );
                let example = Example::new(turn, shipyard, None, cost, text);
                vec![Measurement::new(Cause::Terminated, cost, 0.0, vec![example])]
            }
            Exit::Eliminated(turn) => {
                let hoped = evaluation[..turn as usize].iter().map(expected).fold(1.0, f32::max);
                let accidents = self.accidents_at_face_value();
                // The accidents are listed too, and are not charged twice.
                let share = (accidents.cost / hoped).min(0.4);
                let example = self.elimination_example(turn, hoped);
                vec![
                    Measurement::new(Cause::Eliminated, (1.0 - share) * hoped, 0.0, vec![example]),
                    Measurement { cost: share * hoped, ..accidents },
                ]
            }
        }
    }

    fn accidents_at_face_value(&self) -> Measurement {
        let example = |collision| {
            let ships = crate::log::Collision::ships_of(collision, self.me).count() as f32;
            self.accident_example(collision, ships * self.ship_price() + self.cargo_lost(collision))
        };
        let examples: Vec<_> = self.accidents().map(example).collect();
        let cost = examples.iter().map(|example| example.cost as f32).sum();
        let cargo = self.accidents().map(|it| it.cargo_of(self.me) as f32).sum();
        Measurement::new(Cause::SelfCollision, cost, cargo, examples)
    }

    fn elimination_example(&self, turn: u32, cost: f32) -> Example {
        let own: usize = self.accidents().map(|it| it.ships_of(self.me).count()).sum();
        let sunk = self
            .log
            .collisions
            .iter()
            .flat_map(|it| it.ships_of(self.me).map(move |ship| (it, ship)));
        let text = format!(
            "it is out, with {} in the bank. Ships lost to its own: {own}, to enemies: {}, as dropoffs: {}",
            self.player().banks[turn as usize],
            sunk.clone().count() - own,
            self.player().dropoffs.len(),
        );
        let last = sunk.last().filter(|(collision, _)| collision.turn == turn);
        let cell = last.map_or(self.log.start.player(self.me).shipyard, |(it, _)| it.cell);
        Example::new(turn, cell, last.map(|(_, ship)| ship.id), cost, text)
    }
}
