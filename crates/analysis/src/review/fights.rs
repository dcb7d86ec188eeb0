//! What collisions with enemies cost a player, and the attacks that it did not make.

use saltern_bots::Part;
use saltern_game::Ship;

use super::{
    Reviewer,
    cause::Cause,
    finding::{Example, Measurement},
    opportunities::Missed,
    text::thousands,
};
use crate::log::Collision;

/// Avoiding bad collisions also forgoes this share of the good ones.
const FORGONE: f32 = 0.5;

impl Reviewer<'_> {
    /// The collisions of one of the player's ships with enemies, each with that ship and an enemy.
    pub(super) fn trades(&self) -> impl Iterator<Item = (&Collision, &Ship, &Ship)> + Clone {
        self.log.collisions.iter().filter_map(|collision| {
            let mut own = collision.ships_of(self.me);
            let (Some(ship), None) = (own.next(), own.next()) else { return None };
            Some((collision, ship, collision.ships.iter().find(|ship| ship.owner != self.me)?))
        })
    }

    pub(super) fn trade_example(
        &self,
        (collision, ship, enemy): (&Collision, &Ship, &Ship),
        cost: f32,
    ) -> Example {
        let recovered = collision.recovered[self.me.index()];
        let [own, theirs, recovered] =
            [ship.cargo, enemy.cargo, recovered].map(|halite| thousands(halite as f32));
        let text = format!(
            "ship {} with {own} collides with an enemy carrying {theirs}, and its side recovers {recovered}",
            ship.id
        );
        Example::new(collision.turn, collision.cell, Some(ship.id), cost, text)
    }

    /// The cargo that it loses in collisions beyond what its opponents lose, after both sides have
    /// picked up what they could. The ships themselves are counted by [`Self::attrition`].
    pub(super) fn lost_trades(&self) -> Measurement {
        let (mut cost, mut examples) = (0.0, Vec::new());
        for trade @ (collision, ..) in self.trades() {
            let rivals = self.log.start.player_ids().filter(|&id| id != self.me);
            let theirs: f32 = rivals.map(|id| collision.cargo_lost(id)).sum();
            let loss = collision.cargo_lost(self.me) - theirs / self.rivals();
            cost += loss.max(FORGONE * loss);
            examples.extend((loss > 0.0).then(|| self.trade_example(trade, loss)));
        }
        let lost = examples.iter().map(|example| example.cost as f32).sum();
        Measurement::new(Cause::LostTrade, cost, lost, examples)
    }

    /// Trading ships one for one shrinks the smaller fleet's share of all that is mined afterwards.
    /// With more than two players it shrinks the share of both who trade.
    pub(super) fn attrition(&self) -> Measurement {
        let (harvest, trades) = (self.harvest(), self.trades());
        let (mut cost, mut lost, mut coming) = (0.0, 0.0, trades.clone().peekable());
        for (turn, now) in harvest.iter().enumerate() {
            while coming.next_if(|trade| (trade.0.turn as usize) < turn).is_some() {
                lost += 1.0;
            }
            cost += self.lead_by_ships(now, lost);
        }
        let costs = self.trade_costs(&harvest);
        let example = |(collision, ship, _): (&Collision, &Ship, &Ship)| {
            let turn = collision.turn as usize;
            let Harvest { own, all, .. } = harvest[turn.min(harvest.len() - 1)];
            let text = format!(
                "ship {} is traded for an enemy's, with {own} ships against {}",
                ship.id,
                all - own
            );
            Example::new(
                collision.turn,
                collision.cell,
                Some(ship.id),
                costs.get(turn).copied().unwrap_or(0.0),
                text,
            )
        };
        let bought = self.player().spawns.len() as f32;
        Measurement::new(Cause::Attrition, cost, bought, trades.map(example).collect())
    }

    /// Each of the `attacks` counts with what trading the two ships would have cost.
    pub(super) fn missed_attacks(&self, attacks: &[Missed]) -> Measurement {
        let costs = self.trade_costs(&self.harvest());
        let example = |attack: &Missed| {
            let gain =
                attack.value - costs.get(attack.turn as usize).map_or(0.0, |cost| cost.max(0.0));
            (gain > 0.0).then(|| attack.attack_example(gain))
        };
        let examples: Vec<_> = attacks.iter().filter_map(example).collect();
        let gain = examples.iter().map(|example| example.cost as f32).sum();
        Measurement::new(Cause::MissedAttack, gain, gain, examples)
    }

    fn rivals(&self) -> f32 {
        (self.log.players.len() - 1).max(1) as f32
    }

    /// By turn, up to the ending, in which fleets sink themselves at home.
    fn harvest(&self) -> Vec<Harvest> {
        let last = self.log.start.constants().max_turns - Part::ending_turns(&self.log.start);
        let mut harvest = vec![Harvest::default(); last.min(self.log.turns) as usize + 1];
        for (id, player) in self.log.start.player_ids().zip(&self.log.players) {
            for turn in player.ship_turns() {
                let Some(now) = harvest.get_mut(turn.turn as usize) else { continue };
                now.own += f32::from(id == self.me);
                now.all += 1.0;
                now.income += (turn.gain - turn.fuel) as f32;
            }
        }
        harvest
    }

    /// What the player's lead would gain in one turn if `count` trades had not happened.
    fn lead_by_ships(&self, &Harvest { own, all, income }: &Harvest, count: f32) -> f32 {
        let share = (own + count) / (all + 2.0 * count).max(1.0) - own / all.max(1.0);
        income * share * (1.0 + 1.0 / self.rivals())
    }

    /// By turn, what one trade then costs the player's lead.
    fn trade_costs(&self, harvest: &[Harvest]) -> Vec<f32> {
        let mut costs: Vec<_> = harvest.iter().map(|now| self.lead_by_ships(now, 1.0)).collect();
        (1..costs.len()).rev().for_each(|turn| costs[turn - 1] += costs[turn]);
        costs
    }
}

/// One turn: the player's ships, all ships, and what all of them gained.
#[derive(Clone, Copy, Default)]
struct Harvest {
    own: f32,
    all: f32,
    income: f32,
}
