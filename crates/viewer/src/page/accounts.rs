//! The ledger at every turn, for the page.

use saltern_analysis::{Entry, LedgerRecorder};
use saltern_formats::replay::{Rejection, Replay};
use saltern_game::Halite;
use serde::Serialize;

/// One entry of the ledger through a game.
#[derive(Serialize)]
pub(super) struct Account {
    key: &'static str,
    label: &'static str,
    meaning: &'static str,
    sign: i8,
    /// By seat, and then by moment.
    amounts: Vec<Vec<Halite>>,
}

pub(super) fn of(replay: &Replay) -> Result<Vec<Account>, Rejection> {
    let open = |entry: &Entry| Account {
        key: entry.key(),
        label: entry.label(),
        meaning: entry.meaning(),
        sign: entry.sign(),
        amounts: vec![Vec::new(); replay.players.len()],
    };
    let mut accounts: Vec<_> = Entry::ALL.iter().map(open).collect();
    LedgerRecorder::follow(replay, |recorder| {
        for (&entry, account) in Entry::ALL.iter().zip(&mut accounts) {
            for (amounts, ledger) in account.amounts.iter_mut().zip(recorder.ledgers()) {
                amounts.push(ledger[entry]);
            }
        }
    })?;
    Ok(accounts)
}
