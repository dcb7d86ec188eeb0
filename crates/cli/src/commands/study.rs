//! `saltern study`

use std::path::PathBuf;

use saltern_arena::{NamedBot, Threads};
use saltern_formats::output::Guard;
use saltern_tune::{Study, StudyResults};

use crate::{
    failure::{Failure, Outcome},
    options::LimitArguments,
    runs::{self, Progress, ResumeArguments},
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The bots to compare; the first is the baseline
    #[arg(value_name = "BOT", default_values = ["greedy", "genetic", "svm", "dqn", "planner"])]
    bots: Vec<String>,
    /// The games of each bot
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    games: u32,
    /// The seed of the first map; the others count up from it
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u32,
    /// The side of the maps
    #[arg(long, value_name = "N", default_value_t = 32)]
    size: usize,
    /// The length of a game
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(..=i64::from(saltern_game::MAX_TURNS)))]
    turns: u32,
    /// The other player
    #[arg(long, value_name = "BOT", default_value = "idle")]
    against: String,
    #[command(flatten)]
    limits: LimitArguments,
    /// The games at a time [default: as many as leave a core for each bot that is a process]
    #[arg(long, short, value_name = "J", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// The database that keeps the games, for resuming
    #[arg(long, value_name = "FILE", default_value = "study.db")]
    db: PathBuf,
    /// Keep no database
    #[arg(long, conflicts_with = "db")]
    no_db: bool,
    #[command(flatten)]
    resume: ResumeArguments,
    /// Where to write the page with the tables and figures
    #[arg(long, value_name = "FILE", default_value = "study.html")]
    report: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let bots = runs::named_bots(&arguments.bots, &[]).map_err(runs::failure)?;
    let opponent = NamedBot::parse(&arguments.against).map_err(runs::failure)?;
    let inputs = bots.iter().chain([&opponent]).filter_map(NamedBot::parameter_file);
    let report = Guard::new(inputs.chain([&*arguments.db]))
        .claim(&arguments.report, StudyResults::REPORT)?;
    let last = arguments.seed.checked_add(arguments.games - 1);
    let last = last.ok_or(Failure::input(format!("no seed is greater than {}", u32::MAX)))?;

    let mut study = Study::new(bots, opponent);
    (study.seeds, study.size) = (arguments.seed..=last, arguments.size);
    study.rules.constants = study.rules.constants.with_turn_limit(arguments.turns);
    study.rules.turn_timeout_ms =
        arguments.limits.limits().turn.map(|turn| turn.as_millis() as u64);
    let mut threads =
        arguments.jobs.map_or_else(Threads::default, |jobs| Threads::new(jobs.into()));
    // Dropped last, so that Ctrl-C ends the program only once the database is closed.
    let _interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
    let database = (!arguments.no_db).then_some(&*arguments.db);
    let mut trials = study.open(database, arguments.resume.resume()).map_err(runs::failure)?;
    trials.notes.iter().for_each(|line| note!("{line}"));
    let mut progress = Progress::new(Some(study.games()));
    let played = study.play(&mut trials, &mut threads, &mut |games| {
        progress.show(games, || "playing".to_owned())
    });
    drop(progress);
    let results = played.map_err(runs::failure)?;

    if arguments.json {
        say!("{:#}", results.to_json());
    } else {
        say!("{}", results.to_text());
    }
    report.write(results.to_html().as_bytes()).map_err(Failure::run)?;
    note!("The figures are in {}", arguments.report.display());
    Ok(())
}
