//! Ranked moves: each ship takes the best cell that is left, and a ship left with none makes
//! earlier ones give way.

use std::collections::VecDeque;

use saltern_game::{Cell, Command, Direction, Grid, Ship};

use super::{Status, TurnInputs};
use crate::{
    intent::Intent,
    steering::{self, Threats},
};

/// A blocker keeps off an enemy structure when an enemy is this near, since a wreck there is theirs.
const CLOSE_TO_UNLOADING: u32 = 2;

/// The moves of `intents`, and a spawn if one is wanted and the shipyard can be cleared.
pub(super) fn commands<'a>(
    inputs: TurnInputs<'_>,
    intents: impl Iterator<Item = &'a Intent<Status>>,
    spawns: bool,
) -> Vec<Command> {
    let (view, threats) = (inputs.view, Threats::new(inputs.view));
    let mut intents: Vec<_> = intents.collect();
    intents.sort_by_key(|intent| (view.state.can_move(&intent.ship), intent.role));
    let reserved = spawns.then_some(view.player().shipyard);
    let mut claims =
        CellClaims { holders: Grid::filled(view.state.torus(), None), ships: Vec::new() };
    for intent in &intents {
        claims.add(rank_moves(inputs, &threats, intent, reserved));
    }
    let moves = intents.iter().zip(&claims.ships).filter_map(|(intent, ship)| {
        let direction = ship.taken?.direction;
        (direction != Direction::Still).then_some(Command::Move(intent.ship.id, direction))
    });
    let spawn = reserved.filter(|&cell| {
        claims.ships.iter().all(|claim| claim.taken.is_none_or(|way| way.to != cell))
    });
    moves.chain(spawn.map(|_| Command::Spawn)).collect()
}

#[derive(Clone, Copy)]
struct Move {
    direction: Direction,
    to: Cell,
    /// Whether it ends in the final pile-up, which needs no claim.
    may_stack: bool,
}

/// A ship's moves from best to worst. Staying is always among them.
fn rank_moves(
    inputs: TurnInputs<'_>,
    threats: &Threats,
    intent: &Intent<Status>,
    reserved: Option<Cell>,
) -> Vec<Move> {
    let (view, Intent { ship, role, target }) = (inputs.view, intent);
    let may_stack = *role == Status::Final && !view.state.constants().strict_errors;
    let ways = Direction::ALL.into_iter().zip(steering::progress(view, ship, *target));
    let mut ways: Vec<_> = ways
        .map(|(direction, cost)| {
            let to = view.state.torus().step(ship.cell, direction);
            (
                Move { direction, to, may_stack: may_stack && view.is_home(to) },
                is_risky(inputs, threats, intent, to),
                cost,
            )
        })
        .filter(|(way, ..)| {
            way.direction == Direction::Still
                || (view.state.can_move(ship) && Some(way.to) != reserved)
        })
        .collect();
    let barred = *role != Status::Mine && ways.iter().any(|&(_, risky, cost)| risky && cost < 0.0);
    let rank = |&(way, risky, cost): &(Move, bool, f32)| match way.direction {
        Direction::Still if *role == Status::LeaveAnywhere || reserved == Some(way.to) => 20.0,
        _ if risky => cost + 10.0,
        Direction::Still if barred => 2.0,
        _ => cost,
    };
    ways.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    ways.into_iter().map(|(way, ..)| way).collect()
}

fn is_risky(
    inputs: TurnInputs<'_>,
    threats: &Threats,
    intent: &Intent<Status>,
    cell: Cell,
) -> bool {
    let (p, view, Intent { ship, role, target }) = (inputs.parameters, inputs.view, intent);
    if *role == Status::BlockDropoff {
        let theirs = |ship: &Ship| ship.owner != view.me;
        return view.state.structure_at(cell).is_some_and(|owner| owner != view.me)
            && inputs.ships_near(cell, CLOSE_TO_UNLOADING).any(theirs);
    }
    let rams = *role == Status::Mine && view.enemy_at(*target).is_some();
    let is_last_chance =
        *role == Status::Final && view.distance(ship.cell, *target) + 1 >= view.state.turns_left();
    let Some(lightest) = threats.lightest(cell).filter(|_| !rams && !is_last_chance) else {
        return false;
    };
    let margin = if cell == ship.cell { p.flight_margin } else { p.wary_margin };
    view.enemy_at(cell).is_some() || lightest < view.load(ship) + margin
}

struct Claimant {
    ways: Vec<Move>,
    taken: Option<Move>,
}

struct CellClaims {
    holders: Grid<Option<u32>>,
    ships: Vec<Claimant>,
}

impl CellClaims {
    /// Gives a ship its best free cell. With none, the shortest chain of earlier ships gives way.
    /// Such a chain exists, because all of them could stay where they are.
    fn add(&mut self, ways: Vec<Move>) {
        let newcomer = self.ships.len();
        self.ships.push(Claimant { ways, taken: None });
        // For each ship asked to give way: who asked, and for which move.
        let mut requests: Vec<(usize, usize, Move)> = Vec::new();
        let mut queue = VecDeque::from([newcomer]);
        while let Some(mut ship) = queue.pop_front() {
            let is_free = |way: &&Move| way.may_stack || self.holders[way.to].is_none();
            if let Some(mut way) = self.ships[ship].ways.iter().find(is_free).copied() {
                loop {
                    self.ships[ship].taken = Some(way);
                    if !way.may_stack {
                        self.holders[way.to] = Some(ship as u32);
                    }
                    let Some(request) = requests.iter().find(|request| request.0 == ship) else {
                        return;
                    };
                    (_, ship, way) = *request;
                }
            }
            for &way in &self.ships[ship].ways {
                let holder = self.holders[way.to].map(|holder| holder as usize);
                if let Some(holder) =
                    holder.filter(|&holder| requests.iter().all(|request| request.0 != holder))
                {
                    requests.push((holder, ship, way));
                    queue.push_back(holder);
                }
            }
        }
    }
}
