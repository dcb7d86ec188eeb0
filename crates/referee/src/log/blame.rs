//! Which of a player's commands caused an error or a warning.

use std::collections::HashMap;

use saltern_game::{Command, Direction, Halite, ShipId, State, Violation, Warning};

/// For each player, the place in its line and the price of each purchase. Prices depend on the
/// position before the turn, so they are noted then.
pub(crate) fn purchases(state: &State, orders: &[&[Command]]) -> Vec<Vec<(usize, Halite)>> {
    let players = state.player_ids().zip(orders).map(|(id, commands)| {
        let purchases = commands.iter().enumerate().filter(|(_, command)| match **command {
            Command::Spawn => true,
            Command::Construct(ship) => state.player(id).ship(ship).is_some(),
            Command::Move(..) => false,
        });
        purchases.map(|(place, &command)| (place, state.expense(id, command))).collect()
    });
    players.collect()
}

/// The commands behind an error or a warning, by their places in the line.
pub(super) struct Blame {
    pub culprit: usize,
    pub related: Vec<usize>,
    pub heading: &'static str,
}

impl Blame {
    /// Blames the command at `place` among `commands`, and lists the rest under `heading`.
    fn among(mut commands: Vec<usize>, place: usize, heading: &'static str) -> Option<Self> {
        let culprit = (place < commands.len()).then(|| commands.remove(place))?;
        Some(Self { culprit, related: commands, heading })
    }
}

/// Finds the commands behind one player's errors and warnings in one turn, which must come in order.
pub(super) struct BlameFinder<'a> {
    commands: &'a [Command],
    /// Spawns are under `None`.
    by_ship: HashMap<Option<ShipId>, Vec<usize>>,
    /// For each kind of error that can repeat, where to go on searching.
    cursors: [usize; 3],
}

impl<'a> BlameFinder<'a> {
    pub fn new(commands: &'a [Command]) -> Self {
        let mut by_ship = HashMap::<_, Vec<_>>::new();
        for (index, command) in commands.iter().enumerate() {
            by_ship.entry(command.ship()).or_default().push(index);
        }
        Self { commands, by_ship, cursors: [0; 3] }
    }

    /// `expenses` has each purchase's place in the line and its price.
    pub fn violation(
        &mut self,
        violation: Violation,
        expenses: &[(usize, Halite)],
    ) -> Option<Blame> {
        match violation {
            Violation::MovedUnknownShip { ship, direction } => {
                self.next(0, Command::Move(ship, direction))
            }
            Violation::ConstructedWithUnknownShip { ship } => {
                self.next(1, Command::Construct(ship))
            }
            Violation::ConstructedOnStructure { ship, .. } => {
                self.next(2, Command::Construct(ship))
            }
            Violation::Overspent { mut bank, .. } => {
                let first_unpaid = expenses.iter().position(|(_, price)| {
                    bank -= price;
                    bank < 0
                });
                let purchases = expenses.iter().map(|&(index, _)| index).collect();
                Blame::among(
                    purchases,
                    first_unpaid?,
                    "The other commands that used player energy on this turn:",
                )
            }
            Violation::SeveralCommands { ship, .. } => Blame::among(
                self.naming(Some(ship)),
                1,
                "The other commands issued to this entity:",
            ),
            Violation::SeveralSpawns => {
                Blame::among(self.naming(None), 1, "The other spawn commands issued on this turn:")
            }
        }
    }

    pub fn warning(&mut self, warning: &Warning) -> Option<Blame> {
        match *warning {
            // Its command is forgotten, since it placed the ship nowhere.
            Warning::NoFuel { ship, .. } => Blame::among(self.by_ship.remove(&Some(ship))?, 0, ""),
            Warning::SpawnedOntoShip { .. } => Blame::among(self.naming(None), 0, ""),
            Warning::SelfCollision { ref ships, .. } => {
                let moved = |&index: &usize| {
                    !matches!(self.commands[index], Command::Move(_, Direction::Still))
                };
                let moves =
                    ships.iter().flat_map(|&ship| self.naming(Some(ship))).filter(moved).collect();
                Blame::among(moves, 0, "Other commands that placed an entity on this cell:")
            }
        }
    }

    fn naming(&self, ship: Option<ShipId>) -> Vec<usize> {
        self.by_ship.get(&ship).cloned().unwrap_or_default()
    }

    fn next(&mut self, kind: usize, command: Command) -> Option<Blame> {
        let index = self.cursors[kind]
            + self.commands[self.cursors[kind]..].iter().position(|&other| other == command)?;
        self.cursors[kind] = index + 1;
        Blame::among(vec![index], 0, "")
    }
}
