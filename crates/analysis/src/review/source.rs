//! Where a reviewed game comes from, so that its examples can lead back to it.

use std::path::Path;

use saltern_formats::{files, replay::Replay};
use saltern_game::PlayerId;

use super::{Example, excerpt};

/// What a review knows of a game besides its replay.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GameSource {
    /// The path of the replay, or of the database that holds the game.
    pub replay: String,
    /// Its name in that database, as `--game` takes it.
    pub stored_game: Option<String>,
    /// Its place among the games of a review, from 0.
    pub index: usize,
    /// By seat, why a bot was terminated. Where none is given, the engine's error log is looked for.
    pub errors: Vec<Option<String>>,
}

impl GameSource {
    /// The game at `replay`, which has the place `index` in its review.
    pub fn new(replay: impl Into<String>, index: usize) -> Self {
        Self { replay: replay.into(), index, ..Self::default() }
    }

    /// Its path, with its name in a database.
    pub(super) fn name(&self) -> String {
        let game = self.stored_game.as_ref().map(|name| format!(" game {name}"));
        format!("{}{}", self.replay, game.unwrap_or_default())
    }

    /// Why the bot in `seat` was terminated, if that is known.
    pub(super) fn error(&self, replay: &Replay, seat: PlayerId) -> Option<String> {
        let given = self.errors.get(seat.index()).cloned().flatten();
        let given = given.or_else(|| replay.players[seat.index()].error.clone());
        Some(excerpt(&given.or_else(|| self.error_log(seat))?))
    }

    /// The official engine writes `errorlog-NAME-SEAT.log` beside `replay-NAME.hlt`.
    fn error_log(&self, seat: PlayerId) -> Option<String> {
        let path = Path::new(&self.replay);
        let name = path.file_stem()?.to_str()?.strip_prefix("replay-")?;
        files::read_settings(&path.with_file_name(format!("errorlog-{name}-{seat}.log"))).ok()
    }

    /// Tells `example` its game.
    pub(super) fn label(&self, example: &mut Example) {
        let Example { turn, x, y, ship, .. } = *example;
        let path = saltern_formats::shell::quote(&self.replay);
        let game =
            self.stored_game.as_ref().map(|name| format!(" --game {name}")).unwrap_or_default();
        let focus = ship.map_or(format!("--around {x},{y}"), |ship| format!("--ship {ship}"));
        example.command = format!("saltern show {path}{game} --turn {turn} {focus}");
        (example.replay, example.game) = (self.replay.clone(), self.index);
    }
}
