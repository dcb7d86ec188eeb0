//! A position as one player sees it.

use saltern_game::{Cell, Halite, Player, PlayerId, Ship, State};

/// A position and the player whose turn is being worked out.
#[derive(Clone, Copy)]
pub(crate) struct PlayerView<'a> {
    pub state: &'a State,
    pub me: PlayerId,
}

impl<'a> PlayerView<'a> {
    pub fn player(self) -> &'a Player {
        self.state.player(self.me)
    }

    pub fn ships(self) -> &'a [Ship] {
        &self.player().ships
    }

    pub fn enemies(self) -> impl Iterator<Item = &'a Ship> + Clone {
        saltern_tactics::enemies(self.state, self.me)
    }

    pub fn opponents(self) -> impl Iterator<Item = &'a Player> + Clone {
        self.state.player_ids().filter(move |&id| id != self.me).map(|id| self.state.player(id))
    }

    /// With over two players, a collision benefits the players who are not in it.
    pub fn has_over_two_players(self) -> bool {
        self.state.players().len() > 2
    }

    pub fn is_home(self, cell: Cell) -> bool {
        self.state.structure_at(cell) == Some(self.me)
    }

    pub fn enemy_at(self, cell: Cell) -> Option<&'a Ship> {
        self.state.ship_at(cell).filter(|ship| ship.owner != self.me)
    }

    #[inline]
    pub fn distance(self, a: Cell, b: Cell) -> u32 {
        self.state.torus().distance(a, b)
    }

    /// The share of the game that has been played.
    pub fn progress(self) -> f32 {
        (self.state.turn() - 1) as f32 / self.state.constants().max_turns.max(1) as f32
    }

    /// A ship's cargo in thousandths of a hold, which is halite under the usual constants.
    #[inline]
    pub fn load(self, ship: &Ship) -> Halite {
        (ship.cargo * 1000)
            .checked_div(self.state.constants().max_energy)
            .map_or(1000, |load| load.min(1000))
    }

    /// The halite that still fits into a ship.
    #[inline]
    pub fn room(self, ship: &Ship) -> Halite {
        (self.state.constants().max_energy - ship.cargo).max(0)
    }

    /// The cells on which a ship can end the turn, its own first.
    pub fn reach(self, ship: &Ship) -> impl Iterator<Item = Cell> + use<> {
        let moves = if self.state.can_move(ship) { 4 } else { 0 };
        std::iter::once(ship.cell)
            .chain(self.state.torus().neighbours(ship.cell).into_iter().take(moves))
    }

    /// The shares of a cell that stays of 1 to `N` turns mine.
    pub fn mined_shares<const N: usize>(self) -> [f32; N] {
        let kept = 1.0 - 1.0 / self.state.constants().extract_ratio as f32;
        let mut left = 1.0;
        std::array::from_fn(|_| {
            left *= kept;
            1.0 - left
        })
    }
}
