//! What happened in a turn.

use arrayvec::ArrayVec;

use super::{Scratch, ShipFlows};
use crate::{Cell, Halite, PlayerId, Ship, ShipId, State, Violation, Warning, state::USUAL_FLEET};

/// Something that changes the set of ships.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A ship was bought. It may be wrecked in the same turn.
    Spawn(Ship),
    /// A ship became a dropoff.
    Construct {
        /// The ship, with the cargo that went to the bank.
        ship: Ship,
        /// The halite in the cell, which went to the bank too.
        site: Halite,
    },
    /// Ships met and sank.
    Shipwreck(Wreck),
    /// A ship changed sides.
    Capture {
        /// The ship that was lost.
        old: Ship,
        /// Its successor.
        new: Ship,
    },
}

/// Ships that sank together. Their cargo goes to the structure on the cell, or else to the cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wreck {
    /// Where they sank.
    pub cell: Cell,
    /// The ships, with their cargo after paying for the move.
    pub ships: ArrayVec<Ship, 5>,
    /// Whether a spawn caused it, rather than moves.
    pub by_spawn: bool,
}

impl Wreck {
    /// The halite that the ships carried.
    pub fn cargo(&self) -> Halite {
        self.ships.iter().map(|ship| ship.cargo).sum()
    }
}

/// Halite that reached a bank through a structure: a deposit, a wreck or a construction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Credit {
    /// The structure's owner.
    pub owner: PlayerId,
    /// The structure.
    pub cell: Cell,
    /// The halite.
    pub amount: Halite,
}

/// What one player's fleet gained and burned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flows {
    /// Halite taken from cells.
    pub mined: Halite,
    /// Halite gained beyond that, by inspiration.
    pub bonus: Halite,
    /// Halite burned by moves.
    pub fuel: Halite,
}

/// The report of the latest turn. Pass the same one to every [`State::step`]: it also holds the
/// turn's working memory.
#[derive(Clone, Debug)]
pub struct Turn {
    /// Why players were put out of the game, by ascending player.
    pub violations: Vec<(PlayerId, Violation)>,
    /// Tolerated mistakes.
    pub warnings: Vec<(PlayerId, Warning)>,
    /// Constructions, wrecks by moves, spawns with their wrecks, then captures.
    pub events: Vec<Event>,
    /// Everything that reached a bank.
    pub credits: Vec<Credit>,
    /// Totals, by seat.
    pub flows: Vec<Flows>,
    /// Whether a warning under strict errors cut the turn short, before mining.
    pub aborted: bool,
    pub(crate) scratch: Scratch,
}

impl Turn {
    /// An empty report, with room for the turns of `state`.
    pub fn new(state: &State) -> Self {
        let ships = USUAL_FLEET * state.players.len();
        Self {
            violations: Vec::new(),
            warnings: Vec::with_capacity(ships),
            events: Vec::with_capacity(USUAL_FLEET),
            credits: Vec::with_capacity(USUAL_FLEET),
            flows: vec![Flows::default(); state.players.len()],
            aborted: false,
            scratch: Scratch::new(state),
        }
    }

    /// What each ship of `player` did, in the order of its fleet before the turn. A ship that was
    /// bought in this turn is not among them.
    #[inline]
    pub fn ships(&self, player: PlayerId) -> impl ExactSizeIterator<Item = ShipFlows> + Clone {
        self.scratch.plans[player.index()].notes.all()
    }

    /// What the ship `id` of `player` did, if the player had it before the turn.
    pub fn ship(&self, player: PlayerId, id: ShipId) -> Option<ShipFlows> {
        let notes = &self.scratch.plans[player.index()].notes;
        notes.before.binary_search_by_key(&id, |ship| ship.id).ok().map(|index| notes.flows(index))
    }

    /// [`Self::ships`] of every player, by seat.
    #[inline]
    pub fn all_ships(&self) -> impl Iterator<Item = ShipFlows> + Clone {
        self.scratch.plans.iter().flat_map(|plan| plan.notes.all())
    }

    /// The ships that moved, in the order in which the engine moved them.
    pub fn movers(&self) -> impl Iterator<Item = ShipFlows> + Clone {
        let movers = self.scratch.movers.iter();
        movers
            .map(|(_, mover)| self.scratch.plans[mover.owner().index()].notes.flows(mover.index()))
    }

    /// The cells that the engine announces after this turn, changed or not. A cell can repeat.
    pub fn marked_cells(&self) -> impl Iterator<Item = Cell> + '_ {
        let events = self.events.iter().filter_map(|event| match event {
            Event::Construct { ship, .. } => Some(ship.cell),
            Event::Shipwreck(wreck) if !wreck.by_spawn => Some(wreck.cell),
            _ => None,
        });
        let ships = self.all_ships().filter(|flows| flows.docked | flows.was_mining);
        events.chain(ships.map(|flows| flows.to))
    }

    pub(super) fn begin(&mut self, state: &State) {
        if !self.scratch.suits(state) {
            *self = Self::new(state);
        }
        self.violations.clear();
        self.warnings.clear();
        self.events.clear();
        self.credits.clear();
        self.flows.clear();
        self.flows.resize(state.players.len(), Flows::default());
        self.scratch.movers.clear();
        self.scratch.crashes.clear();
    }

    pub(super) fn warn_of_self_collisions(&mut self, wreck: &Wreck) {
        for first in &wreck.ships {
            let own = wreck.ships.iter().filter(|ship| ship.owner == first.owner);
            let ships: ArrayVec<ShipId, 5> = own.map(|ship| ship.id).collect();
            if ships.len() > 1 && ships[0] == first.id {
                self.warnings
                    .push((first.owner, Warning::SelfCollision { cell: wreck.cell, ships }));
            }
        }
    }
}
