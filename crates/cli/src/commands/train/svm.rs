//! `saltern train svm`

use std::path::PathBuf;

use saltern_formats::{output::Guard, replay};
use saltern_models::{Weights, svm::OUTPUT};
use saltern_train::svm::{Settings, Stage, Training};
use serde_json::json;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// At least two replays, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Where to write the weights, for svm@FILE; the same command resumes from them
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A player to imitate, with or without its version; repeat it for several [default: each
    /// game's winner]
    #[arg(long = "teacher", value_name = "NAME")]
    teachers: Vec<String>,
    /// The games to train on, in the order of their names
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    games: u32,
    /// The turns to use from the start of each
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = clap::value_parser!(u32).range(1..=i64::from(saltern_game::MAX_TURNS)))]
    turns: u32,
    /// The moves to draw from them; the time grows with their square
    #[arg(long, value_name = "N", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(2..=100_000))]
    moves: u32,
    /// The cost of an error, C
    #[arg(long, value_name = "C", default_value_t = 1.0, value_parser = positive)]
    cost: f64,
    /// The kernel is exp(-G x distance²) [default: 1/78]
    #[arg(long, value_name = "G", default_value_t = 1.0 / 78.0, hide_default_value = true, value_parser = positive)]
    gamma: f64,
    /// How much all the stays weigh, beside all the moves in one direction; 1 balances the five
    #[arg(long, value_name = "W", default_value_t = 3.0, value_parser = positive)]
    stay_weight: f64,
    /// The seed of the draw
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let value = text.parse().ok().filter(|value| (1e-6..=1e6).contains(value));
    value.ok_or("it must be a number from 0.000001 to 1000000")
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let &Arguments { games, turns, moves, cost, gamma, stay_weight, seed, .. } = arguments;
    let (file, teachers) = (&arguments.output, arguments.teachers.clone());
    let candidates = replay::find(&arguments.paths)?;
    let inputs = candidates.iter().filter(|it| it.expected).map(|it| &it.path);
    let output = Guard::new(inputs).claim(file, OUTPUT)?;
    let settings = Settings { teachers, games, turns, moves, cost, gamma, stay_weight, seed };
    let mut training = Training::new(settings);
    super::read_each(&candidates, |name, replay| {
        training.add(name, replay).map(|()| !training.is_full())
    });
    training.check().map_err(Failure::input)?;

    if let Ok(earlier) = Weights::read(file) {
        training.resume(&earlier);
    }
    if let Some(stage) = training.curve.last() {
        note!("{}: resuming after {} moves", file.display(), stage.moves);
    }
    while let Some(weights) = training.next_stage() {
        output.write(&weights.to_bytes()).map_err(Failure::run)?;
    }

    let Training { games, teachers, curve, .. } = &training;
    if curve.is_empty() {
        return Err(Failure::input("the teachers made only one kind of move"));
    } else if arguments.json {
        say!("{:#}", json!({ "games": games.len(), "teachers": teachers, "curve": curve }));
    } else {
        say!("{} games, judged on {} moves of others", games.len(), training.held_out_moves());
        say!(" moves  support vectors  accuracy %  balanced %");
        for Stage { moves, support_vectors, accuracy, balanced_accuracy } in curve {
            let (plain, balanced) = (100.0 * accuracy, 100.0 * balanced_accuracy);
            say!("{moves:6}  {support_vectors:15}  {plain:10.1}  {balanced:10.1}");
        }
    }
    Ok(())
}
