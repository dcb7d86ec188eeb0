//! A game as the page reads it; `web/types.d.ts` describes the same fields.
//!
//! It comes from the recorded frames and not from the rules, so that any replay can be shown.
//! *Moment* m is the position before turn m + 1, and the last moment is the end of the game.

use saltern_formats::{
    ENGINE_VERSION,
    replay::{Frame, Replay},
};
use saltern_game::{Grid, Halite, PlayerId};
use serde::Serialize;

use super::{
    ledger::{self, LedgerEntry},
    ships::{GameEvent, ShipHistory, ShipTracker},
    structures::{Structure, structures},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageData<'a> {
    source: &'a str,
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

#[derive(Serialize)]
struct PlayerData<'a> {
    name: &'a str,
    rank: u32,
    score: Halite,
    bank: Vec<Halite>,
    /// The moment at which it failed to play.
    terminated: Option<usize>,
}

impl<'a> PageData<'a> {
    pub fn new(replay: &'a Replay, source: &'a str) -> Self {
        let (torus, seed) = (replay.production_map.torus(), replay.map_generator_seed);
        let (width, height) = (torus.width(), torus.height());
        let constants = replay.constants().ok().filter(|it| it.check().is_ok()).unwrap_or_default();
        let players: Vec<_> =
            PlayerId::all(replay.players.len()).map(|id| player_data(replay, id)).collect();
        let structures = structures(replay);

        let mut halite = first_halite(replay);
        let first = halite.values().to_vec();
        let mut tracker = ShipTracker::new(constants, torus, &structures, &replay.full_frames[1]);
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
            source,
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

/// Each turn's frame, with the next, which has the ships that the turn left.
fn turns(replay: &Replay) -> impl Iterator<Item = [&Frame; 2]> {
    replay.full_frames[1..].windows(2).map(|pair| [&pair[0], &pair[1]])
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

fn player_data(replay: &Replay, id: PlayerId) -> PlayerData<'_> {
    let (player, result) =
        (&replay.players[id.index()], &replay.game_statistics.player_statistics[id.index()]);
    let before_moments = &replay.full_frames[..replay.full_frames.len() - 1];
    let bank = |frame: &Frame| frame.energy.get(id.0).copied().unwrap_or(player.energy);
    let mut bank: Vec<_> = before_moments.iter().map(bank).collect();
    // A bot that failed to start has lost its bank by the first turn.
    bank[0] = player.energy;
    // In a strict abort no one has moves, yet the survivors count as alive to the end.
    let is_out = |[frame, _]: [&Frame; 2]| {
        frame.moves.get(id.0).is_none()
            && result.last_turn_alive < replay.game_statistics.number_turns
    };
    PlayerData {
        name: &player.name,
        rank: result.rank,
        score: result.final_production,
        bank,
        terminated: turns(replay).position(is_out),
    }
}
