//! A first Halite III bot: each ship mines a rich cell nearby, and comes home when it is full.

mod halite;

use std::collections::HashSet;

use halite::{Cell, Command, Direction, Game, Ship};

/// A ship with this much cargo goes home.
const FULL: i32 = 900;
/// A cell with less halite than this is not worth mining.
const POOR: i32 = 50;
/// How far a ship looks for a better cell.
const SIGHT: i32 = 6;
/// With fewer turns left than this, a new ship would not earn its price.
const LAST_SPAWN: i32 = 200;

fn main() {
    let mut bot = Bot::default();
    halite::run("starter", |game| bot.play(game));
}

#[derive(Default)]
struct Bot {
    returning: HashSet<i32>,
}

impl Bot {
    fn play(&mut self, game: &Game) -> Vec<Command> {
        let me = game.me();
        let mut claimed = HashSet::new();
        let mut plans = Vec::new();
        for ship in &me.ships {
            plans.push((ship, self.choose_target(game, ship, &mut claimed)));
        }

        // Two ships on one cell both sink, so each takes a cell that no other has taken. Those that
        // stay choose first, and then the one on the shipyard, which others may be waiting to enter.
        plans.sort_by_key(|&(ship, target)| (target != ship.cell, ship.cell != me.shipyard));
        let mut commands = Vec::new();
        let mut taken = HashSet::new();
        for (ship, target) in plans {
            let direction = steer(game, ship.cell, target, &taken);
            taken.insert(game.step(ship.cell, direction));
            commands.push(Command::Move(ship.id, direction));
        }

        let affordable = me.bank >= game.ship_cost;
        if affordable && game.turns_left() > LAST_SPAWN && !taken.contains(&me.shipyard) {
            commands.push(Command::Spawn);
        }
        commands
    }

    /// Where the ship wants to be. No two ships go to mine the same cell.
    fn choose_target(&mut self, game: &Game, ship: &Ship, claimed: &mut HashSet<Cell>) -> Cell {
        let home = game.me().shipyard;
        if ship.cell == home {
            self.returning.remove(&ship.id);
        } else if ship.cargo >= FULL {
            self.returning.insert(ship.id);
        }

        let target = if !game.can_move(ship) {
            ship.cell
        } else if self.returning.contains(&ship.id) {
            return home;
        } else if game.halite(ship.cell) >= POOR {
            ship.cell
        } else {
            let span = || -SIGHT..=SIGHT;
            let worth =
                |cell| game.halite(cell) as f64 / (game.distance(ship.cell, cell) + 1) as f64;
            span()
                .flat_map(|dy| span().map(move |dx| game.shift(ship.cell, dx, dy)))
                .filter(|cell| !claimed.contains(cell) && *cell != home)
                .reduce(|best, cell| {
                    if worth(cell) > worth(best) {
                        cell
                    } else {
                        best
                    }
                })
                .unwrap_or(ship.cell)
        };
        claimed.insert(target);
        target
    }
}

/// The direction that ends nearest to the target, on a cell that is not taken.
fn steer(game: &Game, cell: Cell, target: Cell, taken: &HashSet<Cell>) -> Direction {
    Direction::ALL
        .into_iter()
        .filter(|&way| !taken.contains(&game.step(cell, way)))
        .min_by_key(|&way| game.distance(game.step(cell, way), target))
        .unwrap_or(Direction::Stay)
}
