//! Ranked moves: each ship takes the best cell that is left, and a ship left with none makes
//! earlier ones give way.

use std::collections::VecDeque;

use saltern_game::{Cell, Command, Direction, Grid, Ship};

use super::{Status, View};
use crate::{
    intent::Intent,
    steering::{self, Threats},
};

/// A blocker keeps off an enemy structure when an enemy is this near, since a wreck there is theirs.
const CLOSE_TO_UNLOADING: u32 = 2;

/// The moves of `intents`, and a spawn if one is wanted and the shipyard can be cleared.
pub(super) fn commands<'a>(
    view: View<'_>,
    intents: impl Iterator<Item = &'a Intent<Status>>,
    spawns: bool,
) -> Vec<Command> {
    let (seat, threats) = (view.seat, Threats::new(view.seat));
    let mut intents: Vec<_> = intents.collect();
    intents.sort_by_key(|intent| (seat.state.can_move(&intent.ship), intent.role));
    let reserved = spawns.then_some(seat.player().shipyard);
    let mut claims = Claims { holders: Grid::filled(seat.state.torus(), None), ships: Vec::new() };
    for intent in &intents {
        claims.add(rank_moves(view, &threats, intent, reserved));
    }
    let moves = intents.iter().zip(&claims.ships).filter_map(|(intent, ship)| {
        let direction = ship.taken?.direction;
        (direction != Direction::Still).then_some(Command::Move(intent.ship.id, direction))
    });
    let spawn = reserved
        .filter(|&cell| claims.ships.iter().all(|it| it.taken.is_none_or(|way| way.to != cell)));
    moves.chain(spawn.map(|_| Command::Spawn)).collect()
}

#[derive(Clone, Copy)]
struct Way {
    direction: Direction,
    to: Cell,
    /// Whether it ends in the final pile-up, which needs no claim.
    piles: bool,
}

/// A ship's moves from best to worst. Staying is always among them.
fn rank_moves(
    view: View<'_>,
    threats: &Threats,
    intent: &Intent<Status>,
    reserved: Option<Cell>,
) -> Vec<Way> {
    let (seat, Intent { ship, role, target }) = (view.seat, intent);
    let piles = *role == Status::Final && !seat.state.constants().strict_errors;
    let ways = Direction::ALL.into_iter().zip(steering::progress(seat, ship, *target));
    let mut ways: Vec<_> = ways
        .map(|(direction, cost)| {
            let to = seat.state.torus().step(ship.cell, direction);
            (
                Way { direction, to, piles: piles && seat.is_home(to) },
                is_risky(view, threats, intent, to),
                cost,
            )
        })
        .filter(|(way, ..)| {
            way.direction == Direction::Still
                || (seat.state.can_move(ship) && Some(way.to) != reserved)
        })
        .collect();
    let barred = *role != Status::Mine && ways.iter().any(|&(_, risky, cost)| risky && cost < 0.0);
    let rank = |&(way, risky, cost): &(Way, bool, f32)| match way.direction {
        Direction::Still if *role == Status::LeaveAnywhere || reserved == Some(way.to) => 20.0,
        _ if risky => cost + 10.0,
        Direction::Still if barred => 2.0,
        _ => cost,
    };
    ways.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    ways.into_iter().map(|(way, ..)| way).collect()
}

fn is_risky(view: View<'_>, threats: &Threats, intent: &Intent<Status>, cell: Cell) -> bool {
    let (p, seat, Intent { ship, role, target }) = (view.parameters, view.seat, intent);
    if *role == Status::BlockDropoff {
        let theirs = |ship: &Ship| ship.owner != seat.me;
        return seat.state.structure_at(cell).is_some_and(|owner| owner != seat.me)
            && view.ships_near(cell, CLOSE_TO_UNLOADING).any(theirs);
    }
    let rams = *role == Status::Mine && seat.enemy_at(*target).is_some();
    let desperate =
        *role == Status::Final && seat.distance(ship.cell, *target) + 1 >= seat.state.turns_left();
    let Some(lightest) = threats.lightest(cell).filter(|_| !rams && !desperate) else {
        return false;
    };
    let margin = if cell == ship.cell { p.flight_margin } else { p.wary_margin.of(seat.state) };
    seat.enemy_at(cell).is_some() || lightest < seat.load(ship) + margin
}

struct Claimant {
    ways: Vec<Way>,
    taken: Option<Way>,
}

struct Claims {
    holders: Grid<Option<u32>>,
    ships: Vec<Claimant>,
}

impl Claims {
    /// Gives a ship its best free cell. With none, the shortest chain of earlier ships gives way.
    /// Such a chain exists, because all of them could stay where they are.
    fn add(&mut self, ways: Vec<Way>) {
        let newcomer = self.ships.len();
        self.ships.push(Claimant { ways, taken: None });
        // For each ship asked to give way: who asked, and for which move.
        let mut requests: Vec<(usize, usize, Way)> = Vec::new();
        let mut queue = VecDeque::from([newcomer]);
        while let Some(mut ship) = queue.pop_front() {
            let is_free = |way: &&Way| way.piles || self.holders[way.to].is_none();
            if let Some(mut way) = self.ships[ship].ways.iter().find(is_free).copied() {
                loop {
                    self.ships[ship].taken = Some(way);
                    if !way.piles {
                        self.holders[way.to] = Some(ship as u32);
                    }
                    let Some(request) = requests.iter().find(|it| it.0 == ship) else { return };
                    (_, ship, way) = *request;
                }
            }
            for &way in &self.ships[ship].ways {
                let holder = self.holders[way.to].map(|holder| holder as usize);
                if let Some(holder) =
                    holder.filter(|&holder| requests.iter().all(|it| it.0 != holder))
                {
                    requests.push((holder, ship, way));
                    queue.push_back(holder);
                }
            }
        }
    }
}
