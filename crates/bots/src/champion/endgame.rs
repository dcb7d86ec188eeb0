//! The last turns: when each ship must leave for home.

use std::cmp::Reverse;

use saltern_game::{Cell, Direction};
use saltern_tactics::Nearest;

use crate::view::PlayerView;

/// For each of our ships, the turns that it can spare before it must head home. With `queues`, each
/// entrance of a structure admits one ship a turn, and the farthest ships are given the last turns.
pub(super) fn spare_turns(view: PlayerView, homes: &Nearest, queues: bool) -> Vec<i32> {
    let (torus, ships, left) = (view.state.torus(), view.ships(), view.state.turns_left() as i32);
    let mut spare: Vec<_> =
        ships.iter().map(|ship| left - homes.distance(ship.cell) as i32).collect();
    let mut order: Vec<usize> = (0..ships.len()).collect();
    order.retain(|&index| queues && spare[index] <= ships.len() as i32 && ships[index].cargo > 0);
    order.sort_by_key(|&index| Reverse(homes.distance(ships[index].cell)));
    let mut queues: Vec<(Cell, [i32; 4])> =
        view.player().structures().map(|cell| (cell, [0; 4])).collect();
    for index in order {
        let (cell, home) = (ships[index].cell, homes.site(ships[index].cell));
        let Some((_, queue)) = queues.iter_mut().find(|entrance| entrance.0 == home) else {
            continue;
        };
        let on_the_way = |&way: &Direction| {
            view.distance(cell, torus.step(home, way)) < view.distance(cell, home)
        };
        let entrances = Direction::CARDINAL.into_iter().filter(on_the_way);
        if let Some(entrance) = entrances.min_by_key(|&way| queue[way as usize]) {
            spare[index] -= queue[entrance as usize];
            queue[entrance as usize] += 1;
        }
    }
    spare
}
