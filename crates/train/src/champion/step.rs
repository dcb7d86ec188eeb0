//! One ship's decision in one turn, and what came of it.

use super::exploration::Decision;

pub(super) struct Step {
    pub decision: Decision,
    /// The halite that the ship took off its cell.
    pub mined: f32,
    /// That with any bonus, less fuel.
    pub earned: f32,
    /// What the turn added to its player's lead. Cargo counts as soon as it is mined.
    pub reward: f32,
    pub has_sunk: bool,
}
