//! A checked position.

use std::num::NonZeroU32;

use crate::{
    Cell, Constants, Grid, Halite, MAX_PLAYERS, MAX_TURNS, Player, PlayerId, Setup, SetupError,
    Ship, ShipId, Torus,
    inspiration::{self, Enemies, InspirationCounts},
};

/// Room for more than any contest bot built, so that a turn need not allocate.
pub(crate) const USUAL_FLEET: usize = 256;
const USUAL_DROPOFFS: usize = 32;
/// Far above what play reaches, and low enough that a sum over the largest map cannot overflow.
const LARGEST_AMOUNT: Halite = 1 << 44;
const LARGEST_SHIP_ID: i64 = 1 << 53;

/// Where to find a ship: its owner, and its place in that owner's list.
/// It is packed so that a grid of optional indexes takes four bytes a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShipIndex(NonZeroU32);

impl ShipIndex {
    #[inline]
    pub fn new(owner: PlayerId, index: usize) -> Self {
        Self(const { NonZeroU32::new(1 << 8).unwrap() } | (index as u32) << 16 | u32::from(owner.0))
    }

    #[inline]
    pub fn owner(self) -> PlayerId {
        PlayerId(self.0.get() as u8)
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0.get() >> 16) as usize
    }
}

/// The ids that the next ship and the next dropoff will get, which a [`Setup`] does not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NextIds(pub ShipId, pub u32);

/// A position between two turns. It shows exactly what the protocol tells a bot.
#[derive(Debug, PartialEq)]
pub struct State {
    pub(crate) constants: Constants,
    pub(crate) turn: u32,
    pub(crate) halite: Grid<Halite>,
    pub(crate) halite_left: Halite,
    pub(crate) players: Vec<Player>,
    pub(crate) ship_indexes: Grid<Option<ShipIndex>>,
    pub(crate) structures: Grid<Option<PlayerId>>,
    pub(crate) next_ship: ShipId,
    pub(crate) next_dropoff: u32,
}

impl State {
    /// Checks `setup`. New ships and dropoffs get ids above those in it.
    pub fn new(setup: Setup) -> Result<Self, SetupError> {
        let Setup { constants, halite, players, turn } = setup;
        constants.check()?;
        if !(1..=MAX_PLAYERS).contains(&players.len()) {
            return Err(SetupError::Players(players.len()));
        }
        if !(1..=MAX_TURNS + 1).contains(&turn) {
            return Err(SetupError::Turn(turn));
        }
        halite.values().iter().copied().try_for_each(check_amount)?;
        let mut state = Self {
            constants,
            turn,
            halite_left: halite.values().iter().sum(),
            ship_indexes: Grid::filled(halite.torus(), None),
            structures: Grid::filled(halite.torus(), None),
            halite,
            players: Vec::with_capacity(players.len()),
            next_ship: ShipId(0),
            next_dropoff: 0,
        };
        players.into_iter().try_for_each(|player| state.seat(player))?;
        let mut ids: Vec<ShipId> = state.ships().map(|ship| ship.id).collect();
        ids.sort_unstable();
        if let Some(pair) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(SetupError::Ship(pair[0]));
        }
        state.inspire(&mut InspirationCounts::new(&state));
        Ok(state)
    }

    /// Exactly the position that gave `setup` and `next_ids`.
    ///
    /// # Panics
    ///
    /// If `setup` is no position's.
    pub fn restore(setup: Setup, NextIds(next_ship, next_dropoff): NextIds) -> Self {
        Self { next_ship, next_dropoff, ..Self::new(setup).expect("it was a position") }
    }

    /// What [`Self::restore`] needs beside [`Self::to_setup`].
    pub fn next_ids(&self) -> NextIds {
        NextIds(self.next_ship, self.next_dropoff)
    }

    fn seat(&mut self, mut player: Player) -> Result<(), SetupError> {
        let (owner, torus) = (PlayerId(self.players.len() as u8), self.torus());
        let on_the_map =
            |cell| if torus.contains(cell) { Ok(cell) } else { Err(SetupError::OffTheMap(cell)) };
        check_amount(player.bank)?;
        for cell in player.structures() {
            if self.structures[on_the_map(cell)?].replace(owner).is_some() {
                return Err(SetupError::SharedSite(cell));
            }
        }
        for dropoff in &player.dropoffs {
            self.next_dropoff = self.next_dropoff.max(dropoff.id.saturating_add(1));
        }
        player.ships.sort_unstable_by_key(|ship| ship.id);
        for (index, ship) in player.ships.iter().enumerate() {
            check_amount(ship.cargo)?;
            if ship.owner != owner || !(0..LARGEST_SHIP_ID).contains(&ship.id.0) {
                return Err(SetupError::Ship(ship.id));
            }
            if self.ship_indexes[on_the_map(ship.cell)?]
                .replace(ShipIndex::new(owner, index))
                .is_some()
            {
                return Err(SetupError::SharedCell(ship.cell));
            }
            self.next_ship = self.next_ship.max(ShipId(ship.id.0 + 1));
        }
        player.ships.reserve(USUAL_FLEET.saturating_sub(player.ships.len()));
        player.dropoffs.reserve(USUAL_DROPOFFS.saturating_sub(player.dropoffs.len()));
        self.players.push(player);
        Ok(())
    }

    /// The parts of this position, to change or to store.
    pub fn to_setup(&self) -> Setup {
        Setup {
            constants: self.constants,
            halite: self.halite.clone(),
            players: self.players.clone(),
            turn: self.turn,
        }
    }

    /// The constants of this game.
    #[inline]
    pub fn constants(&self) -> &Constants {
        &self.constants
    }

    /// The shape of the map.
    #[inline]
    pub fn torus(&self) -> Torus {
        self.halite.torus()
    }

    /// The turn to be played next, from 1.
    #[inline]
    pub fn turn(&self) -> u32 {
        self.turn
    }

    /// The turns still to be played, the coming one included: 1 on the last turn.
    #[inline]
    pub fn turns_left(&self) -> u32 {
        (self.constants.max_turns + 1).saturating_sub(self.turn)
    }

    /// The halite in each cell.
    #[inline]
    pub fn halite(&self) -> &Grid<Halite> {
        &self.halite
    }

    /// The halite in all cells.
    #[inline]
    pub fn halite_left(&self) -> Halite {
        self.halite_left
    }

    /// The players, by seat.
    #[inline]
    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// The seats, ascending.
    #[inline]
    pub fn player_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = PlayerId> + ExactSizeIterator + Clone + use<> {
        PlayerId::all(self.players.len())
    }

    /// The player in a seat of this game.
    #[inline]
    pub fn player(&self, id: PlayerId) -> &Player {
        &self.players[id.index()]
    }

    /// Every ship, by owner and then by id.
    #[inline]
    pub fn ships(&self) -> impl Iterator<Item = &Ship> + Clone {
        self.players.iter().flat_map(|player| &player.ships)
    }

    /// The ship on `cell`.
    #[inline]
    pub fn ship_at(&self, cell: Cell) -> Option<&Ship> {
        self.ship_indexes[cell].map(|ship_index| self.ship_in(ship_index))
    }

    /// The owner of the shipyard or dropoff on `cell`.
    #[inline]
    pub fn structure_at(&self, cell: Cell) -> Option<PlayerId> {
        self.structures[cell]
    }

    /// The fuel that `ship` burns if it moves.
    #[inline]
    pub fn move_cost(&self, ship: &Ship) -> Halite {
        self.constants.move_cost(self.halite[ship.cell], ship.inspired)
    }

    /// Whether `ship` can pay for a move.
    #[inline]
    pub fn can_move(&self, ship: &Ship) -> bool {
        ship.cargo >= self.move_cost(ship)
    }

    /// What the bank must hold for `ship` to become a dropoff where it is.
    #[inline]
    pub fn construct_cost(&self, ship: &Ship) -> Halite {
        (self.constants.dropoff_cost - self.halite[ship.cell] - ship.cargo).max(0)
    }

    /// Whether a player has a ship or can afford one.
    #[inline]
    pub fn is_able(&self, id: PlayerId) -> bool {
        let player = self.player(id);
        !player.ships.is_empty() || player.bank >= self.constants.new_entity_energy_cost
    }

    #[inline]
    pub(crate) fn ship_in(&self, ship_index: ShipIndex) -> &Ship {
        &self.players[ship_index.owner().index()].ships[ship_index.index()]
    }

    /// Removes a player's ships and empties its bank, as a termination does. Inspiration stays as the turn found it.
    pub fn remove_assets(&mut self, id: PlayerId) {
        let player = &mut self.players[id.index()];
        player.bank = 0;
        for ship in player.ships.drain(..) {
            self.ship_indexes[ship.cell] = None;
        }
    }

    /// Settles every ship's inspiration for the coming turn, and leaves the ships marked in `counts`.
    pub(crate) fn inspire(&mut self, counts: &mut InspirationCounts) {
        counts.mark(&self.players);
        let Constants { inspiration_enabled, inspiration_ship_count: needed, .. } = self.constants;
        for owner in self.player_ids() {
            let ships = &mut self.players[owner.index()].ships;
            match counts.enemies_of(owner).filter(Enemies::covers_inspiration) {
                _ if !inspiration_enabled => {
                    ships.iter_mut().for_each(|ship| ship.inspired = false)
                }
                Some(enemies) => {
                    ships.iter_mut().for_each(|ship| {
                        ship.inspired = enemies.number_at_least(needed, ship.cell)
                    });
                }
                None => self.inspire_ship_by_ship(owner),
            }
        }
    }

    #[cold]
    fn inspire_ship_by_ship(&mut self, owner: PlayerId) {
        let Constants { inspiration_radius: radius, inspiration_ship_count: needed, .. } =
            self.constants;
        for index in 0..self.player(owner).ships.len() {
            let cell = self.player(owner).ships[index].cell;
            self.players[owner.index()].ships[index].inspired =
                inspiration::enemies_in_radius(self, cell, owner, radius) >= needed;
        }
    }
}

fn check_amount(amount: Halite) -> Result<(), SetupError> {
    if (0..=LARGEST_AMOUNT).contains(&amount) { Ok(()) } else { Err(SetupError::Amount(amount)) }
}

/// `clone_from` reuses the target's memory, which suits a search that resets one scratch state.
impl Clone for State {
    fn clone(&self) -> Self {
        Self {
            halite: self.halite.clone(),
            players: self.players.clone(),
            ship_indexes: self.ship_indexes.clone(),
            structures: self.structures.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.constants = source.constants;
        self.turn = source.turn;
        self.halite.clone_from(&source.halite);
        self.halite_left = source.halite_left;
        self.players.clone_from(&source.players);
        self.ship_indexes.clone_from(&source.ship_indexes);
        self.structures.clone_from(&source.structures);
        self.next_ship = source.next_ship;
        self.next_dropoff = source.next_dropoff;
    }
}
