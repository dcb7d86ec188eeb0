//! `saltern train moves`

use std::path::PathBuf;

use saltern_formats::{output::Guard, replay};
use saltern_models::moves::OUTPUT;
use saltern_train::moves::{MoveTraining, MoveTrainingSettings};
use serde_json::json;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// At least two replays, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Where to write the weights after each pass, for champion@FILE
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
    let candidates = replay::find(&paths)?;
    let inputs = candidates.iter().filter(|it| it.expected).map(|it| &it.path);
    let output = Guard::new(inputs).claim(&output, OUTPUT)?;
    let mut training = MoveTraining::new(MoveTrainingSettings { epochs, percent, seed });
    super::read_each(&candidates, |_, replay| training.add(replay).map(|()| true));

    for ((weights, score), epoch) in training.epochs().map_err(Failure::input)?.zip(1..) {
        note!("pass {epoch} of {epochs}: held-out loss {:.4}", score.loss);
        output.write(&weights.to_bytes()).map_err(Failure::run)?;
        if epoch == epochs && json {
            say!("{:#}", json!(score));
        } else if epoch == epochs {
            let (used, held_out) = (score.training_moves, score.held_out_moves);
            say!("{} games: {used} moves to train on, {held_out} held out", score.games);
            say!(
                "loss {:.3}, accuracy {:.1}% (the commonest move: {:.1}%)",
                score.loss,
                100.0 * score.accuracy,
                100.0 * score.commonest_move
            );
        }
    }
    Ok(())
}
