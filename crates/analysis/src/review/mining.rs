//! Halite that the fleet could have brought in: wasted turns, fuel and inspiration.

use saltern_game::{Halite, PlayerId};

use super::{
    Reviewer,
    cause::Cause,
    finding::{Example, Measurement},
    text::thousands,
};
use crate::log::{Delay, ShipLog, ShipTurn, TimeUse, Waste};

/// Each way to waste turns, and the share of all ship-turns that a strong bot may lose in that way too.
/// That is not charged. Most lose less, so the allowance shrinks as the waste exceeds it.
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
/// Strong bots burn up to this share of what they mine.
const USUAL_FUEL: f32 = 0.33;
/// Leaving cells sooner burns more fuel: for each turn saved, this share of a usual turn's mining.
const HASTE: f32 = 0.6;
/// Equal bots differ by about this share of their bonus.
const LUCKY_BONUS: f32 = 0.08;
/// Seeking inspiration gives the enemy at most this share of what is mined as a further bonus.
const MUTUAL_BONUS: f32 = 0.05;
/// The share of saved fuel that is a net gain, since it fills a hold that must be
/// carried home.
const NET_SHARE: f32 = 0.7;

impl Reviewer<'_> {
    pub(super) fn wasted_turns(&self, time: &TimeUse) -> impl Iterator<Item = Measurement> {
        let all = self.player().ship_turns().count() as f32;
        let clear = self.player().ship_turns().filter(|turn| !turn.enemy_near).count() as f32;
        let mining_rate = self.total(self.me, |turn| turn.mined) / all.max(1.0);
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
            let usual_part = usual * all / lost.max(1.0);
            let excess = (1.0 - usual_part * usual_part).max(0.0) / judged;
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
            Measurement::new(cause, self.economy.effect(&change).gain, amount, examples)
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
        let total = |part: fn(&ShipTurn) -> Halite| self.total(self.me, part);
        let (fuel, mined) = (total(|turn| turn.fuel).max(1.0), total(|turn| turn.mined).max(1.0));
        let explained: f32 = time.delays.iter().map(|delay| delay.fuel as f32).sum();
        let excess = (fuel - explained - USUAL_FUEL * mined).max(0.0);
        let example = |ship: &ShipLog| {
            let turn = ship.turns.iter().max_by_key(|turn| turn.fuel).filter(|it| it.fuel > 0)?;
            let ShipTurn { fuel, halite, .. } = *turn;
            let text = format!("ship {} burns {fuel} to leave a cell of {halite}", ship.id);
            Some(Example::new(turn.turn, turn.cell, Some(ship.id), fuel as f32, text))
        };
        let examples = self.player().ships.iter().filter_map(example).collect();
        let cost = self.worth_of_income(NET_SHARE * excess, |turn| turn.fuel);
        Measurement::new(Cause::Fuel, cost, 100.0 * fuel / mined, examples)
    }

    /// The bonus must be short both in all and for each halite mined, or else a smaller or a larger
    /// fleet would be blamed for it.
    pub(super) fn missed_inspiration(&self) -> Option<Measurement> {
        let rivals = self.log.start.player_ids().filter(|&id| id != self.me);
        let count = Some(rivals.clone().count() as f32).filter(|&count| count > 0.0)?;
        let theirs = |part| rivals.clone().map(|id| self.total(id, part)).sum::<f32>() / count;
        let bonus: fn(&ShipTurn) -> Halite = |turn| (turn.gain - turn.mined).max(0);
        let mined: fn(&ShipTurn) -> Halite = |turn| turn.mined;
        let (own_bonus, own_mined) = (self.total(self.me, bonus), self.total(self.me, mined));
        let at_their_rate = own_mined * theirs(bonus) / theirs(mined).max(1.0);
        let gap = theirs(bonus) - own_bonus;
        let shortfall = (at_their_rate - own_bonus).clamp(gap.min(0.0), gap.max(0.0));

        // Ships that go where they are inspired inspire the enemy too, so closing a gap that is
        // more than luck takes up to twice as much.
        let most_mutual = shortfall.clamp(0.0, MUTUAL_BONUS * own_mined);
        let shortfall = shortfall + (gap - LUCKY_BONUS * theirs(bonus)).clamp(0.0, most_mutual);

        let example = |ship: &ShipLog| {
            let left = ship.turns.iter().filter(|turn| turn.inspired && turn.moved());
            let constants = self.log.start.constants();
            let missed = |turn: &ShipTurn| {
                let room = (constants.max_energy - turn.cargo).max(0);
                constants.mine(turn.halite, room, true).1
            };
            let turn = left.max_by_key(|turn| missed(turn))?;
            let text = format!(
                "ship {} is inspired, and leaves a cell that would give it {}",
                ship.id,
                thousands(missed(turn) as f32)
            );
            Some(Example::new(turn.turn, turn.cell, Some(ship.id), missed(turn) as f32, text))
        };
        let examples = self.player().ships.iter().filter_map(example).collect();
        let cost = self.worth_of_income(shortfall, |it| it.gain - it.mined + it.mined / 10);
        Some(Measurement::new(Cause::MissedInspiration, cost, gap, examples))
    }

    /// What `amount` more income is worth, if it comes in as the turns have `weight`.
    fn worth_of_income(&self, amount: f32, weight: fn(&ShipTurn) -> Halite) -> f32 {
        let share = amount / self.total(self.me, weight).max(1.0);
        let mut change = self.economy.no_change();
        for turn in self.player().ship_turns() {
            change.cash[self.economy.period_of(turn.turn)] += share * weight(turn) as f32;
        }
        self.economy.effect(&change).gain
    }

    fn total(&self, player: PlayerId, part: fn(&ShipTurn) -> Halite) -> f32 {
        self.log.players[player.index()].ship_turns().map(|turn| part(turn) as f32).sum()
    }
}
