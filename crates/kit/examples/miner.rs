//! A small fleet: ships are matched to rich cells, and move without ever meeting.

use std::collections::BTreeSet;

use saltern_kit::{
    Bot, ServeError,
    game::{Command, PlayerId, Ship, ShipId, State},
    tactics::{MoveCosts, MoveSolver, Nearest, Targets, must_return, queue_turns},
};

#[derive(Clone)]
struct Miner {
    me: PlayerId,
    returning: BTreeSet<ShipId>,
}

impl Bot for Miner {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let (torus, player) = (state.torus(), state.player(self.me));
        let homes = Nearest::homes(state, self.me);
        let margin = queue_turns(state, self.me) + 3;
        let is_last_trip = |ship: &Ship| must_return(state, homes.distance(ship.cell), margin);

        // Each ship scores every cell by its halite for each turn of travel, and gets its own.
        let mut targets = Targets::new(torus, 20);
        for ship in &player.ships {
            targets.add(|offers| {
                for cell in torus.cells() {
                    let turns = 1 + torus.distance(ship.cell, cell) + homes.distance(cell) / 4;
                    offers.offer(cell, state.halite()[cell] as f32 / turns as f32);
                }
            });
        }

        let mut costs = Vec::new();
        for (ship, target) in player.ships.iter().zip(targets.chosen()) {
            if ship.cargo > 900 || is_last_trip(ship) {
                self.returning.insert(ship.id);
            } else if homes.distance(ship.cell) == 0 {
                self.returning.remove(&ship.id);
            }
            let goal = match target {
                _ if self.returning.contains(&ship.id) => homes.site(ship.cell),
                Some((cell, _)) if state.halite()[ship.cell] < 100 => cell,
                _ => ship.cell,
            };
            let steps = |cell| torus.distance(cell, goal) as f32;
            costs.push(MoveCosts::by_cell(state, ship, steps).stacking(is_last_trip(ship)));
        }

        let can_pay = player.bank >= state.constants().new_entity_energy_cost;
        MoveSolver::default().commands(state, self.me, &costs, can_pay && state.turns_left() > 200)
    }
}

fn main() -> Result<(), ServeError> {
    saltern_kit::serve("miner", |_state, me| Miner { me, returning: BTreeSet::new() })
}
