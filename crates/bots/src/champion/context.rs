//! What every step of a turn is given.

use saltern_game::{Grid, PlayerId, State};
use saltern_tactics::Rings;

use crate::view::PlayerView;

pub(super) struct TurnContext<'a> {
    pub view: PlayerView<'a>,
    pub factors: Factors,
    pub rings: &'a Rings,
    pub halite: Grid<f32>,
}

impl<'a> TurnContext<'a> {
    pub fn new(state: &'a State, me: PlayerId, rings: &'a Rings) -> Self {
        let halite = state.halite().map(|&halite| halite as f32);
        Self { view: PlayerView { state, me }, factors: Factors::of(state), rings, halite }
    }
}

/// The game's constants, in the form that estimates use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Factors {
    /// The halite that a ship can carry.
    pub hold: f32,
    /// The share of a cell that a turn of mining takes.
    pub mining_fraction: f32,
    /// The share of a cell that leaving it costs.
    pub move_cost_fraction: f32,
    /// What inspiration adds, as a multiple of the halite mined.
    pub bonus: f32,
    pub ship_cost: f32,
    pub dropoff_cost: f32,
    /// What a loss to one opponent is worth to us: 1 in a duel, and less among more.
    pub opponent_weight: f32,
}

impl Factors {
    pub fn of(state: &State) -> Self {
        let (constants, opponents) = (state.constants(), state.players().len() - 1);
        let inspires = constants.inspiration_enabled && opponents > 0;
        Self {
            hold: constants.max_energy.max(1) as f32,
            mining_fraction: 1.0 / constants.extract_ratio as f32,
            move_cost_fraction: 1.0 / constants.move_cost_ratio as f32,
            bonus: if inspires { constants.inspired_bonus_multiplier as f32 } else { 0.0 },
            ship_cost: constants.new_entity_energy_cost as f32,
            dropoff_cost: constants.dropoff_cost as f32,
            opponent_weight: if opponents == 0 { 0.0 } else { 1.0 / opponents as f32 },
        }
    }

    /// The halite per turn that a ship earns on a fresh map, roughly: a hold in forty turns.
    pub fn usual_turn_value(self) -> f32 {
        self.hold / 40.0
    }
}

/// Combines two grids cell by cell.
#[inline]
pub(super) fn zip<T: Copy>(
    a: &Grid<f32>,
    b: &Grid<T>,
    combine: impl Fn(f32, T) -> f32,
) -> Grid<f32> {
    let values = a.values().iter().zip(b.values()).map(|(&a, &b)| combine(a, b));
    Grid::from_values(a.torus(), values.collect()).expect("both grids are of one map")
}

/// One instruction each, where `f32::min` and `f32::max` take four to deal with NaN.
#[inline(always)]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
