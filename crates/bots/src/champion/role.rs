//! What a ship of the champion can be doing.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// It expects `rate` halite a turn at its target.
    Mining { rate: f32 },
    /// `delays` counts the recent turns that brought it no nearer.
    Returning { delays: u8 },
    /// It is returning for the last time, with turns to `spare`.
    Recalled { spare: i32 },
}

impl Role {
    pub fn is_homebound(self) -> bool {
        matches!(self, Self::Returning { .. } | Self::Recalled { .. })
    }

    pub fn is_mining(self) -> bool {
        matches!(self, Self::Mining { .. })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mining { rate } => write!(f, "mining for {rate:.0} a turn"),
            Self::Returning { .. } => f.write_str("returning"),
            Self::Recalled { spare } => write!(f, "recalled with {spare} turns to spare"),
        }
    }
}
