//! Step 5, second half: the turns that one ship would need to fill its hold at a cell and come home.

use std::sync::Arc;

use saltern_game::{Cell, Ship, State};
use saltern_tactics::Shortlist;

use super::{
    cells::CellValues,
    context::{Factors, TurnContext, greater, lesser},
    dropoffs::Homes,
};
use crate::parameters::forms::{ByPhase, ByPlayers};

parameters! {
    pub(super) struct Parameters {
        /// The share of the weight of today's inspiration and enemies that is kept with each turn.
        trust_decay: ByPlayers, 0.5..=1.0;
        /// The turns charged for each step from a cell to home.
        home_weight: ByPhase, 0.0..=3.0;
        /// The turns charged for each step to a cell.
        step_weight: ByPhase, 0.0..=3.0;
        /// The weight of the way to a cell in its rate of mining.
        travel_weight: ByPhase, 0.1..=1.6;
        /// The length of that way is raised to this power.
        travel_power: ByPlayers, 0.5..=1.3;
        /// The weight of the cell that a ship is on.
        own_cell_weight: ByPhase, 0.5..=2.0;
        /// The weight of the fuel for leaving a cell.
        exit_fuel: ByPlayers, 0.0..=2.0;
        /// The share of a hold that is expected to come from a cell's surroundings.
        area_weight: ByPhase, 0.0..=0.9;
        /// The share by which each competing ship slows the mining of the surroundings.
        crowding: ByPhase, 0.0..=1.0;
        /// What a ship can still fill, as a multiple of the usual earnings in the time left.
        last_trip: ByPlayers, 0.3..=4.0;
        /// The weight of a bad collision in the choice of a cell.
        cell_danger_weight: ByPhase, 0.0..=0.3;
        /// Within this distance a ship judges every cell.
        sight: ByPlayers<u32>, 1..=32;
        /// Within this distance it judges the best cell of each 4 × 4 block.
        horizon: ByPlayers<u32>, 1..=256;
    }
}

/// Between its searches, a ship judges the cells within this distance.
const NEARBY: u32 = 2;
/// The most turns that a ship is expected to mine one cell.
const LONGEST_STAY: i32 = 12;
/// The turns that every trip is charged, however short.
const OVERHEAD: f32 = 7.0;
/// The turns between two updates of the visits, whose parameters change slowly.
const VISITS_EVERY: u32 = 16;
/// How far the estimate of a turn's value moves towards the latest one.
const TURN_VALUE_GAIN: f32 = 0.2;

/// The best stay on a cell at a certain distance.
#[derive(Clone, Copy, Debug)]
struct Visit {
    /// The turns that the way and the stay count for.
    turns: f32,
    /// The share of the cell that the stay mines.
    mined_share: f32,
    turns_per_share: f32,
    /// The weight of today's inspiration and enemies during the stay.
    trust: f32,
}

/// A visit for each distance on the map.
fn visits(p: &Parameters, state: &State) -> Arc<[Visit]> {
    let kept_share = 1.0 - Factors::of(state).mining_fraction;
    let visit = |distance: usize| {
        let travel = p.travel_weight * libm::powf(distance as f32, p.travel_power);
        let stays = (1..=LONGEST_STAY).scan(1.0, |left, turns| {
            *left *= kept_share;
            Some((turns as f32, 1.0 - *left))
        });
        let rate = |(turns, share): &(f32, f32)| share / (travel + turns);
        let (stay, mined_share) =
            stays.max_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap_or_default();
        let trust = libm::powf(p.trust_decay, distance as f32 + 0.5 * (stay - 1.0));
        let turns = travel + stay;
        Visit { turns, mined_share, turns_per_share: turns / mined_share, trust }
    };
    (0..=(state.torus().width() + state.torus().height()) / 2).map(visit).collect()
}

#[derive(Clone)]
pub(super) struct ScoringModel {
    visits: Arc<[Visit]>,
    turn_value: f32,
}

/// What trips earn, as measured in this turn.
pub(super) struct Earnings {
    /// Each home, the planned one too, with the turns per halite of a trip from it.
    pub homes: Vec<(Cell, f32)>,
    /// The halite per turn that a ship earns, hauling included.
    pub turn_value: f32,
}

impl ScoringModel {
    pub fn new(p: &Parameters, state: &State) -> Self {
        Self { visits: visits(p, state), turn_value: Factors::of(state).usual_turn_value() }
    }

    /// The latest [`Earnings::turn_value`].
    pub fn turn_value(&self) -> f32 {
        self.turn_value
    }

    /// Cells from which a ship could not be home `spare_turns` before the end are left out.
    pub fn scorer<'a>(
        &mut self,
        turn: &'a TurnContext,
        p: &'a Parameters,
        cells: &'a CellValues,
        spare_turns: u32,
    ) -> Scorer<'a> {
        let state = turn.view.state;
        if state.turn().is_multiple_of(VISITS_EVERY) {
            self.visits = visits(p, state);
        }
        let most_steps = state.turns_left() as f32 - 1.0 - spare_turns as f32;
        let (visits, turn_value) = (self.visits.clone(), self.turn_value);
        let scorer =
            Scorer { turn, p, cells, visits, turn_value, most_steps, far_cells: Vec::new() };
        Scorer {
            far_cells: cells.block_maxima.iter().map(|&maximum| scorer.far_cell(maximum)).collect(),
            ..scorer
        }
    }

    /// Scores an imaginary empty ship on each home.
    pub fn measure_earnings(&mut self, scorer: &Scorer, homes: &Homes) -> Earnings {
        let turns_per_halite = |home| {
            let (miner, mut least) = (scorer.miner(home, 0.0, None), f32::INFINITY);
            scorer.each(miner, &[], |_, turns| {
                least = least.min(turns);
                least
            });
            if least.is_finite() { least.max(1.0) / miner.room } else { 1.0 / self.turn_value }
        };
        let homes = scorer.turn.view.player().structures().chain(homes.planned);
        let homes: Vec<_> = homes.map(|home| (home, turns_per_halite(home))).collect();
        let mean = homes.iter().map(|home| 1.0 / home.1).sum::<f32>() / homes.len() as f32;
        self.turn_value += TURN_VALUE_GAIN * (mean.max(1.0) - self.turn_value);
        Earnings { homes, turn_value: self.turn_value }
    }
}

/// A real or imagined ship in search of a cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Miner {
    pub cell: Cell,
    cargo: f32,
    /// The halite that it can still take, given its hold and the time left.
    pub room: f32,
    /// The halite that a step burns where it is.
    fuel: f32,
    /// Where it was heading, and so where it adds to the crowd itself.
    last_target: Option<Cell>,
}

/// What a cell offers one ship.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// The turns until the ship is home and full.
    pub turns: f32,
    /// The turns for each unit of halite while it fills.
    pub turns_per_halite: f32,
}

pub(super) struct Scorer<'a> {
    pub turn: &'a TurnContext<'a>,
    pub p: &'a Parameters,
    pub cells: &'a CellValues<'a>,
    visits: Arc<[Visit]>,
    /// The halite per turn that a ship earned until now.
    turn_value: f32,
    /// The longest way to a cell and on to home that there is time for.
    most_steps: f32,
    far_cells: Vec<FarCell>,
}

/// The best cell of a block, with a lower bound of its [`Estimate::turns`] in parts. The bound
/// rules out most such cells for a fraction of an estimate's work.
struct FarCell {
    cell: Cell,
    home_turns: f32,
    /// Times [`Visit::turns_per_share`], the cell's own part of the turns per halite.
    per_halite: f32,
    /// The surroundings' part.
    around: f32,
}

impl Scorer<'_> {
    pub fn miner(&self, cell: Cell, cargo: f32, last_target: Option<Cell>) -> Miner {
        let turns =
            (self.turn.view.state.turns_left() as f32 - self.cells.home_steps[cell]).max(1.0);
        let room = (self.turn.factors.hold - cargo).min(self.p.last_trip * self.turn_value * turns);
        Miner { cell, cargo, room: room.max(1.0), fuel: self.cells.fuel[cell], last_target }
    }

    /// Offers the promising cells, scored by the halite per turn of the whole trip. If any
    /// are `remembered`, only those and the cells nearby are judged.
    pub fn offer(&self, miner: Miner, remembered: &[(Cell, f32)], shortlist: &mut Shortlist) {
        let (halite, spent_turns) = (miner.cargo + miner.room, self.spent_turns(miner));
        self.each(miner, remembered, |cell, turns| {
            if halite > shortlist.floor() * (turns + spent_turns) {
                shortlist.offer(cell, halite / (turns + spent_turns));
            }
            halite / shortlist.floor() - spent_turns
        });
    }

    /// Blends a score from [`Self::offer`] with the turns that its trip took when played out.
    pub fn blend(&self, miner: Miner, score: f32, trip_turns: f32, weight: f32) -> f32 {
        let halite = miner.cargo + miner.room;
        halite / ((1.0 - weight) * halite / score + weight * (trip_turns + self.spent_turns(miner)))
    }

    /// The turns of the trip so far, and enough more to keep every total positive.
    fn spent_turns(&self, miner: Miner) -> f32 {
        miner.cargo / self.turn_value + self.cells.site_pull * self.p.home_weight + OVERHEAD
    }

    /// Shows `visit` each cell that `miner` considers, with its [`Estimate::turns`]. `visit` answers
    /// with the turns above which it wants no more cells.
    #[inline]
    fn each(
        &self,
        miner: Miner,
        remembered: &[(Cell, f32)],
        mut visit: impl FnMut(Cell, f32) -> f32,
    ) {
        let (p, torus) = (self.p, self.turn.view.state.torus());
        let mut consider = |cell: Cell, distance: u32, most_turns: f32| {
            let has_time = distance as f32 + self.cells.home_steps[cell] <= self.most_steps;
            if has_time {
                visit(cell, self.estimate(miner, cell, distance).turns)
            } else {
                most_turns
            }
        };
        let sight = if remembered.is_empty() { p.sight } else { p.sight.min(NEARBY) };
        let near = self.turn.rings.within(miner.cell, sight);
        let mut most_turns =
            near.fold(f32::INFINITY, |most, (cell, steps)| consider(cell, steps, most));
        for &(cell, _) in remembered {
            let distance = torus.distance(miner.cell, cell);
            if distance > sight {
                most_turns = consider(cell, distance, most_turns);
            }
        }
        for far in self.far_cells.iter().take_while(|_| remembered.is_empty()) {
            let distance = torus.distance(miner.cell, far.cell);
            let on_cell = far.per_halite * self.visits[distance as usize].turns_per_share;
            let least_turns = far.home_turns
                + p.step_weight * distance as f32
                + miner.room * (on_cell + far.around);
            if least_turns <= most_turns && distance > p.sight && distance <= p.horizon {
                most_turns = consider(far.cell, distance, most_turns);
            }
        }
    }

    /// Bounds each term of [`Self::estimate`] for any ship that has `cell` out of sight.
    fn far_cell(&self, cell: Cell) -> FarCell {
        let (p, cells, factors) = (self.p, self.cells, self.turn.factors);
        let (at, combat) = (cells.halite.torus().index(cell), &cells.forecasts.combat);
        let trust = self.trust(p.sight as usize + 1);
        let worth = cells.worth(at, 0.0).max(cells.worth(at, trust));
        let mined = (worth + (1.0 - p.exit_fuel) * factors.move_cost_fraction) * cells.halite[cell];
        let loot = combat.loot[cell].at(0.0).max(combat.loot[cell].at(factors.hold)).max(0.0);
        let most_halite =
            mined.max(0.1) + (combat.p.hunting * loot * trust + 0.1) / factors.mining_fraction;
        let least_crowd = cells.crowd[cell] - cells.crowd[cell].clamp(0.0, 1.0);
        FarCell {
            cell,
            home_turns: p.home_weight * cells.home_steps[cell],
            per_halite: (1.0 - p.area_weight) / most_halite,
            around: p.area_weight * cells.turns_per_halite[cell] * (1.0 + p.crowding * least_crowd),
        }
    }

    #[inline(always)]
    pub fn estimate(&self, miner: Miner, cell: Cell, distance: u32) -> Estimate {
        let (p, cells, combat) = (self.p, self.cells, &self.cells.forecasts.combat);
        let (visit, steps) = (self.visits[distance as usize], distance as f32);
        // Indexing each grid by `cell` would work this out again for each.
        let at = cells.halite.torus().index(cell);
        let move_cost_fraction = self.turn.factors.move_cost_fraction;
        // Mining also saves fuel. The cost of leaving the present cell is the same in every plan.
        let gained_share = visit.mined_share * (cells.worth(at, visit.trust) + move_cost_fraction);
        let mined_halite = if distance == 0 {
            p.own_cell_weight * gained_share * self.turn.halite[cell]
        } else {
            let fuel = (steps - 1.0) * lesser(cells.fuel.values()[at], miner.fuel);
            (gained_share - p.exit_fuel * move_cost_fraction) * cells.halite.values()[at] - fuel
        };
        let [loot, danger] =
            [combat.loot.values()[at].at(miner.cargo), combat.danger.values()[at].at(miner.cargo)];
        let halite = mined_halite + combat.p.hunting * greater(loot, 0.0) * visit.trust;
        // Both are turns per halite.
        let on_cell = greater(visit.turns / greater(halite, 0.1), (steps + 1.0) / miner.room);
        let around = self.turns_per_halite_around(miner, cell);
        let turns_per_halite = on_cell + p.area_weight * (around - on_cell);
        let risk_turns =
            -(p.cell_danger_weight * visit.trust * lesser(danger, 0.0)) / self.turn_value;
        let travel_turns = p.home_weight * cells.home_steps.values()[at] + p.step_weight * steps;
        Estimate {
            turns: travel_turns + miner.room * turns_per_halite + risk_turns,
            turns_per_halite,
        }
    }

    /// The turns that a unit of halite takes around `cell`, among the other ships there.
    #[inline(always)]
    pub fn turns_per_halite_around(&self, miner: Miner, cell: Cell) -> f32 {
        let (cells, torus) = (self.cells, self.cells.halite.torus());
        let own = miner
            .last_target
            .map_or(0.0, |target| cells.crowd_filter.weight(torus.distance(target, cell)));
        let others = cells.crowd.values()[torus.index(cell)] - own;
        cells.turns_per_halite.values()[torus.index(cell)] * (1.0 + self.p.crowding * others)
    }

    /// The weight of today's inspiration after a way of this many turns.
    pub fn trust(&self, turns: usize) -> f32 {
        self.visits.get(turns).map_or(0.0, |visit| visit.trust)
    }

    /// The turns that mining on would add to going home now.
    pub fn delay(&self, miner: Miner, estimate: Estimate) -> f32 {
        estimate.turns - self.p.home_weight * self.cells.home_steps[miner.cell]
    }

    /// The halite that a turn of mining on `cell` would be worth next turn.
    pub fn next_yield(&self, cell: Cell) -> f32 {
        self.turn.factors.mining_fraction * self.cells.halite[cell] * self.cells.worth_now[cell]
    }

    /// The halite that `ship` gains by mining where it is, the fuel saved included.
    pub fn own_yield(&self, ship: &Ship) -> f32 {
        let (state, room) = (self.turn.view.state, self.turn.view.room(ship));
        let (mined, gained) =
            state.constants().mine(state.halite()[ship.cell], room, ship.inspired);
        (mined as f32 * self.cells.worth_now[ship.cell]).min(gained.max(room) as f32)
            + self.turn.factors.move_cost_fraction * mined as f32
    }
}
