//! Halite that the fleet could have brought in: wasted turns, fuel and inspiration.

use saltern_game::Halite;

use super::{
    Reviewer,
    cause::Cause,
    finding::{Example, Measurement},
    opportunities::Missed,
    text::thousands,
};
use crate::log::{Delay, ShipLog, ShipTurn, TimeUse, Waste};

/// Each way to waste turns, and the share of all ship-turns that a strong bot may lose in that way too.
const WASTES: [(Waste, Cause, f32); 9] = [
    (Waste::Idle, Cause::Idle, 0.01),
    (Waste::Blocked, Cause::Blocked, 0.015),
    (Waste::Blockaded, Cause::Blockaded, 0.0),
    (Waste::Backtrack, Cause::Backtrack, 0.03),
    (Waste::Detour, Cause::Detour, 0.03),
    (Waste::EarlyReturn, Cause::EarlyReturn, 0.01),
    (Waste::PoorCell, Cause::PoorCell, 0.02),
    (Waste::LeftRichCell, Cause::LeftRichCell, 0.02),
    (Waste::PassedRichCell, Cause::PassedRichCell, 0.07),
];
/// A fleet that loses this share of its turns in one way shows little of what it could do.
const CRIPPLING: f32 = 0.45;
/// Strong bots burn up to this share of what they mine.
const USUAL_FUEL: f32 = 0.33;
/// Leaving cells sooner burns more fuel: for each turn saved, this share of a usual turn's mining.
const HASTE: f32 = 0.4;
/// Bots that seek inspiration miss about this share of what they mine.
const USUAL_MISSED_BONUS: f32 = 0.08;
/// The share of saved fuel that is a net gain, since it fills a hold that must be
/// carried home.
const NET_SHARE: f32 = 0.7;

impl Reviewer<'_> {
    pub(super) fn wasted_turns(&self, time: &TimeUse) -> impl Iterator<Item = Measurement> {
        let all = self.player().ship_turns().count() as f32;
        let clear = self.player().ship_turns().filter(|turn| !turn.enemy_near).count() as f32;
        let mining_rate = self.total(|turn| turn.mined) / all.max(1.0);
        WASTES.into_iter().map(move |(waste, cause, usual)| {
            let delays = time.delays.iter().filter(|delay| delay.waste == waste);
            let lost: f32 = delays.clone().map(|delay| delay.lost_turns).sum();
            // Moves and waits are judged only away from enemies, and taken to be as good near them.
            let judged = match waste {
                Waste::Blocked | Waste::Backtrack | Waste::Detour | Waste::LeftRichCell => {
                    (clear / all).max(0.5)
                }
                _ => 1.0,
            };
            let excess = unusual_share(lost, usual * all) / judged;
            let fuel_per_turn = if waste == Waste::PoorCell { HASTE * mining_rate } else { 0.0 };
            let mut change = self.economy.no_change();
            for &Delay { turn, duration, lost_turns, fuel, .. } in delays.clone() {
                let per_turn = excess * lost_turns / duration as f32;
                self.economy.spread(&mut change.saved_turns, turn, turn + duration - 1, per_turn);
                change.cash[self.economy.period_of(turn)] +=
                    excess * (NET_SHARE * fuel as f32 - fuel_per_turn * lost_turns);
            }
            let loads = delays.clone().map(|delay| delay.halite as f32).sum();
            let amount = if waste == Waste::EarlyReturn { loads } else { lost };
            let examples = delays.map(|delay| self.delay_example(delay)).collect();
            let mut cost = self.economy.effect(&change).lead();
            if lost > CRIPPLING * all {
                change.becomes_sound = true;
                cost = cost.max(self.economy.effect(&change).lead());
            }
            Measurement::new(cause, cost, amount, examples)
        })
    }

    fn delay_example(&self, delay: &Delay) -> Example {
        let &Delay { waste, ship, cell, turn, duration, lost_turns, fuel, halite } = delay;
        let deed = match waste {
            Waste::Idle => format!("stands for {duration} turns, and gains next to nothing"),
            Waste::Blocked => format!("is held up for {duration} turns"),
            Waste::Blockaded => format!("is kept from home for {duration} turns"),
            Waste::Backtrack | Waste::Detour => {
                format!("makes {lost_turns} needless moves in {duration} turns")
            }
            Waste::EarlyReturn => format!("turns home with {halite}"),
            Waste::PoorCell => format!("stays {duration} turns on a cell of {halite} and less"),
            Waste::PassedRichCell => format!("sails over a cell of {halite} with room in its hold"),
            Waste::LeftRichCell => format!("leaves a cell of {halite} with room in its hold"),
        };
        let cost = lost_turns * self.economy.turn_value(turn + duration / 2) + fuel as f32;
        Example::new(turn, cell, Some(ship), cost, format!("ship {ship} {deed}"))
    }

    /// The fuel beyond the usual share that no wasted turn explains.
    pub(super) fn fuel(&self, time: &TimeUse) -> Measurement {
        let (fuel, mined) =
            (self.total(|turn| turn.fuel).max(1.0), self.total(|turn| turn.mined).max(1.0));
        let explained: f32 = time.delays.iter().map(|delay| delay.fuel as f32).sum();
        let excess = (fuel - explained - USUAL_FUEL * mined).max(0.0);
        let example = |ship: &ShipLog| {
            let turn =
                ship.turns.iter().max_by_key(|turn| turn.fuel).filter(|turn| turn.fuel > 0)?;
            let ShipTurn { fuel, halite, .. } = *turn;
            let text = format!("ship {} burns {fuel} to leave a cell of {halite}", ship.id);
            Some(Example::new(turn.turn, turn.cell, Some(ship.id), fuel as f32, text))
        };
        let examples = self.player().ships.iter().filter_map(example).collect();
        let cost = self.worth_of_income(NET_SHARE * excess, |turn| turn.fuel);
        Measurement::new(Cause::Fuel, cost, 100.0 * fuel / mined, examples)
    }

    /// It counts only choices: the `passed` inspired cells, and those that a ship leaves with no
    /// enemy near. A stronger opponent gets more of the bonus in any case.
    pub(super) fn missed_inspiration(&self, passed: &[Missed]) -> Measurement {
        let constants = self.log.start.constants();
        let mut examples: Vec<_> = passed.iter().map(Missed::inspiration_example).collect();
        for ship in &self.player().ships {
            let is_free = |turn: &&ShipTurn| {
                let has_time = turn.turn + turn.home_distance + 20 < constants.max_turns;
                !turn.enemy_near && has_time && 10 * turn.cargo < 7 * constants.max_energy
            };
            for turn in
                ship.turns.iter().filter(|turn| turn.inspired && turn.moved()).filter(is_free)
            {
                let gain =
                    constants.mine(turn.halite, constants.max_energy - turn.cargo, true).1 as f32;
                // The cell that it goes to may be inspired too.
                let loss = gain - 2.0 * turn.alternative;
                if loss > 0.0 {
                    let text = format!(
                        "ship {} is inspired, and leaves a cell that would give it {}",
                        ship.id,
                        thousands(gain)
                    );
                    examples.push(Example::new(turn.turn, turn.cell, Some(ship.id), loss, text));
                }
            }
        }
        let missed: f32 = examples.iter().map(|example| example.cost as f32).sum();
        let excess =
            missed * unusual_share(missed, USUAL_MISSED_BONUS * self.total(|turn| turn.mined));
        let cost = self.worth_of_income(excess, |turn| turn.gain - turn.mined + turn.mined / 10);
        Measurement::new(Cause::MissedInspiration, cost, missed, examples)
    }

    /// What `amount` more income is worth, if it comes in as the turns have `weight`.
    fn worth_of_income(&self, amount: f32, weight: fn(&ShipTurn) -> Halite) -> f32 {
        let share = amount / self.total(weight).max(1.0);
        let mut change = self.economy.no_change();
        for turn in self.player().ship_turns() {
            change.cash[self.economy.period_of(turn.turn)] += share * weight(turn) as f32;
        }
        self.economy.effect(&change).lead()
    }

    fn total(&self, part: fn(&ShipTurn) -> Halite) -> f32 {
        self.player().ship_turns().map(|turn| part(turn) as f32).sum()
    }
}

/// The share of a `loss` that is charged, where strong bots may lose the `usual` amount. Most lose
/// less, so the allowance shrinks as the loss exceeds it.
fn unusual_share(loss: f32, usual: f32) -> f32 {
    (1.0 - (usual / loss.max(1.0)).powi(2)).max(0.0)
}
