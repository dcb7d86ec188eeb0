//! Ships and cargo that were lost: in collisions, and to the end of the game.

use saltern_game::{Halite, Ship};

use super::{
    Reviewer,
    cause::Cause,
    finding::{Example, Measurement},
    text::thousands,
};
use crate::log::Collision;

/// Spilled cargo is worth this share of cargo in a hold, since it takes time to pick up.
const RECOVERY: f32 = 0.8;
/// A sound fleet begins to pile up at home about this many turns before the end.
const RECALL_MARGIN: u32 = 20;

impl Reviewer<'_> {
    pub(super) fn self_collisions(&self) -> Measurement {
        let (mut change, mut examples, mut cargo) = (self.economy.no_change(), Vec::new(), 0.0);
        for collision in self.accidents() {
            let (turn, lost) = (collision.turn, self.cargo_lost(collision));
            let ships = collision.ships_of(self.me).count() as f32;
            let value = self.economy.ship_value(turn).gain;
            // A bot that is still buying ships replaces the lost ones, whatever they would earn.
            let is_replaced = value < self.ship_price() && turn <= self.last_spawn();
            let price = if is_replaced { ships * self.ship_price() } else { 0.0 };
            if !is_replaced {
                self.economy.add_ships(&mut change, turn, ships);
            }
            change.cash[self.economy.period_of(turn)] += lost + price;
            cargo += collision.cargo_of(self.me) as f32;
            examples.push(self.accident_example(collision, lost + price.max(ships * value)));
        }
        Measurement::new(Cause::SelfCollision, self.economy.effect(&change).gain, cargo, examples)
    }

    /// The collisions of two or more of the player's ships, but for the last return.
    pub(super) fn accidents(&self) -> impl Iterator<Item = &Collision> {
        let is_own = |it: &&Collision| it.ships_of(self.me).count() > 1;
        self.log.collisions.iter().filter(is_own).filter(|it| !self.log.is_pile_up(it, self.me))
    }

    pub(super) fn accident_example(&self, collision: &Collision, cost: f32) -> Example {
        let own = collision.ships_of(self.me);
        let ids: Vec<_> = own.clone().map(|ship| ship.id.to_string()).collect();
        let cargo = thousands(collision.cargo_of(self.me) as f32);
        let text = format!("ships {} collide, carrying {cargo}", ids.join(" and "));
        Example::new(collision.turn, collision.cell, own.map(|it| it.id).min(), cost, text)
    }

    /// The player's cargo in a collision, less what it got back. It can be negative.
    pub(super) fn cargo_lost(&self, collision: &Collision) -> f32 {
        let share = if collision.host.is_some() { 1.0 } else { RECOVERY };
        collision.cargo_of(self.me) as f32 - share * collision.recovered[self.me.index()] as f32
    }

    /// Avoiding every enemy has its price too, so the player is charged only for what it loses
    /// beyond an even share, among all players, of what its collisions destroy.
    pub(super) fn lost_trades(&self) -> Measurement {
        let (mut change, mut cargo, mut examples) = (self.economy.no_change(), 0.0, Vec::new());
        for collision in &self.log.collisions {
            let mut own = collision.ships_of(self.me);
            let (Some(ship), None) = (own.next(), own.next()) else { continue };
            let Some(enemy) = collision.ships.iter().find(|it| it.owner != self.me) else {
                continue;
            };
            // The enemy's ship took about as much from this player as this player's took from it.
            let value = self.economy.ship_value(collision.turn);
            let ships = (value.gain + value.rivals_gain).max(0.0);
            let recovered = collision.recovered[enemy.owner.index()];
            let lost = self.cargo_lost(collision);
            let their_loss = ships + enemy.cargo as f32 - RECOVERY * recovered as f32;
            let players = self.log.players.len() as f32;
            let heavier = if ship.cargo > enemy.cargo { ship } else { enemy };
            // A laden ship that sails into a collision could have avoided it at little cost.
            let weight =
                if heavier.cell == collision.cell { 1.0 } else { players / (players - 1.0) };
            let excess = weight * (ships + lost - (ships + lost + their_loss) / players);
            change.cash[self.economy.period_of(collision.turn)] += excess;
            cargo += lost;
            let text = format!(
                "ship {} with {} collides with an enemy carrying {}, and its side recovers {}",
                ship.id,
                thousands(ship.cargo as f32),
                thousands(enemy.cargo as f32),
                thousands(collision.recovered[self.me.index()] as f32),
            );
            let (turn, cell) = (collision.turn, collision.cell);
            examples.push(Example::new(turn, cell, Some(ship.id), excess, text));
        }
        let cost = self.economy.effect(&change).gain;
        Measurement::new(Cause::LostTrade, cost, cargo, examples)
    }

    /// Bringing cargo home takes fuel, and turns in which the ship would have mined.
    pub(super) fn cargo_afloat(&self) -> Measurement {
        let (player, torus) = (self.player(), self.log.start.torus());
        let first = self.log.start.player(self.me).structures();
        let homes = first.chain(player.dropoffs.iter().map(|dropoff| dropoff.cell));
        let last = player.ship_turns().filter(|turn| turn.turn + 30 > self.log.turns);
        let income = last.clone().map(|turn| turn.gain - turn.fuel).sum::<Halite>() as f32;
        let rate = (income / last.count().max(1) as f32).max(0.0);
        let example = |ship: &Ship| {
            let distance = homes.clone().map(|it| torus.distance(it, ship.cell)).min().unwrap_or(0);
            let cost = (ship.cargo as f32 - rate * distance as f32).max(0.5 * ship.cargo as f32);
            let cargo = thousands(ship.cargo as f32);
            let text = format!("ship {} ends with {cargo}, {distance} from home", ship.id);
            Example::new(self.log.turns, ship.cell, Some(ship.id), cost, text)
        };
        let laden = player.survivors.iter().filter(|ship| ship.cargo > 0);
        let examples: Vec<_> = laden.clone().map(example).collect();
        let cost = examples.iter().map(|example| example.cost as f32).sum();
        let cargo = laden.map(|ship| ship.cargo as f32).sum();
        Measurement::new(Cause::CargoAfloat, cost, cargo, examples)
    }

    pub(super) fn early_recall(&self) -> Measurement {
        let (mut change, mut examples, mut early) = (self.economy.no_change(), Vec::new(), 0.0);
        let last = self.log.turns.saturating_sub(RECALL_MARGIN);
        for collision in self.log.collisions.iter().filter(|it| it.turn < last) {
            let own = collision.ships_of(self.me);
            if self.log.is_pile_up(collision, self.me) && own.clone().count() > 1 {
                let (turn, left) = (collision.turn, self.log.turns - collision.turn);
                let cost = self.economy.turn_value(turn) * (last - turn) as f32;
                for ship in own {
                    self.economy.spread(&mut change.ship_turns, turn + 1, last, 1.0);
                    early += left as f32;
                    let text = format!("ship {} sinks at home with {left} turns left", ship.id);
                    examples.push(Example::new(turn, collision.cell, Some(ship.id), cost, text));
                }
            }
        }
        Measurement::new(Cause::EarlyRecall, self.economy.effect(&change).gain, early, examples)
    }
}
