//! Step 6: what each ship is to do: mine a certain cell, return, or end the game.

use std::ops::Range;

use saltern_game::{Cell, Ship, ShipId, Torus};
use saltern_tactics::{Shortlist, Targets};

use super::{
    context::{TurnContext, greater},
    dropoffs::Homes,
    endgame,
    role::Role,
    scoring::{Earnings, Miner, Scorer},
    trips::{self, Claims, Trip},
};
use crate::{
    intent::{Intent, intent_of},
    parameters::forms::{ByPhase, ByPlayers},
    view::PlayerView,
};

parameters! {
    pub(super) struct Parameters {
        /// The cells for which each ship competes.
        choices: ByPlayers<usize>, 1..=64;
        /// A ship searches all that it sees once in this many turns. In between, it judges the cells
        /// that it last competed for, and those within two steps.
        search_period: u32, 1..=16;
        /// With this share of its hold full, a ship returns.
        full_cargo: ByPhase, 0.75..=1.0;
        /// With less than this share, it never returns early.
        least_cargo: ByPhase, 0.0..=1.0;
        /// A ship returns once filling up takes this many times as long as on a fresh trip.
        patience: ByPhase, 0.5..=3.0;
        /// The turns to spare with which a ship is recalled.
        recall_margin: ByPlayers<u32>, 0..=12;
        /// Whether the recall allows for the queue at each entrance.
        queues: ByPlayers<bool>;
    }
}

/// A ship does not return early with fewer turns than this left after it.
const SHORTEST_TRIP: u32 = 20;

/// The cells for which each ship competed in one turn, with their scores.
#[derive(Clone, Default)]
struct Offers {
    cells: Vec<(Cell, f32)>,
    /// Each ship's part of `cells`, by id.
    ships: Vec<(ShipId, Range<usize>)>,
}

impl Offers {
    fn of(&self, ship: ShipId) -> &[(Cell, f32)] {
        let found = self.ships.binary_search_by_key(&ship, |entry| entry.0);
        found.map_or(&[], |index| &self.cells[self.ships[index].1.clone()])
    }
}

#[derive(Clone)]
pub(super) struct TaskPlanner {
    /// One for each ship, by id.
    intents: Vec<Intent<Role>>,
    before: Vec<Intent<Role>>,
    offers: Offers,
    claims: Claims,
    candidates: Shortlist,
    targets: Targets,
}

impl TaskPlanner {
    pub fn new(p: &Parameters, torus: Torus) -> Self {
        let (candidates, targets) = (Shortlist::new(p.choices), Targets::new(torus, p.choices));
        Self {
            intents: Vec::new(),
            before: Vec::new(),
            offers: Offers::default(),
            claims: Claims::new(torus),
            candidates,
            targets,
        }
    }

    pub fn intents(&self) -> &[Intent<Role>] {
        &self.intents
    }

    /// The cells that our miners are heading for.
    pub fn targets(&self) -> impl Iterator<Item = Cell> {
        self.intents.iter().filter(|intent| intent.role.is_mining()).map(|intent| intent.target)
    }

    /// Where `ship` was a turn ago.
    pub fn came_from(&self, ship: &Ship) -> Cell {
        intent_of(&self.before, ship).map_or(ship.cell, |intent| intent.ship.cell)
    }

    /// From 1 if another ship is mining `cell`, and less the later another plans to arrive there.
    pub fn claimed_soon(&self, ship: ShipId, cell: Cell) -> f32 {
        1.0 / (1.0 + 0.3 * self.claims.arrival_of_other(ship, cell))
    }

    /// For each move, how good the best cell is to which it leads, the target aside. It is 1 for
    /// one that scores as the target does, and 0 for one that scores a tenth less or for none.
    pub fn alternatives(&self, view: PlayerView, intent: &Intent<Role>) -> [f32; 5] {
        let (offers, mut best) = (self.offers.of(intent.ship.id), [0.0_f32; 5]);
        let Some(&(_, chosen)) = offers.iter().find(|offer| offer.0 == intent.target) else {
            return best;
        };
        for &(cell, score) in offers.iter().filter(|offer| offer.0 != intent.target) {
            let (dx, dy) = view.state.torus().offset(intent.ship.cell, cell);
            let (leads, worth) =
                ([dy < 0, dy > 0, dx > 0, dx < 0, dx == 0 && dy == 0], 10.0 * score / chosen - 9.0);
            for (best, leads) in best.iter_mut().zip(leads) {
                *best = greater(*best, if leads { worth } else { 0.0 });
            }
        }
        best
    }

    pub fn assign(
        &mut self,
        p: &Parameters,
        trips: &trips::Parameters,
        scorer: &Scorer,
        homes: &Homes,
        earnings: &Earnings,
    ) {
        let (turn, view) = (scorer.turn, scorer.turn.view);
        self.before = std::mem::take(&mut self.intents);
        let offered = std::mem::take(&mut self.offers);
        let spare_turns = endgame::spare_turns(view, homes.built, p.queues);
        let (mut miners, mut played) =
            (Vec::new(), Vec::with_capacity(view.ships().len() * p.choices));
        self.targets.clear();
        for (ship, spare) in view.ships().iter().zip(spare_turns) {
            let last = intent_of(&self.before, ship);
            let forced = forced_role(turn, p, homes, ship, last, spare);
            if forced.is_none() {
                let last_target =
                    last.filter(|before| before.role.is_mining()).map(|before| before.target);
                let miner = scorer.miner(ship.cell, ship.cargo as f32, last_target);
                let first = played.len();
                // Ships take turns to search. Their places stagger them, since ids have gaps.
                let phase = view.state.turn() + self.intents.len() as u32;
                let searches = phase.is_multiple_of(p.search_period);
                let remembered = if searches { &[] } else { offered.of(ship.id) };
                self.offer_cells(trips, scorer, ship, miner, remembered, &mut played);
                miners.push((self.intents.len(), miner, first..played.len()));
            }
            // A miner keeps this role only if no cell is found for it.
            let role = forced.unwrap_or(Role::Recalled { spare });
            let target = homes.with_planned.site(ship.cell);
            self.intents.push(Intent { ship: *ship, role, target });
        }
        let mut chosen_trips = Vec::new();
        for ((index, miner, own), chosen) in miners.into_iter().zip(self.targets.chosen()) {
            let (intent, Some((cell, _))) = (&mut self.intents[index], chosen) else { continue };
            mine_or_return(p, scorer, earnings, intent, miner, cell);
            let trip = played[own].iter().find(|trip| trip.begins_at(cell));
            chosen_trips.extend(
                trip.filter(|_| intent.role.is_mining()).map(|trip| (intent.ship.id, trip)),
            );
        }
        self.claims.replace(chosen_trips);
    }

    /// Enters a ship into the matching with its best cells by estimate, rescored by their trips,
    /// which it adds to `played`.
    fn offer_cells(
        &mut self,
        p: &trips::Parameters,
        scorer: &Scorer,
        ship: &Ship,
        miner: Miner,
        remembered: &[(Cell, f32)],
        played: &mut Vec<Trip>,
    ) {
        self.candidates.clear();
        scorer.offer(miner, remembered, &mut self.candidates);
        let first = self.offers.cells.len();
        for &(cell, mut score) in self.candidates.best() {
            if p.stops > 0 {
                let trip = self.claims.trip(p, scorer, ship.id, miner, cell);
                score = scorer.blend(miner, score, trip.turns, p.trip_weight);
                played.push(trip);
            }
            self.offers.cells.push((cell, score));
        }
        self.offers.ships.push((ship.id, first..self.offers.cells.len()));
        let offers = &self.offers.cells[first..];
        self.targets.add(|list| offers.iter().for_each(|&(cell, score)| list.offer(cell, score)));
    }
}

/// The role of a ship that is not free to mine.
fn forced_role(
    turn: &TurnContext,
    p: &Parameters,
    homes: &Homes,
    ship: &Ship,
    last: Option<&Intent<Role>>,
    spare: i32,
) -> Option<Role> {
    if turn.view.is_home(ship.cell) {
        return None;
    }
    if spare <= p.recall_margin as i32 {
        return Some(Role::Recalled { spare });
    }
    match last.map(|before| (before.role, before.ship.cell)) {
        Some((Role::Returning { delays }, from)) => {
            let nearer = homes.with_planned.distance(ship.cell) < homes.with_planned.distance(from);
            let delays = if nearer { delays.saturating_sub(1) } else { delays.saturating_add(2) };
            Some(Role::Returning { delays })
        }
        _ => (ship.cargo as f32 >= p.full_cargo * turn.factors.hold)
            .then_some(Role::Returning { delays: 0 }),
    }
}

/// A ship returns early if another trip would fill its remaining room faster than `cell` does.
fn mine_or_return(
    p: &Parameters,
    scorer: &Scorer,
    earnings: &Earnings,
    Intent { ship, role, target }: &mut Intent<Role>,
    miner: Miner,
    cell: Cell,
) {
    let (view, hold) = (scorer.turn.view, scorer.turn.factors.hold);
    let estimate = scorer.estimate(miner, cell, view.distance(ship.cell, cell));
    let home = earnings.homes.iter().find(|home| home.0 == *target);
    let fresh_turns_per_halite = home.map_or(0.0, |home| home.1);
    let is_slow = scorer.delay(miner, estimate) > p.patience * fresh_turns_per_halite * miner.room;
    let has_time = view.state.turns_left() > view.distance(ship.cell, *target) + SHORTEST_TRIP;
    if is_slow && has_time && ship.cargo as f32 > p.least_cargo * hold {
        *role = Role::Returning { delays: 0 };
    } else {
        (*role, *target) = (Role::Mining { rate: 1.0 / estimate.turns_per_halite }, cell);
    }
}
