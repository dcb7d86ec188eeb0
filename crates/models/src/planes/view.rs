//! A position as one player's network sees it: what it may do, and what its answer means.

use saltern_game::{Cell, Command, PlayerId, Ship, State};

use super::{Action, Augmentation, Orientation};

/// A position, a player, and how the map lies on that player's planes.
#[derive(Clone, Copy, Debug)]
pub struct SeatView<'a> {
    pub(super) state: &'a State,
    pub(super) me: PlayerId,
    pub(super) orientation: Orientation,
}

impl<'a> SeatView<'a> {
    /// `state` as if `me` sat in the first seat.
    pub fn of(state: &'a State, me: PlayerId) -> Self {
        Self { state, me, orientation: Orientation::of_seat(state, me) }
    }

    /// The same, mirrored and shifted.
    #[must_use]
    pub fn augmented(self, augmentation: Augmentation) -> Self {
        Self { orientation: self.orientation.augmented(augmentation), ..self }
    }

    /// How the map lies on the planes.
    pub fn orientation(self) -> Orientation {
        self.orientation
    }

    /// The player's ships.
    pub fn ships(self) -> &'a [Ship] {
        &self.state.player(self.me).ships
    }

    /// Whether the player could buy a ship if it bought nothing else.
    pub fn can_spawn(self) -> bool {
        self.state.player(self.me).bank >= self.state.constants().new_entity_energy_cost
    }

    /// Fills a plane for each of [`Action::ALL`] with where it is legal. Staying is legal on every
    /// cell, so that a softmax over the legal actions is defined everywhere.
    ///
    /// # Panics
    ///
    /// Unless `mask` is exactly that long.
    pub fn mask(self, mask: &mut [bool]) {
        let area = self.state.torus().area();
        assert_eq!(mask.len(), Action::ALL.len() * area, "a plane for each action");
        mask[..area].fill(true);
        mask[area..].fill(false);
        self.mask_ships(mask);
    }

    /// Does what [`Self::mask`] does to a mask that shows no ship yet.
    pub fn mask_ships(self, mask: &mut [bool]) {
        let area = self.state.torus().area();
        for ship in self.ships() {
            let index = self.orientation.index(ship.cell);
            // All four moves cost the same, so a mirror changes nothing here.
            let can_move = self.state.can_move(ship);
            let can_construct = Action::Construct.is_legal(self.state, ship);
            for action in [Action::North, Action::South, Action::East, Action::West] {
                mask[action as usize * area + index] = can_move;
            }
            mask[Action::Construct as usize * area + index] = can_construct;
        }
    }

    /// Appends commands that break no rule, from the action on each ship's cell of the planes.
    /// Returns how many actions were illegal: such a ship stays, and such a spawn is left out. The
    /// bank pays for dropoffs first, the oldest ship's first, and then for the spawn.
    pub fn command(
        self,
        mut action_on: impl FnMut(Cell) -> Action,
        spawn: bool,
        commands: &mut Vec<Command>,
    ) -> u32 {
        let (mut bank, mut illegal) = (self.state.player(self.me).bank, 0);
        let mut offer = |command, legal: bool| {
            let price = self.state.expense(self.me, command);
            if legal && price <= bank {
                bank -= price;
                commands.push(command);
            } else {
                illegal += 1;
            }
        };
        for ship in self.ships() {
            let action = self.orientation.action(action_on(self.orientation.cell(ship.cell)));
            if let Some(command) = action.command(ship.id) {
                offer(command, action.is_legal(self.state, ship));
            }
        }
        if spawn {
            offer(Command::Spawn, true);
        }
        illegal
    }
}
