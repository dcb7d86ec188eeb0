//! Blocking the entrances of the enemy's busiest structure at the end of the game.

use std::cmp::Reverse;

use saltern_game::{Cell, Direction, Player};

use super::{Status, TurnInputs};
use crate::intent::Intent;

/// Recruits blockers among the empty ships, and gives each an entrance: the busiest first.
pub(super) fn post_blockers(inputs: TurnInputs<'_>, intents: &mut [Intent<Status>]) {
    let (p, view) = (inputs.parameters, inputs.view);
    if view.progress() < p.block_from {
        return;
    }
    let Some((owner, site)) = busiest_structure(inputs) else { return };
    let can_block = |intent: &&mut Intent<Status>| {
        let fit = matches!(intent.role, Status::Mine | Status::LeaveAnywhere)
            && view.load(&intent.ship) <= p.blocker_cargo
            && view.distance(intent.ship.cell, site) < view.state.turns_left();
        fit || intent.role == Status::BlockDropoff
    };
    let mut blockers: Vec<_> = intents.iter_mut().filter(can_block).collect();
    blockers.sort_by_key(|blocker| {
        (blocker.role != Status::BlockDropoff, view.distance(blocker.ship.cell, site))
    });
    blockers.truncate(p.most_blockers);

    let torus = view.state.torus();
    for entrance in entrances(inputs, owner, site).into_iter().cycle() {
        let post = torus.step(site, entrance);
        let nearest =
            (0..blockers.len()).min_by_key(|&index| view.distance(blockers[index].ship.cell, post));
        let Some(blocker) = nearest.map(|index| blockers.swap_remove(index)) else { return };
        // A blocker that keeps moving is harder to steer round.
        let shifts = blocker.ship.cell == post && view.state.turn().is_multiple_of(p.shift_period);
        blocker.target = if shifts { torus.step(post, entrance) } else { post };
        blocker.role = Status::BlockDropoff;
    }
}

fn busiest_structure(inputs: TurnInputs<'_>) -> Option<(&Player, Cell)> {
    let structures = inputs
        .view
        .opponents()
        .flat_map(|player| player.structures().map(move |site| (player, site)));
    structures.max_by_key(|&(owner, site)| traffic(inputs, owner, site).count())
}

/// The sides of `site`, by how many of its owner's ships lie that way.
fn entrances(inputs: TurnInputs<'_>, owner: &Player, site: Cell) -> [Direction; 4] {
    let mut entrances = Direction::CARDINAL;
    entrances.sort_by_cached_key(|entrance| {
        let (x, y) = entrance.offset();
        let lies_that_way = |&(dx, dy): &(i32, i32)| dx * x + dy * y >= dx.abs().max(dy.abs());
        Reverse(traffic(inputs, owner, site).filter(lies_that_way).count())
    });
    entrances
}

/// The offsets from `site` to its owner's ships nearby.
fn traffic(inputs: TurnInputs<'_>, owner: &Player, site: Cell) -> impl Iterator<Item = (i32, i32)> {
    let offsets =
        owner.ships.iter().map(move |ship| inputs.view.state.torus().offset(site, ship.cell));
    offsets.filter(move |(dx, dy)| {
        dx.unsigned_abs() + dy.unsigned_abs() <= inputs.parameters.traffic_radius
    })
}
