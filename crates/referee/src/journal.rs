//! The text of a player's log file, in the official layout.

use std::{collections::HashMap, fmt::Display};

use saltern_game::{Command, Direction, Halite, ShipId, Violation, Warning};

/// Commands shown on each side of one that is pointed at.
const CONTEXT: usize = 2;
/// The most related commands that are shown.
const MOST_RELATED: usize = 5;

/// When something happened. Each moment with anything to say gets a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    Start,
    Turn(u32),
    End,
}

#[derive(Default)]
pub(crate) struct Journal {
    pub text: String,
    section: Option<Moment>,
}

impl Journal {
    pub fn line(&mut self, moment: Moment, line: impl Display) {
        if self.section.replace(moment) != Some(moment) {
            let title = match moment {
                Moment::Start => "Initialization Phase".to_owned(),
                Moment::Turn(turn) => format!("Turn {turn}"),
                Moment::End => "Game End".to_owned(),
            };
            self.text += &format!("\n{title}\n{}\n", "=".repeat(64));
        }
        self.text += &format!("{line}\n");
    }

    /// Writes `message`, and shows the commands that it is about.
    pub fn complain(
        &mut self,
        moment: Moment,
        message: impl Display,
        commands: &[Command],
        blame: Option<Blame>,
    ) {
        self.line(moment, message);
        let Some(Blame { culprit, related, heading }) = blame else { return };
        self.text += &format!("At command {} of {}:\n", culprit + 1, commands.len());
        self.point_at(culprit, commands);
        if !related.is_empty() {
            self.line(moment, heading);
        }
        related.iter().take(MOST_RELATED).for_each(|&index| self.point_at(index, commands));
        if related.len() > MOST_RELATED {
            self.text +=
                &format!("(suppressing {} other commands)\n\n", related.len() - MOST_RELATED);
        }
    }

    fn point_at(&mut self, target: usize, commands: &[Command]) {
        let first = target.saturating_sub(CONTEXT);
        for (index, command) in (first..=target + CONTEXT).zip(&commands[first..]) {
            self.text += &format!(
                "{} {}   {command}\n",
                if index == target { ">>>" } else { "   " },
                index + 1
            );
        }
        self.text.push('\n');
    }
}

/// The commands behind a complaint, by their places in the line.
pub(crate) struct Blame {
    culprit: usize,
    related: Vec<usize>,
    heading: &'static str,
}

impl Blame {
    /// Blames the command at `place` among `commands`, and lists the rest under `heading`.
    fn among(mut commands: Vec<usize>, place: usize, heading: &'static str) -> Option<Self> {
        let culprit = (place < commands.len()).then(|| commands.remove(place))?;
        Some(Self { culprit, related: commands, heading })
    }
}

/// Finds the commands behind one player's complaints in one turn, which must come in order.
pub(crate) struct Accuser<'a> {
    commands: &'a [Command],
    /// Spawns are under `None`.
    by_ship: HashMap<Option<ShipId>, Vec<usize>>,
    /// For each kind of complaint that can repeat, where to go on searching.
    cursors: [usize; 3],
}

impl<'a> Accuser<'a> {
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
            + self.commands[self.cursors[kind]..].iter().position(|&it| it == command)?;
        self.cursors[kind] = index + 1;
        Blame::among(vec![index], 0, "")
    }
}
