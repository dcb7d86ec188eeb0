//! What a change to one player's game would have been worth.
//!
//! The game is played again in the coarse model of [`Regions`]. Each fleet's effort in each period
//! is fitted so that, unchanged, the model mines what the fleet mined. So a change counts with its
//! consequences: more mining leaves less on the map for later, and early money buys ships, the
//! opponents' too.

use saltern_game::PlayerId;
use saltern_models::value::{Fleet, Regions};

use crate::log::{GameLog, PlayerLog};

/// A game is cut into about this many periods.
const PERIODS: u32 = 33;
/// Saving for a dropoff takes up to this many.
const SAVING_PERIODS: usize = 4;
/// The turns at the end in which even a sound fleet is mostly on its way home.
const RECALL_TURNS: f32 = 20.0;
/// A period's own skill counts as much as the whole game's once it has this many ships.
const SHIPS_FOR_SKILL: f32 = 1.0;
/// The skill of a fleet of which nothing is known, and the share of its mining that it banks.
const USUAL_SKILL: f32 = 1.0;
const USUAL_PAYOUT: f32 = 0.8;

/// What one player did in one period.
#[derive(Clone, Default)]
struct Period {
    ship_turns: f32,
    mined: f32,
    /// What its holds gained, less fuel.
    income: f32,
    /// The ship-turns with which the model mines as much.
    effort: f32,
    least_bank: f32,
    /// Its ships that enemies sank.
    sunk: f32,
}

/// A change to the reviewed player's game. The lists are by period.
#[derive(Clone)]
pub(super) struct Change {
    /// Turns of its ships that are put to use, and were not.
    pub saved_turns: Vec<f32>,
    /// Turns of ships that it did not have, or with a minus sign, that it had.
    pub ship_turns: Vec<f32>,
    pub cash: Vec<f32>,
    /// Before this period it buys ships with whatever it left in the bank.
    pub buys_until: usize,
    /// Whether the fleet's own figures are taken to be spoiled by the fault. The turns that it gains
    /// are then as good as a usual fleet's, and new ships repay for half the game.
    pub becomes_sound: bool,
}

/// What a [`Change`] leads to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effect {
    /// What the player gains.
    pub gain: f32,
    /// What its opponents gain, on average.
    pub rivals_gain: f32,
    /// The ships that it buys in addition.
    pub ships_bought: f32,
}

impl Effect {
    /// What the player gains on its average opponent.
    pub fn lead(self) -> f32 {
        self.gain - self.rivals_gain
    }
}

/// A game in the coarse model, from one player's side.
pub(super) struct Economy<'a> {
    log: &'a GameLog,
    me: usize,
    period_turns: u32,
    /// By seat, and then by period.
    periods: Vec<Vec<Period>>,
    /// The map at the start.
    map: Regions,
    /// By seat, the last turn on which it would have bought a ship if it had had the money.
    buying_until: Vec<u32>,
    /// The effect of one more ship during each period alone.
    ship_effects: Vec<Effect>,
}

impl<'a> Economy<'a> {
    pub fn new(log: &'a GameLog, me: PlayerId) -> Self {
        let period_turns = log.turns.div_ceil(PERIODS).max(1);
        let count = log.turns.div_ceil(period_turns).max(1) as usize;
        let mut economy = Self {
            log,
            me: me.index(),
            period_turns,
            periods: vec![vec![Period::default(); count]; log.players.len()],
            map: Regions::new(&log.start),
            buying_until: log.players.iter().map(|player| buying_until(log, player)).collect(),
            ship_effects: vec![Effect::default(); count],
        };
        economy.add_up_periods();
        economy.fit_efforts();
        let one_more_ship = |period: usize| {
            let mut change = economy.no_change();
            change.ship_turns[period] = period_turns as f32;
            economy.effect(&change)
        };
        economy.ship_effects = (0..count).map(one_more_ship).collect();
        economy
    }

    pub fn period_count(&self) -> usize {
        self.periods[0].len()
    }

    pub fn period_of(&self, turn: u32) -> usize {
        ((turn.saturating_sub(1) / self.period_turns) as usize).min(self.period_count() - 1)
    }

    pub fn first_turn(&self, period: usize) -> u32 {
        period as u32 * self.period_turns + 1
    }

    pub fn no_change(&self) -> Change {
        let zeros = vec![0.0; self.period_count()];
        Change {
            saved_turns: zeros.clone(),
            ship_turns: zeros.clone(),
            cash: zeros,
            buys_until: 0,
            becomes_sound: false,
        }
    }

    /// Adds `per_turn` to `amounts` for each turn from `first` to `last`.
    pub fn spread(&self, amounts: &mut [f32], first: u32, last: u32, per_turn: f32) {
        let last = last.min(self.log.turns);
        let periods = amounts.iter_mut().enumerate().take(self.period_of(last) + 1);
        for (period, amount) in periods.skip(self.period_of(first)) {
            let end = self.first_turn(period + 1).min(last + 1);
            *amount += per_turn * end.saturating_sub(self.first_turn(period).max(first)) as f32;
        }
    }

    /// Gives the player `count` more ships after `turn`.
    pub fn add_ships(&self, change: &mut Change, turn: u32, count: f32) {
        let turns = change.ship_turns.iter_mut().zip(self.life(turn, true));
        turns.for_each(|(turns, life)| *turns += count * life);
    }

    /// The effect of one more ship after `turn`.
    pub fn ship_value(&self, turn: u32) -> Effect {
        self.value_of(&self.life(turn, true))
    }

    pub fn value_if_never_sunk(&self, turn: u32) -> Effect {
        self.value_of(&self.life(turn, false))
    }

    /// By period, the turns that a ship works after `turn`. It `sinks` as often as the others do.
    fn life(&self, turn: u32, sinks: bool) -> Vec<f32> {
        let (mut turns, mut afloat) = (vec![0.0; self.period_count()], 1.0);
        self.spread(&mut turns, turn + 1, self.log.turns, 1.0);
        for (period, turns) in
            turns.iter_mut().enumerate().filter(|(_, turns)| sinks && **turns > 0.0)
        {
            *turns *= afloat;
            afloat *= self.survival(period);
        }
        turns
    }

    /// The share of the player's ships that no enemy sinks in `period`. A fleet that is hunted for
    /// being small would not lose more by growing, so the losses are shared among the largest fleet.
    fn survival(&self, period: usize) -> f32 {
        let sunk = self.periods[self.me][period].sunk;
        let ship_turns =
            self.periods.iter().map(|periods| periods[period].ship_turns).fold(0.0, f32::max);
        1.0 - sunk / (sunk + ship_turns / self.period_turns as f32 + 1.0)
    }

    fn value_of(&self, life: &[f32]) -> Effect {
        let sum = |part: fn(&Effect) -> f32| {
            let effects =
                self.ship_effects.iter().zip(life).map(|(effect, turns)| turns * part(effect));
            effects.sum::<f32>() / self.period_turns as f32
        };
        Effect {
            gain: sum(|effect| effect.gain),
            rivals_gain: sum(|effect| effect.rivals_gain),
            ships_bought: 0.0,
        }
    }

    /// What one more turn of one ship adds to the lead at about `turn`.
    pub fn turn_value(&self, turn: u32) -> f32 {
        self.ship_effects[self.period_of(turn)].lead().max(0.0) / self.period_turns as f32
    }

    /// The money that the player held from `period` on, for longer than saving for a dropoff takes.
    pub fn spare_cash(&self, period: usize) -> f32 {
        self.periods[self.me][period..]
            .iter()
            .take(SAVING_PERIODS)
            .map(|period| period.least_bank)
            .fold(f32::MAX, f32::min)
    }

    /// Plays the game with `change`.
    pub fn effect(&self, change: &Change) -> Effect {
        let (mut map, mut incomes) = (self.map.clone(), vec![0.0; self.periods.len()]);
        let mut fleets = self.first_fleets();
        let (skills, payouts) = (self.skills(change), self.payouts());
        let least_payout = if change.becomes_sound { USUAL_PAYOUT } else { 0.0 };
        let (mut cash, mut bought, mut afloat) = (0.0, 0.0, 0.0);
        let mut rival_ships = vec![0.0; self.periods.len()];
        for (period, skill) in skills.into_iter().enumerate() {
            self.begin_period(period, &mut map, &mut fleets);
            cash += change.cash[period];
            let ships = self.purchases(period, cash, change);
            (cash, bought) = (cash - ships * self.log.ship_price(), bought + ships);
            // Ships are bought throughout a period, so they work for half of it.
            let new_turns = (afloat + ships / 2.0) * self.period_turns as f32;
            afloat = (afloat + ships) * self.survival(period);
            let turns = change.saved_turns[period] + change.ship_turns[period] + new_turns;
            fleets[self.me].ship_turns = (fleets[self.me].ship_turns + turns * skill).max(0.0);
            for (seat, ships) in
                rival_ships.iter_mut().enumerate().filter(|&(seat, _)| seat != self.me)
            {
                fleets[seat].ship_turns *= self.respond(seat, period, incomes[seat], ships);
            }
            for (seat, mined) in map.mine(&fleets).into_iter().enumerate() {
                let Period { mined: before, income, .. } = self.periods[seat][period];
                // A period with little mining says little about the share that is banked.
                let payout = (income + 100.0 * payouts[seat]) / (before + 100.0);
                incomes[seat] += (mined - before) * payout.max(0.0);
                cash +=
                    if seat == self.me { (mined - before) * payout.max(least_payout) } else { 0.0 };
            }
        }
        let rivals = incomes.iter().sum::<f32>() - incomes[self.me];
        let rivals_gain = rivals / (incomes.len() - 1).max(1) as f32;
        Effect { gain: cash, rivals_gain, ships_bought: bought }
    }

    /// An opponent that spent all it had buys more or fewer ships with a change in its `income`.
    /// Returns its fleet as a multiple of the real one.
    fn respond(&self, seat: usize, period: usize, income: f32, ships: &mut f32) -> f32 {
        let (price, real) = (self.log.ship_price().max(1.0), &self.periods[seat][period]);
        if self.was_short(seat, period) {
            *ships = income / price;
        }
        (1.0 + *ships * self.period_turns as f32 / real.ship_turns.max(1.0)).clamp(0.5, 2.0)
    }

    /// Whether a player that was still buying ships lacked the money for one in `period`.
    fn was_short(&self, seat: usize, period: usize) -> bool {
        self.first_turn(period) <= self.buying_until[seat]
            && self.periods[seat][period].least_bank < self.log.ship_price().max(1.0)
    }

    /// The ships that `cash`, the difference that a change has made so far, buys or costs.
    fn purchases(&self, period: usize, cash: f32, change: &Change) -> f32 {
        let (price, turn) = (self.log.ship_price().max(1.0), self.first_turn(period));
        if period < change.buys_until {
            return ((cash + self.spare_cash(period)) / price).clamp(0.0, self.period_turns as f32);
        }
        let was_short = self.was_short(self.me, period);
        let repays = || {
            change.becomes_sound && 2 * turn < self.log.turns
                || self.ship_value(turn + self.period_turns / 2).gain > price
        };
        if was_short && repays() { (cash / price).min(self.period_turns as f32) } else { 0.0 }
    }

    /// For each period, the effort that a turn of one of the player's ships is worth.
    fn skills(&self, change: &Change) -> Vec<f32> {
        let periods = &self.periods[self.me];
        let used = periods.iter().zip(&change.saved_turns);
        let used: Vec<f32> =
            used.map(|(period, saved)| (period.ship_turns - saved).max(0.0)).collect();
        let weight = SHIPS_FOR_SKILL * self.period_turns as f32;
        let effort: f32 = periods.iter().map(|period| period.effort).sum();
        let overall = (effort + weight * USUAL_SKILL) / (used.iter().sum::<f32>() + weight);
        let skill = |(index, (period, used)): (usize, (&Period, &f32))| {
            let turns_left = self.log.turns.saturating_sub(self.first_turn(index + 1));
            let working = (turns_left as f32 / RECALL_TURNS).min(1.0);
            let own = (period.effort + weight * overall * working) / (used + weight);
            if change.becomes_sound { USUAL_SKILL * working } else { own }
        };
        periods.iter().zip(&used).enumerate().map(skill).collect()
    }

    /// By seat, the income from each halite mined.
    fn payouts(&self) -> Vec<f32> {
        let payout = |periods: &Vec<Period>| {
            let sum = |part: fn(&Period) -> f32| periods.iter().map(part).sum::<f32>();
            (sum(|period| period.income) + 1000.0 * USUAL_PAYOUT)
                / (sum(|period| period.mined) + 1000.0)
        };
        self.periods.iter().map(payout).collect()
    }

    fn first_fleets(&self) -> Vec<Fleet> {
        self.log.start.players().iter().map(|player| self.map.fleet(player.structures())).collect()
    }

    /// Adds the period's spills and dropoffs, and gives each fleet its effort.
    fn begin_period(&self, period: usize, map: &mut Regions, fleets: &mut [Fleet]) {
        let collisions = &self.log.collisions;
        let first = collisions.partition_point(|wreck| self.period_of(wreck.turn) < period);
        let wrecks =
            collisions[first..].iter().take_while(|wreck| self.period_of(wreck.turn) == period);
        wrecks
            .filter(|wreck| wreck.host.is_none())
            .for_each(|wreck| map.spill(wreck.cell, wreck.cargo() as f32));
        for ((fleet, player), periods) in
            fleets.iter_mut().zip(&self.log.players).zip(&self.periods)
        {
            let built =
                player.dropoffs.iter().filter(|dropoff| self.period_of(dropoff.turn) == period);
            built.for_each(|dropoff| map.add_structure(fleet, dropoff.cell));
            fleet.ship_turns = periods[period].effort;
        }
    }

    fn add_up_periods(&mut self) {
        for (seat, player) in self.log.players.iter().enumerate() {
            for turn in player.ship_turns() {
                let index = self.period_of(turn.turn);
                let period = &mut self.periods[seat][index];
                period.ship_turns += 1.0;
                period.mined += turn.mined as f32;
                period.income += (turn.gain - turn.fuel) as f32;
            }
            let id = PlayerId(seat as u8);
            for collision in
                self.log.collisions.iter().filter(|wreck| wreck.ships_of(id).count() == 1)
            {
                let index = self.period_of(collision.turn);
                self.periods[seat][index].sunk += 1.0;
            }
            let after_turns = player.banks[1..].chunks(self.period_turns as usize);
            for (period, banks) in self.periods[seat].iter_mut().zip(after_turns) {
                period.least_bank = banks.iter().copied().min().unwrap_or(0) as f32;
                period.effort = period.ship_turns;
            }
        }
    }

    /// Scales each effort until the model mines what was mined. What it then mines is kept, so that
    /// no change has exactly no effect.
    fn fit_efforts(&mut self) {
        let (mut map, mut fleets) = (self.map.clone(), self.first_fleets());
        for index in 0..self.period_count() {
            self.begin_period(index, &mut map, &mut fleets);
            for _ in 0..6 {
                let mined = map.clone().mine(&fleets);
                for ((fleet, periods), mined) in fleets.iter_mut().zip(&self.periods).zip(mined) {
                    let effort = fleet.ship_turns * periods[index].mined / mined.max(1e-3);
                    fleet.ship_turns = effort.min(4.0 * periods[index].ship_turns);
                }
            }
            for ((fleet, periods), mined) in
                fleets.iter().zip(&mut self.periods).zip(map.mine(&fleets))
            {
                let period = &mut periods[index];
                period.income *= mined / period.mined.max(1.0);
                (period.effort, period.mined) = (fleet.ship_turns, mined);
            }
        }
    }
}

/// A player has stopped buying once it can pay for a ship after its last, and does not.
fn buying_until(log: &GameLog, player: &PlayerLog) -> u32 {
    let price = log.start.constants().new_entity_energy_cost;
    let last = player.spawns.last().map_or(0, |&(turn, _)| turn);
    last + player.banks.iter().skip(last as usize).take_while(|&&bank| bank < price).count() as u32
}
