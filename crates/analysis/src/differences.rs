//! Where a bot's answer departs from the recorded one.

use std::{collections::HashMap, fmt};

use saltern_game::{Cell, Command, Direction, PlayerId, ShipId, State};
use serde::Serialize;

/// One ship's orders, or the shipyard's, in the replay and from the bot.
#[derive(Debug, Serialize)]
pub struct OrderDifference {
    /// The turn.
    pub turn: u32,
    /// `None` for the shipyard, and for a breach of the rules.
    ship: Option<i64>,
    x: u8,
    y: u8,
    recorded: &'static str,
    given: &'static str,
    /// Why the engine would have terminated the bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<String>,
}

impl OrderDifference {
    /// Where the ship or the shipyard is.
    pub fn cell(&self) -> Cell {
        Cell::new(self.x, self.y)
    }
}

impl fmt::Display for OrderDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.violation, self.ship) {
            (Some(violation), _) => return write!(f, "the bot breaks the rules: {violation}"),
            (None, Some(ship)) => write!(f, "ship {ship} at {}", self.cell())?,
            (None, None) => f.write_str("shipyard")?,
        }
        write!(f, ": {} in the replay, {} from the bot", self.recorded, self.given)
    }
}

/// How `given` differs from `recorded`, and breaks the rules. The order of commands does not count,
/// and no command is the same as staying.
pub fn differences(
    state: &State,
    seat: PlayerId,
    recorded: Option<&[Command]>,
    given: &[Command],
) -> Vec<OrderDifference> {
    let (turn, player) = (state.turn(), state.player(seat));
    let difference = |ship: Option<ShipId>, Cell { x, y }, recorded, given| OrderDifference {
        turn,
        ship: ship.map(|ship| ship.0),
        x,
        y,
        recorded,
        given,
        violation: None,
    };
    let violations = state.violations(seat, given).into_iter().map(|violation| OrderDifference {
        violation: Some(violation.to_string()),
        ..difference(None, player.shipyard, "", "illegal")
    });
    let Some(recorded) = recorded else { return violations.collect() };
    let (recorded, given) = (orders(recorded), orders(given));
    let ships = player.ships.iter().map(|ship| (Some(ship.id), ship.cell, "stay"));
    let changes =
        ships.chain([(None, player.shipyard, "no spawn")]).filter_map(|(who, cell, idle)| {
            let [recorded, given] =
                [&recorded, &given].map(|orders| *orders.get(&who).unwrap_or(&idle));
            (recorded != given).then(|| difference(who, cell, recorded, given))
        });
    violations.chain(changes).collect()
}

fn orders(commands: &[Command]) -> HashMap<Option<ShipId>, &'static str> {
    let word = |command| match command {
        Command::Spawn => "spawn",
        Command::Construct(_) => "construct",
        Command::Move(_, Direction::North) => "north",
        Command::Move(_, Direction::South) => "south",
        Command::Move(_, Direction::East) => "east",
        Command::Move(_, Direction::West) => "west",
        Command::Move(_, Direction::Still) => "stay",
    };
    commands.iter().map(|&command| (command.ship(), word(command))).collect()
}
