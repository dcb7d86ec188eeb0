//! The choice of a game: the user's bot in the first seat, and copies of one opponent in the rest.

use saltern_bots::BuiltIn;
use saltern_formats::{Opening, Recording};
use saltern_game::PlayerId;
use serde::Deserialize;

/// The seat of the user's bot.
pub(crate) const USER: PlayerId = PlayerId(0);

#[derive(Deserialize)]
pub(crate) struct Setup {
    pub opponent: String,
    size: usize,
    players: usize,
    seed: u32,
}

impl Setup {
    /// The game before its first turn.
    pub fn recording(&self) -> Result<Recording, String> {
        let opening = Opening::standard(self.size, self.players, self.seed);
        let mut recording = Recording::new(opening.map_err(|error| error.to_string())?);
        recording.names.fill(self.opponent.clone());
        Ok(recording)
    }
}

pub(crate) fn built_in(name: &str) -> Result<BuiltIn, String> {
    BuiltIn::named(name).ok_or_else(|| format!("there is no built-in bot called {name}"))
}
