//! Each player's bank and result, and when it left the game.

use saltern_formats::replay::{Frame, Replay};
use saltern_game::{Constants, Halite, PlayerId};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct PlayerData<'a> {
    pub name: &'a str,
    pub rank: u32,
    pub score: Halite,
    /// By moment.
    bank: Vec<Halite>,
    /// The turn in which it failed to play.
    pub terminated: Option<usize>,
    /// The turn that left it without ships or the price of one.
    eliminated: Option<usize>,
}

/// The players of `replay`, by seat.
pub(crate) fn players(replay: &Replay) -> Vec<PlayerData<'_>> {
    PlayerId::all(replay.players.len()).map(|id| player(replay, id)).collect()
}

/// The replay's constants, or the usual ones if they are impossible.
pub(super) fn constants(replay: &Replay) -> Constants {
    replay.constants().ok().filter(|it| it.check().is_ok()).unwrap_or_default()
}

/// Each turn's frame, with the next, which has the ships that the turn left.
pub(super) fn turns(replay: &Replay) -> impl Iterator<Item = [&Frame; 2]> {
    replay.full_frames[1..].windows(2).map(|pair| [&pair[0], &pair[1]])
}

fn player(replay: &Replay, id: PlayerId) -> PlayerData<'_> {
    let (player, result) =
        (&replay.players[id.index()], &replay.game_statistics.player_statistics[id.index()]);
    let bank_after = |frame: &Frame| frame.energy.get(id.0).copied().unwrap_or(player.energy);
    let mut bank: Vec<_> =
        replay.full_frames[..replay.full_frames.len() - 1].iter().map(bank_after).collect();
    // A bot that failed to start has lost its bank by the first turn.
    bank[0] = player.energy;

    let has_no_ships =
        |frame: &Frame| frame.entities.get(id.0).is_none_or(|fleet| fleet.iter().len() == 0);
    // In a strict abort no one has moves, and only the statistics name the offender. Engines before
    // 1.2 miscount them after an early end, but there the lost bank and ships tell.
    let is_out_early = result.last_turn_alive < replay.game_statistics.number_turns;
    let terminated = turns(replay).position(|[frame, next]| {
        frame.moves.get(id.0).is_none()
            && (is_out_early || bank_after(frame) == 0 && has_no_ships(next))
    });
    let price = constants(replay).new_entity_energy_cost;
    let eliminated = turns(replay)
        .take(terminated.unwrap_or(usize::MAX))
        .position(|[frame, next]| bank_after(frame) < price && has_no_ships(next))
        .filter(|_| result.final_production == 0);
    PlayerData {
        name: &player.name,
        rank: result.rank,
        score: result.final_production,
        bank,
        terminated: terminated.map(|moment| moment + 1),
        eliminated: eliminated.map(|moment| moment + 1),
    }
}
