//! Checking a player's commands against the position before the turn.

use std::collections::HashMap;

use super::{Fate, Plan, Turn};
use crate::{Command, Direction, Halite, PlayerId, ShipId, State, Violation};

impl State {
    /// Everything that would end `sender`'s game if it sent `commands`, in the official order.
    pub fn violations(&self, sender: PlayerId, commands: &[Command]) -> Vec<Violation> {
        let player = self.player(sender);
        let (mut unknown_moves, mut unknown_constructs, mut on_structures) =
            (vec![], vec![], vec![]);
        let mut counts = HashMap::<ShipId, usize>::new();
        let mut repeated = Vec::new();
        for &command in commands {
            let Some(id) = command.ship() else { continue };
            match (command, player.ship(id)) {
                (Command::Move(_, direction), None) => {
                    unknown_moves.push(Violation::MovedUnknownShip { ship: id, direction });
                }
                (_, None) => {
                    unknown_constructs.push(Violation::ConstructedWithUnknownShip { ship: id })
                }
                (_, Some(ship)) => {
                    let count = counts.entry(id).or_default();
                    *count += 1;
                    repeated.extend((*count == 2).then_some(id));
                    if matches!(command, Command::Construct(_))
                        && self.structure_at(ship.cell).is_some()
                    {
                        on_structures.push(Violation::ConstructedOnStructure {
                            ship: id,
                            cell: ship.cell,
                            sender,
                        });
                    }
                }
            }
        }
        let expenses = commands.iter().map(|&command| self.expense(sender, command)).sum();
        let spawns = commands.iter().filter(|&&command| command == Command::Spawn).count();
        (unknown_moves.into_iter().chain(unknown_constructs))
            .chain(
                (expenses > player.bank)
                    .then_some(Violation::Overspent { expenses, bank: player.bank }),
            )
            .chain(
                repeated
                    .into_iter()
                    .rev()
                    .map(|ship| Violation::SeveralCommands { ship, commands: counts[&ship] }),
            )
            .chain(on_structures)
            .chain((spawns > 1).then_some(Violation::SeveralSpawns))
            .collect()
    }

    /// What `sender`'s bank must hold for `command`.
    pub fn expense(&self, sender: PlayerId, command: Command) -> Halite {
        match command {
            Command::Spawn => self.constants.new_entity_energy_cost,
            Command::Construct(id) => {
                self.player(sender).ship(id).map_or(0, |ship| self.construct_cost(ship))
            }
            Command::Move(..) => 0,
        }
    }

    /// Turns valid commands into the player's plan, or else puts the player out of the game.
    pub(super) fn accept(&mut self, sender: PlayerId, commands: &[Command], turn: &mut Turn) {
        let plan = &mut turn.scratch.plans[sender.index()];
        if self.plan(sender, commands, plan).is_none() {
            turn.violations
                .extend(self.violations(sender, commands).into_iter().map(|found| (sender, found)));
            plan.reset(&self.player(sender).ships);
            for progress in &mut plan.notes.progress {
                (progress.fate, progress.is_busy) = (Fate::Forfeited, true);
            }
            self.remove_assets(sender);
        }
    }

    /// The quick check. It gives `None` exactly when [`Self::violations`] finds something.
    fn plan(&self, sender: PlayerId, commands: &[Command], plan: &mut Plan) -> Option<()> {
        let player = self.player(sender);
        plan.reset(&player.ships);
        let (mut expenses, mut next) = (0, 0);
        let (ships, progress) = (&player.ships[..], &mut plan.notes.progress[..player.ships.len()]);
        for &command in commands {
            let Some(id) = command.ship() else {
                expenses += self.constants.new_entity_energy_cost;
                if std::mem::replace(&mut plan.spawn, true) {
                    return None;
                }
                continue;
            };
            // Most bots command their ships by ascending id, so look ahead before searching.
            while ships.get(next).is_some_and(|ship| ship.id < id) {
                next += 1;
            }
            let is_next = ships.get(next).is_some_and(|ship| ship.id == id);
            let index = if is_next { next } else { player.ship_index(id)? };
            next += usize::from(is_next);
            if std::mem::replace(&mut progress[index].is_commanded, true) {
                return None;
            }
            if let Command::Move(_, direction) = command {
                if direction != Direction::Still {
                    plan.moves.push((index as u16, direction));
                }
            } else if self.structure_at(player.ships[index].cell).is_none() {
                expenses += self.construct_cost(&player.ships[index]);
                plan.constructs.push(index as u16);
            } else {
                return None;
            }
        }
        (expenses <= player.bank).then_some(())
    }
}
