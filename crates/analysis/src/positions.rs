//! The positions of a replay, read from its frames.
//!
//! Frames need no rules, so this serves every engine, and the ships keep the replay's own ids.

use saltern_formats::replay::{EventRecord, Frame, Replay};
use saltern_game::{Dropoff, Player, PlayerId, Setup, Ship, ShipId, State};

/// A replay whose frames hold no position that the rules allow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the position on turn {turn} is impossible: {cause}")]
pub struct PositionError {
    turn: u32,
    cause: String,
}

/// The position before each turn of a replay, and then the one at its end.
pub fn positions(replay: &Replay) -> impl Iterator<Item = Result<State, PositionError>> {
    let (constants, mut halite) = (replay.constants(), replay.production_map.clone());
    let mut players = Vec::new();
    for record in &replay.players {
        halite[record.factory_location] = 0;
        players.push(Player::new(record.factory_location, record.energy));
    }
    replay.full_frames.windows(2).zip(1..).map(move |(frames, turn)| {
        frames[0].cells.iter().for_each(|record| halite[record.cell()] = record.production);
        advance(&mut players, &frames[0], &frames[1], turn);
        let impossible = |cause: String| PositionError { turn, cause };
        let constants = *constants.as_ref().map_err(|cause| impossible(cause.to_string()))?;
        let setup = Setup { constants, halite: halite.clone(), players: players.clone(), turn };
        State::new(setup).map_err(|cause| impossible(cause.to_string()))
    })
}

/// A frame has the ships before its turn, and everything else after it.
fn advance(players: &mut [Player], played: &Frame, coming: &Frame, turn: u32) {
    for event in &played.events {
        if let EventRecord::Construct { cell, owner, .. } = *event {
            let id = players.iter().map(|player| player.dropoffs.len() as u32).sum();
            players[owner.index()].dropoffs.push(Dropoff { id, cell });
        }
    }
    for (id, player) in PlayerId::all(players.len()).zip(players) {
        // The first frame still has the bank of a bot that failed to start.
        let bank = played.energy.get(id.0).filter(|_| turn > 1);
        player.bank = bank.copied().unwrap_or(player.bank);
        let ships = coming.entities.get(id.0).into_iter().flat_map(|fleet| fleet.iter());
        player.ships =
            ships.map(|(ship, it)| Ship::new(ShipId(ship), id, it.cell(), it.energy)).collect();
    }
}
