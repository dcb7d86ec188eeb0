//! One ship's decision in one turn, and what came of it.

use saltern_env::harvest::Harvest;

use super::exploration::Decision;

pub(super) struct Step {
    pub decision: Decision,
    pub harvest: Harvest,
    /// What the turn added to its player's lead. Cargo counts as soon as it is mined.
    pub reward: f32,
    pub has_sunk: bool,
}
