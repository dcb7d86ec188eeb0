//! `saltern bot`

use std::{
    io::{self, BufWriter, stdin, stdout},
    path::PathBuf,
};

use anyhow::Context;
use saltern_formats::output::Guard;
use saltern_game::State;
use saltern_viewer::{Flog, FlogWriter};

use crate::{failure::Outcome, options, thoughts};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A built-in bot: NAME or NAME@PARAMETERS.toml
    bot: String,
    /// Write the bot's thoughts to this f-log, for `saltern view --flog` or Fluorine
    #[arg(long, value_name = "FILE")]
    flog: Option<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let bot = options::built_in(&arguments.bot)?;
    let mut guard = Guard::default();
    let output = arguments.flog.map(|path| guard.claim(&path, Flog::OUTPUT)).transpose()?;
    let file = output.map(|output| output.open()).transpose()?;
    let mut flog = file.map(|file| FlogWriter::new(BufWriter::new(file)));
    let start = |state: &State, me| bot.start(state, me);
    // The number of players is known only now, and the refusal must come before any answer.
    let mut fits = Ok(());
    let served = saltern_kit::serve_on(
        stdin().lock(),
        stdout().lock(),
        bot.name(),
        start,
        |running, state| {
            fits = bot.check_players(state.players().len());
            fits.clone().map_err(io::Error::other)?;
            let Some(flog) = &mut flog else { return Ok(()) };
            flog.write(thoughts::remarks(state.turn(), &running.thoughts(state)))
        },
    );
    fits?;
    served?;
    Ok(flog.map_or(Ok(()), FlogWriter::finish).context("cannot finish the f-log")?)
}
