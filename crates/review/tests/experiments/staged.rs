//! A plain bot with five mends as switches, as an author would add them.

use saltern_bots::{Bot, BuiltIn, Part};
use saltern_game::{Command, PlayerId, Ship, ShipId, State};
use saltern_tactics::{
    MoveCosts, MoveSolver, Nearest, Rings, inspiration, must_return, queue_turns,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mend {
    /// It returns with 950, not 400.
    FullLoads,
    /// It buys ships for half the game, not a fifth.
    MoreShips,
    /// It comes home at the end.
    Recall,
    /// It compares its cell with those nearby, in place of mining down to 30.
    Comparing,
    /// It counts a cell that inspires three times.
    Inspiration,
}

impl Mend {
    pub const ALL: [Self; 5] =
        [Self::FullLoads, Self::MoreShips, Self::Recall, Self::Comparing, Self::Inspiration];

    pub fn part(self) -> Part {
        [Part::Hauling, Part::Spawns, Part::Ending, Part::Mining, Part::Mining][self as usize]
    }
}

pub fn with(mends: &[Mend]) -> BuiltIn {
    let mends = mends.to_vec();
    BuiltIn::in_process(0, move |state, me| {
        Box::new(Staged {
            mends: mends.clone(),
            me,
            returning: Vec::new(),
            rings: Rings::new(state.torus()),
            homes: Nearest::homes(state, me),
        })
    })
}

#[derive(Clone)]
struct Staged {
    mends: Vec<Mend>,
    me: PlayerId,
    returning: Vec<ShipId>,
    rings: Rings,
    homes: Nearest,
}

impl Bot for Staged {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let (player, has) = (state.player(self.me), |mend| self.mends.contains(&mend));
        self.homes.update(player.structures().map(|cell| (cell, 0)));
        let full = if has(Mend::FullLoads) { 950 } else { 400 };
        let returns = |ship: &&Ship| {
            self.homes.distance(ship.cell) > 0
                && (ship.cargo >= full || self.returning.contains(&ship.id))
        };
        self.returning = player.ships.iter().filter(returns).map(|ship| ship.id).collect();

        let mut values = state.halite().map(|&halite| halite as f32);
        if has(Mend::Inspiration) {
            let inspired = inspiration(state, &self.rings, self.me);
            state
                .torus()
                .cells()
                .filter(|&cell| inspired[cell])
                .for_each(|cell| values[cell] *= 3.0);
        }
        let mut fleet = Vec::new();
        for ship in &player.ships {
            let margin = queue_turns(state, self.me) + 3;
            let is_recalled =
                has(Mend::Recall) && must_return(state, self.homes.distance(ship.cell), margin);
            let target = if is_recalled || self.returning.contains(&ship.id) {
                self.homes.site(ship.cell)
            } else {
                let free = self
                    .rings
                    .between(ship.cell, 1, 8)
                    .filter(|&(cell, _)| state.ship_at(cell).is_none());
                let worth =
                    free.map(|(cell, distance)| (cell, values[cell] / (distance as f32 + 2.0)));
                let (best, worth) =
                    worth.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((ship.cell, 0.0));
                let enough = if has(Mend::Comparing) { worth } else { 30.0 };
                let target = if values[ship.cell] > enough { ship.cell } else { best };
                values[target] = 0.0;
                target
            };
            let cost = |cell| state.torus().distance(cell, target) as f32;
            fleet.push(MoveCosts::by_cell(state, ship, cost).stacking(is_recalled));
        }
        let last_spawn = if has(Mend::MoreShips) { 200 } else { 80 };
        MoveSolver::default().commands(
            state,
            self.me,
            &fleet,
            player.bank >= 1000 && state.turn() < last_spawn,
        )
    }
}
