//! `saltern rate`

use super::review::session;
use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::{GameArguments, failure},
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A command or a built-in bot
    bot: String,
    /// The games in all. Four times as many halve the interval
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    games: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    format: GameArguments,
}

pub(crate) fn run(arguments: Arguments, connect: Connect<'_>) -> Outcome {
    let _interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
    let rating =
        session(&arguments.bot, &arguments.format, connect)?.rate(arguments.games as usize);
    let rating = rating.map_err(failure)?;
    if arguments.json {
        say!("{:#}", serde_json::json!(rating));
    } else {
        say!("{rating}");
    }
    Ok(())
}
