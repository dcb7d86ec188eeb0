//! Blocking the doors of the enemy's busiest structure at the end of the game.

use std::cmp::Reverse;

use saltern_game::{Cell, Direction, Player};

use super::{Status, View};
use crate::intent::Intent;

/// Recruits blockers among the empty ships, and gives each a door: the busiest first.
pub(super) fn post_blockers(view: View<'_>, intents: &mut [Intent<Status>]) {
    let (p, seat) = (view.parameters, view.seat);
    if seat.progress() < p.block_from {
        return;
    }
    let Some((owner, site)) = busiest_structure(view) else { return };
    let can_block = |intent: &&mut Intent<Status>| {
        let fit = matches!(intent.role, Status::Mine | Status::LeaveAnywhere)
            && seat.load(&intent.ship) <= p.blocker_cargo
            && seat.distance(intent.ship.cell, site) < seat.state.turns_left();
        fit || intent.role == Status::BlockDropoff
    };
    let mut blockers: Vec<_> = intents.iter_mut().filter(can_block).collect();
    blockers.sort_by_key(|it| (it.role != Status::BlockDropoff, seat.distance(it.ship.cell, site)));
    blockers.truncate(p.most_blockers);

    let torus = seat.state.torus();
    for door in doors(view, owner, site).into_iter().cycle() {
        let post = torus.step(site, door);
        let nearest =
            (0..blockers.len()).min_by_key(|&it| seat.distance(blockers[it].ship.cell, post));
        let Some(blocker) = nearest.map(|it| blockers.swap_remove(it)) else { return };
        // A blocker that keeps moving is harder to steer round.
        let shifts = blocker.ship.cell == post && seat.state.turn().is_multiple_of(p.shift_period);
        blocker.target = if shifts { torus.step(post, door) } else { post };
        blocker.role = Status::BlockDropoff;
    }
}

fn busiest_structure(view: View<'_>) -> Option<(&Player, Cell)> {
    let structures =
        view.seat.opponents().flat_map(|it| it.structures().map(move |site| (it, site)));
    structures.max_by_key(|&(owner, site)| traffic(view, owner, site).count())
}

/// The sides of `site`, by how many of its owner's ships lie that way.
fn doors(view: View<'_>, owner: &Player, site: Cell) -> [Direction; 4] {
    let mut doors = Direction::CARDINAL;
    doors.sort_by_cached_key(|door| {
        let (x, y) = door.offset();
        let lies_that_way = |&(dx, dy): &(i32, i32)| dx * x + dy * y >= dx.abs().max(dy.abs());
        Reverse(traffic(view, owner, site).filter(lies_that_way).count())
    });
    doors
}

/// The offsets from `site` to its owner's ships nearby.
fn traffic(view: View<'_>, owner: &Player, site: Cell) -> impl Iterator<Item = (i32, i32)> {
    let offsets =
        owner.ships.iter().map(move |ship| view.seat.state.torus().offset(site, ship.cell));
    offsets.filter(move |(dx, dy)| {
        dx.unsigned_abs() + dy.unsigned_abs() <= view.parameters.traffic_radius
    })
}
