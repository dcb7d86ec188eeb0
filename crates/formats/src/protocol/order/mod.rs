//! The order in which the official engine lists ships and cells.
//!
//! It comes from C++ hash tables and changes no rule, but a bot that handles ships as it receives
//! them plays another game if it differs. So this module follows a game from outside, repeating the
//! official engine's table operations, and only for bots that play over the protocol.

mod hash_order;

use std::collections::HashMap;

use hash_order::HashOrder;
use saltern_game::{Cell, Event, Game, PlayerId, Ship, ShipId, Standing, State, Turn, Wreck};

/// The official engine's order of ships and changed cells, as it stands after the turns so far.
pub struct OfficialOrder {
    /// With each ship's cell.
    fleets: Vec<HashOrder<ShipId, Cell>>,
    /// With the latest turn on which each ship docked or mined, and where. The flag says which.
    all_ships: HashOrder<ShipId, (u32, bool, Cell)>,
    marked: HashOrder<Cell>,
    /// With the first ship that moved there.
    destinations: HashOrder<Cell, Option<(PlayerId, ShipId)>>,
}

impl OfficialOrder {
    /// The order at the start of a game.
    pub fn new(state: &State) -> Self {
        let fleets = state.player_ids().map(|_| HashOrder::new()).collect();
        let mut order = Self {
            fleets,
            all_ships: HashOrder::new(),
            marked: HashOrder::new(),
            destinations: HashOrder::new(),
        };
        state.ships().for_each(|ship| order.add(ship));
        order
    }

    /// The ships of `owner`.
    pub fn ships<'a>(
        &'a self,
        state: &'a State,
        owner: PlayerId,
    ) -> impl Iterator<Item = &'a Ship> {
        self.fleets[owner.index()].iter().filter_map(move |(_, cell)| state.ship_at(cell))
    }

    /// The cells that the latest turn changed.
    pub fn marked_cells(&self) -> impl ExactSizeIterator<Item = Cell> + '_ {
        self.marked.iter().map(|(cell, ())| cell)
    }

    /// Where each of the latest turn's destinations came in the order of collisions.
    pub fn collision_ranks(&self) -> HashMap<Cell, usize> {
        self.destinations.iter().map(|(cell, _)| cell).zip(0..).collect()
    }

    /// Catches up with the turn that `game` just played.
    pub fn follow(&mut self, game: &Game) {
        let turn = game.last_turn();
        for id in game.state().player_ids().filter(|&id| game.standing(id) == Standing::Terminated)
        {
            self.fleets[id.index()].iter().for_each(|(ship, _)| self.all_ships.remove(ship));
            self.fleets[id.index()].clear();
        }
        self.marked.clear();
        for event in &turn.events {
            if let Event::Construct { ship, .. } = event {
                self.marked.insert(ship.cell, ());
                self.remove(ship);
            }
        }
        self.follow_moves(turn);
        let number = game.state().turn();
        for flows in turn.all_ships().filter(|flows| flows.docked | flows.was_mining) {
            self.all_ships.set(flows.ship.id, (number, flows.docked, flows.to));
        }
        self.mark(number, true);
        for event in &turn.events {
            match event {
                Event::Spawn(ship) => self.add(ship),
                Event::Shipwreck(wreck) if wreck.by_spawn => {
                    wreck.ships.iter().for_each(|ship| self.remove(ship))
                }
                _ => {}
            }
        }
        self.mark(number, false);
        for event in &turn.events {
            if let Event::Capture { old, new } = event {
                self.remove(old);
                self.add(new);
            }
        }
    }

    fn follow_moves(&mut self, turn: &Turn) {
        self.destinations.reset();
        for flows in turn.movers() {
            self.fleets[flows.ship.owner.index()].remove(flows.ship.id);
            self.destinations.insert(flows.to, Some((flows.ship.owner, flows.ship.id)));
        }
        let wrecks = turn.events.iter().filter_map(|event| match event {
            Event::Shipwreck(wreck) if !wreck.by_spawn => Some((wreck.cell, wreck)),
            _ => None,
        });
        let wrecks: HashMap<Cell, &Wreck> = wrecks.collect();
        // A ship that stayed and was hit leaves its table before any ship arrives.
        wrecks.values().flat_map(|wreck| &wreck.ships).for_each(|ship| self.remove(ship));
        for (cell, arrival) in self.destinations.iter() {
            if wrecks.contains_key(&cell) {
                self.marked.insert(cell, ());
            } else if let Some((owner, ship)) = arrival {
                self.fleets[owner.index()].insert(ship, cell);
            }
        }
    }

    /// Marks the cells of the ships that docked, or else mined, in the order of the table of all.
    fn mark(&mut self, turn: u32, docked: bool) {
        for (_, (when, has_docked, cell)) in self.all_ships.iter() {
            if (when == turn) & (has_docked == docked) {
                self.marked.insert(cell, ());
            }
        }
    }

    fn add(&mut self, ship: &Ship) {
        self.all_ships.insert(ship.id, Default::default());
        self.fleets[ship.owner.index()].insert(ship.id, ship.cell);
    }

    fn remove(&mut self, ship: &Ship) {
        self.all_ships.remove(ship.id);
        self.fleets[ship.owner.index()].remove(ship.id);
    }
}
