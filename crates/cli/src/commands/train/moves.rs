//! `saltern train moves`

use std::path::PathBuf;

use anyhow::Context;
use indicatif::ProgressIterator;
use saltern_formats::{
    files,
    replay::{self, Candidate, Replay},
};
use saltern_models::moves::{Examples, Trainer};
use serde_json::json;

use crate::{
    failure::{Failure, Outcome},
    output::printable,
};

/// One game in this many is held out, whole, to judge the model.
const HELD_OUT: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// At least two replays, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Where to write the weights, after each pass
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Passes over the moves
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..))]
    epochs: u32,
    /// The percentage of moves to use; each takes 0.6 kB of memory
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=100))]
    percent: u8,
    /// The seed of the first weights and of the shuffles
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let Arguments { paths, output, epochs, percent, seed, json } = arguments;
    let (games, training, held_out) = gather(&paths, f32::from(percent) / 100.0)?;
    let made_by = format!(
        "saltern train moves --epochs {epochs} --percent {percent} --seed {seed}, on {games} games"
    );
    let mut trainer = Trainer::new(seed);
    for epoch in 0..epochs {
        trainer.epoch(&training, epoch as f32 / (epochs - 1).max(1) as f32);
        note!(
            "pass {} of {epochs}: held-out loss {:.4}",
            epoch + 1,
            held_out.fit(trainer.model()).loss
        );
        files::replace(&output, trainer.model().to_json(&made_by).as_bytes())
            .with_context(|| output.display().to_string())?;
    }
    let fit = held_out.fit(trainer.model());
    if json {
        let figures = json!({
            "games": games, "training_moves": training.count(), "held_out_moves": held_out.count(),
            "loss": fit.loss, "accuracy": fit.accuracy, "commonest_move": fit.commonest,
        });
        say!("{figures:#}");
    } else {
        say!(
            "{games} games: {} moves to train on, {} held out",
            training.count(),
            held_out.count()
        );
        say!(
            "loss {:.3}, accuracy {:.1}% (the commonest move: {:.1}%)",
            fit.loss,
            100.0 * fit.accuracy,
            100.0 * fit.commonest
        );
    }
    Ok(())
}

/// The number of usable games, the moves to train on, and those held out.
fn gather(paths: &[PathBuf], share: f32) -> Outcome<(usize, Examples, Examples)> {
    let (mut games, mut training, mut held_out) = (0, Examples::default(), Examples::default());
    for Candidate { path, expected } in replay::find(paths)?.into_iter().progress() {
        let examples = if games % HELD_OUT == 1 { &mut held_out } else { &mut training };
        match Replay::read(&path)
            .map_err(anyhow::Error::from)
            .and_then(|replay| Ok(examples.add(&replay, share)?))
        {
            Ok(()) => games += 1,
            Err(cause) if expected => {
                note!("{}", printable(&format!("{}: skipped: {cause}", path.display())))
            }
            Err(_) => {}
        }
    }
    if training.count() == 0 || held_out.count() == 0 {
        return Err(Failure::input(
            "training needs at least two replays in which ships of different players come close",
        ));
    }
    Ok((games, training, held_out))
}
