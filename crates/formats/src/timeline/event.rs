//! The events of a turn, each with its ships and its kind.

use saltern_game::{Cell, Event, Halite, PlayerId, Ship, ShipId, State, Turn};
use serde::Serialize;

use crate::replay::{EventRecord, Frame};

/// Something that changed the set of ships.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameEvent {
    /// The turn in which it happened.
    pub turn: u32,
    /// What happened.
    pub kind: EventKind,
    /// Where it happened.
    pub cell: Cell,
    /// Who gained by it: a buyer, a builder, a captor, or the owner of the structure under a wreck.
    pub beneficiary: Option<PlayerId>,
    /// The ships that it made or ended.
    pub ships: Vec<EventShip>,
}

/// A kind of [`GameEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A ship was bought.
    Spawn,
    /// A ship became a dropoff.
    Dropoff,
    /// A ship changed sides.
    Capture,
    /// Ships of different players sank together, and it was no pile-up.
    Collision,
    /// Ships of one player sank together, and it was no pile-up.
    SelfCollision,
    /// Two or more ships moved onto their own structure and sank there, in the last sixth of the game
    /// or its last 30 turns. That is how a fleet banks its last cargo. A spawn is never a part of one.
    PileUp,
}

/// A ship in a [`GameEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventShip {
    /// The ship before the turn, or as it was bought.
    pub ship: Ship,
    /// Its cargo after it paid for its move.
    pub cargo: Halite,
    /// Whether the replay has its id. Engines before 1.1.6 gave none to a ship that sank as it was bought.
    pub is_numbered: bool,
}

impl EventKind {
    /// Whether ships sank.
    pub const fn is_wreck(self) -> bool {
        matches!(self, Self::Collision | Self::SelfCollision | Self::PileUp)
    }
}

/// One turn, as the replay records it and as the rules give it.
pub(super) struct EventReader<'a> {
    pub turn: u32,
    pub frame: &'a Frame,
    pub flows: &'a Turn,
    pub after: &'a State,
}

impl EventReader<'_> {
    pub fn read(&self, record: &EventRecord) -> GameEvent {
        let (kind, id, beneficiary) = match *record {
            EventRecord::Spawn { ship, owner, .. } => (EventKind::Spawn, ship, owner),
            EventRecord::Construct { ship, owner, .. } => (EventKind::Dropoff, ship, owner),
            EventRecord::Capture { old_ship, new_owner, .. } => {
                (EventKind::Capture, old_ship, new_owner)
            }
            EventRecord::Shipwreck { cell, ref ships } => return self.wreck(cell, ships),
        };
        let ships = self.old_ship(id).or_else(|| self.new_ship(id)).into_iter().collect();
        GameEvent {
            turn: self.turn,
            kind,
            cell: record.cell(),
            beneficiary: Some(beneficiary),
            ships,
        }
    }

    fn wreck(&self, mut cell: Cell, ids: &[ShipId]) -> GameEvent {
        let mut ships: Vec<_> = ids.iter().filter_map(|&id| self.old_ship(id)).collect();
        let old_ships = ships.len();
        ships.extend(ids.iter().filter_map(|&id| self.new_ship(id)));
        // Engines before 1.1.6 leave the new ship out of a spawn's wreck, and 1.0 gives a wrong cell.
        if let [lone] = *ids
            && let Some(ship) = self.bought_onto(lone)
        {
            cell = ship.cell;
            ships.push(EventShip { ship, cargo: 0, is_numbered: false });
        }
        let (host, limit) = (self.after.structure_at(cell), self.after.constants().max_turns);
        let owners = || ships.iter().map(|sunk| sunk.ship.owner);
        let is_late = self.turn + (limit / 6).max(30) > limit;
        let hosted = owners().filter(|&owner| Some(owner) == host).count();
        let kind = if is_late && hosted > 1 && ships.len() == old_ships {
            EventKind::PileUp
        } else if owners().min() == owners().max() {
            EventKind::SelfCollision
        } else {
            EventKind::Collision
        };
        GameEvent { turn: self.turn, kind, cell, beneficiary: host, ships }
    }

    fn old_ship(&self, id: ShipId) -> Option<EventShip> {
        let mut fleets = self.frame.entities.iter();
        let (seat, record) = fleets.find_map(|(seat, fleet)| Some((seat, fleet.get(id.0)?)))?;
        let ship = Ship::new(id, PlayerId(seat as u8), record.cell(), record.energy);
        let ship = Ship { inspired: record.is_inspired, ..ship };
        let fuel = self.flows.ship(ship.owner, id).map_or(0, |flows| flows.fuel);
        Some(EventShip { ship, cargo: ship.cargo - fuel, is_numbered: true })
    }

    fn new_ship(&self, id: ShipId) -> Option<EventShip> {
        self.frame.events.iter().find_map(|record| match *record {
            EventRecord::Spawn { cell, ship, owner, .. } if ship == id => {
                Some(EventShip { ship: Ship::new(id, owner, cell, 0), cargo: 0, is_numbered: true })
            }
            _ => None,
        })
    }

    /// The ship that was bought onto the ship `id`.
    fn bought_onto(&self, id: ShipId) -> Option<Ship> {
        self.flows.events.iter().find_map(|event| match event {
            Event::Shipwreck(wreck) if wreck.by_spawn && wreck.ships[0].id == id => {
                Some(wreck.ships[1])
            }
            _ => None,
        })
    }
}
