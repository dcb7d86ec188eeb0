//! `saltern stats`

mod rows;

use std::path::PathBuf;

use indicatif::ProgressBar;
use rayon::prelude::*;
use saltern_formats::replay::{self, Candidate, Rejection, Replay};
use saltern_viewer::{Books, Ledger};
use serde::Serialize;
use serde_json::json;

use crate::{
    failure::{Failure, Outcome},
    output::printable,
};
use rows::Key;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Replays, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// What to take means by [default: bot,size,players; for one replay, none]
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    by: Vec<Key>,
    /// Give each player of each game a row, and take no means
    #[arg(long, conflicts_with = "by")]
    each: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print one JSON object, with every game and the means
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Game {
    path: String,
    seed: u32,
    width: usize,
    height: usize,
    players: Vec<Player>,
}

#[derive(Serialize)]
struct Player {
    seat: usize,
    name: String,
    rank: u32,
    score: i64,
    ledger: Ledger,
}

/// A replay that has no ledger.
#[derive(Serialize)]
struct Omission {
    path: String,
    reason: String,
    #[serde(skip)]
    status: u8,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let (games, omissions) = read_all(&arguments.paths)?;
    for Omission { path, reason, .. } in &omissions {
        note!("{}", printable(&format!("{path}: no ledger: {reason}")));
    }
    // As in `verify`, a failed check outranks bad input.
    let status = omissions.iter().map(|it| it.status).filter(|&status| status > 0).min();
    if games.is_empty() {
        return Err(Failure::Reported(status.unwrap_or(2)));
    }
    let keys = if arguments.by.is_empty() { &Key::ALL } else { &arguments.by[..] };
    if arguments.json {
        say!(
            "{:#}",
            json!({ "games": games, "means": rows::json(&games, keys), "omitted": omissions })
        );
    } else {
        let each = arguments.each || (arguments.by.is_empty() && games.len() == 1);
        let table = if each { rows::each(&games) } else { rows::means(&games, keys) };
        say!("{}", if arguments.csv { table.to_csv()? } else { table.to_text() }.trim_end());
    }
    status.map_or(Ok(()), |status| Err(Failure::Reported(status)))
}

fn read_all(paths: &[PathBuf]) -> Outcome<(Vec<Game>, Vec<Omission>)> {
    let candidates = replay::find(paths)?;
    let progress = ProgressBar::new(candidates.len() as u64);
    let read = candidates.par_iter().map(read).inspect(|_| progress.inc(1));
    let (games, omissions): (Vec<_>, Vec<_>) = read.flatten().partition_map(|read| {
        read.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left)
    });
    progress.finish_and_clear();
    if games.is_empty() && omissions.is_empty() {
        return Err(replay::none_in(paths).into());
    }
    Ok((games, omissions))
}

fn read(candidate: &Candidate) -> Option<Result<Game, Omission>> {
    let path = candidate.path.display().to_string();
    let game = candidate
        .read()?
        .map_err(|error| (2, error.to_string()))
        .and_then(|replay| account(&path, &replay));
    Some(game.map_err(|(status, reason)| Omission { path, reason, status }))
}

/// The ledgers of a replay, or an exit status and a reason.
fn account(path: &str, replay: &Replay) -> Result<Game, (u8, String)> {
    let books = Books::of_replay(replay).map_err(|rejection| {
        (u8::from(matches!(rejection, Rejection::Mismatch { .. })), rejection.to_string())
    })?;
    if !books.ledgers().iter().all(Ledger::balances) {
        return Err((1, "it does not balance, which is a fault in Saltern".to_owned()));
    }
    let players = books.ledgers().iter().enumerate().map(|(seat, &ledger)| {
        let result = &replay.game_statistics.player_statistics[seat];
        let name = replay.players[seat].name.clone();
        Player { seat, name, rank: result.rank, score: result.final_production, ledger }
    });
    let torus = replay.production_map.torus();
    Ok(Game {
        path: path.to_owned(),
        seed: replay.map_generator_seed,
        width: torus.width(),
        height: torus.height(),
        players: players.collect(),
    })
}
