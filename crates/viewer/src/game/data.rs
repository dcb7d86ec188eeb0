//! A game as the page reads it; `web/types.d.ts` describes the same fields.
//!
//! It comes from the recorded frames and not from the rules, so that any replay can be shown.
//! *Moment* m is the position before turn m + 1, and the last moment is the end of the game.

use std::path::Path;

use saltern_formats::{
    ENGINE_VERSION,
    replay::{Frame, Replay},
};
use saltern_game::{Grid, Halite};
use serde::Serialize;

use super::{
    GamePage,
    ledger::{self, LedgerEntry},
    players::{PlayerData, constants, players, turns},
    ships::{GameEvent, ShipHistory, ShipTracker},
    structures::{Structure, structures},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageData<'a> {
    name: &'a str,
    back: Option<&'a str>,
    notes: &'a [String],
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
    ships: Vec<ShipHistory>,
    events: Vec<GameEvent>,
    ledger: Vec<LedgerEntry>,
    /// Why the ledger is empty.
    rejection: Option<String>,
}

impl<'a> PageData<'a> {
    pub fn new(page: &'a GamePage<'_>) -> Self {
        let replay = page.replay;
        let (torus, seed) = (replay.production_map.torus(), replay.map_generator_seed);
        let (width, height) = (torus.width(), torus.height());
        let constants = constants(replay);
        let players = players(replay);
        let structures = structures(replay);

        let mut halite = first_halite(replay);
        let first = halite.values().to_vec();
        let mut tracker = ShipTracker::new(replay, constants, &structures);
        let mut changes = Vec::new();
        for (moment, [frame, next]) in turns(replay).enumerate() {
            tracker.follow(moment, frame, next, &halite);
            changes.push(apply(frame, &mut halite));
        }
        let (ships, events) = tracker.finish();
        let (ledger, rejection) = match ledger::entries(replay) {
            Ok(ledger) => (ledger, None),
            Err(rejection) => (Vec::new(), Some(rejection.to_string())),
        };
        Self {
            name: &page.name,
            back: page.back.as_deref(),
            notes: &page.notes,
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
            halite: first,
            changes,
            players,
            structures,
            ships,
            events,
            ledger,
            rejection,
        }
    }
}

fn command_word(file: &Path) -> Option<String> {
    Some(saltern_formats::shell::quote(std::path::absolute(file).ok()?.to_str()?))
}

fn first_halite(replay: &Replay) -> Grid<Halite> {
    let mut halite = replay.production_map.clone();
    replay.players.iter().for_each(|player| halite[player.factory_location] = 0);
    apply(&replay.full_frames[0], &mut halite);
    halite
}

fn apply(frame: &Frame, halite: &mut Grid<Halite>) -> Vec<i64> {
    let mut changes = Vec::new();
    for record in &frame.cells {
        let before = std::mem::replace(&mut halite[record.cell()], record.production);
        if before != record.production {
            let index = halite.torus().index(record.cell()) as i64;
            changes.extend([index, record.production.saturating_sub(before)]);
        }
    }
    changes
}
