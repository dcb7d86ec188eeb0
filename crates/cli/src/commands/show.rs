//! `saltern show`

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use anyhow::Context;
use saltern_analysis::{Focus, boards};
use saltern_formats::flog::Flog;
use saltern_game::{Cell, PlayerId, ShipId};
use saltern_review::ReviewGames;
use serde::Serialize;

use crate::{failure::Outcome, runs::failure};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A replay, or an arena database
    #[arg(value_name = "REPLAY")]
    path: PathBuf,
    /// The turn, from 1, or a range such as 20-25
    #[arg(long, alias = "turns", value_name = "T", value_parser = turns)]
    turn: RangeInclusive<u32>,
    /// Look closely at this ship, and list its orders before and after
    #[arg(long, value_name = "N")]
    ship: Option<i64>,
    /// Look closely at this cell
    #[arg(long, value_name = "X,Y", value_parser = cell)]
    around: Option<Cell>,
    /// An f-log whose remarks to list; may be repeated [default: any REPLAY.SEAT.flog]
    #[arg(long, value_name = "FILE")]
    flog: Vec<PathBuf>,
    /// The game of a database, as `saltern view` names it
    #[arg(long, value_name = "RUN:GAME")]
    game: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Shown<Boards> {
    width: usize,
    height: usize,
    last_turn: u32,
    turns: Boards,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let Arguments { path, turn, ship, around, flog, game, json } = arguments;
    let replay = ReviewGames::one(&path, game.as_deref()).map_err(failure)?;
    let read = |path: &PathBuf| Flog::read(path).with_context(|| path.display().to_string());
    let flogs = match flog.is_empty() {
        true => flogs_beside(&path, replay.players.len()),
        false => flog.iter().map(read).collect::<Result<_, _>>()?,
    };
    let focus = Focus { ship: ship.map(ShipId), around };
    let turns = boards(&replay, turn, focus, &flogs).with_context(|| path.display().to_string())?;
    if json {
        let (torus, last_turn) = (replay.production_map.torus(), replay.turns());
        let shown = Shown { width: torus.width(), height: torus.height(), last_turn, turns };
        say!("{}", serde_json::to_string(&shown)?);
    } else {
        say!("{}", turns.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n").trim_end());
    }
    Ok(())
}

fn flogs_beside(replay: &Path, players: usize) -> Vec<Flog> {
    let paths = PlayerId::all(players).map(|seat| Flog::path_beside(replay, seat));
    let flogs = paths.filter(|path| path.is_file()).map(|path| {
        Flog::read(&path)
            .inspect_err(|cause| note!("warning: {} is left out: {cause}", path.display()))
    });
    flogs.flatten().collect()
}

fn turns(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').or(text.split_once("..")).unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("give a turn, as in 20, or the first and the last, as in 20-25"),
    }
}

fn cell(text: &str) -> Result<Cell, &'static str> {
    let numbers = text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse()));
    match numbers {
        Some((Ok(x), Ok(y))) => Ok(Cell::new(x, y)),
        _ => Err("a cell is two numbers from 0 to 255, as in 12,7"),
    }
}
