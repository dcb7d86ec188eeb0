//! Ships and cargo that a player lost by itself: in its own collisions, and at the end of the game.

use saltern_game::{Halite, PlayerId, Ship};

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
/// A ship was kept out at the end if it came this near home, and an enemy stood there for a third
/// of this many last turns.
const QUEUE_RADIUS: u32 = 6;
const LAST_TURNS: usize = 12;

impl Collision {
    /// A player's cargo in the collision, less what it got back. It can be negative.
    pub(super) fn cargo_lost(&self, player: PlayerId) -> f32 {
        let share = if self.host.is_some() { 1.0 } else { RECOVERY };
        self.cargo_of(player) as f32 - share * self.recovered[player.index()] as f32
    }
}

impl Reviewer<'_> {
    pub(super) fn self_collisions(&self) -> Measurement {
        let (mut change, mut examples, mut cargo) = (self.economy.no_change(), Vec::new(), 0.0);
        for collision in self.accidents() {
            let (turn, lost) = (collision.turn, collision.cargo_lost(self.me));
            let ships = collision.ships_of(self.me).count() as f32;
            let value = self.economy.ship_value(turn).lead();
            // A bot that is still buying ships replaces the lost ones, whatever they would earn.
            let is_replaced = value < self.log.ship_price() && turn <= self.last_spawn();
            let price = if is_replaced { ships * self.log.ship_price() } else { 0.0 };
            if !is_replaced {
                self.economy.add_ships(&mut change, turn, ships);
            }
            change.cash[self.economy.period_of(turn)] += lost + price;
            cargo += collision.cargo_of(self.me) as f32;
            examples.push(self.accident_example(collision, lost + price.max(ships * value)));
        }
        Measurement::new(Cause::SelfCollision, self.economy.effect(&change).lead(), cargo, examples)
    }

    /// The collisions of two or more of the player's ships, but for the last return.
    pub(super) fn accidents(&self) -> impl Iterator<Item = &Collision> {
        self.log.collisions.iter().filter(|collision| {
            collision.ships_of(self.me).count() > 1 && !self.log.is_pile_up(collision, self.me)
        })
    }

    pub(super) fn accident_example(&self, collision: &Collision, cost: f32) -> Example {
        let own = collision.ships_of(self.me);
        let ids: Vec<_> = own.clone().map(|ship| ship.id.to_string()).collect();
        let cargo = thousands(collision.cargo_of(self.me) as f32);
        let text = format!("ships {} collide, carrying {cargo}", ids.join(" and "));
        Example::new(collision.turn, collision.cell, own.map(|ship| ship.id).min(), cost, text)
    }

    /// The cargo that a blockade kept out, and the other cargo at sea. Bringing cargo home takes
    /// fuel, and turns in which the ship would have mined.
    pub(super) fn cargo_afloat(&self) -> [Measurement; 2] {
        let (player, torus) = (self.player(), self.log.start.torus());
        let first = self.log.start.player(self.me).structures();
        let homes = first.chain(player.dropoffs.iter().map(|dropoff| dropoff.cell));
        let distance = |ship: &Ship| {
            homes.clone().map(|home| torus.distance(home, ship.cell)).min().unwrap_or(0)
        };
        let last = player.ship_turns().filter(|turn| turn.turn + 30 > self.log.turns);
        let income = last.clone().map(|turn| turn.gain - turn.fuel).sum::<Halite>() as f32;
        let rate = (income / last.count().max(1) as f32).max(0.0);
        let is_kept_out = |ship: &Ship| {
            let turns =
                player.ships.iter().filter(|log| log.id == ship.id).flat_map(|log| &log.turns);
            let blocked = turns.rev().take(LAST_TURNS).filter(|turn| turn.home_blocked);
            distance(ship) <= QUEUE_RADIUS && 3 * blocked.count() >= LAST_TURNS
        };
        [(Cause::BlockadedAtTheEnd, true), (Cause::CargoAfloat, false)].map(|(cause, kept_out)| {
            let example = |ship: &Ship| {
                let (cargo, distance) = (ship.cargo as f32, distance(ship));
                let cost = if kept_out {
                    cargo
                } else {
                    (cargo - rate * distance as f32).max(0.5 * cargo)
                };
                let why = if kept_out { ", on which an enemy stood" } else { "" };
                let text = format!(
                    "ship {} ends with {}, {distance} from home{why}",
                    ship.id,
                    thousands(cargo)
                );
                Example::new(self.log.turns, ship.cell, Some(ship.id), cost, text)
            };
            let laden = player
                .survivors
                .iter()
                .filter(|ship| ship.cargo > 0 && is_kept_out(ship) == kept_out);
            let examples: Vec<_> = laden.clone().map(example).collect();
            let cost = examples.iter().map(|example| example.cost as f32).sum();
            Measurement::new(cause, cost, laden.map(|ship| ship.cargo as f32).sum(), examples)
        })
    }

    pub(super) fn early_recall(&self) -> Measurement {
        let (mut change, mut examples, mut early) = (self.economy.no_change(), Vec::new(), 0.0);
        let last = self.log.turns.saturating_sub(RECALL_MARGIN);
        for collision in self.log.collisions.iter().filter(|collision| collision.turn < last) {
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
        Measurement::new(Cause::EarlyRecall, self.economy.effect(&change).lead(), early, examples)
    }
}
