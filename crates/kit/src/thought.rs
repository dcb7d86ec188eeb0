//! How a bot explains its commands.

use saltern_game::{Cell, ShipId};

/// A bot's remark about a cell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thought {
    /// The cell.
    pub cell: Cell,
    /// What kind of remark it is.
    pub topic: Topic,
    /// The remark.
    pub text: String,
    /// The ship that it is about.
    pub ship: Option<ShipId>,
    /// For [`Topic::Ship`], what the ship's move serves. For [`Topic::Target`], what the ship means to
    /// do there. They differ when the move does not bring the ship nearer.
    pub role: Option<Role>,
}

impl Thought {
    /// A remark that is about no ship.
    pub fn new(cell: Cell, topic: Topic, text: impl Into<String>) -> Self {
        Self { cell, topic, text: text.into(), ship: None, role: None }
    }

    /// The same remark about `ship`.
    #[must_use]
    pub fn about(self, ship: ShipId) -> Self {
        Self { ship: Some(ship), ..self }
    }

    /// The same remark with a [`Self::role`].
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }
}

/// What a [`Thought`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    /// What the ship on the cell is doing.
    Ship,
    /// A ship is heading for the cell.
    Target,
    /// A ship means to pass through the cell.
    Path,
    /// A dropoff is planned on the cell.
    Dropoff,
    /// An enemy threatens the cell.
    Danger,
}

/// What a ship's target or its move is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`Role::words` explains the variants")]
pub enum Role {
    Mining,
    Unloading,
    UnloadingAtPlannedDropoff,
    Ending,
    Building,
    TooLate,
    NothingToBring,
    NoFuel,
    MiningOnTheWay,
    MakingWay,
    Attacking,
    Evading,
    DenyingInspiration,
    Detour,
    Learned,
}

impl Role {
    /// The words that follow a move, as in "go north to make way for another ship". A target follows
    /// those of the first four roles.
    pub const fn words(self) -> &'static str {
        match self {
            Self::Mining => "to mine at",
            Self::Unloading => "to unload at",
            Self::UnloadingAtPlannedDropoff => "to unload at the dropoff that it plans at",
            Self::Ending => "to end the game at",
            Self::Building => "where it has planned one",
            Self::TooLate => "since it is too late to get home",
            Self::NothingToBring => "since it has nothing left to bring home",
            Self::NoFuel => "since it cannot pay for a move",
            Self::MiningOnTheWay => "to mine here first",
            Self::MakingWay => "to make way for another ship",
            Self::Attacking => "to attack an enemy ship",
            Self::Evading => "to avoid an enemy ship",
            Self::DenyingInspiration => "to avoid inspiring enemy ships",
            Self::Detour => "to take a cheaper way",
            Self::Learned => "since its learned corrections favour that",
        }
    }
}
