//! The ledger at every turn, for the page.

use saltern_analysis::{Entry, LedgerRecorder};
use saltern_formats::replay::{Rejection, Replay};
use saltern_game::Halite;
use serde::Serialize;

/// One entry of the ledger through a game.
#[derive(Serialize)]
pub(super) struct LedgerEntry {
    key: &'static str,
    label: &'static str,
    meaning: &'static str,
    sign: i8,
    /// By seat, and then by moment.
    amounts: Vec<Vec<Halite>>,
}

pub(super) fn entries(replay: &Replay) -> Result<Vec<LedgerEntry>, Rejection> {
    let empty = |entry: &Entry| LedgerEntry {
        key: entry.key(),
        label: entry.label(),
        meaning: entry.meaning(),
        sign: entry.sign(),
        amounts: vec![Vec::new(); replay.players.len()],
    };
    let mut entries: Vec<_> = Entry::ALL.iter().map(empty).collect();
    LedgerRecorder::follow(replay, |recorder| {
        for (&entry, series) in Entry::ALL.iter().zip(&mut entries) {
            for (amounts, ledger) in series.amounts.iter_mut().zip(recorder.ledgers()) {
                amounts.push(ledger[entry]);
            }
        }
    })?;
    Ok(entries)
}
