//! The last turns: when each ship must leave for home, and what the empty ones can still spoil.

use std::cmp::Reverse;

use saltern_game::{Cell, Direction, Ship};
use saltern_tactics::Nearest;

use super::Scene;

/// For each of our ships, the turns that it can spare before it must head home. Each entrance of a
/// structure admits one ship a turn, and the farthest ships are given the last turns.
pub(super) fn spare_turns(scene: Scene, homes: &Nearest) -> Vec<i32> {
    let (seat, ships) = (scene.seat, scene.seat.ships());
    let (torus, left) = (seat.state.torus(), seat.state.turns_left() as i32);
    let mut spare: Vec<i32> =
        ships.iter().map(|it| left - homes.distance(it.cell) as i32).collect();
    if !scene.style.queues {
        return spare;
    }
    let mut order: Vec<usize> = (0..ships.len()).collect();
    order.retain(|&index| spare[index] <= ships.len() as i32 && !is_empty(scene, &ships[index]));
    order.sort_by_key(|&index| Reverse(homes.distance(ships[index].cell)));
    let mut queues: Vec<(Cell, [i32; 4])> =
        seat.player().structures().map(|cell| (cell, [0; 4])).collect();
    for index in order {
        let (cell, home) = (ships[index].cell, homes.site(ships[index].cell));
        let Some((_, queue)) = queues.iter_mut().find(|it| it.0 == home) else { continue };
        let on_the_way = |&way: &Direction| {
            seat.distance(cell, torus.step(home, way)) < seat.distance(cell, home)
        };
        let entrances = Direction::CARDINAL.into_iter().filter(on_the_way);
        if let Some(entrance) = entrances.min_by_key(|&way| queue[way as usize]) {
            spare[index] -= queue[entrance as usize];
            queue[entrance as usize] += 1;
        }
    }
    spare
}

/// Whether a ship's cargo is worth less than what it could do as a blocker.
pub(super) fn is_empty(scene: Scene, ship: &Ship) -> bool {
    (ship.cargo as f32) < scene.style.raider_cargo * scene.rules.hold
}

/// Where `raider` can meet a laden enemy on its way home. `taken` has the enemies already chosen.
pub(super) fn ambush(scene: Scene, raider: &Ship, taken: &mut Vec<Cell>) -> Option<Cell> {
    let (seat, torus) = (scene.seat, scene.seat.state.torus());
    let chances = seat.enemies().filter_map(|enemy| {
        let homes = seat.state.player(enemy.owner).structures();
        let home = homes.min_by_key(|&home| seat.distance(enemy.cell, home))?;
        let (its_way, our_way) =
            (seat.distance(enemy.cell, home), seat.distance(raider.cell, home));
        let gap = seat.distance(raider.cell, enemy.cell);
        let rivals = taken.iter().filter(|&&cell| cell == enemy.cell).count() as u32;
        let promise = enemy.cargo as f32 / ((gap + 2) * (1 + 2 * rivals)) as f32;
        let in_time = our_way <= its_way + 2 && gap <= 2 * seat.state.turns_left();
        (in_time && enemy.cargo > raider.cargo).then_some((promise, enemy.cell, home))
    });
    let (_, prey, home) = chances.max_by(|a, b| a.0.total_cmp(&b.0))?;
    taken.push(prey);
    let steps = torus.neighbours(prey).into_iter().filter(|&cell| cell != home);
    steps.min_by_key(|&cell| (seat.distance(cell, home), seat.distance(cell, raider.cell)))
}
