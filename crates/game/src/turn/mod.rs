//! One turn: the only implementation of the rules.

mod capture;
mod flows;
mod order;
mod report;
mod validate;

use arrayvec::ArrayVec;

use crate::{
    Cell, Command, Direction, Dropoff, Halite, PlayerId, Ship, ShipId, State, Warning,
    inspiration::InspirationCounts,
    state::{ShipIndex, USUAL_FLEET},
};
pub use flows::{Fate, ShipFlows};
use flows::{FleetNotes, Progress};
pub use report::{Credit, Event, Flows, Turn, Wreck};

/// One player's valid commands, with ships as places in its list, and what its ships have done so far.
#[derive(Clone, Debug)]
struct Plan {
    spawn: bool,
    constructs: Vec<u16>,
    moves: Vec<(u16, Direction)>,
    notes: FleetNotes,
    lost_ships: bool,
}

impl Plan {
    fn new() -> Self {
        Self {
            spawn: false,
            constructs: Vec::with_capacity(USUAL_FLEET),
            moves: Vec::with_capacity(USUAL_FLEET),
            notes: FleetNotes::new(),
            lost_ships: false,
        }
    }

    fn reset(&mut self, fleet: &[Ship]) {
        (self.spawn, self.lost_ships) = (false, false);
        self.constructs.clear();
        self.moves.clear();
        self.notes.reset(fleet);
    }
}

/// The working memory of a turn, kept out of [`State`] so that clones stay small.
#[derive(Clone, Debug)]
pub(crate) struct Scratch {
    pub counts: InspirationCounts,
    plans: Vec<Plan>,
    /// The ships that moved, each with the cell that it went to.
    movers: Vec<(Cell, ShipIndex)>,
    /// Movers that found their cell taken, with their place among the movers.
    crashes: Vec<(Cell, usize)>,
    captives: Vec<(Ship, PlayerId)>,
}

impl Scratch {
    fn new(state: &State) -> Self {
        let ships = USUAL_FLEET * state.players.len();
        Self {
            counts: InspirationCounts::new(state),
            plans: state.player_ids().map(|_| Plan::new()).collect(),
            movers: Vec::with_capacity(ships),
            crashes: Vec::with_capacity(ships),
            captives: Vec::new(),
        }
    }

    fn progress(&mut self, ship: ShipIndex) -> &mut Progress {
        &mut self.plans[ship.owner().index()].notes.progress[ship.index()]
    }

    fn suits(&self, state: &State) -> bool {
        self.counts.suits(state) && self.plans.len() == state.players.len()
    }
}

impl State {
    /// Plays one turn and describes it in `turn`. `orders` holds each seat's commands; a missing
    /// seat has none. A player whose commands break the rules loses its ships and its bank.
    ///
    /// With a reused `turn` this allocates only when a fleet outgrows any in the contest.
    pub fn step(&mut self, orders: &[impl AsRef<[Command]>], turn: &mut Turn) {
        turn.begin(self);
        for id in self.player_ids() {
            self.accept(id, orders.get(id.index()).map_or(&[], AsRef::as_ref), turn);
        }
        self.resolve(turn);
    }

    fn resolve(&mut self, turn: &mut Turn) {
        self.construct(turn);
        self.depart(turn);
        self.arrive(turn);
        self.deposit(turn);
        self.spawn(turn);
        turn.aborted = self.constants.strict_errors && !turn.warnings.is_empty();
        if !turn.aborted {
            self.mine(turn);
        }
        self.clear_away_losses(&mut turn.scratch);
        if self.constants.capture_enabled && !turn.aborted {
            self.capture(turn);
        }
        self.turn += 1;
        self.inspire(&mut turn.scratch.counts);
    }

    fn construct(&mut self, turn: &mut Turn) {
        for owner in order::of(&turn.scratch.plans, |plan| !plan.constructs.is_empty()) {
            for command in 0..turn.scratch.plans[owner.index()].constructs.len() {
                let index = turn.scratch.plans[owner.index()].constructs[command];
                let builder = ShipIndex::new(owner, index.into());
                let ship = self.remove(builder, Fate::Built, &mut turn.scratch);
                let site = std::mem::take(&mut self.halite[ship.cell]);
                turn.scratch.plans[owner.index()].notes.amounts[usize::from(index)][0] = site;
                self.halite_left -= site;
                self.structures[ship.cell] = Some(owner);
                let player = &mut self.players[owner.index()];
                player.dropoffs.push(Dropoff { id: self.next_dropoff, cell: ship.cell });
                player.bank -= self.constants.dropoff_cost;
                self.next_dropoff = self.next_dropoff.wrapping_add(1);
                self.credit(owner, ship.cell, site + ship.cargo, turn);
                turn.events.push(Event::Construct { ship, site });
            }
        }
    }

    /// Every ship leaves before any arrives, which is why swaps are safe.
    fn depart(&mut self, turn: &mut Turn) {
        let (torus, constants) = (self.torus(), self.constants);
        let halite = self.halite.values();
        let ship_indexes = &mut self.ship_indexes.values_mut()[..halite.len()];
        for owner in order::of(&turn.scratch.plans, |plan| !plan.moves.is_empty()) {
            let Plan { moves, notes, .. } = &mut turn.scratch.plans[owner.index()];
            let ships = &mut self.players[owner.index()].ships[..];
            let (progress, amounts) =
                (&mut notes.progress[..ships.len()], &mut notes.amounts[..ships.len()]);
            let mut fuel = 0;
            for &(index, direction) in &*moves {
                let (ship, place) = (&mut ships[usize::from(index)], usize::from(index));
                let from = torus.index(ship.cell);
                let cost = constants.move_cost(halite[from], ship.inspired);
                if ship.cargo < cost {
                    let warning =
                        Warning::NoFuel { ship: ship.id, direction, cost, cargo: ship.cargo };
                    turn.warnings.push((owner, warning));
                    continue;
                }
                let to = torus.step(ship.cell, direction);
                (ship.cell, ship.cargo) = (to, ship.cargo - cost);
                fuel += cost;
                ship_indexes[from] = None;
                progress[place] =
                    Progress { is_busy: true, moved: true, to, ..Progress::default() };
                amounts[place][0] = cost;
                turn.scratch.movers.push((to, ShipIndex::new(owner, index.into())));
            }
            turn.flows[owner.index()].fuel = fuel;
        }
    }

    fn arrive(&mut self, turn: &mut Turn) {
        for (place, &(to, mover)) in turn.scratch.movers.iter().enumerate() {
            match &mut self.ship_indexes[to] {
                free @ None => *free = Some(mover),
                Some(_) => turn.scratch.crashes.push((to, place)),
            }
        }
        let mut crashes = std::mem::take(&mut turn.scratch.crashes);
        crashes.sort_unstable();
        for crash in crashes.chunk_by(|a, b| a.0 == b.0) {
            let cell = crash[0].0;
            let mut ship_indexes: ArrayVec<ShipIndex, 5> =
                crash.iter().map(|&(_, place)| turn.scratch.movers[place].1).collect();
            if let Some(first) = self.ship_indexes[cell] {
                // The official engine lists the movers in order, and then the ship that stayed.
                let place = if turn.scratch.progress(first).moved { 0 } else { ship_indexes.len() };
                ship_indexes.insert(place, first);
            }
            let ships = ship_indexes
                .into_iter()
                .map(|ship_index| self.remove(ship_index, Fate::Sunk, &mut turn.scratch))
                .collect();
            let wreck = Wreck { cell, ships, by_spawn: false };
            turn.warn_of_self_collisions(&wreck);
            self.sink(wreck, turn);
        }
        turn.scratch.crashes = crashes;
    }

    fn deposit(&mut self, turn: &mut Turn) {
        for owner in self.player_ids() {
            for structure in 0..=self.player(owner).dropoffs.len() {
                let player = &mut self.players[owner.index()];
                let cell = if structure == 0 {
                    player.shipyard
                } else {
                    player.dropoffs[structure - 1].cell
                };
                let Some(ship_index) =
                    self.ship_indexes[cell].filter(|ship_index| ship_index.owner() == owner)
                else {
                    continue;
                };
                let ship = &mut player.ships[ship_index.index()];
                let cargo = std::mem::take(&mut ship.cargo);
                let progress = turn.scratch.progress(ship_index);
                (progress.docked, progress.is_busy) = (true, true);
                self.credit(owner, cell, cargo, turn);
            }
        }
    }

    fn spawn(&mut self, turn: &mut Turn) {
        for owner in order::of(&turn.scratch.plans, |plan| plan.spawn) {
            self.players[owner.index()].bank -= self.constants.new_entity_energy_cost;
            let cell = self.player(owner).shipyard;
            let ship = Ship::new(self.new_ship_id(), owner, cell, 0);
            turn.events.push(Event::Spawn(ship));
            if let Some(ship_index) = self.ship_indexes[cell] {
                let old = self.remove(ship_index, Fate::Sunk, &mut turn.scratch);
                if old.owner == owner {
                    turn.warnings.push((owner, Warning::SpawnedOntoShip { cell, ship: old.id }));
                }
                self.sink(
                    Wreck { cell, ships: [old, ship].into_iter().collect(), by_spawn: true },
                    turn,
                );
            } else {
                self.add_ship(ship);
            }
        }
    }

    fn mine(&mut self, turn: &mut Turn) {
        let (torus, constants) = (self.torus(), self.constants);
        let cells = self.halite.values_mut();
        for ((player, Plan { notes, .. }), totals) in
            self.players.iter_mut().zip(&mut turn.scratch.plans).zip(&mut turn.flows)
        {
            let (mut mined, mut loaded) = (0, 0);
            notes.mining_below = constants.max_energy;
            let ships = player.ships.iter_mut().zip(&notes.progress).zip(&mut notes.amounts);
            for ((ship, progress), amounts) in ships {
                let room = constants.max_energy - ship.cargo;
                if progress.is_busy || room <= 0 {
                    continue;
                }
                let halite = &mut cells[torus.index(ship.cell)];
                let (taken, gained) = constants.mine(*halite, room, ship.inspired);
                *halite -= taken;
                ship.cargo += gained;
                mined += taken;
                loaded += gained;
                *amounts = [taken, gained];
            }
            (totals.mined, totals.bonus) = (mined, loaded - mined);
            self.halite_left -= mined;
        }
    }

    /// Takes a ship off the map. It keeps its place in the list until the end of the turn.
    fn remove(&mut self, ship_index: ShipIndex, fate: Fate, scratch: &mut Scratch) -> Ship {
        let ship = *self.ship_in(ship_index);
        self.ship_indexes[ship.cell] = None;
        scratch.plans[ship.owner.index()].lost_ships = true;
        let progress = scratch.progress(ship_index);
        (progress.fate, progress.is_busy) = (fate, true);
        progress.sank_at_home = self.structures[ship.cell] == Some(ship.owner);
        ship
    }

    fn clear_away_losses(&mut self, scratch: &mut Scratch) {
        for (owner, plan) in
            self.player_ids().zip(&scratch.plans).filter(|(_, plan)| plan.lost_ships)
        {
            // A ship that was just bought comes last, and has no flows.
            let mut fates = plan.notes.progress.iter().map(|progress| progress.fate);
            let ships = &mut self.players[owner.index()].ships;
            ships.retain(|_| fates.next().is_none_or(|fate| fate == Fate::Afloat));
            self.renumber_ships(owner);
        }
    }

    fn renumber_ships(&mut self, owner: PlayerId) {
        for (index, ship) in self.players[owner.index()].ships.iter().enumerate() {
            self.ship_indexes[ship.cell] = Some(ShipIndex::new(owner, index));
        }
    }

    fn sink(&mut self, wreck: Wreck, turn: &mut Turn) {
        if let Some(owner) = self.structures[wreck.cell] {
            self.credit(owner, wreck.cell, wreck.cargo(), turn);
        } else {
            self.halite[wreck.cell] += wreck.cargo();
            self.halite_left += wreck.cargo();
        }
        turn.events.push(Event::Shipwreck(wreck));
    }

    fn credit(&mut self, owner: PlayerId, cell: Cell, amount: Halite, turn: &mut Turn) {
        self.players[owner.index()].bank += amount;
        turn.credits.push(Credit { owner, cell, amount });
    }

    fn new_ship_id(&mut self) -> ShipId {
        self.next_ship.0 += 1;
        ShipId(self.next_ship.0 - 1)
    }

    /// The newest ship has the highest id, so its owner's list stays sorted.
    fn add_ship(&mut self, ship: Ship) {
        let ships = &mut self.players[ship.owner.index()].ships;
        self.ship_indexes[ship.cell] = Some(ShipIndex::new(ship.owner, ships.len()));
        ships.push(ship);
    }
}
