//! A game as the page reads it; `web/types.d.ts` describes the same fields.
//!
//! It comes from the replay's timeline, so that a replay of any engine can be shown.
//! *Moment* m is the position before turn m + 1, and the last moment is the end of the game.

use std::path::Path;

use saltern_formats::{
    ENGINE_VERSION,
    timeline::{PositionError, Timeline},
};
use saltern_game::{Cell, Halite};
use serde::Serialize;

use super::{
    GamePage,
    ledger::{self, LedgerEntry},
    players::{PlayerData, players},
    ships::{PageEvent, PageShip, Structure, ships_and_events, structures},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageData<'a> {
    name: &'a str,
    back: Option<&'a str>,
    notes: Vec<String>,
    /// The replay's absolute path as a word of a command line, if it has a file.
    file: Option<String>,
    engine: &'a str,
    snapshot_header: String,
    seed: u32,
    width: usize,
    height: usize,
    capacity: Halite,
    max_cell_halite: Halite,
    halite: Vec<Halite>,
    /// For each turn, pairs of a cell and what it gained.
    changes: Vec<Vec<i64>>,
    players: Vec<PlayerData<'a>>,
    structures: Vec<Structure>,
    ships: Vec<PageShip>,
    events: Vec<PageEvent>,
    ledger: Vec<LedgerEntry>,
    /// Why the ledger is empty.
    rejection: Option<String>,
}

impl<'a> PageData<'a> {
    pub fn new(page: &'a GamePage<'_>) -> Result<Self, PositionError> {
        let replay = page.replay;
        let (torus, seed) = (replay.production_map.torus(), replay.map_generator_seed);
        let (width, height) = (torus.width(), torus.height());
        let timeline = Timeline::new(replay)?;
        let mut players = players(replay);
        players
            .iter_mut()
            .zip(&timeline.banks)
            .for_each(|(player, bank)| player.bank.clone_from(bank));
        let (constants, (ships, events)) =
            (timeline.start.constants(), ships_and_events(&timeline));
        let flat = |changes: &Vec<(Cell, Halite)>| {
            changes.iter().flat_map(|&(cell, gain)| [torus.index(cell) as i64, gain]).collect()
        };
        let early_end =
            timeline.error.as_ref().map(|cause| format!("The page ends early: {cause}."));
        let (ledger, rejection) = match ledger::entries(replay) {
            Ok(ledger) => (ledger, None),
            Err(rejection) => (Vec::new(), Some(rejection.to_string())),
        };
        Ok(Self {
            name: &page.name,
            back: page.back.as_deref(),
            notes: page.notes.iter().cloned().chain(early_end).collect(),
            file: page.file.as_deref().and_then(command_word),
            engine: &replay.engine_version,
            // The official engine wants as many players as the header says, and ignores the generator.
            snapshot_header: format!(
                "{ENGINE_VERSION};fractal,{width},{height},{},{seed}",
                players.len()
            ),
            seed,
            width,
            height,
            capacity: constants.max_energy,
            max_cell_halite: constants.max_cell_production,
            halite: timeline.start.halite().values().to_vec(),
            changes: timeline.changes.iter().map(flat).collect(),
            players,
            structures: structures(&timeline),
            ships,
            events,
            ledger,
            rejection,
        })
    }
}

fn command_word(file: &Path) -> Option<String> {
    Some(saltern_formats::shell::quote(std::path::absolute(file).ok()?.to_str()?))
}
