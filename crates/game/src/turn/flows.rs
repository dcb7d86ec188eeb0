//! What each ship did in a turn. The turn notes only a few facts, and the rest is worked out on request.

use crate::{Cell, Halite, Ship, state::USUAL_FLEET};

/// What became of a ship in a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    /// It is still its owner's ship.
    #[default]
    Afloat,
    /// It sank in a [`Wreck`](crate::Wreck).
    Sunk,
    /// It became a dropoff.
    Built,
    /// It changed sides.
    Captured,
    /// Its owner broke the rules.
    Forfeited,
}

/// What one ship did in one turn, and what came into its hold and left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShipFlows {
    /// The ship as it began the turn.
    pub ship: Ship,
    /// The cell on which it ended the turn, or on which it was lost.
    pub to: Cell,
    /// Whether it paid for a move. On a map one cell wide, a move can end where it began.
    pub moved: bool,
    /// Whether it ended its move safely on its owner's structure, with or without cargo.
    pub docked: bool,
    /// Whether it stayed with room in its hold, and so mined, even if its cell was empty.
    pub was_mining: bool,
    /// What became of it.
    pub fate: Fate,
    /// Halite taken from its cell by mining.
    pub mined: Halite,
    /// Halite gained beyond that, by inspiration.
    pub bonus: Halite,
    /// The halite in the cell on which it became a dropoff.
    pub site: Halite,
    /// Halite burned by its move.
    pub fuel: Halite,
    /// Halite that reached its owner's bank: by docking, by sinking at home, or by building.
    pub deposited: Halite,
    /// Cargo that its owner lost: by a wreck away from home, a capture or a termination.
    pub lost: Halite,
}

impl ShipFlows {
    /// What its hold gained by mining, with any bonus.
    #[inline]
    pub const fn gain(&self) -> Halite {
        self.mined + self.bonus
    }
}

/// What one ship has done so far in the turn.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(super) struct Progress {
    pub is_commanded: bool,
    /// Whether it has moved, docked or gone, and so cannot mine.
    pub is_busy: bool,
    pub moved: bool,
    pub docked: bool,
    pub sank_at_home: bool,
    pub fate: Fate,
    /// It is set only by a move.
    pub to: Cell,
}

/// The notes on one fleet. Each list has an item for each ship.
#[derive(Clone, Debug)]
pub(super) struct FleetNotes {
    pub before: Vec<Ship>,
    pub progress: Vec<Progress>,
    /// The fuel of a move, the site of a dropoff, or what mining took and gained. The amounts of a ship
    /// that did none of these are left over from an earlier turn.
    pub amounts: Vec<[Halite; 2]>,
    /// A ship that is not busy mined if it had less cargo than this. It is 0 until the ships have mined.
    pub mining_below: Halite,
}

impl FleetNotes {
    pub fn new() -> Self {
        Self {
            before: Vec::with_capacity(USUAL_FLEET),
            progress: Vec::with_capacity(USUAL_FLEET),
            amounts: Vec::with_capacity(USUAL_FLEET),
            mining_below: 0,
        }
    }

    pub fn reset(&mut self, fleet: &[Ship]) {
        self.before.clear();
        self.before.extend_from_slice(fleet);
        self.progress.clear();
        self.progress.resize(fleet.len(), Progress::default());
        self.amounts.resize(fleet.len(), [0; 2]);
        self.mining_below = 0;
    }

    #[inline]
    pub fn flows(&self, index: usize) -> ShipFlows {
        let (ship, [first, second]) = (self.before[index], self.amounts[index]);
        let Progress { is_busy, moved, docked, sank_at_home, fate, to, .. } = self.progress[index];
        let was_mining = !is_busy && ship.cargo < self.mining_below;
        let (mined, gain) = if was_mining { (first, second) } else { (0, 0) };
        let fuel = if moved { first } else { 0 };
        let site = if fate == Fate::Built { first } else { 0 };
        let cargo = ship.cargo + gain + site - fuel;
        let is_banked = docked || sank_at_home || fate == Fate::Built;
        ShipFlows {
            ship,
            to: if moved { to } else { ship.cell },
            moved,
            docked,
            was_mining,
            fate,
            mined,
            bonus: gain - mined,
            site,
            fuel,
            deposited: if is_banked { cargo } else { 0 },
            lost: if is_banked || fate == Fate::Afloat { 0 } else { cargo },
        }
    }

    #[inline]
    pub fn all(&self) -> impl ExactSizeIterator<Item = ShipFlows> + Clone {
        (0..self.before.len()).map(|index| self.flows(index))
    }
}
