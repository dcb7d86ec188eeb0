//! `saltern tune`

use std::path::PathBuf;

use saltern_arena::NamedBot;
use saltern_tune::{Method, Objective, ParameterChoice, Tuner, Tuning, TuningEvent, TuningOutputs};

use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::{self, GameArguments, Progress, ResumeArguments, failure},
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// NAME, NAME@PARAMETERS.toml, or a shell command with {NAME} or {NAME:int} for each parameter
    bot: String,
    /// What to tune: NAME, NAME=LOW:HIGH or NAME=LOW:HIGH:START, where * stands for any text
    /// [default: every number of a built-in bot]
    #[arg(long, short, value_name = "NAME,...", value_delimiter = ',')]
    param: Vec<ParameterChoice>,
    /// What to leave alone
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    except: Vec<String>,
    /// An opponent; repeat it for a pool [default: the bot plays itself]
    #[arg(long, value_name = "BOT")]
    against: Vec<String>,
    /// A file of further opponents
    #[arg(long, value_name = "FILE")]
    roster: Vec<PathBuf>,
    /// What to make large [default: margin, or with solo games share]
    #[arg(long)]
    objective: Option<ObjectiveName>,
    /// The fresh maps on which the answer is checked [default: a tenth of the games, from 20 to 500]
    #[arg(long, value_name = "N")]
    check: Option<u64>,
    #[command(flatten)]
    search: SearchArguments,
    #[command(flatten)]
    format: GameArguments,
    #[command(flatten)]
    files: FileArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ObjectiveName {
    /// The lead over the opponents, in percent
    Margin,
    /// The share of opponents beaten
    Rank,
    /// The final score
    Halite,
    /// The final score as a share of the map's halite
    Share,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
struct SearchArguments {
    /// How to search
    #[arg(long, default_value = "spsa")]
    method: MethodName,
    /// The games of the search
    #[arg(long, value_name = "N", default_value_t = 2000)]
    games: u64,
    /// The rounds of the search, in place of --games
    #[arg(long, value_name = "N", conflicts_with = "games")]
    generations: Option<u64>,
    /// The candidates in a generation [default: genetic 20, cmaes 8 or more]
    #[arg(long, value_name = "N")]
    population: Option<usize>,
    /// The games of each candidate [default: spsa 1, else 5]
    #[arg(long, value_name = "N")]
    games_each: Option<u64>,
    /// How far spsa and cmaes look, as a share of a parameter's range
    #[arg(long, value_name = "SHARE", default_value_t = 0.1)]
    step: f64,
    /// Multiplies how far spsa moves [default: 1]
    #[arg(long, value_name = "X")]
    rate: Option<f64>,
    /// The chance that genetic mutates a gene [default: 1 / parameters, from 0.05 to 0.5]
    #[arg(long, value_name = "P")]
    mutation: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// For many parameters and noisy games
    Spsa,
    /// For a few parameters that interact
    #[value(alias = "cma-es", alias = "cma")]
    Cmaes,
    /// For searching whole ranges
    #[value(alias = "ga")]
    Genetic,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Files")]
struct FileArguments {
    /// The tuned parameters [default: tune-N.toml, beside the database]
    #[arg(long, short, value_name = "FILE.toml")]
    output: Option<PathBuf>,
    /// The page of plots [default: tune-N.html, beside the database]
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The database that keeps the games, for resuming
    #[arg(long, value_name = "FILE", default_value = "tune.db")]
    db: PathBuf,
    #[command(flatten)]
    resume: ResumeArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments, connect: Connect<'_>) -> Outcome {
    let tuning = arguments.tuning()?;
    let FileArguments { output, report, db, resume, json } = &arguments.files;
    let inputs = arguments.roster.iter().chain([db]);
    let outputs = TuningOutputs::claim(&tuning, inputs, output.as_deref(), report.as_deref())?;
    let mut executor = arguments.format.executor(connect)?;
    // Dropped last, so that Ctrl-C ends the program only once the database is closed.
    let _interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
    let mut tuner = Tuner::open(&tuning, db, resume.resume()).map_err(failure)?;
    tuner.notes().iter().for_each(|line| note!("{line}"));
    let mut files = outputs.complete(&tuner, db)?;

    let mut progress = Progress::new(Some(tuner.games()));
    let results = tuner.play(&mut *executor, &mut |event| match event {
        TuningEvent::Fault { game, message } => progress.fault(game, message),
        TuningEvent::Progress { ended, results } => {
            progress.show(ended, || results.headline());
            files.save_if_due(results);
        }
    });
    drop(progress);
    let results = results.map_err(failure)?;
    if *json {
        say!("{:#}", results.to_json());
    } else {
        say!("{}", results.to_text());
    }
    files.save(&results).map_err(Failure::run)?;
    let [parameters, page] = files.paths().map(|path| path.display());
    note!("Wrote {parameters} and {page}");
    Ok(())
}

impl Arguments {
    fn tuning(&self) -> Outcome<Tuning> {
        let SearchArguments {
            method,
            games,
            generations,
            population,
            games_each,
            step,
            rate,
            mutation,
        } = self.search;
        let mut tuning = Tuning::new(NamedBot::parse(&self.bot).map_err(failure)?);
        tuning.opponents = runs::named_bots(&self.against, &self.roster).map_err(failure)?;
        tuning.format = self.format.format(2)?;
        (tuning.parameters, tuning.except) = (self.param.clone(), self.except.clone());
        (tuning.games, tuning.generations, tuning.games_each) = (games, generations, games_each);
        (tuning.population, tuning.step) = (population, step);
        (tuning.rate, tuning.mutation) = (rate, mutation);
        (tuning.check, tuning.seed) = (self.check, self.format.seed);
        tuning.method = match method {
            MethodName::Spsa => Method::Spsa,
            MethodName::Cmaes => Method::Cmaes,
            MethodName::Genetic => Method::Genetic,
        };
        tuning.objective = self.objective.map(|name| match name {
            ObjectiveName::Margin => Objective::Margin,
            ObjectiveName::Rank => Objective::Rank,
            ObjectiveName::Halite => Objective::Halite,
            ObjectiveName::Share => Objective::Share,
        });
        Ok(tuning)
    }
}
