//! Players and what they own.

use std::fmt;

use crate::{Cell, Halite};

/// A seat, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub u8);

impl PlayerId {
    /// The seat as an index into per-player lists.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The seats of a game of `count` players.
    #[inline]
    pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..count).map(|seat| Self(seat as u8))
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A ship's number, never reused in a game. It is signed because a faulty bot may send `m -1 n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShipId(pub i64);

impl fmt::Display for ShipId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ship {
    /// Its number, which is unique in the game.
    pub id: ShipId,
    /// Whose it is.
    pub owner: PlayerId,
    /// Where it is.
    pub cell: Cell,
    /// The halite in its hold.
    pub cargo: Halite,
    /// Whether enough enemies are near for it to mine with a bonus in the coming turn.
    pub inspired: bool,
}

impl Ship {
    /// A ship for a [`Setup`](crate::Setup). The state works out whether it is inspired.
    pub const fn new(id: ShipId, owner: PlayerId, cell: Cell, cargo: Halite) -> Self {
        Self { id, owner, cell, cargo, inspired: false }
    }
}

/// A structure built by a ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dropoff {
    /// Its number, from a counter that all players share.
    pub id: u32,
    /// Where it is.
    pub cell: Cell,
}

/// Everything that one player owns.
#[derive(Debug, PartialEq, Eq)]
pub struct Player {
    /// The halite that it can spend, and its score.
    pub bank: Halite,
    /// Where its ships appear.
    pub shipyard: Cell,
    /// Its dropoffs, oldest first.
    pub dropoffs: Vec<Dropoff>,
    /// Its ships, by ascending id.
    pub ships: Vec<Ship>,
}

impl Player {
    /// A player with nothing built yet.
    pub const fn new(shipyard: Cell, bank: Halite) -> Self {
        Self { bank, shipyard, dropoffs: Vec::new(), ships: Vec::new() }
    }

    /// The shipyard, then the dropoffs by age.
    pub fn structures(&self) -> impl Iterator<Item = Cell> + Clone + '_ {
        std::iter::once(self.shipyard).chain(self.dropoffs.iter().map(|dropoff| dropoff.cell))
    }

    /// The ship numbered `id`, if this player has it.
    pub fn ship(&self, id: ShipId) -> Option<&Ship> {
        self.ship_index(id).map(|index| &self.ships[index])
    }

    /// The halite in all its ships.
    pub fn cargo(&self) -> Halite {
        self.ships.iter().map(|ship| ship.cargo).sum()
    }

    #[inline]
    pub(crate) fn ship_index(&self, id: ShipId) -> Option<usize> {
        self.ships.binary_search_by_key(&id, |ship| ship.id).ok()
    }
}

/// A copy keeps the spare room of the lists, so that it too can step without allocating.
impl Clone for Player {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.shipyard, self.bank);
        copy.dropoffs.reserve_exact(self.dropoffs.capacity());
        copy.ships.reserve_exact(self.ships.capacity());
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        (self.bank, self.shipyard) = (source.bank, source.shipyard);
        self.dropoffs.clone_from(&source.dropoffs);
        self.ships.clone_from(&source.ships);
    }
}
