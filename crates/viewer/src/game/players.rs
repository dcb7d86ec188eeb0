//! Each player's result, and when it left the game.

use saltern_formats::replay::Replay;
use saltern_game::Halite;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct PlayerData<'a> {
    pub name: &'a str,
    pub rank: u32,
    pub score: Halite,
    /// By moment. Only the page of a game fills it.
    pub bank: Vec<Halite>,
    /// The turn in which it failed to play.
    pub terminated: Option<u32>,
    /// The turn that left it without ships or the price of one.
    eliminated: Option<u32>,
}

/// The players of `replay`, by seat.
pub(crate) fn players(replay: &Replay) -> Vec<PlayerData<'_>> {
    let seats = replay.players.iter().zip(&replay.game_statistics.player_statistics);
    let players = seats.map(|(player, result)| PlayerData {
        name: &player.name,
        rank: result.rank,
        score: result.final_production,
        bank: Vec::new(),
        terminated: replay.termination(player.player_id),
        eliminated: replay.elimination(player.player_id),
    });
    players.collect()
}
