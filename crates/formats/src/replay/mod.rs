//! Replays: the official JSON in types, with recording, files and re-simulation.
//!
//! Fields have their official names, and are declared in the byte order of their keys.

mod compare;
mod file;
mod find;
mod keyed;
mod lenient;
mod record;
mod scan;
mod verify;
mod wire;
mod zstd;

use saltern_game::{Cell, Command, Constants, Grid, Halite, PlayerId, ShipId};
use serde::{Deserialize, Serialize};

use crate::constants::{self, ConstantsError};
pub use file::{Encoding, ReplayError};
pub use find::{Candidate, find, none_in};
pub use keyed::Keyed;
pub use verify::Rejection;

/// A replay file, of this engine or of any version of the official one.
///
/// One that was read or recorded names only cells of its map and seats of its players.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replay {
    /// The engine that played it.
    #[serde(rename = "ENGINE_VERSION", default, deserialize_with = "lenient::any")]
    pub engine_version: String,
    #[serde(rename = "GAME_CONSTANTS")]
    pub(crate) constants: constants::Table,
    #[serde(rename = "REPLAY_FILE_VERSION", default, deserialize_with = "lenient::any")]
    file_version: u32,
    /// The start, a frame for each turn, and the end.
    pub full_frames: Vec<Frame>,
    /// Ranks, scores and statistics.
    #[serde(default, deserialize_with = "lenient::statistics")]
    pub game_statistics: GameStatistics,
    /// The map's seed.
    #[serde(default, deserialize_with = "lenient::any")]
    pub map_generator_seed: u32,
    /// The number of players that the map was made for.
    #[serde(default, deserialize_with = "lenient::any")]
    pub number_of_players: usize,
    /// The players, by seat.
    pub players: Vec<PlayerRecord>,
    /// The generator's output. The first frame's cells go over it.
    #[serde(with = "wire::production_map")]
    pub production_map: Grid<Halite>,
}

impl Replay {
    /// The game's constants, with the defaults for those that an old engine did not have.
    pub fn constants(&self) -> Result<Constants, ConstantsError> {
        constants::from_table(&self.constants)
    }

    /// The turns that were played.
    pub fn turns(&self) -> u32 {
        self.full_frames.len() as u32 - 2
    }
}

/// A player, just after the bots started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerRecord {
    /// Its bank, which is 0 if it failed to start.
    #[serde(default, deserialize_with = "lenient::any")]
    pub energy: Halite,
    #[serde(default, deserialize_with = "lenient::any")]
    entities: Vec<(i64, wire::Location)>,
    /// Why it was terminated. Only `saltern play` writes this, and other engines have no such key.
    #[serde(default, deserialize_with = "lenient::any", skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Its shipyard.
    #[serde(with = "wire::Xy")]
    pub factory_location: Cell,
    /// Its name.
    #[serde(default, deserialize_with = "lenient::any")]
    pub name: String,
    /// Its seat.
    #[serde(with = "wire::SeatNumber")]
    pub player_id: PlayerId,
}

/// One turn. The first frame has only the banks, and whatever a snapshot placed; the last has only
/// the banks and the final ships.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The marked cells, after the turn.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub cells: Vec<CellRecord>,
    /// Everything credited to each seat so far, after the turn.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub deposited: Keyed<Halite>,
    /// Each seat's bank, after the turn.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub energy: Keyed<Halite>,
    /// Each seat's ships by id, before the turn.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub entities: Keyed<Keyed<ShipRecord>>,
    /// What happened, in order.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub events: Vec<EventRecord>,
    /// Each seat's commands. A seat is absent from the turn of its termination on.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub moves: Keyed<Vec<MoveRecord>>,
}

impl Frame {
    /// Who has `ship` before the turn.
    pub fn owner_of(&self, ship: ShipId) -> Option<PlayerId> {
        let (seat, _) = self.entities.iter().find(|(_, fleet)| fleet.get(ship.0).is_some())?;
        Some(PlayerId(seat as u8))
    }

    /// Whether `ship` sinks in the turn.
    pub fn wrecks(&self, ship: ShipId) -> bool {
        let sinks = |event: &EventRecord| matches!(event, EventRecord::Shipwreck { ships, .. } if ships.contains(&ship));
        self.events.iter().any(sinks)
    }
}

/// A cell's halite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellRecord {
    /// The halite.
    pub production: Halite,
    /// The column.
    pub x: u8,
    /// The row.
    pub y: u8,
}

impl CellRecord {
    /// The cell.
    pub const fn cell(&self) -> Cell {
        Cell::new(self.x, self.y)
    }
}

/// A ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShipRecord {
    /// Its cargo.
    pub energy: Halite,
    /// Whether it is inspired.
    #[serde(default)]
    pub is_inspired: bool,
    /// Its column.
    pub x: u8,
    /// Its row.
    pub y: u8,
}

impl ShipRecord {
    /// Its cell.
    pub const fn cell(&self) -> Cell {
        Cell::new(self.x, self.y)
    }
}

/// A command as it was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "wire::Move", into = "wire::Move")]
pub enum MoveRecord {
    /// A command of today's rules.
    Command(Command),
    /// The explicit deposit of the engines of August 2018.
    Deposit(ShipId),
}

impl MoveRecord {
    /// The command, if today's rules have it.
    #[inline]
    pub const fn command(self) -> Option<Command> {
        if let Self::Command(command) = self { Some(command) } else { None }
    }

    /// The ship that is ordered, if any.
    #[inline]
    pub const fn ship(self) -> Option<ShipId> {
        match self {
            Self::Command(command) => command.ship(),
            Self::Deposit(ship) => Some(ship),
        }
    }

    /// The protocol's letter for the direction of a move, or for the kind of another command.
    #[inline]
    pub const fn letter(self) -> char {
        match self {
            Self::Command(Command::Move(_, direction)) => direction.letter(),
            Self::Command(Command::Construct(_)) => 'c',
            Self::Command(Command::Spawn) => 'g',
            Self::Deposit(_) => 'd',
        }
    }
}

/// Something that changed the set of ships.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "wire::Event", into = "wire::Event")]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum EventRecord {
    /// A ship appeared; with cargo only when a snapshot placed it.
    Spawn { cell: Cell, ship: ShipId, owner: PlayerId, cargo: Halite },
    /// A ship became a dropoff.
    Construct { cell: Cell, ship: ShipId, owner: PlayerId },
    /// Ships sank.
    Shipwreck { cell: Cell, ships: Vec<ShipId> },
    /// A ship changed sides, and got a new id.
    Capture {
        cell: Cell,
        old_ship: ShipId,
        old_owner: PlayerId,
        new_ship: ShipId,
        new_owner: PlayerId,
    },
}

impl EventRecord {
    /// Where it happened.
    pub const fn cell(&self) -> Cell {
        let (Self::Spawn { cell, .. }
        | Self::Construct { cell, .. }
        | Self::Shipwreck { cell, .. }
        | Self::Capture { cell, .. }) = self;
        *cell
    }
}

/// The figures of a whole game. Those that an old engine did not keep are 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GameStatistics {
    /// The game's length in milliseconds.
    pub execution_time: u64,
    /// The halite that the generator put on the map.
    pub map_total_halite: Halite,
    /// One more than the last turn.
    pub number_turns: u32,
    /// Each seat's figures.
    pub player_statistics: Vec<StatisticsRecord>,
    /// Whether any figure was not in the official form, as with other people's engines.
    #[serde(skip)]
    is_foreign: bool,
}

/// The stored form of [`saltern_game::PlayerStatistics`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`PlayerStatistics` explains the fields")]
pub struct StatisticsRecord {
    pub all_collisions: u32,
    pub average_entity_distance: u32,
    pub carried_at_end: Halite,
    pub dropoff_collisions: u32,
    pub final_production: Halite,
    #[serde(with = "wire::totals")]
    pub halite_per_dropoff: Vec<(Cell, Halite)>,
    pub interaction_opportunities: u64,
    pub last_turn_alive: u32,
    pub last_turn_ship_spawn: u32,
    pub max_entity_distance: u32,
    #[serde(deserialize_with = "lenient::or_default")]
    pub mining_efficiency: f64,
    pub number_dropoffs: u32,
    #[serde(with = "wire::SeatNumber")]
    pub player_id: PlayerId,
    pub random_id: u32,
    pub rank: u32,
    pub self_collisions: u32,
    pub ships_peak: u32,
    pub ships_spawned: u32,
    pub total_bonus: Halite,
    pub total_dropped: Halite,
    pub total_mined: Halite,
    pub total_production: Halite,
}
