//! Ships that should not have been bought, or should have been.

use super::{
    Reviewer,
    cause::Cause,
    economy::{Change, Effect},
    finding::{Example, Measurement},
    text::thousands,
};

// The best fleet lies in a broad optimum, and the model is coarse. So a purchase is called wrong,
// or missing, only when it misses its price by these factors.
const LATE_SHIP: f32 = 0.7;
const MISSING_SHIP: f32 = 1.5;

impl Reviewer<'_> {
    /// Ships are taken away newest first, since each makes the others worth more. A ship also repays
    /// by what it takes from the opponents.
    pub(super) fn late_ships(&self) -> Measurement {
        let (mut change, mut effect) = (self.economy.no_change(), Effect::default());
        let (mut examples, mut added) = (Vec::new(), 0.0);
        let (price, shipyard) = (self.log.ship_price(), self.log.start.player(self.me).shipyard);
        // An early ship that does not repay shows another fault, such as a jam.
        let spawns = self.player().spawns.iter().rev();
        for &(turn, ship) in spawns.take_while(|(turn, _)| 3 * turn > self.log.turns) {
            let value = self.economy.value_if_never_sunk(turn);
            let life = self.player().ships.iter().find(|log| log.id == ship);
            let last = life.and_then(|life| life.turns.last());
            let Some(last) = last.filter(|_| value.lead() < LATE_SHIP * price) else { continue };
            let mut without = change.clone();
            self.economy.spread(&mut without.ship_turns, turn + 1, last.turn, -1.0);
            without.cash[self.economy.period_of(turn)] += price;
            let after = self.economy.effect(&without);
            if after.lead() - effect.lead() < (1.0 - LATE_SHIP) * price {
                break;
            }
            let saved = after.lead() - effect.lead();
            (change, effect, added) = (without, after, added + price - saved);
            let (left, gain) = (self.log.turns - turn, thousands(price - saved));
            let text = format!("ship {ship} is bought with {left} turns left, and adds {gain}");
            examples.push(Example::new(turn, shipyard, Some(ship), saved, text));
        }
        Measurement::new(Cause::LateShips, effect.lead(), added, examples)
    }

    pub(super) fn too_few_ships(&self) -> Option<Measurement> {
        let (economy, price) = (&self.economy, self.log.ship_price());
        let first =
            (0..economy.period_count()).find(|&period| economy.spare_cash(period) >= price)?;
        let effects = (first + 1..economy.period_count())
            .step_by(2)
            .map(|buys_until| economy.effect(&Change { buys_until, ..economy.no_change() }));
        // The model knows no queues, so it overrates a larger fleet by about this margin.
        let margin = |effect: &Effect| (MISSING_SHIP - 1.0) * price * effect.ships_bought;
        let surplus = |effect: &Effect| effect.gain - margin(effect);
        let best = effects.max_by(|a, b| surplus(a).total_cmp(&surplus(b)));
        let best = best.filter(|best| surplus(best) > 0.0)?;
        let turn = economy.first_turn(first);
        let (bank, value) = (self.player().banks[turn as usize - 1], economy.ship_value(turn).gain);
        let text = format!(
            "the bank holds {}, and one more ship would add {}",
            thousands(bank as f32),
            thousands(value)
        );
        let shipyard = self.log.start.player(self.me).shipyard;
        let examples = vec![Example::new(turn, shipyard, None, value - price, text)];
        let measurement =
            Measurement::new(Cause::TooFewShips, best.lead() - margin(&best), 0.0, examples);
        Some(Measurement { count: best.ships_bought, ..measurement })
    }
}
