//! Step 7, first half: what each of a ship's five moves costs it on its way, in halite.

use saltern_game::{Cell, Direction, Ship};

use super::{
    context::zip,
    scoring::{Earnings, Scorer},
    ways_home::WaysHome,
};
use crate::parameters::forms::{ByPhase, ByPlayers};

parameters! {
    pub(super) struct Parameters {
        /// The turns that waiting costs a miner on its way. It stops where mining pays for them.
        outward_wait_turns: ByPhase, 0.0..=2.5;
        /// The turns that a step in the wrong direction costs a miner.
        detour_turns: ByPlayers, 0.5..=5.0;
        /// The weight of the rich cells on a miner's way.
        rich_path_weight: ByPhase, 0.0..=2.0;
        /// The turns charged for a ship in a miner's way.
        traffic_turns: ByPlayers, 0.0..=1.5;
        /// The preference for the longer axis, in turns.
        long_axis: ByPlayers, 0.0..=1.0;
        /// The most turns of detour that a ship makes to unload where the mining is better.
        home_choice: ByPlayers, 0.0..=20.0;
        /// What a turn is worth to a returning ship, as a multiple of the usual earnings.
        homeward_turn_weight: ByPhase, 0.3..=4.0;
        /// The share by which that grows while the ship is held up.
        homeward_delay_weight: ByPlayers, 0.0..=0.6;
        /// The delay after which a returning ship minds collisions less and less. A turn that brings
        /// it no nearer adds 2, and any other takes 1 off.
        blockade_delays: ByPlayers, 1.0..=255.0;
        /// The weight of fuel on the way home.
        homeward_fuel: ByPlayers, 0.0..=3.0;
        /// The turns charged for a ship on the way home.
        homeward_traffic: ByPlayers, 0.0..=1.5;
        /// The weight of a bad collision on the way home.
        homeward_danger_weight: ByPhase, 0.0..=0.3;
        /// What a turn is worth to a recalled ship with none to spare, as a share of its cargo.
        recall_turn_weight: ByPlayers, 0.05..=2.0;
    }
}

/// How many steps ahead a miner compares its ways.
const DEPTH: usize = 5;
/// The share of a hold that the ways home are searched for.
const RETURNING_CARGO: f32 = 0.9;
/// With fewer turns left, a ship unloads at the nearest home, whatever the mining there.
const LAST_TRIP_TURNS: u32 = 60;
/// A step off the way home costs at most this many turns.
const WORST_DETOUR: f32 = 4.0;
/// The weight of a cell's own cost when a miner steps aside onto it.
const ASIDE_WEIGHT: f32 = 0.3;
/// The turns charged for standing on a home, in the way of others.
const BLOCKING_TURNS: f32 = 3.0;

/// Brings `ways` up to date for every home but the `closed` one.
pub(super) fn update_ways_home(
    p: &Parameters,
    scorer: &Scorer,
    earnings: &Earnings,
    closed: Option<Cell>,
    ways: &mut WaysHome,
) {
    let (turn, state, factors) = (scorer.turn, scorer.turn.view.state, scorer.turn.factors);
    let (burned_share, cargo) =
        (p.homeward_fuel * factors.move_cost_fraction, RETURNING_CARGO * factors.hold);
    let turns_per_halite = 1.0 / (earnings.turn_value + 0.005 * factors.hold);
    let mut turns = zip(&turn.halite, &scorer.cells.forecasts.combat.danger, |halite, danger| {
        let lost_halite =
            burned_share * halite - p.homeward_danger_weight * danger.at(cargo).min(0.0);
        1.0 + turns_per_halite * lost_halite
    });
    state.ships().for_each(|ship| turns[ship.cell] += p.homeward_traffic);
    // Entering a home costs more the slower the trips from it are.
    let open = earnings.homes.iter().filter(|home| Some(home.0) != closed);
    let best = earnings.homes.iter().map(|home| home.1).fold(f32::INFINITY, f32::min);
    let most_extra = if state.turns_left() > LAST_TRIP_TURNS { p.home_choice } else { 0.0 };
    for &(home, turns_per_halite) in open.clone() {
        for entrance in state.torus().neighbours(home) {
            turns[entrance] += most_extra * (1.0 - best / turns_per_halite);
        }
    }
    ways.update(open.map(|home| home.0).collect(), &turns);
}

/// The costs for a ship that follows `ways`, values a turn at `turn_value` halite,
/// and would mine `own_yield` by staying.
pub(super) fn homeward(
    ways: &WaysHome,
    cells: &[Cell; 5],
    turn_value: f32,
    own_yield: f32,
) -> [f32; 5] {
    let turns = cells.map(|cell| ways.turns(cell));
    let least = turns[..4].iter().copied().fold(f32::INFINITY, f32::min);
    // The present cell's danger is in its cost, but waiting loses just the one turn.
    let mut costs = turns.map(|turns| turn_value * (turns - least).min(WORST_DETOUR));
    costs[Direction::Still as usize] = turn_value - own_yield;
    costs
}

/// The costs for a ship that heads for `target`, where it could earn `rate` halite a turn.
pub(super) fn outward(
    p: &Parameters,
    scorer: &Scorer,
    ship: &Ship,
    target: Cell,
    rate: f32,
) -> [f32; 5] {
    let (turn, view, torus) = (scorer.turn, scorer.turn.view, scorer.turn.view.state.torus());
    // The halite that passing through a cell costs.
    let passing = |cell: Cell| {
        let surplus = (scorer.next_yield(cell) - rate).max(0.0);
        let traffic = if view.state.ship_at(cell).is_some() { p.traffic_turns * rate } else { 0.0 };
        turn.factors.move_cost_fraction * turn.halite[cell] - p.rich_path_weight * surplus + traffic
    };
    let own_yield = scorer.own_yield(ship);
    let detour = |way| rate * p.detour_turns + ASIDE_WEIGHT * passing(torus.step(ship.cell, way));
    let mut costs = Direction::ALL.map(detour);
    if target == ship.cell {
        costs = costs.map(|cost| (cost + own_yield - rate).max(0.1));
        costs[Direction::Still as usize] = 0.0;
        return costs;
    }
    let (dx, dy) = torus.offset(ship.cell, target);
    let (across, down) = (dx.unsigned_abs() as usize, dy.unsigned_abs() as usize);
    // The cheapest way on from each cell of the rectangle between the two, as far as DEPTH.
    let mut onward = [[f32::INFINITY; DEPTH + 2]; DEPTH + 2];
    for x in (0..=across.min(DEPTH)).rev() {
        for y in (0..=down.min(DEPTH - x)).rev() {
            let cell = torus.shift(ship.cell, dx.signum() * x as i32, dy.signum() * y as i32);
            onward[x][y] = match (x, y) {
                end if end == (across, down) => 0.0,
                _ if x + y == DEPTH => passing(cell),
                _ => passing(cell) + onward[x + 1][y].min(onward[x][y + 1]),
            };
        }
    }
    // Taking the longer axis first leaves more shortest ways to choose from later.
    let bias = p.long_axis * rate * (across as f32 - down as f32) / (across + down) as f32;
    let (horizontal, vertical) = (onward[1][0] - bias, onward[0][1] + bias);
    let least = horizontal.min(vertical);
    let ways = [
        (if dx > 0 { Direction::East } else { Direction::West }, horizontal),
        (if dy > 0 { Direction::South } else { Direction::North }, vertical),
    ];
    for (way, cost) in ways.into_iter().filter(|(_, cost)| cost.is_finite()) {
        costs[way as usize] = (cost - least).min(costs[way as usize]);
    }
    costs[Direction::Still as usize] = match view.is_home(ship.cell) {
        true => BLOCKING_TURNS * rate,
        false => p.outward_wait_turns * rate - own_yield,
    };
    costs
}
