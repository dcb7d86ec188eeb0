//! `saltern train`

mod champion;
mod moves;
mod svm;
mod value;

use indicatif::ProgressBar;
use saltern_formats::replay::{Candidate, Rejection, Replay};

use crate::{failure::Outcome, output::printable};

#[derive(clap::Subcommand)]
pub(crate) enum Model {
    /// Train the champion's corrections by self-play, from a recipe
    Champion(champion::Arguments),
    /// Fit the champion's model of enemy moves to recorded games
    Moves(moves::Arguments),
    /// Teach the bot svm the moves of players in recorded games
    Svm(svm::Arguments),
    /// Fit the evaluation of positions, which `saltern review` uses, or test it
    Value(value::Arguments),
}

pub(crate) fn run(model: Model) -> Outcome {
    match model {
        Model::Champion(arguments) => champion::run(arguments),
        Model::Moves(arguments) => moves::run(arguments),
        Model::Svm(arguments) => svm::run(&arguments),
        Model::Value(arguments) => value::run(&arguments),
    }
}

/// Gives `add` each replay with its file's name, for as long as it answers true. A replay that
/// cannot be read, or that `add` rejects, is reported and skipped.
fn read_each(
    candidates: &[Candidate],
    mut add: impl FnMut(&str, &Replay) -> Result<bool, Rejection>,
) {
    let bar = ProgressBar::new(candidates.len() as u64);
    for candidate in bar.wrap_iter(candidates.iter()) {
        let Some(replay) = candidate.read() else { continue };
        let name = candidate.path.file_name().unwrap_or_default().to_string_lossy();
        match replay.map_err(anyhow::Error::from).and_then(|replay| Ok(add(&name, &replay)?)) {
            Ok(true) => {}
            Ok(false) => break,
            Err(cause) => {
                let complaint = format!("{}: skipped: {cause}", candidate.path.display());
                bar.suspend(|| note!("{}", printable(&complaint)));
            }
        }
    }
    bar.finish_and_clear();
}
