//! `saltern train champion`

use std::path::PathBuf;

use indicatif::ProgressBar;
use saltern_train::champion::{Error, Match, Point, Recipe, Run};
use serde_json::json;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder of the run; the same command resumes it
    #[arg(short, long, value_name = "FOLDER", required_unless_present = "print_recipe")]
    output: Option<PathBuf>,
    /// The settings of the run [default: the shipped recipe]
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Print the shipped recipe, ready to edit
    #[arg(long, exclusive = true)]
    print_recipe: bool,
    /// The games to train on, in place of the recipe's; the retuning keeps its proportion
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    games: Option<u32>,
    /// Start from zeros, revision-5, champion or champion@FILE [default: the recipe's]
    #[arg(long, value_name = "BOT")]
    start: Option<String>,
    /// The games at a time, which does not change the result [default: one for each core]
    #[arg(long, short, value_name = "J", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let Some(folder) = &arguments.output else {
        say!("{}", Recipe::SHIPPED.trim_end());
        return Ok(());
    };
    let file = arguments.recipe.as_deref();
    let mut recipe = file.map_or_else(|| Recipe::parse(Recipe::SHIPPED), Recipe::read)?;
    // With other settings the result is not the recipe's.
    let expected =
        recipe.sha256.take().filter(|_| arguments.games.is_none() && arguments.start.is_none());
    if let Some(games) = arguments.games {
        let share = f64::from(games) / f64::from(recipe.training.games);
        recipe.retuning.games = (share * f64::from(recipe.retuning.games)) as u32;
        recipe.training.games = games;
    }
    recipe.start = arguments.start.unwrap_or(recipe.start);
    let games = recipe.training.games.saturating_add(recipe.retuning.games);
    let mut run = Run::open(recipe, folder)?;
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.map_or(0, usize::from));
    let threads = threads.build().map_err(Failure::run)?;
    let matches = threads.install(|| train(&mut run, games)).map_err(Failure::run)?;

    let (bot, sha256) = (format!("champion@{}", run.parameter_file().display()), run.sha256());
    if arguments.json {
        say!(
            "{:#}",
            json!({ "bot": bot, "sha256": sha256, "curve": run.curve(), "matches": matches })
        );
    } else {
        for Match { players, games, wins, margin } in matches {
            let (wins, margin) = (wins.with_range(0), margin.signed(1));
            say!(
                "{games} games of {players} against the shipped champion: first in {wins} %, margin {margin} %"
            );
        }
        say!("The corrections have the SHA-256 {sha256}.\nPlay them as {bot}");
    }
    match expected.filter(|expected| *expected != sha256) {
        Some(expected) => {
            Err(Failure::run(format!("the recipe's `sha256` is another: {expected}")))
        }
        None => Ok(()),
    }
}

fn train(run: &mut Run, games: u32) -> Result<Vec<Match>, Error> {
    let done = run.curve().last().map_or(0, |point| point.games);
    if done > 0 {
        note!("resuming after {done} games");
    }
    let bar = ProgressBar::new(games.into()).with_position(done.into());
    while let Some(point) = run.next_checkpoint(|games| bar.set_position(games.into()))? {
        let Point { games, validation_wins: wins, validation_margin: margin, .. } = point;
        bar.suspend(|| {
            note!("{games} games: {wins:.0}% of the validation duels won, margin {margin:+.1}%")
        });
    }
    bar.finish_and_clear();
    run.final_matches()
}
