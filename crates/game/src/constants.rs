//! The numbers that the rules depend on.

use std::{fmt::Display, hint::select_unpredictable, ops::RangeInclusive};

use crate::{Halite, MAX_SIDE, MAX_TURNS, SetupError, Torus, default_size};

/// With amounts up to this, the largest game cannot overflow a bank.
pub(crate) const MAX_AMOUNT: Halite = 1_000_000_000;

/// The official engine's 29 constants under their official names, where energy is halite and an
/// entity is a ship.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constants {
    /// Whether outnumbered ships change sides.
    pub capture_enabled: bool,
    /// How far ships count for capture.
    pub capture_radius: u32,
    /// The height of a map when none is given.
    pub default_map_height: u32,
    /// The width of a map when none is given.
    pub default_map_width: u32,
    /// The price of a dropoff.
    pub dropoff_cost: Halite,
    /// Sent to bots, and used by no rule.
    pub dropoff_penalty_ratio: Halite,
    /// Mining takes one part in this many of a cell, rounded up.
    pub extract_ratio: Halite,
    /// The power applied to the fractal generator's noise.
    pub factor_exp_1: f64,
    /// The power applied to the fractal generator's sum of octaves.
    pub factor_exp_2: f64,
    /// Each player's first bank.
    pub initial_energy: Halite,
    /// Whether ships near enemies mine with a bonus.
    pub inspiration_enabled: bool,
    /// How far enemies count for inspiration.
    pub inspiration_radius: u32,
    /// How many enemies inspire a ship.
    pub inspiration_ship_count: u32,
    /// The bonus, as a multiple of the halite mined.
    pub inspired_bonus_multiplier: f64,
    /// [`Self::extract_ratio`] for an inspired ship.
    pub inspired_extract_ratio: Halite,
    /// [`Self::move_cost_ratio`] for an inspired ship.
    pub inspired_move_cost_ratio: Halite,
    /// The upper bound on a new map's richest cell.
    pub max_cell_production: Halite,
    /// The size of a ship's hold.
    pub max_energy: Halite,
    /// The most bots in a game.
    pub max_players: u32,
    /// The length of the game; before [`Self::for_game`], of a game on the largest usual map.
    pub max_turns: u32,
    /// The side of the largest usual map.
    pub max_turn_threshold: u32,
    /// The lower bound on a new map's richest cell.
    pub min_cell_production: Halite,
    /// The length of a game on the smallest usual map.
    pub min_turns: u32,
    /// The side of the smallest usual map.
    pub min_turn_threshold: u32,
    /// Leaving a cell burns one part in this many of it, rounded down.
    pub move_cost_ratio: Halite,
    /// The price of a ship.
    pub new_entity_energy_cost: Halite,
    /// The weight of each of the fractal generator's octaves against the one before.
    pub persistence: f64,
    /// The majority that captures a ship.
    pub ships_above_for_capture: u32,
    /// Whether a warning aborts the game.
    pub strict_errors: bool,
}

impl Default for Constants {
    fn default() -> Self {
        Self {
            capture_enabled: false,
            capture_radius: 3,
            default_map_height: 48,
            default_map_width: 48,
            dropoff_cost: 4000,
            dropoff_penalty_ratio: 4,
            extract_ratio: 4,
            factor_exp_1: 2.0,
            factor_exp_2: 2.0,
            initial_energy: 5000,
            inspiration_enabled: true,
            inspiration_radius: 4,
            inspiration_ship_count: 2,
            inspired_bonus_multiplier: 2.0,
            inspired_extract_ratio: 4,
            inspired_move_cost_ratio: 10,
            max_cell_production: 1000,
            max_energy: 1000,
            max_players: 16,
            max_turns: 500,
            max_turn_threshold: 64,
            min_cell_production: 900,
            min_turns: 400,
            min_turn_threshold: 32,
            move_cost_ratio: 10,
            new_entity_energy_cost: 1000,
            persistence: 0.7,
            ships_above_for_capture: 3,
            strict_errors: false,
        }
    }
}

impl Constants {
    /// These constants for games of `turns` turns on every size.
    #[must_use]
    pub fn with_turn_limit(self, turns: u32) -> Self {
        Self { min_turns: turns, max_turns: turns, ..self }
    }

    /// These constants with MIN_TURNS no higher than MAX_TURNS. The official engine gives small
    /// maps MIN_TURNS turns even when that is more.
    #[must_use]
    pub fn capped_by_max_turns(self) -> Self {
        Self { min_turns: self.min_turns.min(self.max_turns), ..self }
    }

    /// The constants as bots see them: the seed picks the default size, and the map the length.
    #[must_use]
    pub fn for_game(self, torus: Torus, seed: u32) -> Self {
        let size = default_size(seed) as u32;
        let side = torus.width().max(torus.height()) as f64;
        let (low, high) = (f64::from(self.min_turn_threshold), f64::from(self.max_turn_threshold));
        let spread = f64::from(self.max_turns) - f64::from(self.min_turns);
        let extra =
            if side <= low || spread == 0.0 { 0.0 } else { (side - low) / (high - low) * spread };
        let max_turns = (f64::from(self.min_turns) + extra.trunc()) as u32;
        Self { default_map_width: size, default_map_height: size, max_turns, ..self }
    }

    /// The fuel for leaving a cell that holds `halite`.
    #[inline]
    pub fn move_cost(&self, halite: Halite, inspired: bool) -> Halite {
        match (self.move_cost_ratio, self.inspired_move_cost_ratio) {
            // Division by the contest's ratio is several times faster than by an unknown one.
            (10, 10) if halite >= 0 => (halite as u64 / 10) as Halite,
            (ratio, inspired_ratio) => halite / if inspired { inspired_ratio } else { ratio },
        }
    }

    /// For one turn of mining on `halite` with `room` in the hold: what the cell loses, and what
    /// the ship gains.
    #[inline]
    pub fn mine(&self, halite: Halite, room: Halite, inspired: bool) -> (Halite, Halite) {
        let taken = match (self.extract_ratio, self.inspired_extract_ratio) {
            (4, 4) if halite >= 0 => (halite + 3) >> 2,
            (ratio, inspired_ratio) => {
                let ratio = if inspired { inspired_ratio } else { ratio };
                (halite + ratio - 1) / ratio
            }
        };
        let with_bonus = match self.inspired_bonus_multiplier {
            // The contest's multiplier needs no conversion to a float and back.
            2.0 => 3 * taken,
            ..=0.0 => taken,
            multiplier => (taken as f64 + multiplier * taken as f64) as Halite,
        };
        let gained = select_unpredictable(inspired, with_bonus, taken);
        (taken.min(room), gained.min(room))
    }

    /// Fails on the first constant with which no game can be played.
    pub fn check(&self) -> Result<(), SetupError> {
        for (name, amount) in [
            ("DROPOFF_COST", self.dropoff_cost),
            ("INITIAL_ENERGY", self.initial_energy),
            ("MAX_CELL_PRODUCTION", self.max_cell_production),
            ("MAX_ENERGY", self.max_energy),
            ("NEW_ENTITY_ENERGY_COST", self.new_entity_energy_cost),
        ] {
            within(name, amount, 0..=MAX_AMOUNT)?;
        }
        for (name, ratio) in [
            ("EXTRACT_RATIO", self.extract_ratio),
            ("INSPIRED_EXTRACT_RATIO", self.inspired_extract_ratio),
            ("INSPIRED_MOVE_COST_RATIO", self.inspired_move_cost_ratio),
            ("MOVE_COST_RATIO", self.move_cost_ratio),
        ] {
            within(name, ratio, 1..=MAX_AMOUNT)?;
        }
        within("MIN_CELL_PRODUCTION", self.min_cell_production, 0..=self.max_cell_production)?;
        within("CAPTURE_RADIUS", self.capture_radius, 0..=MAX_SIDE as u32)?;
        within("INSPIRATION_RADIUS", self.inspiration_radius, 0..=MAX_SIDE as u32)?;
        within("MIN_TURNS", self.min_turns, 0..=MAX_TURNS)?;
        within("MAX_TURNS", self.max_turns, 0..=MAX_TURNS)?;
        within("FACTOR_EXP_1", self.factor_exp_1, 0.0..=100.0)?;
        within("FACTOR_EXP_2", self.factor_exp_2, 0.0..=100.0)?;
        within("PERSISTENCE", self.persistence, 0.0..=100.0)?;
        within("INSPIRED_BONUS_MULTIPLIER", self.inspired_bonus_multiplier, -1e6..=1e6)
    }
}

fn within<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SetupError> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("{} to {}", range.start(), range.end());
    Err(SetupError::Constant { name, value: value.to_string(), allowed })
}
