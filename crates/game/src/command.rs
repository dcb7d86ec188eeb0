//! What a player can order, and what can be wrong with it.

use std::fmt;

use arrayvec::ArrayVec;

use crate::{Cell, Direction, Halite, PlayerId, ShipId};

/// One order. It displays as the protocol writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Command {
    /// Buy a ship at the shipyard.
    Spawn,
    /// Turn a ship into a dropoff.
    Construct(ShipId),
    /// Move a ship. A ship without a command stays still.
    Move(ShipId, Direction),
}

impl Command {
    /// The ship that is ordered, if any.
    #[inline]
    pub const fn ship(self) -> Option<ShipId> {
        match self {
            Self::Spawn => None,
            Self::Construct(ship) | Self::Move(ship, _) => Some(ship),
        }
    }

    /// The same order, for the ship that `rename` gives.
    #[must_use]
    pub fn with_ship(self, rename: impl FnOnce(ShipId) -> ShipId) -> Self {
        match self {
            Self::Spawn => Self::Spawn,
            Self::Construct(ship) => Self::Construct(rename(ship)),
            Self::Move(ship, direction) => Self::Move(rename(ship), direction),
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spawn => f.write_str("g"),
            Self::Construct(ship) => write!(f, "c {ship}"),
            Self::Move(ship, direction) => write!(f, "m {ship} {}", direction.letter()),
        }
    }
}

/// A breach of the rules that ends a player's game. It displays in the official engine's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum Violation {
    #[error("unknown entity {ship} was requested to move {direction}")]
    MovedUnknownShip { ship: ShipId, direction: Direction },
    #[error("unknown entity {ship} was requested to construct")]
    ConstructedWithUnknownShip { ship: ShipId },
    #[error("player attempted to use {expenses} halite, but only {bank} halite was available")]
    Overspent { expenses: Halite, bank: Halite },
    #[error("entity {ship} received {commands} commands on this turn, but only one is permitted")]
    SeveralCommands { ship: ShipId, commands: usize },
    #[error(
        "entity {ship} was directed to construct at {cell}, but that cell was already owned by player {sender}"
    )]
    ConstructedOnStructure { ship: ShipId, cell: Cell, sender: PlayerId },
    #[error("received more than one spawn command on this turn")]
    SeveralSpawns,
}

/// A mistake that the rules tolerate. It displays in the official engine's words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Warning {
    /// A ship could not pay for its move, and stayed.
    NoFuel { ship: ShipId, direction: Direction, cost: Halite, cargo: Halite },
    /// A player's own ships met on one cell.
    SelfCollision { cell: Cell, ships: ArrayVec<ShipId, 5> },
    /// A player spawned onto its own ship.
    SpawnedOntoShip { cell: Cell, ship: ShipId },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFuel { ship, direction, cost, cargo } => write!(
                f,
                "entity {ship} was directed to use {cost} halite to move {direction}, \
                 but only {cargo} halite was available"
            ),
            Self::SelfCollision { cell, ships } => {
                let ships = ships.iter().map(ShipId::to_string).collect::<Vec<_>>().join(", ");
                write!(
                    f,
                    "owned entities {ships} collided on cell {cell} as the result of moves on this turn"
                )
            }
            Self::SpawnedOntoShip { cell, ship } => {
                write!(f, "spawn on cell {cell} collided with owned entity {ship} on that cell")
            }
        }
    }
}
