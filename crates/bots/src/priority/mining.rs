//! Where miners go: to the cell with the best ratio, or at a rich enemy.

use saltern_game::{Cell, Grid, Halite, Ship};

use super::{Status, TurnInputs};
use crate::intent::Intent;

pub(super) fn choose_cells(inputs: TurnInputs<'_>, intents: &mut [Intent<Status>]) {
    let state = inputs.view.state;
    let mut open = state.halite().map(|&halite| halite as f32);
    let mines =
        |intent: &&mut Intent<Status>| matches!(intent.role, Status::Mine | Status::LeaveAnywhere);
    inputs.view.enemies().for_each(|ship| open[ship.cell] = 0.0);
    intents.iter_mut().filter(mines).for_each(|intent| open[intent.ship.cell] = 0.0);
    let richest = open.values().iter().copied().fold(0.0, f32::max);
    for intent in intents.iter_mut().filter(mines) {
        intent.target = best_cell(inputs, &intent.ship, &open, richest);
    }
}

/// The cell with the highest ratio of its halite, less the fuel to get there, to the halite under
/// the ship times the distance plus a margin. With no ratio above 1, that is the ship's own.
fn best_cell(inputs: TurnInputs<'_>, ship: &Ship, open: &Grid<f32>, richest: f32) -> Cell {
    let (p, state) = (inputs.parameters, inputs.view.state);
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
        for (cell, _) in inputs.rings.between(ship.cell, distance, distance) {
            let boosted = near && open[cell] * inspired > needed && would_inspire(inputs, cell);
            let halite = open[cell] * if boosted { inspired } else { 1.0 };
            if halite > needed {
                (best, needed) = ((cell, (halite - fuel) / divisor), halite);
            }
        }
    }
    best.0
}

fn would_inspire(inputs: TurnInputs<'_>, cell: Cell) -> bool {
    let constants = inputs.view.state.constants();
    let (_, enemies) = inputs.sides_near(cell, constants.inspiration_radius);
    constants.inspiration_enabled && enemies >= constants.inspiration_ship_count as usize
}

/// Sends the nearest able miner at each enemy, if the cargo is worth it and we can salvage it.
pub(super) fn choose_victims(inputs: TurnInputs<'_>, intents: &mut [Intent<Status>]) {
    let (p, view) = (inputs.parameters, inputs.view);
    if view.has_over_two_players() && view.progress() < p.spawn_until {
        return;
    }
    for enemy in view.enemies().filter(|enemy| view.load(enemy) >= p.least_prize) {
        let (ours, theirs) = inputs.sides_near(enemy.cell, p.ramming_radius);
        if ours <= p.salvagers || ours <= theirs || view.state.structure_at(enemy.cell).is_some() {
            continue;
        }
        let friends =
            inputs.ships_near(enemy.cell, p.ramming_radius).filter(|ship| ship.owner == view.me);
        let room: Halite = friends.clone().map(|ship| view.room(ship)).sum();
        let able = friends.filter(|ship| {
            enemy.cargo as f32 >= p.ramming_ratio * ship.cargo as f32
                && room - view.room(ship) >= enemy.cargo + ship.cargo
                && view.state.can_move(ship)
        });
        let rammer = able
            .filter_map(|ship| intents.binary_search_by_key(&ship.id, |intent| intent.ship.id).ok())
            .find(|&index| {
                intents[index].role == Status::Mine
                    && view.enemy_at(intents[index].target).is_none()
            });
        if let Some(rammer) = rammer {
            intents[rammer].target = enemy.cell;
        }
    }
}
