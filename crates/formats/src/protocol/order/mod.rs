//! The order in which the official engine lists ships and cells.
//!
//! It comes from C++ hash tables and changes no rule, but a bot that handles ships as it receives
//! them plays another game if it differs. So this module follows a game from outside, repeating the
//! official engine's table operations, and only for bots that play over the protocol.

mod hash_order;

use std::collections::HashMap;

use hash_order::HashOrder;
use saltern_game::{
    Cell, Event, Game, PlayerId, Ship, ShipFlows, ShipId, Standing, State, Turn, Wreck,
};

/// The official engine's order of ships and changed cells, as it stands after the turns so far.
pub struct OfficialOrder {
    fleets: Vec<HashOrder<ShipId>>,
    all_ships: HashOrder<ShipId>,
    marked: HashOrder<Cell>,
    destinations: HashOrder<Cell>,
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
        self.fleets[owner.index()].iter().filter_map(move |id| state.player(owner).ship(id))
    }

    /// The cells that the latest turn changed.
    pub fn marked_cells(&self) -> impl ExactSizeIterator<Item = Cell> + '_ {
        self.marked.iter()
    }

    /// Where each of the latest turn's destinations came in the order of collisions.
    pub fn collision_ranks(&self) -> HashMap<Cell, usize> {
        self.destinations.iter().zip(0..).collect()
    }

    /// Catches up with the turn that `game` just played.
    pub fn follow(&mut self, game: &Game) {
        let turn = game.last_turn();
        for id in game.state().player_ids().filter(|&id| game.standing(id) == Standing::Terminated)
        {
            self.fleets[id.index()].iter().for_each(|ship| self.all_ships.remove(ship));
            self.fleets[id.index()].clear();
        }
        self.marked.clear();
        for event in &turn.events {
            if let Event::Construct { ship, .. } = event {
                self.marked.insert(ship.cell);
                self.remove(ship);
            }
        }
        self.follow_moves(turn);
        self.mark(turn.all_ships().filter(|flows| flows.docked));
        for event in &turn.events {
            match event {
                Event::Spawn(ship) => self.add(ship),
                Event::Shipwreck(wreck) if wreck.by_spawn => {
                    wreck.ships.iter().for_each(|ship| self.remove(ship))
                }
                _ => {}
            }
        }
        self.mark(turn.all_ships().filter(|flows| flows.was_mining));
        for event in &turn.events {
            if let Event::Capture { old, new } = event {
                self.remove(old);
                self.add(new);
            }
        }
    }

    fn follow_moves(&mut self, turn: &Turn) {
        self.destinations = HashOrder::new();
        let mut arrivals: Vec<_> =
            turn.movers().map(|flows| (flows.to, flows.ship.owner, flows.ship.id)).collect();
        for &(to, owner, ship) in &arrivals {
            self.fleets[owner.index()].remove(ship);
            self.destinations.insert(to);
        }
        arrivals.sort_unstable_by_key(|&(to, ..)| to);
        let wrecks = turn.events.iter().filter_map(|event| match event {
            Event::Shipwreck(wreck) if !wreck.by_spawn => Some((wreck.cell, wreck)),
            _ => None,
        });
        let wrecks: HashMap<Cell, &Wreck> = wrecks.collect();
        // A ship that stayed and was hit leaves its table before any ship arrives.
        wrecks.values().flat_map(|wreck| &wreck.ships).for_each(|ship| self.remove(ship));
        for cell in self.destinations.iter() {
            if wrecks.contains_key(&cell) {
                self.marked.insert(cell);
            } else if let Ok(index) = arrivals.binary_search_by_key(&cell, |&(to, ..)| to) {
                let (_, owner, ship) = arrivals[index];
                self.fleets[owner.index()].insert(ship);
            }
        }
    }

    /// Marks the cells of `ships` in the order of the table of all ships.
    fn mark(&mut self, ships: impl Iterator<Item = ShipFlows>) {
        let mut cells: Vec<_> = ships.map(|flows| (flows.ship.id, flows.to)).collect();
        cells.sort_by_key(|&(ship, _)| ship);
        for ship in self.all_ships.iter() {
            if let Ok(index) = cells.binary_search_by_key(&ship, |&(ship, _)| ship) {
                self.marked.insert(cells[index].1);
            }
        }
    }

    fn add(&mut self, ship: &Ship) {
        self.all_ships.insert(ship.id);
        self.fleets[ship.owner.index()].insert(ship.id);
    }

    fn remove(&mut self, ship: &Ship) {
        self.all_ships.remove(ship.id);
        self.fleets[ship.owner.index()].remove(ship.id);
    }
}
