//! Ships and dropoffs that should not have been bought, or should have been.

use saltern_game::{Cell, Halite};

use super::{
    Reviewer,
    cause::Cause,
    economy::{Change, Effect},
    finding::{Example, Measurement},
    text::thousands,
};
use crate::log::Construction;

// The best fleet and the best dropoffs lie in a broad optimum, and the model is coarse. So a
// purchase is called wrong, or missing, only when it misses its price by these factors.
const LATE_SHIP: f32 = 0.7;
const MISSING_SHIP: f32 = 1.5;
const BAD_DROPOFF: f32 = 0.6;
const MISSING_DROPOFF: f32 = 1.6;
/// What moving the fleet to a new dropoff costs, as a share of its price.
const MIGRATION: f32 = 0.3;

/// The percentages of the game at which a new dropoff is tried, and the sites tried at each.
const DROPOFF_TIMES: [u32; 4] = [20, 33, 46, 60];
const SITES: usize = 5;
const MOST_NEW_DROPOFFS: usize = 4;

impl Reviewer<'_> {
    /// Ships are taken away newest first, since each makes the others worth more. A ship also repays
    /// by what it takes from the opponents.
    pub(super) fn late_ships(&self) -> Measurement {
        let (mut change, mut effect) = (self.economy.no_change(), Effect::default());
        let (mut examples, mut added) = (Vec::new(), 0.0);
        let (price, shipyard) = (self.ship_price(), self.log.start.player(self.me).shipyard);
        for &(turn, ship) in self.player().spawns.iter().rev() {
            let value = self.economy.value_if_never_sunk(turn);
            let life = self.player().ships.iter().find(|it| it.id == ship);
            let last = life.and_then(|life| life.turns.last());
            let Some(last) = last.filter(|_| value.lead() < LATE_SHIP * price) else { continue };
            let mut without = change.clone();
            self.economy.spread(&mut without.ship_turns, turn + 1, last.turn, -1.0);
            without.cash[self.economy.period_of(turn)] += price;
            let after = self.economy.effect(&without);
            if after.lead() - effect.lead() < (1.0 - LATE_SHIP) * price {
                break;
            }
            let saved = after.gain - effect.gain;
            (change, effect, added) = (without, after, added + price - saved);
            let (left, gain) = (self.log.turns - turn, thousands(price - saved));
            let text = format!("ship {ship} is bought with {left} turns left, and adds {gain}");
            examples.push(Example::new(turn, shipyard, Some(ship), saved, text));
        }
        Measurement::new(Cause::LateShips, effect.gain, added, examples)
    }

    pub(super) fn too_few_ships(&self) -> Option<Measurement> {
        let (economy, price) = (&self.economy, self.ship_price());
        let first = (0..economy.period_count()).find(|&it| economy.spare_cash(it) >= price)?;
        let effects = (first + 1..economy.period_count())
            .map(|buys_until| economy.effect(&Change { buys_until, ..economy.no_change() }));
        // The model knows no queues, so it overrates a larger fleet by about this margin.
        let surplus = |gain, ships| gain - (MISSING_SHIP - 1.0) * price * ships;
        let best =
            effects.filter(|it| surplus(it.gain, it.ships_bought) > 0.0).max_by(|a, b| {
                surplus(a.gain, a.ships_bought).total_cmp(&surplus(b.gain, b.ships_bought))
            })?;
        let turn = economy.first_turn(first);
        let (bank, value) = (self.player().banks[turn as usize - 1], economy.ship_value(turn).gain);
        let text = format!(
            "the bank holds {}, and one more ship would add {}",
            thousands(bank as f32),
            thousands(value)
        );
        let shipyard = self.log.start.player(self.me).shipyard;
        let examples = vec![Example::new(turn, shipyard, None, value - price, text)];
        let measurement = Measurement::new(
            Cause::TooFewShips,
            surplus(best.gain, best.ships_bought),
            0.0,
            examples,
        );
        Some(Measurement { count: best.ships_bought, ..measurement })
    }

    /// Dropoffs are taken away newest first, so of two that serve the same ground one is kept.
    pub(super) fn bad_dropoffs(&self) -> Measurement {
        let (mut change, mut gain) = (self.economy.no_change(), 0.0);
        let (mut examples, mut received) = (Vec::new(), 0.0);
        for dropoff in self.player().dropoffs.iter().rev() {
            let &Construction { turn, ship, cell, price } = dropoff;
            let mut without = change.clone();
            without.dropoffs.retain(|&(_, other)| other != cell);
            without.cash[self.economy.period_of(turn)] += price as f32;
            self.economy.add_ships(&mut without, turn, 1.0);
            let saved = self.economy.effect(&without).gain - gain;
            let (delivered, hauling) = self.use_of(dropoff, &without.dropoffs);
            let outlay = price as f32 + self.economy.ship_value(turn).gain;
            // The model and the trips that were really made must both say that it did not repay.
            let loss = saved.min(outlay - hauling);
            if loss > (1.0 - BAD_DROPOFF) * outlay {
                (change, gain, received) = (without, gain + saved, received + delivered);
                let (price, delivered) = (thousands(price as f32), thousands(delivered));
                let text = format!("a dropoff for {price} and a ship receives {delivered}");
                examples.push(Example::new(turn, cell, Some(ship), saved, text));
            }
        }
        Measurement::new(Cause::BadDropoff, gain, received, examples)
    }

    /// What was delivered to a dropoff, and the worth of the travel that it saved over the `others`.
    fn use_of(&self, dropoff: &Construction, others: &[(u32, Cell)]) -> (f32, f32) {
        let (start, mut delivered, mut saved) = (&self.log.start, 0.0, 0.0);
        let deliveries = self.player().ship_turns().filter(|it| it.delivered > 0);
        for delivery in deliveries.filter(|it| it.to == dropoff.cell) {
            let built = others.iter().filter(|it| it.0 <= delivery.turn).map(|it| it.1);
            let homes = start.player(self.me).structures().chain(built);
            let distance = homes.map(|it| start.torus().distance(it, dropoff.cell)).min();
            let trips = delivery.delivered as f32 / start.constants().max_energy.max(1) as f32;
            delivered += delivery.delivered as f32;
            saved +=
                trips * 2.0 * distance.unwrap_or(0) as f32 * self.economy.turn_value(delivery.turn);
        }
        (delivered, saved)
    }

    /// Adds the best dropoff, and then the next best, for as long as each clearly repays.
    pub(super) fn missing_dropoffs(&self) -> Measurement {
        let (mut change, mut gain, mut examples) = (self.economy.no_change(), 0.0, Vec::new());
        let price = self.log.start.constants().dropoff_cost as f32;
        for _ in 0..MOST_NEW_DROPOFFS {
            let turns = DROPOFF_TIMES.map(|percent| 1 + self.log.turns * percent / 100);
            let sites = turns.into_iter().flat_map(|turn| self.sites(turn, &change));
            let trials = sites.map(|(turn, cell)| {
                let mut with = change.clone();
                with.dropoffs.push((turn, cell));
                with.cash[self.economy.period_of(turn)] -= (1.0 + MIGRATION) * price;
                self.economy.add_ships(&mut with, turn, -1.0);
                (self.economy.effect(&with).gain - gain, turn, cell, with)
            });
            let best = trials.max_by(|a, b| a.0.total_cmp(&b.0));
            let best = best.filter(|it| it.0 > (MISSING_DROPOFF - 1.0) * price);
            let Some((added, turn, cell, with)) = best else { break };
            (change, gain) = (with, gain + added);
            let text = format!("a dropoff here would gain {} beyond its price", thousands(added));
            examples.push(Example::new(turn, cell, None, added, text));
        }
        let distances = examples.len() as f32 * self.mean_haul();
        Measurement::new(Cause::MissingDropoff, gain, distances, examples)
    }

    /// How far from home the average halite was mined.
    pub(super) fn mean_haul(&self) -> f32 {
        let turns = self.player().ship_turns();
        let mined: Halite = turns.clone().map(|turn| turn.mined).sum();
        let hauled: f32 = turns.map(|turn| turn.mined as f32 * turn.home_distance as f32).sum();
        hauled / mined.max(1) as f32
    }

    /// The sites that would raise the fleet's rate most on `turn`.
    fn sites(&self, turn: u32, change: &Change) -> Vec<(u32, Cell)> {
        let map = self.economy.map_at(turn);
        let built = change.dropoffs.iter().map(|&(_, cell)| cell);
        let fleet = map.fleet(self.log.start.player(self.me).structures().chain(built));
        let rate = |&cell: &Cell| {
            let mut fleet = fleet.clone();
            map.add_structure(&mut fleet, cell);
            (map.rate(&fleet), cell)
        };
        let mut sites: Vec<_> = map.centres().iter().map(rate).collect();
        sites.sort_by(|a, b| b.0.total_cmp(&a.0));
        sites.iter().take(SITES).map(|&(_, cell)| (turn, cell)).collect()
    }
}
