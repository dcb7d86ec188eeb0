//! `saltern bot`

use std::{
    io::{BufWriter, stdin, stdout},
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
    saltern_kit::serve_on(stdin().lock(), stdout().lock(), bot.name(), start, |bot, state| {
        let Some(flog) = &mut flog else { return Ok(()) };
        flog.write(thoughts::remarks(state.turn(), &bot.thoughts(state)))
    })?;
    Ok(flog.map_or(Ok(()), FlogWriter::finish).context("cannot finish the f-log")?)
}
