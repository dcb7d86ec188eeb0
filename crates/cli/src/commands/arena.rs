//! `saltern arena`

use std::path::PathBuf;

use saltern_arena::{
    Archive, Arena, ArenaEvent, Error, ExportFormat, Fill, Keep, NamedBot, Pairing, Plan, Storage,
    Summary,
};
use saltern_formats::{
    files::printable,
    output::{Guard, Output},
    replay::Replay,
};
use saltern_stats::{Measure, Sprt};

use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::{self, GameArguments, Progress, ResumeArguments, failure},
};

pub(super) const DEFAULT_DATABASE: &str = "arena.db";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// NAME, NAME@PARAMETERS.toml, saved:NAME or a shell command. With no bots, a stored run is shown
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// A file of further bots: one on each line, or TOML
    #[arg(long, value_name = "FILE")]
    roster: Vec<PathBuf>,
    /// Names for the first bots, in place of their commands
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    names: Vec<String>,
    /// The games in all [default: 100 or more, so that all bots play equally often; with --sprt or --ladder, no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Put the first bot in every game [default: a round robin]
    #[arg(long)]
    gauntlet: bool,
    /// Pair bots whose ratings are close
    #[arg(long, conflicts_with = "gauntlet")]
    ladder: bool,
    /// Compare each bot with the last, as in NEW OLD, by their results against these on the same maps and seats
    #[arg(long, value_name = "BOT", num_args = 1.., conflicts_with_all = ["gauntlet", "ladder"])]
    against: Vec<String>,
    /// In four-player games, seat one bot against three copies of another [default: as many
    /// different bots as there are, so two play two against two]
    #[arg(long)]
    one_vs_three: bool,
    /// Play one game on each map, with seats taken in turn [default: every rotation of the seats]
    #[arg(long)]
    one_game_per_seed: bool,
    /// Run shell commands in a sandbox, which shows each only its own files (Linux)
    #[arg(long)]
    sandbox: bool,
    #[command(flatten)]
    format: GameArguments,
    #[command(flatten)]
    test: TestArguments,
    #[command(flatten)]
    storage: StorageArguments,
    #[command(flatten)]
    outputs: OutputArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sequential test")]
struct TestArguments {
    /// Stop once it is known whether the first bot is better
    #[arg(long, value_name = "ON", num_args = 0..=1, default_missing_value = "wins")]
    sprt: Option<TestOn>,
    /// The gains that should fail and pass [default: 0,30 Elo on wins, 0,1 percent on margin]
    #[arg(long, value_name = "LOW,HIGH", requires = "sprt", allow_hyphen_values = true, value_parser = pair)]
    bounds: Option<[f64; 2]>,
    /// The chance of passing with the low gain
    #[arg(long, value_name = "P", requires = "sprt", default_value_t = 0.05)]
    alpha: f64,
    /// The chance of failing with the high gain
    #[arg(long, value_name = "P", requires = "sprt", default_value_t = 0.05)]
    beta: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TestOn {
    Wins,
    Margin,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Storage")]
struct StorageArguments {
    /// The database. If it is named, a finished run is also taken up, to show or lengthen it
    /// [default: arena.db]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Keep no database
    #[arg(long, conflicts_with = "db")]
    no_db: bool,
    #[command(flatten)]
    resume: ResumeArguments,
    /// List the stored runs
    #[arg(long, conflicts_with_all = ["bots", "roster", "run", "report", "export"])]
    runs: bool,
    /// Save the replays of these games
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    keep: Vec<Kept>,
    /// The folder for them
    #[arg(long, value_name = "DIR", default_value = "replays", requires = "keep")]
    replays: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kept {
    /// The first bot did not win
    Losses,
    /// A bot was terminated
    Faults,
    All,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
struct OutputArguments {
    /// Write a page, and pages of the worst losses in FILE-games/
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write every game to FILE.csv or FILE.json
    #[arg(long, value_name = "FILE")]
    export: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments, connect: Connect<'_>) -> Outcome {
    if arguments.bots.is_empty() && arguments.roster.is_empty() {
        return show_stored(&arguments);
    }
    let (storage, plan) = (arguments.storage.storage(), arguments.plan()?);
    let inputs = plan.bots.iter().filter_map(NamedBot::parameter_file).map(PathBuf::from);
    let inputs = inputs.chain(arguments.roster.clone()).chain(arguments.format.constants.clone());
    let results = arguments.outputs.claim(Guard::new(inputs.chain(storage.database.clone())))?;
    let mut executor = arguments.format.executor(connect)?;
    // It ends the process when it is dropped, which must be after the database is closed.
    let _interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
    let games = plan.games;
    let mut arena = Arena::open(plan, storage).map_err(failure)?;
    arena.notes().iter().for_each(|line| note!("{line}"));

    let mut progress = Progress::new(games);
    let summary = arena.play(&mut *executor, &mut |event| match event {
        ArenaEvent::Fault { game, message } => progress.fault(game, message),
        ArenaEvent::Progress { ended, tally } => progress.show(ended, || tally.headline()),
    });
    drop(progress);
    let outcome = summary.map_err(failure).and_then(|summary| {
        if saltern_referee::is_interrupted() {
            let resuming = |flags| format!(" The same command{flags} resumes run {}.", arena.run());
            note!("\nInterrupted.{}", arena.resuming_flags().map(resuming).unwrap_or_default());
        }
        results.present(&summary, |format| arena.export(format), |_, game| arena.replay(game))
    });
    outcome.map_err(|failure| Failure::Reported(failure.report()))
}

fn show_stored(arguments: &Arguments) -> Outcome {
    let StorageArguments { db, resume: ResumeArguments { run, .. }, .. } = &arguments.storage;
    let database =
        arguments.storage.storage().database.filter(|path| db.is_some() || path.exists());
    if arguments.storage.runs {
        return list_runs(database, arguments.outputs.json);
    }
    let lack = || Failure::input("name the bots, as in `saltern arena hungarian random`");
    let database = database.ok_or_else(lack)?;
    let results = arguments.outputs.claim(Guard::new([&database]))?;
    let archive = Archive::open(&database).map_err(failure)?;
    let summary = archive.summary(*run).map_err(failure)?;
    results.present(
        &summary,
        |format| archive.export(*run, format),
        |run, game| archive.replay(run, game),
    )
}

fn list_runs(database: Option<PathBuf>, json: bool) -> Outcome {
    let runs = database.map(|path| Archive::open(&path)?.runs()).transpose().map_err(failure)?;
    let runs = runs.unwrap_or_default();
    if json {
        say!("{:#}", serde_json::json!({ "runs": runs }));
    } else if runs.is_empty() {
        say!("There is no stored run yet.");
    } else {
        let rows = runs.iter().map(|run| {
            let state = if run.finished { "finished" } else { "unfinished" }.to_owned();
            let (date, bots) = (runs::local_time(&run.date), printable(&run.bots.join(", ")));
            [run.run.to_string(), date, run.seed.to_string(), run.games.to_string(), state, bots]
        });
        let headings = ["run", "begun", "seed", "games", "state", "bots"].map(str::to_owned);
        say!("{}", saltern_report::text_table([headings].into_iter().chain(rows), &[1, 4, 5]));
    }
    Ok(())
}

impl Arguments {
    /// All bots, and how many come before the opponents of `--against`.
    fn named_bots(&self) -> Result<(Vec<NamedBot>, usize), Error> {
        let mut bots = runs::named_bots(&self.bots, &self.roster)?;
        let count = bots.len();
        if !self.against.is_empty() && count < 2 {
            return Err(Error::input(
                "--against compares two bots or more: NEW... OLD --against BOT...",
            ));
        }
        bots.extend(runs::named_bots(&self.against, &[])?);
        if self.names.len() > bots.len() {
            return Err(Error::Input("there are more --names than bots".to_owned()));
        }
        let named = bots.iter_mut().zip(&self.names).filter(|(_, name)| !name.is_empty());
        named.for_each(|(bot, name)| bot.name.clone_from(name));
        Ok((bots, count))
    }

    fn plan(&self) -> Outcome<Plan> {
        let (bots, count) = self.named_bots().map_err(failure)?;
        let mut plan = Plan::new(bots);
        if !self.against.is_empty() {
            plan.variants = count;
        }
        plan.format = self.format.format(plan.bots.len().min(2))?;
        plan.format.rules.sandbox = self.sandbox;
        plan.format.fill = if self.one_vs_three { Fill::OneVsRest } else { Fill::Even };
        plan.pairing = match (self.gauntlet, self.ladder) {
            (true, _) => Pairing::Gauntlet,
            (_, true) => Pairing::Ladder,
            _ if !self.against.is_empty() => Pairing::Paired,
            _ => Pairing::RoundRobin,
        };
        plan.one_game_per_seed = self.one_game_per_seed;
        plan.seed = self.format.seed;
        plan.sprt = self.test.sprt();
        plan.games = self.games.or(saltern_arena::default_games(&plan).map_err(failure)?);
        Ok(plan)
    }
}

impl TestArguments {
    fn sprt(&self) -> Option<Sprt> {
        let mut test = Sprt::new(match self.sprt? {
            TestOn::Wins => Measure::Wins,
            TestOn::Margin => Measure::Margin,
        });
        test.bounds = self.bounds.unwrap_or(test.bounds);
        (test.alpha, test.beta) = (self.alpha, self.beta);
        Some(test)
    }
}

fn pair(text: &str) -> Result<[f64; 2], &'static str> {
    let numbers =
        |(low, high): (&str, &str)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]);
    text.split_once(',').and_then(numbers).ok_or("expected two numbers, such as 0,30")
}

impl StorageArguments {
    fn storage(&self) -> Storage {
        let keep = self.keep.iter().map(|kept| match kept {
            Kept::Losses => Keep::Losses,
            Kept::Faults => Keep::Faults,
            Kept::All => Keep::All,
        });
        Storage {
            database: (!self.no_db).then(|| self.db.clone().unwrap_or(DEFAULT_DATABASE.into())),
            reuse_finished: self.db.is_some(),
            resume: self.resume.resume(),
            replays: self.replays.clone(),
            keep: keep.collect(),
        }
    }
}

impl OutputArguments {
    fn claim(&self, mut guard: Guard) -> Outcome<ResultFiles> {
        let report =
            self.report.as_deref().map(|path| guard.claim(path, Summary::REPORT)).transpose()?;
        let claim = |path: &PathBuf| {
            let format = ExportFormat::of(path).map_err(failure)?;
            Ok((format, guard.claim(path, format.kind())?))
        };
        let exports = self.export.iter().map(claim).collect::<Outcome<_>>()?;
        Ok(ResultFiles { json: self.json, report, exports })
    }
}

/// Where the results go.
struct ResultFiles {
    json: bool,
    report: Option<Output>,
    exports: Vec<(ExportFormat, Output)>,
}

impl ResultFiles {
    /// A file that cannot be written does not keep the others from it.
    fn present(
        &self,
        summary: &Summary,
        export: impl Fn(ExportFormat) -> Result<Vec<u8>, Error>,
        replay: impl Fn(u64, u64) -> Result<Replay, Error>,
    ) -> Outcome {
        say!(
            "{}",
            if self.json { serde_json::to_string_pretty(summary)? } else { summary.to_text() }
        );
        let report = self
            .report
            .iter()
            .map(|file| summary.write_report(file, &replay).map_err(Failure::run));
        let exports = self.exports.iter().map(|(format, file)| {
            file.write(&export(*format).map_err(failure)?).map_err(Failure::run)
        });
        report.chain(exports).collect::<Vec<_>>().into_iter().collect()
    }
}
