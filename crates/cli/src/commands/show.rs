//! `saltern show`

use std::path::PathBuf;

use anyhow::Context;
use saltern_analysis::TextBoard;
use saltern_game::{Cell, ShipId};
use saltern_review::ReviewGames;

use crate::{failure::Outcome, runs::failure};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A replay, or an arena database
    #[arg(value_name = "REPLAY")]
    path: PathBuf,
    /// The turn, from 1
    #[arg(long, value_name = "T")]
    turn: u32,
    /// Look closely at this ship, and list its orders before and after
    #[arg(long, value_name = "N")]
    ship: Option<i64>,
    /// Look closely at this cell
    #[arg(long, value_name = "X,Y", value_parser = cell)]
    around: Option<Cell>,
    /// The game of a database, as `saltern view` names them
    #[arg(long, value_name = "RUN:GAME")]
    game: Option<String>,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let Arguments { path, turn, ship, around, game } = arguments;
    let replay = ReviewGames::one(&path, game.as_deref()).map_err(failure)?;
    let board = TextBoard::new(&replay, turn, ship.map(ShipId), around);
    say!("{}", board.with_context(|| path.display().to_string())?.to_string().trim_end());
    Ok(())
}

fn cell(text: &str) -> Result<Cell, &'static str> {
    let numbers = text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse()));
    match numbers {
        Some((Ok(x), Ok(y))) => Ok(Cell::new(x, y)),
        _ => Err("a cell is two numbers from 0 to 255, as in 12,7"),
    }
}
