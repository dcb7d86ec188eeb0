//! How the game's types are spelled in a replay.

use saltern_game::{Cell, Command, Direction, Grid, Halite, PlayerId, ShipId, Torus};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{EventRecord, MoveRecord, lenient::or_default};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Cell")]
pub(super) struct Xy {
    x: u8,
    y: u8,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PlayerId")]
pub(super) struct SeatNumber(u8);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Location(#[serde(with = "Xy")] pub Cell);

pub(super) mod totals {
    use super::*;

    pub fn serialize<S: Serializer>(
        totals: &[(Cell, Halite)],
        output: S,
    ) -> Result<S::Ok, S::Error> {
        output.collect_seq(totals.iter().map(|&(cell, total)| (Location(cell), total)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Vec<(Cell, Halite)>, D::Error> {
        let totals: Vec<(Location, Halite)> = or_default(input)?;
        Ok(totals.into_iter().map(|(Location(cell), total)| (cell, total)).collect())
    }
}

pub(super) mod production_map {
    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Map {
        grid: Vec<Vec<Square>>,
        height: usize,
        width: usize,
    }

    #[derive(Serialize, Deserialize)]
    struct Square {
        energy: Halite,
    }

    pub fn serialize<S: Serializer>(halite: &Grid<Halite>, output: S) -> Result<S::Ok, S::Error> {
        let grid = halite
            .rows()
            .map(|row| row.iter().map(|&energy| Square { energy }).collect())
            .collect();
        Map { grid, height: halite.torus().height(), width: halite.torus().width() }
            .serialize(output)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Grid<Halite>, D::Error> {
        let Map { grid, height, width } = Map::deserialize(input)?;
        let torus = Torus::new(width, height).map_err(D::Error::custom)?;
        let halite =
            Grid::from_values(torus, grid.iter().flatten().map(|square| square.energy).collect());
        let even = grid.iter().all(|row| row.len() == width);
        halite
            .filter(|_| even)
            .ok_or_else(|| D::Error::custom(format!("the map's grid is not {width} x {height}")))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Move {
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "letter")]
    direction: Option<char>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
    r#type: char,
}

/// Reads one letter, or the empty string that Dubnium writes for a command without a direction.
fn letter<'de, D: Deserializer<'de>>(input: D) -> Result<Option<char>, D::Error> {
    Ok(or_default::<D, String>(input)?.parse().ok())
}

impl From<MoveRecord> for Move {
    fn from(record: MoveRecord) -> Self {
        let (r#type, ship, direction) = match record {
            MoveRecord::Command(Command::Spawn) => ('g', None, None),
            MoveRecord::Command(Command::Construct(ship)) => ('c', Some(ship), None),
            MoveRecord::Command(Command::Move(ship, direction)) => {
                ('m', Some(ship), Some(direction.letter()))
            }
            MoveRecord::Deposit(ship) => ('d', Some(ship), None),
        };
        Self { direction, id: ship.map(|ship| ship.0), r#type }
    }
}

impl TryFrom<Move> for MoveRecord {
    type Error = String;

    fn try_from(wire: Move) -> Result<Self, String> {
        match (wire.r#type, wire.id.map(ShipId), wire.direction.and_then(Direction::from_letter)) {
            ('g', ..) => Ok(Self::Command(Command::Spawn)),
            ('c', Some(ship), _) => Ok(Self::Command(Command::Construct(ship))),
            ('m', Some(ship), Some(direction)) => Ok(Self::Command(Command::Move(ship, direction))),
            ('d', Some(ship), _) => Ok(Self::Deposit(ship)),
            (kind, ..) => {
                Err(format!("a move of type {kind:?} is unknown, or lacks a valid id or direction"))
            }
        }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EventType {
    #[default]
    Spawn,
    Construct,
    Shipwreck,
    Capture,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Event {
    #[serde(skip_serializing_if = "Option::is_none")]
    energy: Option<Halite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
    #[serde(with = "Xy")]
    location: Cell,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_owner: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_owner: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner_id: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ships: Option<Vec<i64>>,
    r#type: EventType,
}

impl From<EventRecord> for Event {
    fn from(record: EventRecord) -> Self {
        let mut wire = Self { location: record.cell(), ..Self::default() };
        wire.r#type = match record {
            EventRecord::Spawn { ship, owner, cargo, .. } => {
                (wire.id, wire.owner_id, wire.energy) = (Some(ship.0), Some(owner.0), Some(cargo));
                EventType::Spawn
            }
            EventRecord::Construct { ship, owner, .. } => {
                (wire.id, wire.owner_id) = (Some(ship.0), Some(owner.0));
                EventType::Construct
            }
            EventRecord::Shipwreck { ships, .. } => {
                wire.ships = Some(ships.iter().map(|ship| ship.0).collect());
                EventType::Shipwreck
            }
            EventRecord::Capture { old_ship, old_owner, new_ship, new_owner, .. } => {
                (wire.old_id, wire.old_owner) = (Some(old_ship.0), Some(old_owner.0));
                (wire.new_id, wire.new_owner) = (Some(new_ship.0), Some(new_owner.0));
                EventType::Capture
            }
        };
        wire
    }
}

impl TryFrom<Event> for EventRecord {
    type Error = String;

    fn try_from(wire: Event) -> Result<Self, String> {
        let cell = wire.location;
        let ship = |id: Option<i64>| {
            id.map(ShipId).ok_or_else(|| format!("the event at {cell} lacks a ship's id"))
        };
        let seat = |id: Option<u8>| {
            id.map(PlayerId).ok_or_else(|| format!("the event at {cell} lacks an owner"))
        };
        Ok(match wire.r#type {
            EventType::Spawn => Self::Spawn {
                cell,
                ship: ship(wire.id)?,
                owner: seat(wire.owner_id)?,
                cargo: wire.energy.unwrap_or(0),
            },
            EventType::Construct => {
                Self::Construct { cell, ship: ship(wire.id)?, owner: seat(wire.owner_id)? }
            }
            EventType::Shipwreck => Self::Shipwreck {
                cell,
                ships: wire.ships.into_iter().flatten().map(ShipId).collect(),
            },
            EventType::Capture => Self::Capture {
                cell,
                old_ship: ship(wire.old_id)?,
                old_owner: seat(wire.old_owner)?,
                new_ship: ship(wire.new_id)?,
                new_owner: seat(wire.new_owner)?,
            },
        })
    }
}
