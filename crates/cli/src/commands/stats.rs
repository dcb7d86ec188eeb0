//! `saltern stats`

use std::path::PathBuf;

use indicatif::ProgressBar;
use rayon::{iter::Either, prelude::*};
use saltern_analysis::stats::{self, GameStats, GroupKey, StatsError, StatsTable};
use saltern_formats::replay::{self, Candidate, Rejection};
use serde::Serialize;
use serde_json::json;

use crate::{
    failure::{Failure, Outcome},
    output::printable,
};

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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Key {
    Bot,
    Size,
    Players,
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
    let Arguments { paths, by, each, csv, json } = arguments;
    let (games, omissions) = read_all(&paths)?;
    for Omission { path, reason, .. } in &omissions {
        note!("{}", printable(&format!("{path}: no ledger: {reason}")));
    }
    // As in `verify`, a failed check outranks bad input.
    let status = omissions.iter().map(|it| it.status).filter(|&status| status > 0).min();
    let status = status.or(games.is_empty().then_some(2));
    let keys =
        [(Key::Bot, GroupKey::Bot), (Key::Size, GroupKey::Size), (Key::Players, GroupKey::Players)];
    let keys = keys.into_iter().filter(|(key, _)| by.is_empty() || by.contains(key));
    let means = stats::group(&games, &keys.map(|(_, key)| key).collect::<Vec<_>>());
    if json {
        say!("{:#}", json!({ "games": games, "means": means, "omitted": omissions }));
    } else if !games.is_empty() {
        let each = each || (by.is_empty() && games.len() == 1);
        let table =
            if each { StatsTable::of_players(&games) } else { StatsTable::of_groups(&means) };
        say!("{}", if csv { table.to_csv() } else { table.to_text() }.trim_end());
    }
    status.map_or(Ok(()), |status| Err(Failure::Reported(status)))
}

fn read_all(paths: &[PathBuf]) -> Outcome<(Vec<GameStats>, Vec<Omission>)> {
    let candidates = replay::find(paths)?;
    let progress = ProgressBar::new(candidates.len() as u64);
    let read = candidates.par_iter().map(read).inspect(|_| progress.inc(1));
    let (games, omissions): (Vec<_>, Vec<_>) =
        read.flatten().partition_map(|read| read.map_or_else(Either::Right, Either::Left));
    progress.finish_and_clear();
    if games.is_empty() && omissions.is_empty() {
        return Err(replay::none_in(paths).into());
    }
    Ok((games, omissions))
}

fn read(candidate: &Candidate) -> Option<Result<GameStats, Omission>> {
    let path = candidate.path.display().to_string();
    let replay = candidate.read()?.map_err(|error| (2, error.to_string()));
    let game = replay.and_then(|replay| {
        GameStats::of(&path, &replay).map_err(|error| {
            let is_failure = !matches!(error, StatsError::Rejected(Rejection::Unsupported(_)));
            (u8::from(is_failure), error.to_string())
        })
    });
    Some(game.map_err(|(status, reason)| Omission { path, reason, status }))
}
