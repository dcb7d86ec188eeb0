//! A bot's answer to a recorded position, beside the recorded one.

use std::{collections::HashMap, fmt};

use saltern_game::{Cell, Command, Direction, PlayerId, ShipId, State};
use serde::Serialize;

/// One ship's order, or the shipyard's, in the replay and from the bot.
#[derive(Debug, Serialize)]
pub struct Decision {
    /// The turn.
    pub turn: u32,
    /// `None` for the shipyard, and for a breach of the rules.
    pub ship: Option<i64>,
    x: u8,
    y: u8,
    /// It is empty if the replay has no answer for this turn.
    recorded: &'static str,
    given: &'static str,
    /// Why the engine would have terminated the bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<String>,
}

impl Decision {
    /// Where the ship or the shipyard is.
    pub fn cell(&self) -> Cell {
        Cell::new(self.x, self.y)
    }

    /// Whether the bot departs from the replay, or breaks the rules.
    pub fn differs(&self) -> bool {
        self.violation.is_some() || !self.recorded.is_empty() && self.recorded != self.given
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.violation, self.ship) {
            (Some(violation), _) => return write!(f, "the bot breaks the rules: {violation}"),
            (None, Some(ship)) => write!(f, "ship {ship} at {}", self.cell())?,
            (None, None) => f.write_str("shipyard")?,
        }
        let recorded = if self.recorded.is_empty() { "no answer" } else { self.recorded };
        write!(f, ": {recorded} in the replay, {} from the bot", self.given)
    }
}

/// The rules that `given` breaks, and then the decision for each ship of `seat` and for its shipyard.
pub fn decisions(
    state: &State,
    seat: PlayerId,
    recorded: Option<&[Command]>,
    given: &[Command],
) -> Vec<Decision> {
    let (turn, player) = (state.turn(), state.player(seat));
    let decision = |ship: Option<ShipId>, Cell { x, y }, recorded, given| Decision {
        turn,
        ship: ship.map(|ship| ship.0),
        x,
        y,
        recorded,
        given,
        violation: None,
    };
    let violations = state.violations(seat, given).into_iter().map(|violation| Decision {
        violation: Some(violation.to_string()),
        ..decision(None, player.shipyard, "", "illegal")
    });
    let read = |commands: &[Command]| Orders::new(commands.iter().copied());
    let (recorded, given) = (recorded.map(read), read(given));
    let ships = player.ships.iter().map(|ship| (Some(ship.id), ship.cell));
    let orders = ships.chain([(None, player.shipyard)]).map(|(who, cell)| {
        decision(who, cell, recorded.as_ref().map_or("", |orders| orders.of(who)), given.of(who))
    });
    violations.chain(orders).collect()
}

/// One player's commands in words. Their sequence does not count, and no command is the same as staying.
pub(crate) struct Orders(HashMap<Option<ShipId>, Command>);

impl Orders {
    pub fn new(commands: impl Iterator<Item = Command>) -> Self {
        Self(commands.map(|command| (command.ship(), command)).collect())
    }

    /// The order of a ship, or with `None` that of the shipyard.
    pub fn of(&self, ship: Option<ShipId>) -> &'static str {
        match self.0.get(&ship) {
            Some(Command::Spawn) => "spawn",
            None if ship.is_none() => "no spawn",
            Some(Command::Construct(_)) => "construct",
            Some(Command::Move(_, Direction::North)) => "north",
            Some(Command::Move(_, Direction::South)) => "south",
            Some(Command::Move(_, Direction::East)) => "east",
            Some(Command::Move(_, Direction::West)) => "west",
            Some(Command::Move(_, Direction::Still)) | None => "stay",
        }
    }
}
