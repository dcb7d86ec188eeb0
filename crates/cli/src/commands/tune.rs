//! `saltern tune`

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use saltern_arena::Contender;
use saltern_formats::files;
use saltern_tune::{Choice, Event, Findings, Method, Objective, Tuner, Tuning};

use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::{self, GameArguments, Progress, failure},
};

/// How often the answer so far is written.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// NAME, NAME@PARAMETERS.toml, or a shell command with {NAME} or {NAME:int} for each parameter
    bot: String,
    /// What to tune: NAME, NAME=LOW:HIGH or NAME=LOW:HIGH:START, where * stands for any text
    /// [default: every number of a built-in bot]
    #[arg(long, short, value_name = "NAME,...", value_delimiter = ',')]
    param: Vec<Choice>,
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
    objective: Option<Aim>,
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
enum Aim {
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
    method: Way,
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
enum Way {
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
    /// The database from which the same command resumes
    #[arg(long, value_name = "FILE", default_value = "tune.db")]
    db: PathBuf,
    /// Begin a new tuning, and resume none
    #[arg(long)]
    fresh: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments, connect: Connect<'_>) -> Outcome {
    let (tuning, files) = (arguments.tuning()?, &arguments.files);
    arguments.check_outputs(&tuning)?;
    let mut executor = arguments.format.executor(connect)?;
    let mut tuner = Tuner::open(&tuning, &files.db, files.fresh).map_err(failure)?;
    tuner.notes().iter().for_each(|line| note!("{line}"));
    let (output, report) = files.paths(tuner.number());
    let save = |findings: &Findings| {
        runs::write_output(&output, &findings.to_toml(&way_back(&output)))?;
        runs::write_output(&report, &findings.to_html())
    };

    let (mut progress, mut saved) = (Progress::new(Some(tuner.games())), Instant::now());
    let findings = tuner.play(&mut *executor, &mut |event| match event {
        Event::Fault { game, message } => progress.fault(game, message),
        Event::Progress { ended, findings } => {
            progress.show(ended, || findings.headline());
            if saved.elapsed() >= SAVE_INTERVAL {
                // The last save reports any failure, and the games are safe in the database.
                let _ = save(findings);
                saved = Instant::now();
            }
        }
    });
    drop(progress);
    let findings = findings.map_err(failure)?;
    if files.json {
        say!("{:#}", findings.to_json());
    } else {
        say!("{}", findings.to_text());
    }
    save(&findings)?;
    note!("Wrote {} and {}", output.display(), report.display());
    Ok(())
}

/// The working folder, as seen from the folder of `file`.
fn way_back(file: &Path) -> PathBuf {
    let here = std::env::current_dir().ok();
    let is_here = files::folder_of(file).canonicalize().ok() == here;
    here.filter(|_| !is_here).unwrap_or(".".into())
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
        let mut tuning = Tuning::new(Contender::parse(&self.bot).map_err(failure)?);
        tuning.opponents = runs::contenders(&self.against, &self.roster).map_err(failure)?;
        tuning.format = self.format.format(2)?;
        (tuning.parameters, tuning.except) = (self.param.clone(), self.except.clone());
        (tuning.games, tuning.generations, tuning.games_each) = (games, generations, games_each);
        (tuning.population, tuning.step) = (population, step);
        (tuning.rate, tuning.mutation) = (rate, mutation);
        (tuning.check, tuning.seed) = (self.check, self.format.seed);
        tuning.method = match method {
            Way::Spsa => Method::Spsa,
            Way::Cmaes => Method::Cmaes,
            Way::Genetic => Method::Genetic,
        };
        tuning.objective = self.objective.map(|aim| match aim {
            Aim::Margin => Objective::Margin,
            Aim::Rank => Objective::Rank,
            Aim::Halite => Objective::Halite,
            Aim::Share => Objective::Share,
        });
        Ok(tuning)
    }

    /// Writing over a file that the tuning reads would lose its start, and so the way to resume.
    fn check_outputs(&self, tuning: &Tuning) -> Outcome {
        let FileArguments { output, report, db, .. } = &self.files;
        let bots = [&tuning.bot].into_iter().chain(&tuning.opponents);
        let inputs = bots
            .filter_map(Contender::parameter_file)
            .chain(self.roster.iter().map(PathBuf::as_path));
        let inputs: Vec<_> = inputs.filter_map(|path| path.canonicalize().ok()).collect();
        if output.is_some() && output == report {
            return Err(Failure::input("the parameters and the report need a file each"));
        }
        for path in output.iter().chain(report) {
            runs::check_output(path, Some(db))?;
            if path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
                let path = path.display();
                return Err(Failure::input(format!(
                    "{path}: the tuning reads it, so write to another file"
                )));
            }
        }
        Ok(())
    }
}

impl FileArguments {
    /// For the parameters and the report.
    fn paths(&self, tuning: u64) -> (PathBuf, PathBuf) {
        let beside_database = |ending: &str| {
            let mut name = self.db.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{tuning}.{ending}"));
            self.db.with_file_name(name)
        };
        let output = self.output.clone().unwrap_or_else(|| beside_database("toml"));
        (output, self.report.clone().unwrap_or_else(|| beside_database("html")))
    }
}
