//! Making a [`GameLog`] by comparing the positions before and after each turn.

use std::collections::HashMap;

use saltern_formats::replay::{EventRecord, Frame};
use saltern_game::{Cell, Halite, PlayerId, Ship, ShipId, State};
use saltern_tactics::{Nearest, Rings};

use super::{Collision, Construction, Exit, GameLog, PlayerLog, ShipLog, ShipTurn};

/// How far a ship is taken to look for a better cell, and how long it would mine there.
const SIGHT: u32 = 5;
const STAY: f32 = 3.0;

pub(super) struct LogRecorder {
    log: GameLog,
    rings: Rings,
    homes: Vec<Nearest>,
    /// Each ship's place in its owner's log.
    places: HashMap<(PlayerId, ShipId), usize>,
    /// For a cell, the collision that last spilled on it, and how much of that still lies there.
    spills: HashMap<Cell, (usize, Halite)>,
}

impl LogRecorder {
    pub fn new(start: &State) -> Self {
        let players = start.player_ids().map(|_| PlayerLog::default()).collect();
        Self {
            log: GameLog { start: start.clone(), turns: 0, players, collisions: Vec::new() },
            rings: Rings::new(start.torus()),
            homes: start.player_ids().map(|id| Nearest::homes(start, id)).collect(),
            places: HashMap::new(),
            spills: HashMap::new(),
        }
    }

    pub fn record(&mut self, before: &State, frame: &Frame, after: &State) {
        self.log.turns = before.turn();
        let sunk = self.record_events(before, frame, after);
        for (id, player) in before.player_ids().zip(before.players()) {
            self.homes[id.index()].update(player.structures().map(|cell| (cell, 0)));
            for ship in &player.ships {
                let survivor = after.player(id).ship(ship.id);
                if let Some(to) = survivor.map(|it| it.cell).or(sunk.get(&ship.id).copied()) {
                    let turn = self.ship_turn(before, after, ship, to);
                    self.add(ship, turn);
                }
            }
            let log = &mut self.log.players[id.index()];
            log.banks.push(player.bank);
            log.exit = match (after.is_able(id), frame.moves.get(id.0)) {
                (true, _) => None,
                (false, Some(_)) => log.exit.or(Some(Exit::Eliminated(before.turn()))),
                (false, None) => log.exit.or(Some(Exit::Terminated(before.turn()))),
            };
        }
    }

    pub fn finish(mut self, end: &State) -> GameLog {
        for (log, player) in self.log.players.iter_mut().zip(end.players()) {
            log.banks.push(player.bank);
            log.survivors.clone_from(&player.ships);
        }
        self.log
    }

    /// Returns where each wrecked ship sank.
    fn record_events(
        &mut self,
        before: &State,
        frame: &Frame,
        after: &State,
    ) -> HashMap<ShipId, Cell> {
        let (turn, mut spawned, mut sunk) = (before.turn(), Vec::new(), HashMap::new());
        for event in &frame.events {
            match *event {
                EventRecord::Spawn { cell, ship, owner, .. } => {
                    spawned.push(Ship::new(ship, owner, cell, 0));
                    self.log.players[owner.index()].spawns.push((turn, ship));
                }
                EventRecord::Construct { cell, ship, owner } => {
                    let price = before.constants().dropoff_cost - before.halite()[cell];
                    let dropoff = Construction { turn, ship, cell, price };
                    self.log.players[owner.index()].dropoffs.push(dropoff);
                }
                _ => {}
            }
        }
        for event in &frame.events {
            let EventRecord::Shipwreck { cell, ships: ref ids } = *event else { continue };
            sunk.extend(ids.iter().map(|&id| (id, cell)));
            let ships = before.ships().chain(&spawned).filter(|ship| ids.contains(&ship.id));
            let (host, recovered) = (after.structure_at(cell), vec![0; before.players().len()]);
            let mut collision =
                Collision { turn, cell, host, ships: ships.copied().collect(), recovered };
            if let Some(host) = host {
                collision.recovered[host.index()] = collision.cargo();
            } else {
                self.spills.insert(cell, (self.log.collisions.len(), collision.cargo()));
            }
            self.log.collisions.push(collision);
        }
        sunk
    }

    fn ship_turn(&self, before: &State, after: &State, ship: &Ship, to: Cell) -> ShipTurn {
        let (homes, neighbours) =
            (&self.homes[ship.owner.index()], before.torus().neighbours(ship.cell));
        let is_enemy = |cell| before.ship_at(cell).is_some_and(|it| it.owner != ship.owner);
        let is_other = |state: &State, cell| state.ship_at(cell).is_some_and(|it| it.id != ship.id);
        let (halite, home_distance) = (before.halite()[ship.cell], homes.distance(ship.cell));
        let fuel = if to == ship.cell { 0 } else { before.move_cost(ship).min(ship.cargo) };
        let is_home = after.structure_at(to) == Some(ship.owner);
        let miner = after.player(ship.owner).ship(ship.id).filter(|_| to == ship.cell && !is_home);
        ShipTurn {
            turn: before.turn(),
            cell: ship.cell,
            cargo: ship.cargo,
            halite,
            home_distance,
            inspired: ship.inspired,
            can_move: before.can_move(ship),
            to,
            mined: miner.map_or(0, |_| (halite - after.halite()[to]).max(0)),
            gain: miner.map_or(0, |miner| (miner.cargo - ship.cargo).max(0)),
            fuel,
            delivered: if is_home { ship.cargo - fuel } else { 0 },
            homeward: neighbours.map(|cell| homes.distance(cell) < home_distance),
            occupied: neighbours.map(|cell| is_other(before, cell) || is_other(after, cell)),
            enemy_near: self.rings.within(ship.cell, 2).any(|(cell, _)| is_enemy(cell)),
            home_blocked: is_enemy(homes.site(ship.cell)),
            alternative: self.alternative(before, ship),
        }
    }

    fn alternative(&self, state: &State, ship: &Ship) -> f32 {
        let constants = state.constants();
        let left = libm::powf(1.0 - 1.0 / constants.extract_ratio as f32, STAY);
        // The share of a cell that a stay gains, less the fuel for leaving it.
        let share = 1.0 - left - left / constants.move_cost_ratio as f32;
        let near = self.rings.between(ship.cell, 1, SIGHT);
        let free = near.filter(|&(cell, _)| state.ship_at(cell).is_none());
        let rates = free.map(|(cell, steps)| state.halite()[cell] as f32 / (steps as f32 + STAY));
        // Where nothing is near, a ship can still go to an average cell farther away.
        let mean_cell = state.halite_left() as f32 / state.torus().area() as f32;
        share * rates.fold(mean_cell / (SIGHT as f32 + STAY), f32::max)
    }

    fn add(&mut self, ship: &Ship, turn: ShipTurn) {
        if turn.mined > 0
            && let Some((collision, left)) = self.spills.get_mut(&turn.cell)
        {
            let taken = turn.mined.min(*left);
            *left -= taken;
            let gained = taken as f64 * turn.gain as f64 / turn.mined as f64;
            self.log.collisions[*collision].recovered[ship.owner.index()] += gained as Halite;
        }
        let ships = &mut self.log.players[ship.owner.index()].ships;
        let place = *self.places.entry((ship.owner, ship.id)).or_insert_with(|| {
            ships.push(ShipLog { id: ship.id, turns: Vec::new() });
            ships.len() - 1
        });
        ships[place].turns.push(turn);
    }
}
