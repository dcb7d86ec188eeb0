//! The last turns: when each ship must leave for home, and where an empty one can ram an enemy.

use std::cmp::Reverse;

use saltern_game::{Cell, Direction, Ship};
use saltern_tactics::Nearest;

use crate::view::PlayerView;

/// For each of our ships, the turns that it can spare before it must head home.
pub(super) fn spare_turns(view: PlayerView, homes: &Nearest) -> Vec<i32> {
    let left = view.state.turns_left() as i32;
    view.ships().iter().map(|ship| left - homes.distance(ship.cell) as i32).collect()
}

/// Takes from `spare` the turns that the ships which `unload` spend queueing. Each entrance of a
/// structure admits one ship a turn, and the farthest ships are given the last turns.
pub(super) fn queue(
    view: PlayerView,
    homes: &Nearest,
    unloads: impl Fn(&Ship) -> bool,
    spare: &mut [i32],
) {
    let (torus, ships) = (view.state.torus(), view.ships());
    let mut order: Vec<usize> = (0..ships.len()).collect();
    order.retain(|&index| spare[index] <= ships.len() as i32 && unloads(&ships[index]));
    order.sort_by_key(|&index| Reverse(homes.distance(ships[index].cell)));
    let mut queues: Vec<(Cell, [i32; 4])> =
        view.player().structures().map(|cell| (cell, [0; 4])).collect();
    for index in order {
        let (cell, home) = (ships[index].cell, homes.site(ships[index].cell));
        let Some((_, queue)) = queues.iter_mut().find(|it| it.0 == home) else { continue };
        let on_the_way = |&way: &Direction| {
            view.distance(cell, torus.step(home, way)) < view.distance(cell, home)
        };
        let entrances = Direction::CARDINAL.into_iter().filter(on_the_way);
        if let Some(entrance) = entrances.min_by_key(|&way| queue[way as usize]) {
            spare[index] -= queue[entrance as usize];
            queue[entrance as usize] += 1;
        }
    }
}

/// Where `raider` can meet a laden enemy on its way home. `taken` has the enemies already chosen.
pub(super) fn ambush(view: PlayerView, raider: &Ship, taken: &mut Vec<Cell>) -> Option<Cell> {
    let torus = view.state.torus();
    let victims = view.enemies().filter_map(|enemy| {
        let homes = view.state.player(enemy.owner).structures();
        let home = homes.min_by_key(|&home| view.distance(enemy.cell, home))?;
        let (its_way, our_way) =
            (view.distance(enemy.cell, home), view.distance(raider.cell, home));
        let gap = view.distance(raider.cell, enemy.cell);
        let raiders = taken.iter().filter(|&&cell| cell == enemy.cell).count() as u32;
        let score = enemy.cargo as f32 / ((gap + 2) * (1 + 2 * raiders)) as f32;
        let in_time = our_way <= its_way + 2 && gap <= 2 * view.state.turns_left();
        (in_time && enemy.cargo > raider.cargo).then_some((score, enemy.cell, home))
    });
    let (_, victim, home) = victims.max_by(|a, b| a.0.total_cmp(&b.0))?;
    taken.push(victim);
    let steps = torus.neighbours(victim).into_iter().filter(|&cell| cell != home);
    steps.min_by_key(|&cell| (view.distance(cell, home), view.distance(cell, raider.cell)))
}
