//! How a fleet spent its turns, and which of them it wasted. No turn is wasted in two ways.

use std::collections::HashSet;

use saltern_game::{Cell, Constants, Halite, PlayerId, ShipId, Torus};

use super::{GameLog, ShipTurn};

/// A turn of mining is poor if it gains less than this share of the best alternative.
const POOR_STAY: f32 = 0.6;
/// Mining is hardly worth a ship's time below this share of a hold in a turn.
const LEAST_RATE: f32 = 0.006;
/// A cell was left too soon if another turn there would gain this multiple of the trip's rate.
const RICH_CELL: f32 = 1.1;
/// A ship that comes home with less than this share of its hold came early.
const LIGHT_LOAD: f32 = 0.7;
/// With less than this share, it is taken to have come by chance.
const LEAST_LOAD: f32 = 0.1;
/// A hold counts as full from this share.
const FULL_LOAD: f32 = 0.9;
/// A ship that stands with this share of a hold is taken to be on its way home.
const JAMMED_LOAD: f32 = 0.6;
/// A ship that stands this long is idle, unless it is in a jam.
const LONG_WAIT: usize = 12;

/// A way to waste a ship's turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Waste {
    Idle,
    Blocked,
    Blockaded,
    Backtrack,
    Detour,
    EarlyReturn,
    PoorCell,
    LeftRichCell,
    PassedRichCell,
}

/// A stretch of one ship's turns of which some were wasted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delay {
    pub waste: Waste,
    pub ship: ShipId,
    pub cell: Cell,
    pub turn: u32,
    pub duration: u32,
    /// The turns that a better ship would have saved.
    pub lost_turns: f32,
    /// The fuel that it would have saved.
    pub fuel: Halite,
    /// The load of an early return, or else the halite on the cell.
    pub halite: Halite,
}

/// The ship-turns of one player.
#[derive(Default)]
pub(crate) struct TimeUse {
    pub mining: u64,
    pub travelling: u64,
    pub blocked: u64,
    pub idle: u64,
    /// What each trip delivered.
    pub loads: Vec<Halite>,
    pub delays: Vec<Delay>,
    /// The long idle stays beside another ship: each one's index in `delays`, and its idle turns.
    crowded: Vec<(usize, u64)>,
}

/// A ship's turns from one delivery to the next, or to its end.
struct Trip<'a> {
    ship: ShipId,
    turns: &'a [ShipTurn],
    constants: &'a Constants,
    torus: Torus,
    /// The most cargo that it held.
    load: Halite,
    /// The index of its first turn with most of that load aboard, if it then had to get home.
    laden_from: usize,
    /// What it gained before that, and the turns from its first gain to then.
    gain: f32,
    filling_turns: f32,
}

impl TimeUse {
    pub fn of(log: &GameLog, player: PlayerId) -> Self {
        let mut time = Self::default();
        for ship in &log.players[player.index()].ships {
            let mut trips = ship.turns.split_inclusive(|turn| turn.delivered > 0).peekable();
            while let Some(turns) = trips.next() {
                let next = trips.peek().and_then(|next| next.iter().find(|turn| turn.gain > 0));
                time.add(&Trip::new(log, ship.id, turns), next.map(|turn| turn.cell));
            }
        }
        time.widen_jams(log.start.torus());
        time.blame_slow_miners(log.start.torus());
        time
    }

    /// A ship that waits behind one that stays too long on a poor cell loses its turns to that stay.
    fn blame_slow_miners(&mut self, torus: Torus) {
        let is_slow = |delay: &&Delay| {
            delay.waste == Waste::PoorCell && delay.duration as usize >= LONG_WAIT / 2
        };
        let slow = self.delays.iter().filter(is_slow);
        let taken: HashSet<(Cell, u32)> = slow
            .flat_map(|stay| (stay.turn..stay.turn + stay.duration).map(|turn| (stay.cell, turn)))
            .collect();
        for wait in self.delays.iter_mut().filter(|delay| delay.waste == Waste::Blocked) {
            let middle = wait.turn + wait.duration / 2;
            let is_behind =
                torus.neighbours(wait.cell).iter().any(|&cell| taken.contains(&(cell, middle)));
            if is_behind && (wait.duration as usize) < 2 * LONG_WAIT {
                wait.waste = Waste::PoorCell;
            }
        }
    }

    /// A ship that stands for long among others, next to a jam, is part of that jam.
    fn widen_jams(&mut self, torus: Torus) {
        let is_jam =
            |delay: &&Delay| delay.waste == Waste::Blocked && delay.duration as usize >= LONG_WAIT;
        let mut jams: Vec<Delay> = self.delays.iter().filter(is_jam).copied().collect();
        while let Some(jam) = jams.pop() {
            let delays = &self.delays;
            let joins = |&mut (index, _): &mut (usize, u64)| {
                let Delay { cell, turn, duration, .. } = delays[index];
                let together = (turn + duration)
                    .min(jam.turn + jam.duration)
                    .saturating_sub(turn.max(jam.turn));
                torus.distance(cell, jam.cell) <= 1 && 2 * together > duration
            };
            for (index, turns) in self.crowded.extract_if(.., joins).collect::<Vec<_>>() {
                self.delays[index].waste = Waste::Blocked;
                (self.idle, self.blocked) = (self.idle - turns, self.blocked + turns);
                jams.push(self.delays[index]);
            }
        }
    }

    /// `next` is where the ship first mined after the trip.
    fn add(&mut self, trip: &Trip<'_>, next: Option<Cell>) {
        self.loads.extend(trip.delivery());
        let (mut start, earlier) = (0, self.delays.len());
        for run in trip.turns.chunk_by(|a, b| a.moved() == b.moved()) {
            if run[0].moved() {
                self.travelling += run.len() as u64;
            } else {
                self.add_stay(trip, start, run);
            }
            start += run.len();
        }
        let (outward, homeward) = trip.turns.split_at(trip.laden_from);
        let legs = outward.split(|turn| turn.can_move && !trip.is_bare(turn.gain));
        self.delays.extend(legs.chain([homeward]).filter_map(|leg| trip.detour(leg)));
        let laden_turn = homeward.first().map_or(u32::MAX, |turn| turn.turn);
        let delays = self.delays[earlier..].iter().filter(|delay| delay.turn < laden_turn);
        let lost_turns = delays.map(|delay| delay.lost_turns).sum();
        self.delays.extend(trip.rich_cells_left(lost_turns).chain(trip.early_return(next)));
    }

    /// Adds the turns that a ship stayed on one cell, the first of which is `start` of its trip.
    fn add_stay(&mut self, trip: &Trip<'_>, start: usize, run: &[ShipTurn]) {
        let is_laden = start >= trip.laden_from || run.iter().any(|turn| trip.is_full(turn.cargo));
        let lost = |turn: &ShipTurn| trip.lost_by_staying(turn, start >= trip.laden_from);
        let poor: Vec<_> = run.iter().filter(|turn| lost(turn) > 0.0).collect();
        let empty = poor.iter().filter(|turn| trip.is_bare(turn.gain)).count();
        self.mining += (run.len() - empty) as u64;
        let Some(first) = poor.first() else { return };

        let most = |test: &dyn Fn(&ShipTurn) -> bool| {
            2 * poor.iter().filter(|turn| test(turn)).count() > poor.len()
        };
        let next = trip.turns.get(start + run.len()).map(|turn| turn.to);
        let is_barred = most(&|turn| trip.is_way_barred(turn, is_laden, next));
        let is_long = poor.len() >= LONG_WAIT && empty > 1;
        let is_jammed = is_long && trip.is_jammed(start, &poor);
        // A ship that spends most of a long stay mining its cell down is not waiting.
        let is_slow_miner = run.len() - empty >= LONG_WAIT / 2 && 2 * empty < poor.len();
        let waste = if is_laden && most(&|turn| turn.home_blocked) {
            Waste::Blockaded
        } else if is_slow_miner {
            Waste::PoorCell
        } else if is_long && !is_jammed {
            if most(&|turn| turn.occupied.contains(&true)) {
                self.crowded.push((self.delays.len(), empty as u64));
            }
            Waste::Idle
        } else if is_jammed || is_laden && empty > 0 || is_barred && (is_laden || empty > 0) {
            Waste::Blocked
        } else if empty > 1 || empty == poor.len() {
            Waste::Idle
        } else {
            Waste::PoorCell
        };
        *(if waste == Waste::Idle { &mut self.idle } else { &mut self.blocked }) += empty as u64;
        // Waiting for an enemy to pass is the price of not losing the ship.
        if waste != Waste::Blocked || is_jammed || !most(&|turn| turn.enemy_near) {
            let duration = poor[poor.len() - 1].turn + 1 - first.turn;
            let lost_turns = poor.iter().map(|turn| lost(turn)).sum();
            self.delays.push(Delay { duration, ..trip.delay(waste, first, lost_turns) });
        }
    }
}

impl<'a> Trip<'a> {
    fn new(log: &'a GameLog, ship: ShipId, turns: &'a [ShipTurn]) -> Self {
        let (constants, torus) = (log.start.constants(), log.start.torus());
        let load = turns.iter().map(|turn| turn.cargo).max().unwrap_or(0);
        let laden_from = turns.len();
        let mut trip =
            Self { ship, turns, constants, torus, load, laden_from, gain: 0.0, filling_turns: 0.0 };
        if trip.delivery().is_some() || trip.is_full(load) {
            let is_laden = |turn: &ShipTurn| turn.cargo as f32 >= FULL_LOAD * load as f32;
            trip.laden_from = turns.iter().position(is_laden).unwrap_or(laden_from);
        }
        let filling = &turns[..trip.laden_from];
        let first = filling.iter().position(|turn| turn.gain > 0).unwrap_or(0);
        trip.gain = filling.iter().map(|turn| turn.gain as f32).sum();
        trip.filling_turns = (filling.len() - first).max(1) as f32;
        trip
    }

    fn delivery(&self) -> Option<Halite> {
        self.turns.last().map(|turn| turn.delivered).filter(|&load| load > 0)
    }

    fn is_full(&self, cargo: Halite) -> bool {
        cargo as f32 >= FULL_LOAD * self.constants.max_energy as f32
    }

    fn is_bare(&self, gain: Halite) -> bool {
        gain * 1000 <= self.constants.max_energy
    }

    /// A turn of mining also lowers the price of leaving the cell.
    fn with_fuel_saved(&self, gain: Halite) -> f32 {
        gain as f32 * (1.0 + 1.0 / self.constants.move_cost_ratio as f32)
    }

    /// The share of a turn that was lost by staying.
    fn lost_by_staying(&self, turn: &ShipTurn, is_laden: bool) -> f32 {
        let fills_hold = turn.gain > 0 && turn.cargo + turn.gain >= self.constants.max_energy;
        if !turn.can_move || fills_hold {
            return 0.0;
        }
        let rate = if is_laden {
            turn.alternative.min(self.gain / self.filling_turns)
        } else {
            turn.alternative
        };
        let share = 1.0 - self.with_fuel_saved(turn.gain) / (POOR_STAY * rate).max(1.0);
        // On a map that is mined out there is nothing to lose.
        let prospects = turn.alternative / (LEAST_RATE * self.constants.max_energy.max(1) as f32);
        share.max(0.0) * prospects.clamp(0.01, 1.0)
    }

    /// Whether ships stood where this one wanted to go: home if it is laden, or else on `next`.
    fn is_way_barred(&self, turn: &ShipTurn, is_laden: bool, next: Option<Cell>) -> bool {
        let neighbours = self.torus.neighbours(turn.cell);
        let taken = |way: usize| turn.occupied[way];
        match neighbours.iter().position(|&cell| Some(cell) == next) {
            _ if is_laden => (0..4).any(|way| turn.homeward[way] && taken(way)),
            Some(way) => taken(way),
            None => (0..4).filter(|&way| taken(way)).count() >= 3,
        }
    }

    /// Whether a ship stood in this one's way for nearly all the `turns` of a stay that began at
    /// `start`: on its way home if it carries much, or else straight ahead.
    fn is_jammed(&self, start: usize, turns: &[&ShipTurn]) -> bool {
        let last_move = start.checked_sub(1).map(|index| &self.turns[index]);
        let is_wanted = |turn: &ShipTurn, way: usize| match turn.cargo as f32
            >= JAMMED_LOAD * self.constants.max_energy as f32
        {
            true => turn.homeward[way],
            false => last_move.is_none_or(|last| self.torus.neighbours(last.cell)[way] == last.to),
        };
        let is_barred =
            |turn: &&&ShipTurn| (0..4).any(|way| is_wanted(turn, way) && turn.occupied[way]);
        10 * turns.iter().filter(is_barred).count() >= 9 * turns.len()
    }

    /// Each step away from the end of a leg takes another to undo, unless it was to avoid an enemy.
    fn detour(&self, leg: &[ShipTurn]) -> Option<Delay> {
        let distance = |cell| leg.last().map_or(0, |last| self.torus.distance(cell, last.to));
        let is_away = |turn: &&ShipTurn| {
            distance(turn.to) > distance(turn.cell) && (!turn.enemy_near || turn.home_blocked)
        };
        let steps: Vec<_> = leg.iter().filter(is_away).collect();
        let (first, last) = (steps.first()?, steps.last()?);
        let is_blockaded = 2 * steps.iter().filter(|turn| turn.home_blocked).count() > steps.len();
        let undoes = |pair: &[ShipTurn]| pair[0].moved() && pair[1].to == pair[0].cell;
        let waste = if is_blockaded {
            Waste::Blockaded
        } else if 2 * leg.windows(2).filter(|pair| undoes(pair)).count() > steps.len() {
            Waste::Backtrack
        } else {
            Waste::Detour
        };
        Some(Delay {
            duration: last.turn + 2 - first.turn,
            fuel: 2 * steps.iter().map(|turn| turn.fuel).sum::<Halite>(),
            ..self.delay(waste, first, 2.0 * steps.len() as f32)
        })
    }

    /// The moves off cells that would have filled the hold much faster than the trip did, even
    /// without its `lost_turns`.
    fn rich_cells_left(&self, lost_turns: f32) -> impl Iterator<Item = Delay> {
        let filling_rate =
            self.gain / (self.filling_turns - lost_turns).max(self.filling_turns / 3.0);
        let pairs = self.turns[..self.laden_from].windows(2);
        pairs.filter(|pair| pair[1].moved() && !pair[1].enemy_near).filter_map(move |pair| {
            let (turn, had_mined) = (&pair[1], pair[0].gain > 0);
            let rate = RICH_CELL * filling_rate.max(turn.alternative / 2.0).max(1.0);
            let room = (self.load - turn.cargo).max(0);
            let (mined, _) = self.constants.mine(turn.halite, room, false);
            // A cell that is worth one more turn is usually worth a second.
            let saved = (2.0 * (self.with_fuel_saved(mined) / rate - 1.0)).min(3.0);
            let fuel = self.constants.move_cost(mined, turn.inspired);
            let waste = if had_mined { Waste::LeftRichCell } else { Waste::PassedRichCell };
            (saved > 0.0).then(|| Delay { fuel, ..self.delay(waste, turn, saved) })
        })
    }

    /// With fuller holds, the same halite takes fewer trips there and back.
    fn early_return(&self, next: Option<Cell>) -> Option<Delay> {
        let (hold, homeward) = (self.constants.max_energy as f32, &self.turns[self.laden_from..]);
        let turned = homeward.iter().find(|turn| turn.moved())?;
        let turns_left = self.constants.max_turns.saturating_sub(turned.turn);
        let is_last_trip = turns_left < turned.home_distance + 30;
        // A ship whose way to its next cell leads over home has not turned back.
        let (home, distance) = (homeward.last()?.to, |from, to| self.torus.distance(from, to));
        let is_passing = next.is_some_and(|next| {
            distance(turned.cell, home) + distance(home, next) == distance(turned.cell, next)
        });
        if is_last_trip
            || is_passing
            || (self.load as f32) < LEAST_LOAD * hold
            || turned.enemy_near
            || self.load as f32 >= LIGHT_LOAD * hold
        {
            return None;
        }
        let gains = self.turns.iter().map(|turn| (turn.gain as f32, turn.home_distance as f32));
        let gained: f32 = gains.clone().map(|(gain, _)| gain).sum();
        let distance = gains.map(|(gain, distance)| gain * distance).sum::<f32>() / gained.max(1.0);
        let unused = 1.0 - self.load as f32 / hold;
        let fuel: Halite = homeward.iter().map(|turn| turn.fuel).sum();
        Some(Delay {
            fuel: (2.0 * unused * fuel as f32) as Halite,
            halite: self.load,
            ..self.delay(Waste::EarlyReturn, turned, 2.0 * unused * distance)
        })
    }

    fn delay(&self, waste: Waste, at: &ShipTurn, lost_turns: f32) -> Delay {
        let &ShipTurn { cell, turn, halite, .. } = at;
        Delay { waste, ship: self.ship, cell, turn, duration: 1, lost_turns, fuel: 0, halite }
    }
}
