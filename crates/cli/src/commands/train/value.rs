//! `saltern train value`

use std::path::PathBuf;

use anyhow::Context;
use indicatif::ProgressBar;
use rayon::prelude::*;
use saltern_formats::{files::printable, output::Guard, replay};
use saltern_models::{Weights, value::ValueModel};
use saltern_train::value::{self, Calibration, SampledGame};
use serde_json::json;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Replays to fit to, or folders to search for them [default: play practice games]
    #[arg(value_name = "PATH", requires = "output")]
    paths: Vec<PathBuf>,
    /// Where to write the weights. Without it nothing is fitted, and --test judges a finished model
    #[arg(short, long, value_name = "FILE", required_unless_present = "test")]
    output: Option<PathBuf>,
    /// The practice games to play between built-in bots [default: 6000, or with replays none]
    #[arg(long, value_name = "N", requires = "output")]
    games: Option<u32>,
    /// Passes over the positions
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..))]
    epochs: u32,
    /// The seed of the practice games, the first weights and the shuffles
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u32,
    /// Judge the model on these replays [default: on one game in ten, which is held out]
    #[arg(long, value_name = "PATH")]
    test: Vec<PathBuf>,
    /// Fit to all the games, and judge the replays among them by cross-validation in N folds
    #[arg(long, value_name = "N", requires = "paths", conflicts_with = "test", value_parser = clap::value_parser!(u8).range(2..))]
    folds: Option<u8>,
    /// The weights to judge [default: those that Saltern ships with]
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    weights: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let test = read(&arguments.test)?;
    let calibration = match (&arguments.output, &arguments.weights) {
        (Some(path), _) => {
            let output = Guard::new(&arguments.paths).claim(path, ValueModel::OUTPUT)?;
            let (weights, calibration) = fit(arguments, test)?;
            output.write(&weights.to_bytes()).map_err(Failure::run)?;
            calibration
        }
        (None, Some(path)) => {
            let model = Weights::read(path).and_then(|weights| ValueModel::new(&weights));
            Calibration::new(&model.with_context(|| path.display().to_string())?, &test)
        }
        (None, None) => Calibration::new(ValueModel::shipped(), &test),
    };
    if arguments.json {
        say!("{:#}", json!({ "test": calibration }));
    } else {
        say!("{}", calibration.to_string().trim_end());
    }
    Ok(())
}

/// Without `test` games or folds, some games are held out.
fn fit(arguments: &Arguments, mut test: Vec<SampledGame>) -> Outcome<(Weights, Calibration)> {
    let Arguments { epochs, seed, .. } = *arguments;
    let mut real = read(&arguments.paths)?;
    let practice = arguments.games.unwrap_or(if real.is_empty() { 6000 } else { 0 });
    let progress = ProgressBar::new(practice.into());
    let played = (0..practice).into_par_iter().map(|number| value::practice_game(seed, number));
    let mut games: Vec<_> = played.inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    if real.len() + games.len() < 2 {
        return Err(Failure::input("fitting needs at least two games"));
    }
    if test.is_empty() && arguments.folds.is_none() {
        test = [&mut real, &mut games].map(value::hold_out).concat();
    }
    let made_by = format!("saltern train value --games {practice} --epochs {epochs} --seed {seed}");
    let training =
        json!({ "made_by": made_by, "replays": real.len(), "games": real.len() + games.len() });
    let fit = |real: &[SampledGame]| value::fit(real, &games, epochs, seed);
    let model = fit(&real);
    let calibration = match arguments.folds {
        Some(folds) => Calibration::by_folds(&real, folds.into(), fit),
        None => Calibration::new(&model, &test),
    };
    Ok((model.to_weights(training), calibration))
}

fn read(paths: &[PathBuf]) -> Outcome<Vec<SampledGame>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let sample = |candidate: &replay::Candidate| {
        let game = candidate
            .read()?
            .map_err(anyhow::Error::from)
            .and_then(|replay| Ok(SampledGame::of(&replay)?));
        let skip = |cause| {
            note!("{}", printable(&format!("{}: skipped: {cause}", candidate.path.display())))
        };
        game.map_err(skip).ok()
    };
    let games: Vec<_> = replay::find(paths)?.par_iter().filter_map(sample).collect();
    if games.is_empty() { Err(replay::none_in(paths).into()) } else { Ok(games) }
}
