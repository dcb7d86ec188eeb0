//! `saltern train`

mod moves;
mod svm;

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
pub(crate) enum Learner {
    /// Fit the champion's model of enemy moves to recorded games
    Moves(moves::Arguments),
    /// Teach the bot svm the moves of players in recorded games
    Svm(svm::Arguments),
}

pub(crate) fn run(learner: Learner) -> Outcome {
    match learner {
        Learner::Moves(arguments) => moves::run(arguments),
        Learner::Svm(arguments) => svm::run(&arguments),
    }
}
