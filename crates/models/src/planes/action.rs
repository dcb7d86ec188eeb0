//! What a network can tell a ship to do.

use saltern_game::{Command, Direction, Ship, ShipId, State};

/// One ship's action. The discriminant is its place among a network's outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    /// Mine.
    #[default]
    Stay,
    /// Towards smaller `y`.
    North,
    /// Towards larger `y`.
    South,
    /// Towards larger `x`.
    East,
    /// Towards smaller `x`.
    West,
    /// Become a dropoff.
    Construct,
}

impl Action {
    /// All six, in the order of their discriminants.
    pub const ALL: [Self; 6] =
        [Self::Stay, Self::North, Self::South, Self::East, Self::West, Self::Construct];

    /// The action for each of [`Direction::ALL`].
    pub const MOVES: [Self; 5] = [Self::North, Self::South, Self::East, Self::West, Self::Stay];

    /// The action with this discriminant. Any other number means staying.
    #[inline]
    pub fn numbered(number: i64) -> Self {
        Self::ALL.get(number as usize).copied().unwrap_or_default()
    }

    /// The ship that `command` orders, and what it is to do. A spawn orders none.
    pub fn of(command: Command) -> Option<(ShipId, Self)> {
        let action = match command {
            Command::Move(_, Direction::North) => Self::North,
            Command::Move(_, Direction::South) => Self::South,
            Command::Move(_, Direction::East) => Self::East,
            Command::Move(_, Direction::West) => Self::West,
            Command::Construct(_) => Self::Construct,
            Command::Move(_, Direction::Still) | Command::Spawn => Self::Stay,
        };
        Some((command.ship()?, action))
    }

    /// The command for `ship`. Staying needs none.
    #[inline]
    pub fn command(self, ship: ShipId) -> Option<Command> {
        Some(match self {
            Self::Stay => return None,
            Self::North => Command::Move(ship, Direction::North),
            Self::South => Command::Move(ship, Direction::South),
            Self::East => Command::Move(ship, Direction::East),
            Self::West => Command::Move(ship, Direction::West),
            Self::Construct => Command::Construct(ship),
        })
    }

    /// Whether `ship` could do this if its owner bought nothing else.
    #[inline]
    pub fn is_legal(self, state: &State, ship: &Ship) -> bool {
        match self {
            Self::Stay => true,
            Self::Construct => {
                state.structure_at(ship.cell).is_none()
                    && state.construct_cost(ship) <= state.player(ship.owner).bank
            }
            _ => state.can_move(ship),
        }
    }
}
