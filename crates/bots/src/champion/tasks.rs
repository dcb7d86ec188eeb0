//! Step 6: what each ship is to do: mine a certain cell, return, or end the game.

use saltern_game::{Cell, Ship, Torus};
use saltern_tactics::{Shortlist, Targets};

use super::{
    context::TurnContext,
    dropoffs::Homes,
    endgame,
    role::Role,
    scoring::{Earnings, Miner, Scorer},
    trips::{self, Claims, Trip},
};
use crate::{
    intent::{Intent, intent_of},
    parameters::forms::{ByPhase, ByPlayers},
};

parameters! {
    pub(super) struct Parameters {
        /// The cells for which each ship competes.
        choices: ByPlayers<usize>, 1..=64;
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

#[derive(Clone)]
pub(super) struct TaskPlanner {
    /// One for each ship, by id.
    intents: Vec<Intent<Role>>,
    claims: Claims,
    candidates: Shortlist,
    targets: Targets,
}

impl TaskPlanner {
    pub fn new(p: &Parameters, torus: Torus) -> Self {
        let (candidates, targets) = (Shortlist::new(p.choices), Targets::new(torus, p.choices));
        Self { intents: Vec::new(), claims: Claims::new(torus), candidates, targets }
    }

    pub fn intents(&self) -> &[Intent<Role>] {
        &self.intents
    }

    /// The cells that our miners are heading for.
    pub fn targets(&self) -> impl Iterator<Item = Cell> {
        self.intents.iter().filter(|intent| intent.role.is_mining()).map(|intent| intent.target)
    }

    pub fn assign(
        &mut self,
        p: &Parameters,
        trips: &trips::Parameters,
        scorer: &Scorer,
        homes: &Homes,
        earnings: &Earnings,
    ) -> &[Intent<Role>] {
        let (turn, view) = (scorer.turn, scorer.turn.view);
        let before = std::mem::take(&mut self.intents);
        let spare_turns = endgame::spare_turns(view, homes.built, p.queues);
        let (mut miners, mut played) =
            (Vec::new(), Vec::with_capacity(view.ships().len() * p.choices));
        self.targets.clear();
        for (ship, spare) in view.ships().iter().zip(spare_turns) {
            let last = intent_of(&before, ship);
            let forced = forced_role(turn, p, homes, ship, last, spare);
            if forced.is_none() {
                let last_target = last.filter(|it| it.role.is_mining()).map(|it| it.target);
                let miner = scorer.miner(ship.cell, ship.cargo as f32, last_target);
                let first = played.len();
                self.offer_cells(trips, scorer, ship, miner, &mut played);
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
            chosen_trips
                .extend(trip.filter(|_| intent.role.is_mining()).map(|it| (intent.ship.id, it)));
        }
        self.claims.replace(chosen_trips);
        &self.intents
    }

    /// Enters a ship into the matching with its best cells by estimate, rescored by their trips,
    /// which it adds to `played`.
    fn offer_cells(
        &mut self,
        p: &trips::Parameters,
        scorer: &Scorer,
        ship: &Ship,
        miner: Miner,
        played: &mut Vec<Trip>,
    ) {
        self.targets.add(|shortlist| {
            if p.stops == 0 {
                return scorer.offer(miner, shortlist);
            }
            self.candidates.clear();
            scorer.offer(miner, &mut self.candidates);
            for &(cell, score) in self.candidates.best() {
                let trip = self.claims.trip(p, scorer, ship.id, miner, cell);
                shortlist.offer(cell, scorer.blend(miner, score, trip.turns, p.trip_weight));
                played.push(trip);
            }
        });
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
    match last.map(|it| (it.role, it.ship.cell)) {
        Some((Role::Returning { delays }, from)) => {
            let nearer = homes.with_planned.distance(ship.cell) < homes.with_planned.distance(from);
            let delays = if nearer { delays.saturating_sub(1) } else { delays.saturating_add(2) };
            Some(Role::Returning { delays })
        }
        _ => (ship.cargo as f32 >= p.full_cargo * turn.factors.hold)
            .then_some(Role::Returning { delays: 0 }),
    }
}

/// Mining on at `cell` must beat leaving that room to the next trip, if there is time for one.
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
