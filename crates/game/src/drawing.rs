//! Positions drawn in text, for tests.

use crate::{
    Cell, Constants, Dropoff, Grid, Halite, Player, PlayerId, Setup, Ship, ShipId, State, Torus,
};

impl Setup {
    /// The position in `drawing`, which has a word for each cell. A word's parts are joined by `/`.
    ///
    /// | Part | Is |
    /// |---|---|
    /// | `.` | nothing |
    /// | `120` | halite in the cell |
    /// | `A`, `B`, … | the shipyard of player 0, 1, …; every player needs one |
    /// | `A+` | a dropoff |
    /// | `a`, `a:500` | a ship of player 0, empty or with cargo; ids follow reading order |
    ///
    /// It is turn 1 of 400, and each bank holds 5,000.
    ///
    /// ```
    /// # use saltern_game::{Cell, Setup};
    /// let state = Setup::drawn("A  a:500/120  .  B/b").into_state();
    /// assert_eq!(state.ship_at(Cell::new(1, 0)).unwrap().cargo, 500);
    /// ```
    ///
    /// # Panics
    ///
    /// On a drawing that it cannot read.
    pub fn drawn(drawing: &str) -> Self {
        let rows = rows(drawing);
        Self::drawn_on(rows[0].len(), rows.len(), 0, drawing)
    }

    /// As [`Self::drawn`], in the north-west corner of a larger map. `.` and the cells beyond the
    /// drawing hold `background` halite, as does a ship's cell unless it names an amount.
    pub fn drawn_on(width: usize, height: usize, background: Halite, drawing: &str) -> Self {
        let torus = Torus::new(width, height).expect("a possible size");
        let constants = Constants::default().with_turn_limit(400);
        let mut setup = Self {
            constants,
            halite: Grid::filled(torus, background),
            players: Vec::new(),
            turn: 1,
        };
        for (y, row) in rows(drawing).iter().enumerate() {
            for (x, word) in row.iter().enumerate() {
                word.split('/').for_each(|part| setup.draw(Cell::new(x as u8, y as u8), part));
            }
        }
        setup
    }

    /// [`State::new`] for a setup that is known to be good.
    ///
    /// # Panics
    ///
    /// If it is not.
    pub fn into_state(self) -> State {
        State::new(self).expect("a possible position")
    }

    fn draw(&mut self, cell: Cell, part: &str) {
        let amount =
            |text: &str| text.parse::<Halite>().unwrap_or_else(|_| panic!("cannot read `{part}`"));
        let first = part.as_bytes()[0];
        if !first.is_ascii_alphabetic() {
            if part != "." {
                self.halite[cell] = amount(part);
            }
            return;
        }
        let owner = PlayerId(first.to_ascii_lowercase() - b'a');
        while self.players.len() <= owner.index() {
            // Off the map, so that a missing shipyard is an error.
            self.players
                .push(Player::new(Cell::new(u8::MAX, u8::MAX), self.constants.initial_energy));
        }
        let ships = self.players.iter().map(|player| player.ships.len() as i64).sum();
        let dropoffs = self.players.iter().map(|player| player.dropoffs.len() as u32).sum();
        let player = &mut self.players[owner.index()];
        if first.is_ascii_lowercase() {
            let cargo = part.split_once(':').map_or(0, |(_, cargo)| amount(cargo));
            player.ships.push(Ship::new(ShipId(ships), owner, cell, cargo));
            return;
        }
        self.halite[cell] = 0;
        if part.ends_with('+') {
            player.dropoffs.push(Dropoff { id: dropoffs, cell });
        } else {
            player.shipyard = cell;
        }
    }
}

fn rows(drawing: &str) -> Vec<Vec<&str>> {
    drawing
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|row| !row.is_empty())
        .collect()
}
