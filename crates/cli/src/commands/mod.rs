//! One module for each `saltern` command.

mod arena;
mod bench;
mod bot;
mod bots;
mod completions;
mod league;
mod new;
mod play;
mod rate;
mod rerun;
mod review;
mod show;
mod stats;
mod study;
mod train;
mod tune;
mod verify;
mod versions;
mod view;

use crate::{Connect, failure::Outcome};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Play one game, print the result and write a replay
    Play(play::Arguments),
    /// Run a built-in bot over the official protocol, under any engine
    Bot(bot::Arguments),
    /// List the built-in bots, or print one's parameters
    Bots(bots::Arguments),
    /// Play a match or a tournament, and say which bot is better
    Arena(Box<arena::Arguments>),
    /// List a bot's saved versions with their ratings, or save one
    Versions(versions::Arguments),
    /// Optimise a bot's parameters by playing
    Tune(Box<tune::Arguments>),
    /// Run a class or a contest: hand-ins, a sandbox, standings, marks and a site
    #[command(subcommand)]
    League(league::Action),
    /// Write a starter bot that builds and plays
    New(new::Arguments),
    /// Check replays by playing their commands again
    Verify(verify::Arguments),
    /// Train a model
    #[command(subcommand)]
    Train(train::Model),
    /// Compare single-ship bots on the same maps
    Study(study::Arguments),
    /// Watch a replay in the browser, or choose one from a folder or an arena database
    View(view::Arguments),
    /// Show where each player's halite came from and went
    Stats(stats::Arguments),
    /// Say what a bot should mend next, and what that is worth
    Review(Box<review::Arguments>),
    /// Measure a bot's Elo rating against the graded built-in bots
    Rate(Box<rate::Arguments>),
    /// Draw one turn of a replay as text
    Show(show::Arguments),
    /// Feed a recorded game to a bot, and list where it decides otherwise
    Rerun(rerun::Arguments),
    /// Measure speed
    #[command(subcommand)]
    Bench(bench::Benchmark),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self, connect: Connect<'_>) -> Outcome {
        match self {
            Self::Play(arguments) => play::run(arguments),
            Self::Bot(arguments) => bot::run(arguments),
            Self::Bots(arguments) => bots::run(arguments),
            Self::Arena(arguments) => arena::run(*arguments, connect),
            Self::Versions(arguments) => versions::run(arguments),
            Self::Tune(arguments) => tune::run(*arguments, connect),
            Self::League(action) => league::run(action, connect),
            Self::New(arguments) => new::run(arguments),
            Self::Verify(arguments) => verify::run(arguments),
            Self::Train(learner) => train::run(learner),
            Self::Study(arguments) => study::run(arguments),
            Self::View(arguments) => view::run(arguments),
            Self::Stats(arguments) => stats::run(arguments),
            Self::Review(arguments) => review::run(*arguments, connect),
            Self::Rate(arguments) => rate::run(*arguments, connect),
            Self::Show(arguments) => show::run(arguments),
            Self::Rerun(arguments) => rerun::run(arguments),
            Self::Bench(benchmark) => bench::run(benchmark),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}
