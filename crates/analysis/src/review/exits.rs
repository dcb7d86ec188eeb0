//! Games that the player did not finish. Its score is 0, so only finishing them would gain anything.

use super::{
    Reviewer, TurnEvaluation,
    cause::Cause,
    finding::{Example, Measurement},
};
use crate::log::Exit;

/// The share of an elimination's cost that is left to it. The rest goes to its causes.
const LAST_STRAW: f32 = 0.1;

impl Reviewer<'_> {
    /// The cost is the score that the evaluation expected before things went wrong.
    pub(super) fn exit(
        &self,
        exit: Exit,
        evaluation: &[TurnEvaluation],
        error: Option<String>,
    ) -> Vec<Measurement> {
        let expected = |turn: &TurnEvaluation| turn.score[self.me.index()] as f32;
        match exit {
            Exit::Terminated(turn) => {
                // A bot that failed to start is already out in the first position.
                let before = &evaluation[turn as usize - 1];
                let best = before.score.iter().copied().max().unwrap_or(0).max(1) as f32;
                let cost = if expected(before) > 0.0 { expected(before) } else { best };
                let unknown = "it gives no valid answer; the replay does not hold the error";
                let shipyard = self.log.start.player(self.me).shipyard;
                let example =
                    Example::new(turn, shipyard, None, cost, error.unwrap_or(unknown.into()));
                vec![Measurement::new(Cause::Terminated, cost, 0.0, vec![example])]
            }
            Exit::Eliminated(turn) => {
                let hoped = evaluation[..turn as usize].iter().map(expected).fold(1.0, f32::max);
                self.elimination(turn, hoped.min(self.highest_cost()))
            }
        }
    }

    /// Shares `cost` among the ways in which the player lost its ships.
    fn elimination(&self, turn: u32, cost: f32) -> Vec<Measurement> {
        let player = self.player();
        let by_own: usize =
            self.accidents().map(|collision| collision.ships_of(self.me).count()).sum();
        let (by_enemies, built) = (self.trades().count(), player.dropoffs.len());
        let per_ship = (1.0 - LAST_STRAW) * cost / (by_own + by_enemies).max(1) as f32;

        let accidents =
            self.accidents().map(|collision| self.accident_example(collision, 2.0 * per_ship));
        let cargo = self.accidents().map(|collision| collision.cargo_of(self.me) as f32).sum();
        let trades = self.trades().map(|trade| self.trade_example(trade, per_ship));
        let text = format!(
            "it is out, with {} in the bank. Ships lost to its own: {by_own}, to enemies: {by_enemies}, as dropoffs: {built}",
            player.banks[turn as usize],
        );
        let last = self.log.collisions.iter().filter(|collision| collision.turn == turn);
        let last = last
            .filter_map(|collision| Some((collision.cell, collision.ships_of(self.me).next()?.id)))
            .next();
        let cell = last.map_or(self.log.start.player(self.me).shipyard, |(cell, _)| cell);
        let rest = cost - per_ship * (by_own + by_enemies) as f32;
        let example = Example::new(turn, cell, last.map(|(_, ship)| ship), rest, text);
        vec![
            Measurement::new(
                Cause::SelfCollision,
                by_own as f32 * per_ship,
                cargo,
                accidents.collect(),
            ),
            Measurement::new(
                Cause::Attrition,
                by_enemies as f32 * per_ship,
                player.spawns.len() as f32,
                trades.collect(),
            ),
            Measurement::new(Cause::Eliminated, rest, 0.0, vec![example]),
        ]
    }
}
