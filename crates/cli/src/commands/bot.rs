//! `saltern bot`

use std::{
    fs::File,
    io::{BufWriter, stdin, stdout},
    path::PathBuf,
};

use anyhow::Context;
use saltern_viewer::FlogWriter;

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
    let (bot, input, output) =
        (options::built_in(&arguments.bot)?, stdin().lock(), stdout().lock());
    let Some(path) = arguments.flog else {
        return Ok(saltern_referee::serve(&bot, input, output)?);
    };
    let name = || path.display().to_string();
    let mut flog = FlogWriter::new(BufWriter::new(File::create(&path).with_context(name)?));
    saltern_referee::serve_aloud(&bot, input, output, |turn, it| {
        flog.write(thoughts::remarks(turn, it))
    })?;
    Ok(flog.finish().with_context(name)?)
}
