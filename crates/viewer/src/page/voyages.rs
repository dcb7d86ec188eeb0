//! The life of each ship, and the incidents that end lives, pieced together from recorded frames.

use std::collections::HashMap;

use saltern_formats::replay::{EventRecord, Frame, MoveRecord, ShipRecord};
use saltern_game::{Cell, Command, Constants, Grid, Halite, ShipId, Torus};
use serde::Serialize;

use super::chronicle::Structure;

/// One ship. Its lists have an item for each moment from `first` on; `orders`, `mined` and `bonus`
/// are about the turn that follows that moment.
#[derive(Default, Serialize)]
pub(super) struct Voyage {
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
    /// The moments at which it set out for the last step home, with what it delivered.
    deliveries: Vec<(usize, Halite)>,
    /// The incident that ended it.
    fate: Option<usize>,
}

/// Something that happened in the turn after `moment`.
#[derive(Serialize)]
pub(super) struct Incident {
    kind: Kind,
    moment: usize,
    cell: usize,
    /// Who gained: the owner of the structure under a wreck, a builder, or a captor.
    host: Option<u8>,
    ships: Vec<Casualty>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Wreck,
    Dropoff,
    Capture,
}

#[derive(Serialize)]
struct Casualty {
    id: i64,
    owner: u8,
    cargo: Halite,
}

pub(super) struct Voyages {
    constants: Constants,
    torus: Torus,
    /// The owner of the structure on a cell, and the first moment at which it stands.
    hosts: HashMap<usize, (u8, usize)>,
    voyages: Vec<Voyage>,
    incidents: Vec<Incident>,
    /// The ships of the latest moment by id, with the places of their voyages.
    afloat: HashMap<i64, (usize, ShipRecord)>,
}

impl Voyages {
    pub fn new(
        constants: Constants,
        torus: Torus,
        structures: &[Structure],
        first: &Frame,
    ) -> Self {
        let hosts = structures.iter().map(|it| (it.cell, (it.owner, it.since))).collect();
        let (voyages, incidents, afloat) = Default::default();
        let mut all = Self { constants, torus, hosts, voyages, incidents, afloat };
        all.sight(0, first);
        all
    }

    /// Follows the turn after `moment`, before which the cells held `halite`.
    pub fn follow(&mut self, moment: usize, frame: &Frame, next: &Frame, halite: &Grid<Halite>) {
        self.note_orders(frame);
        for event in &frame.events {
            self.note_incident(moment, event, frame, halite);
        }
        let before = self.sight(moment + 1, next);
        let left: HashMap<Cell, Halite> =
            frame.cells.iter().map(|it| (it.cell(), it.production)).collect();
        let captures: HashMap<i64, i64> = frame.events.iter().filter_map(renumbering).collect();
        for (id, (place, was)) in before {
            // A capture comes last in a turn, so the captor's new ship shows how this one fared.
            let id = captures.get(&id).unwrap_or(&id);
            let Some(&(_, now)) = self.afloat.get(id) else { continue };
            let arriving = self.cargo_at(now.cell(), &was, halite);
            let is_home = self.host(now.cell(), moment + 1) == Some(self.voyages[place].owner);
            let voyage = &mut self.voyages[place];
            if is_home && arriving > now.energy {
                voyage.deliveries.push((moment, arriving.saturating_sub(now.energy)));
            } else if now.cell() == was.cell() && now.energy > was.energy {
                let gained = now.energy.saturating_sub(was.energy);
                let taken = halite[now.cell()].saturating_sub(*left.get(&now.cell()).unwrap_or(&0));
                let age = moment - voyage.first;
                voyage.mined[age] = taken.clamp(0, gained);
                voyage.bonus[age] = gained - voyage.mined[age];
            }
        }
    }

    pub fn finish(self) -> (Vec<Voyage>, Vec<Incident>) {
        (self.voyages, self.incidents)
    }

    /// Adds the ships of `frame` to their voyages, and returns those of the moment before.
    fn sight(&mut self, moment: usize, frame: &Frame) -> HashMap<i64, (usize, ShipRecord)> {
        let before = std::mem::take(&mut self.afloat);
        for (owner, fleet) in frame.entities.iter() {
            for (id, &ship) in fleet.iter() {
                // A damaged replay may list an id twice, and a voyage has one item for a moment.
                if self.afloat.contains_key(&id) {
                    continue;
                }
                let place = before.get(&id).map_or(self.voyages.len(), |known| known.0);
                if place == self.voyages.len() {
                    self.voyages.push(Voyage {
                        id,
                        owner: owner as u8,
                        first: moment,
                        ..Voyage::default()
                    });
                }
                let voyage = &mut self.voyages[place];
                voyage.cells.push(self.torus.index(ship.cell()));
                voyage.cargo.push(ship.energy);
                voyage.inspired.push(if ship.is_inspired { '1' } else { '0' });
                voyage.orders.push('o');
                voyage.mined.push(0);
                voyage.bonus.push(0);
                self.afloat.insert(id, (place, ship));
            }
        }
        before
    }

    fn note_orders(&mut self, frame: &Frame) {
        for record in frame.moves.iter().flat_map(|(_, moves)| moves) {
            let (ship, letter) = match *record {
                MoveRecord::Command(Command::Move(ship, direction)) => (ship, direction.letter()),
                MoveRecord::Command(Command::Construct(ship)) => (ship, 'c'),
                MoveRecord::Deposit(ship) => (ship, 'd'),
                MoveRecord::Command(Command::Spawn) => continue,
            };
            if let Some(&(place, _)) = self.afloat.get(&ship.0) {
                self.voyages[place].orders.pop();
                self.voyages[place].orders.push(letter);
            }
        }
    }

    fn note_incident(
        &mut self,
        moment: usize,
        event: &EventRecord,
        frame: &Frame,
        halite: &Grid<Halite>,
    ) {
        let (kind, ids, host) = match event {
            EventRecord::Spawn { .. } => return,
            EventRecord::Shipwreck { cell, ships } => {
                (Kind::Wreck, &ships[..], self.host(*cell, moment + 1))
            }
            EventRecord::Construct { ship, owner, .. } => {
                (Kind::Dropoff, &[*ship][..], Some(owner.0))
            }
            EventRecord::Capture { old_ship, new_owner, .. } => {
                (Kind::Capture, &[*old_ship][..], Some(new_owner.0))
            }
        };
        let mut ships = Vec::new();
        for &id in ids {
            let Some(&(place, ship)) = self.afloat.get(&id.0) else {
                ships.extend(newborn(id, frame));
                continue;
            };
            let cargo = self.cargo_at(event.cell(), &ship, halite);
            let voyage = &mut self.voyages[place];
            voyage.fate = Some(self.incidents.len());
            if host == Some(voyage.owner) && cargo > 0 {
                voyage.deliveries.push((moment, cargo));
            }
            ships.push(Casualty { id: id.0, owner: voyage.owner, cargo });
        }
        self.incidents.push(Incident {
            kind,
            moment,
            cell: self.torus.index(event.cell()),
            host,
            ships,
        });
    }

    /// What `ship` has left when it gets to `cell`, which is its own or a neighbour.
    fn cargo_at(&self, cell: Cell, ship: &ShipRecord, halite: &Grid<Halite>) -> Halite {
        let fuel = self.constants.move_cost(halite[ship.cell()], ship.is_inspired);
        if cell == ship.cell() { ship.energy } else { ship.energy.saturating_sub(fuel) }
    }

    fn host(&self, cell: Cell, moment: usize) -> Option<u8> {
        let &(owner, since) = self.hosts.get(&self.torus.index(cell))?;
        (since <= moment).then_some(owner)
    }
}

/// A ship that was lost in the turn that spawned it.
fn newborn(id: ShipId, frame: &Frame) -> Option<Casualty> {
    frame.events.iter().find_map(|event| match *event {
        EventRecord::Spawn { ship, owner, cargo, .. } if ship == id => {
            Some(Casualty { id: id.0, owner: owner.0, cargo })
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
