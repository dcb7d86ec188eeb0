//! Where miners go: to the cell with the best ratio, or at a rich enemy.

use saltern_game::{Cell, Grid, Halite, Ship};

use super::{Status, View};
use crate::intent::Intent;

pub(super) fn choose_cells(view: View<'_>, intents: &mut [Intent<Status>]) {
    let state = view.seat.state;
    let mut open = state.halite().map(|&halite| halite as f32);
    let mines =
        |intent: &&mut Intent<Status>| matches!(intent.role, Status::Mine | Status::LeaveAnywhere);
    view.seat.enemies().for_each(|ship| open[ship.cell] = 0.0);
    intents.iter_mut().filter(mines).for_each(|intent| open[intent.ship.cell] = 0.0);
    let richest = open.values().iter().copied().fold(0.0, f32::max);
    for intent in intents.iter_mut().filter(mines) {
        intent.target = best_cell(view, &intent.ship, &open, richest);
    }
}

/// The cell with the highest ratio of its halite, less the fuel to get there, to the halite under
/// the ship times the distance and a bit. With no ratio above 1, that is the ship's own.
fn best_cell(view: View<'_>, ship: &Ship, open: &Grid<f32>, richest: f32) -> Cell {
    let (p, state) = (view.parameters, view.seat.state);
    let constants = state.constants();
    let inspired = 1.0 + constants.inspired_bonus_multiplier.max(0.0) as f32;
    let here = state.halite()[ship.cell] as f32 * if ship.inspired { inspired } else { 1.0 };
    let mean = state.halite_left() as f32 / state.torus().area() as f32;
    let per_step = mean.min(state.halite()[ship.cell] as f32) / constants.move_cost_ratio as f32;
    let mut best = (ship.cell, here);
    for distance in 1..=p.search_radius {
        let near = distance <= p.inspiration_range;
        let fuel = state.move_cost(ship) as f32 + per_step * (distance - 1) as f32;
        let divisor = distance as f32 + p.distance_offset;
        let mut needed = best.1 * divisor + fuel;
        if !near && richest <= needed {
            break;
        }
        for (cell, _) in view.rings.between(ship.cell, distance, distance) {
            let boosted = near && open[cell] * inspired > needed && would_inspire(view, cell);
            let halite = open[cell] * if boosted { inspired } else { 1.0 };
            if halite > needed {
                (best, needed) = ((cell, (halite - fuel) / divisor), halite);
            }
        }
    }
    best.0
}

fn would_inspire(view: View<'_>, cell: Cell) -> bool {
    let constants = view.seat.state.constants();
    let (_, enemies) = view.sides_near(cell, constants.inspiration_radius);
    constants.inspiration_enabled && enemies >= constants.inspiration_ship_count as usize
}

/// Sends the nearest able miner at each enemy, if the cargo is worth it and we can salvage it.
pub(super) fn choose_victims(view: View<'_>, intents: &mut [Intent<Status>]) {
    let (p, seat) = (view.parameters, view.seat);
    if seat.is_crowded() && seat.progress() < p.spawn_until {
        return;
    }
    for enemy in seat.enemies().filter(|enemy| seat.load(enemy) >= p.least_prize) {
        let (ours, theirs) = view.sides_near(enemy.cell, p.ramming_radius);
        if ours <= p.salvagers || ours <= theirs || seat.state.structure_at(enemy.cell).is_some() {
            continue;
        }
        let friends =
            view.ships_near(enemy.cell, p.ramming_radius).filter(|it| it.owner == seat.me);
        let room: Halite = friends.clone().map(|ship| seat.room(ship)).sum();
        let able = friends.filter(|ship| {
            enemy.cargo as f32 >= p.ramming_ratio.of(seat.state) * ship.cargo as f32
                && room - seat.room(ship) >= enemy.cargo + ship.cargo
                && seat.state.can_move(ship)
        });
        let rammer = able
            .filter_map(|ship| intents.binary_search_by_key(&ship.id, |it| it.ship.id).ok())
            .find(|&it| {
                intents[it].role == Status::Mine && seat.enemy_at(intents[it].target).is_none()
            });
        if let Some(rammer) = rammer {
            intents[rammer].target = enemy.cell;
        }
    }
}
