//! The history of each ship and the events that remove ships, worked out from recorded frames.

use std::collections::HashMap;

use saltern_formats::replay::{EventRecord, Frame, MoveRecord, Replay, ShipRecord};
use saltern_game::{Cell, Command, Constants, Grid, Halite, ShipId, Torus};
use serde::Serialize;

use super::structures::Structure;

/// One ship. Its lists have an item for each moment from `first` on; `orders`, `mined` and `bonus`
/// are about the turn that follows that moment.
#[derive(Default, Serialize)]
pub(super) struct ShipHistory {
    id: i64,
    owner: u8,
    first: usize,
    cells: Vec<usize>,
    cargo: Vec<Halite>,
    /// `0` or `1`.
    inspired: String,
    /// The protocol's letter: a direction, `c`, or the old `d`.
    orders: String,
    mined: Vec<Halite>,
    bonus: Vec<Halite>,
    /// The moments at which it took its last step home, with what it delivered.
    deliveries: Vec<(usize, Halite)>,
    /// The event that ended it.
    fate: Option<usize>,
}

/// Something that happened in the turn after `moment`.
#[derive(Serialize)]
pub(super) struct GameEvent {
    kind: EventKind,
    moment: usize,
    cell: usize,
    /// Who gained: the owner of the structure under a wreck, a builder, or a captor.
    beneficiary: Option<u8>,
    ships: Vec<InvolvedShip>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum EventKind {
    Wreck,
    Dropoff,
    Capture,
}

#[derive(Serialize)]
struct InvolvedShip {
    /// Engines before 1.1.6 gave none to a ship that sank as it was spawned.
    id: Option<i64>,
    owner: u8,
    cargo: Halite,
}

pub(super) struct ShipTracker {
    constants: Constants,
    torus: Torus,
    /// The owner of the structure on a cell, and the first moment at which it stands.
    structures: HashMap<usize, (u8, usize)>,
    /// By seat.
    shipyards: Vec<Cell>,
    histories: Vec<ShipHistory>,
    events: Vec<GameEvent>,
    /// The ships of the latest moment by id, with the indices of their histories.
    afloat: HashMap<i64, (usize, ShipRecord)>,
}

impl ShipTracker {
    pub fn new(replay: &Replay, constants: Constants, structures: &[Structure]) -> Self {
        let torus = replay.production_map.torus();
        let shipyards = replay.players.iter().map(|it| it.factory_location).collect();
        let structures = structures.iter().map(|it| (it.cell, (it.owner, it.since))).collect();
        let (histories, events, afloat) = Default::default();
        let mut all = Self { constants, torus, structures, shipyards, histories, events, afloat };
        all.record_ships(0, &replay.full_frames[1]);
        all
    }

    /// Follows the turn after `moment`, before which the cells held `halite`.
    pub fn follow(&mut self, moment: usize, frame: &Frame, next: &Frame, halite: &Grid<Halite>) {
        self.record_orders(frame);
        for event in &frame.events {
            self.record_event(moment, event, frame, halite);
        }
        let before = self.record_ships(moment + 1, next);
        let left: HashMap<Cell, Halite> =
            frame.cells.iter().map(|it| (it.cell(), it.production)).collect();
        let captures: HashMap<i64, i64> = frame.events.iter().filter_map(renumbering).collect();
        for (id, (index, was)) in before {
            // A capture comes last in a turn, so the captor's new ship shows how this one fared.
            let id = captures.get(&id).unwrap_or(&id);
            let Some(&(_, now)) = self.afloat.get(id) else { continue };
            let arriving = self.cargo_at(now.cell(), &was, halite);
            let is_home =
                self.structure_owner(now.cell(), moment + 1) == Some(self.histories[index].owner);
            let history = &mut self.histories[index];
            if is_home && arriving > now.energy {
                history.deliveries.push((moment, arriving.saturating_sub(now.energy)));
            } else if now.cell() == was.cell() && now.energy > was.energy {
                let gained = now.energy.saturating_sub(was.energy);
                let taken = halite[now.cell()].saturating_sub(*left.get(&now.cell()).unwrap_or(&0));
                let age = moment - history.first;
                history.mined[age] = taken.clamp(0, gained);
                history.bonus[age] = gained - history.mined[age];
            }
        }
    }

    pub fn finish(self) -> (Vec<ShipHistory>, Vec<GameEvent>) {
        (self.histories, self.events)
    }

    /// Adds the ships of `frame` to their histories, and returns those of the moment before.
    fn record_ships(&mut self, moment: usize, frame: &Frame) -> HashMap<i64, (usize, ShipRecord)> {
        let before = std::mem::take(&mut self.afloat);
        for (owner, fleet) in frame.entities.iter() {
            for (id, &ship) in fleet.iter() {
                // A damaged replay may list an id twice, and a history has one item for a moment.
                if self.afloat.contains_key(&id) {
                    continue;
                }
                let index = before.get(&id).map_or(self.histories.len(), |known| known.0);
                if index == self.histories.len() {
                    self.histories.push(ShipHistory {
                        id,
                        owner: owner as u8,
                        first: moment,
                        ..ShipHistory::default()
                    });
                }
                let history = &mut self.histories[index];
                history.cells.push(self.torus.index(ship.cell()));
                history.cargo.push(ship.energy);
                history.inspired.push(if ship.is_inspired { '1' } else { '0' });
                history.orders.push('o');
                history.mined.push(0);
                history.bonus.push(0);
                self.afloat.insert(id, (index, ship));
            }
        }
        before
    }

    fn record_orders(&mut self, frame: &Frame) {
        for record in frame.moves.iter().flat_map(|(_, moves)| moves) {
            let (ship, letter) = match *record {
                MoveRecord::Command(Command::Move(ship, direction)) => (ship, direction.letter()),
                MoveRecord::Command(Command::Construct(ship)) => (ship, 'c'),
                MoveRecord::Deposit(ship) => (ship, 'd'),
                MoveRecord::Command(Command::Spawn) => continue,
            };
            if let Some(&(index, _)) = self.afloat.get(&ship.0) {
                self.histories[index].orders.pop();
                self.histories[index].orders.push(letter);
            }
        }
    }

    fn record_event(
        &mut self,
        moment: usize,
        event: &EventRecord,
        frame: &Frame,
        halite: &Grid<Halite>,
    ) {
        let spawn = self.unrecorded_spawn(event, frame);
        let cell = spawn.map_or(event.cell(), |(_, cell)| cell);
        let (kind, ids, beneficiary) = match event {
            EventRecord::Spawn { .. } => return,
            EventRecord::Shipwreck { ships, .. } => {
                (EventKind::Wreck, &ships[..], self.structure_owner(cell, moment + 1))
            }
            EventRecord::Construct { ship, owner, .. } => {
                (EventKind::Dropoff, &[*ship][..], Some(owner.0))
            }
            EventRecord::Capture { old_ship, new_owner, .. } => {
                (EventKind::Capture, &[*old_ship][..], Some(new_owner.0))
            }
        };
        let mut ships = Vec::new();
        for &id in ids {
            let Some(&(index, ship)) = self.afloat.get(&id.0) else {
                ships.extend(spawned_in(id, frame));
                continue;
            };
            let cargo = self.cargo_at(cell, &ship, halite);
            let history = &mut self.histories[index];
            history.fate = Some(self.events.len());
            if beneficiary == Some(history.owner) && cargo > 0 {
                history.deliveries.push((moment, cargo));
            }
            ships.push(InvolvedShip { id: Some(id.0), owner: history.owner, cargo });
        }
        ships.extend(spawn.map(|(owner, _)| InvolvedShip { id: None, owner, cargo: 0 }));
        self.events.push(GameEvent {
            kind,
            moment,
            cell: self.torus.index(cell),
            beneficiary,
            ships,
        });
    }

    /// The seat and the shipyard of the spawn that sank a lone ship. Engines before 1.1.6 leave the
    /// new ship out of such a wreck, and 1.0 also gives it a wrong cell.
    fn unrecorded_spawn(&self, event: &EventRecord, frame: &Frame) -> Option<(u8, Cell)> {
        let EventRecord::Shipwreck { ships, .. } = event else { return None };
        let [id] = ships[..] else { return None };
        let from = self.afloat.get(&id.0)?.1.cell();
        let spawns = |seat: &u8| {
            frame
                .moves
                .get(*seat)
                .is_some_and(|it| it.contains(&MoveRecord::Command(Command::Spawn)))
        };
        (0..)
            .zip(self.shipyards.iter().copied())
            .filter(|(seat, cell)| spawns(seat) && self.torus.distance(from, *cell) <= 1)
            .min_by_key(|&(_, cell)| cell != event.cell())
    }

    /// What `ship` has left when it gets to `cell`, which is its own or a neighbour.
    fn cargo_at(&self, cell: Cell, ship: &ShipRecord, halite: &Grid<Halite>) -> Halite {
        let fuel = self.constants.move_cost(halite[ship.cell()], ship.is_inspired);
        if cell == ship.cell() { ship.energy } else { ship.energy.saturating_sub(fuel) }
    }

    fn structure_owner(&self, cell: Cell, moment: usize) -> Option<u8> {
        let &(owner, since) = self.structures.get(&self.torus.index(cell))?;
        (since <= moment).then_some(owner)
    }
}

/// A ship that was lost in the turn that spawned it.
fn spawned_in(id: ShipId, frame: &Frame) -> Option<InvolvedShip> {
    frame.events.iter().find_map(|event| match *event {
        EventRecord::Spawn { ship, owner, cargo, .. } if ship == id => {
            Some(InvolvedShip { id: Some(id.0), owner: owner.0, cargo })
        }
        _ => None,
    })
}

/// The old and new ids of a captured ship.
fn renumbering(event: &EventRecord) -> Option<(i64, i64)> {
    match *event {
        EventRecord::Capture { old_ship, new_ship, .. } => Some((old_ship.0, new_ship.0)),
        _ => None,
    }
}
