//! The game's constants as the shares that estimates are made of.

use saltern_game::State;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    /// What a ship can carry.
    pub hold: f32,
    /// The share of a cell that a turn of mining takes.
    pub bite: f32,
    /// The share of a cell that leaving it costs.
    pub toll: f32,
    /// What inspiration adds, as a multiple of the halite mined.
    pub bonus: f32,
    pub ship_cost: f32,
    pub dropoff_cost: f32,
    /// What a loss to one opponent is worth to us: 1 in a duel, and less among more.
    pub rivalry: f32,
}

impl Rules {
    pub fn of(state: &State) -> Self {
        let (constants, rivals) = (state.constants(), state.players().len() - 1);
        let inspires = constants.inspiration_enabled && rivals > 0;
        Self {
            hold: constants.max_energy.max(1) as f32,
            bite: 1.0 / constants.extract_ratio as f32,
            toll: 1.0 / constants.move_cost_ratio as f32,
            bonus: if inspires { constants.inspired_bonus_multiplier as f32 } else { 0.0 },
            ship_cost: constants.new_entity_energy_cost as f32,
            dropoff_cost: constants.dropoff_cost as f32,
            rivalry: if rivals == 0 { 0.0 } else { 1.0 / rivals as f32 },
        }
    }

    /// What a ship earns in a turn on a fresh map, roughly: a hold in forty turns.
    pub fn usual_turn(self) -> f32 {
        self.hold / 40.0
    }
}
