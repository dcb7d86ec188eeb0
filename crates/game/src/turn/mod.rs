//! One turn: the only implementation of the rules.

mod capture;
mod order;
mod report;
mod validate;

use arrayvec::ArrayVec;

use crate::{
    Cell, Command, Direction, Dropoff, Halite, PlayerId, Ship, ShipId, State, Warning,
    inspiration::InspirationCounts,
    state::{ShipIndex, USUAL_FLEET},
};
pub use report::{Credit, Event, Flows, Harvest, Movement, Turn, Wreck};

/// What a ship has done so far in the turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ShipActivity {
    /// Nothing yet: it will mine.
    Resting,
    Moved,
    /// It deposited, or is new.
    Busy,
    Gone,
}

/// One player's valid commands, with ships as places in its list.
#[derive(Clone, Debug)]
struct ValidCommands {
    spawn: bool,
    constructs: Vec<u16>,
    moves: Vec<(u16, Direction)>,
    commanded: Vec<bool>,
    activities: Vec<ShipActivity>,
    lost_ships: bool,
}

impl ValidCommands {
    fn new() -> Self {
        Self {
            spawn: false,
            constructs: Vec::with_capacity(USUAL_FLEET),
            moves: Vec::with_capacity(USUAL_FLEET),
            commanded: Vec::with_capacity(USUAL_FLEET),
            activities: Vec::with_capacity(USUAL_FLEET),
            lost_ships: false,
        }
    }

    fn reset(&mut self, ships: usize) {
        (self.spawn, self.lost_ships) = (false, false);
        self.constructs.clear();
        self.moves.clear();
        self.commanded.clear();
        self.commanded.resize(ships, false);
        self.activities.clear();
        self.activities.resize(ships, ShipActivity::Resting);
    }
}

/// The working memory of a turn, kept out of [`State`] so that clones stay small.
#[derive(Clone, Debug)]
pub(crate) struct Scratch {
    pub counts: InspirationCounts,
    plans: Vec<ValidCommands>,
    movers: Vec<ShipIndex>,
    /// Movers that found their cell taken, with their place among the movers.
    crashes: Vec<(Cell, usize)>,
    captives: Vec<(Ship, PlayerId)>,
}

impl Scratch {
    fn new(state: &State) -> Self {
        let ships = USUAL_FLEET * state.players.len();
        Self {
            counts: InspirationCounts::new(state),
            plans: state.player_ids().map(|_| ValidCommands::new()).collect(),
            movers: Vec::with_capacity(ships),
            crashes: Vec::with_capacity(ships),
            captives: Vec::new(),
        }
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
                let ship = self.remove(ShipIndex { owner, index }, &mut turn.scratch);
                let site = std::mem::take(&mut self.halite[ship.cell]);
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
        let torus = self.torus();
        for owner in order::of(&turn.scratch.plans, |plan| !plan.moves.is_empty()) {
            let ValidCommands { moves, activities, .. } = &mut turn.scratch.plans[owner.index()];
            let ships = &mut self.players[owner.index()].ships;
            let mut fuel = 0;
            for &(index, direction) in
                moves.iter().filter(|(_, direction)| *direction != Direction::Still)
            {
                let ship = &mut ships[usize::from(index)];
                let cost = self.constants.move_cost(self.halite[ship.cell], ship.inspired);
                if ship.cargo < cost {
                    turn.warnings.push((
                        owner,
                        Warning::NoFuel { ship: ship.id, direction, cost, cargo: ship.cargo },
                    ));
                    continue;
                }
                ship.cargo -= cost;
                fuel += cost;
                self.ship_indexes[ship.cell] = None;
                ship.cell = torus.step(ship.cell, direction);
                activities[usize::from(index)] = ShipActivity::Moved;
                turn.scratch.movers.push(ShipIndex { owner, index });
                turn.movements.push(Movement { ship: ship.id, owner, to: ship.cell });
            }
            turn.flows[owner.index()].fuel = fuel;
        }
    }

    fn arrive(&mut self, turn: &mut Turn) {
        for (place, (movement, &mover)) in
            turn.movements.iter().zip(&turn.scratch.movers).enumerate()
        {
            match &mut self.ship_indexes[movement.to] {
                free @ None => *free = Some(mover),
                Some(_) => turn.scratch.crashes.push((movement.to, place)),
            }
        }
        let mut crashes = std::mem::take(&mut turn.scratch.crashes);
        crashes.sort_unstable();
        for crash in crashes.chunk_by(|a, b| a.0 == b.0) {
            let cell = crash[0].0;
            let mut ship_indexes: ArrayVec<ShipIndex, 5> =
                crash.iter().map(|&(_, place)| turn.scratch.movers[place]).collect();
            if let Some(first) = self.ship_indexes[cell] {
                // The official engine lists the movers in order, and then the ship that stayed.
                let activity =
                    turn.scratch.plans[first.owner.index()].activities[usize::from(first.index)];
                ship_indexes.insert(
                    if activity == ShipActivity::Moved { 0 } else { ship_indexes.len() },
                    first,
                );
            }
            let ships = ship_indexes
                .into_iter()
                .map(|ship_index| self.remove(ship_index, &mut turn.scratch))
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
                    self.ship_indexes[cell].filter(|ship_index| ship_index.owner == owner)
                else {
                    continue;
                };
                let ship = &mut player.ships[usize::from(ship_index.index)];
                let cargo = std::mem::take(&mut ship.cargo);
                turn.scratch.plans[owner.index()].activities[usize::from(ship_index.index)] =
                    ShipActivity::Busy;
                turn.deposits.push(Harvest { ship: ship.id, cell, amount: cargo });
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
                let old = self.remove(ship_index, &mut turn.scratch);
                if old.owner == owner {
                    turn.warnings.push((owner, Warning::SpawnedOntoShip { cell, ship: old.id }));
                }
                self.sink(
                    Wreck { cell, ships: [old, ship].into_iter().collect(), by_spawn: true },
                    turn,
                );
            } else {
                self.add_ship(ship);
                turn.scratch.plans[owner.index()].activities.push(ShipActivity::Busy);
            }
        }
    }

    fn mine(&mut self, turn: &mut Turn) {
        for ((player, plan), flows) in
            self.players.iter_mut().zip(&turn.scratch.plans).zip(&mut turn.flows)
        {
            let (mut mined, mut loaded) = (0, 0);
            for (ship, &activity) in player.ships.iter_mut().zip(&plan.activities) {
                let room = self.constants.max_energy - ship.cargo;
                if activity != ShipActivity::Resting || room <= 0 {
                    continue;
                }
                let halite = &mut self.halite[ship.cell];
                let (taken, gained) = self.constants.mine(*halite, room, ship.inspired);
                *halite -= taken;
                ship.cargo += gained;
                mined += taken;
                loaded += gained;
                turn.harvests.push(Harvest { ship: ship.id, cell: ship.cell, amount: gained });
            }
            (flows.mined, flows.bonus) = (mined, loaded - mined);
            self.halite_left -= mined;
        }
    }

    /// Takes a ship off the map. It keeps its place in the list until the end of the turn.
    fn remove(&mut self, ship_index: ShipIndex, scratch: &mut Scratch) -> Ship {
        let ship = *self.ship_in(ship_index);
        self.ship_indexes[ship.cell] = None;
        let plan = &mut scratch.plans[ship_index.owner.index()];
        plan.activities[usize::from(ship_index.index)] = ShipActivity::Gone;
        plan.lost_ships = true;
        ship
    }

    fn clear_away_losses(&mut self, scratch: &mut Scratch) {
        for (owner, plan) in
            self.player_ids().zip(&scratch.plans).filter(|(_, plan)| plan.lost_ships)
        {
            let mut activities = plan.activities.iter();
            self.players[owner.index()]
                .ships
                .retain(|_| activities.next() != Some(&ShipActivity::Gone));
            self.renumber_ships(owner);
        }
    }

    fn renumber_ships(&mut self, owner: PlayerId) {
        for (index, ship) in self.players[owner.index()].ships.iter().enumerate() {
            self.ship_indexes[ship.cell] = Some(ShipIndex { owner, index: index as u16 });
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
        self.ship_indexes[ship.cell] =
            Some(ShipIndex { owner: ship.owner, index: ships.len() as u16 });
        ships.push(ship);
    }
}
