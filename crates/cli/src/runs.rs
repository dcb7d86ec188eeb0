//! What the commands that play many games share: their kinds, who plays them, resuming and progress.

use std::{
    io::IsTerminal,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use saltern_arena::{Error, Executor, Format, NamedBot, Resume, Resuming, Threads};
use saltern_formats::constants;

use crate::{
    Connect,
    failure::{Failure, Outcome},
    options::LimitArguments,
};

/// How often a line of progress goes to a log, where a bar cannot.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
const SHOWN_FAULTS: u32 = 5;

#[derive(clap::Args)]
#[command(next_help_heading = "Games")]
pub(crate) struct GameArguments {
    /// The numbers of players, taken in turn: 1, 2 or 4 [default: 2]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    players: Vec<usize>,
    /// The sides of the maps, taken in turn
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "32,40,48,56,64")]
    sizes: Vec<usize>,
    /// The seed from which all maps follow [default: that of the resumed run, or a random one]
    #[arg(long, value_name = "S")]
    pub seed: Option<u32>,
    /// The length of a game [default: 400 to 500, by the size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(saltern_game::MAX_TURNS)))]
    turns: Option<u32>,
    /// A JSON file of game constants, as for `halite -c`
    #[arg(long, value_name = "FILE")]
    pub constants: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    executor: ExecutorArguments,
}

#[derive(clap::Args)]
pub(crate) struct ExecutorArguments {
    /// The games at a time [default: as many as leave a core for each bot that is a process]
    #[arg(long, short, value_name = "J", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// Play on the Dask cluster with this scheduler (needs the Python package)
    #[arg(long, value_name = "ADDRESS", conflicts_with = "jobs")]
    cluster: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct ResumeArguments {
    /// Go on with the stored games of the same bots and settings, if there are any [default: only if all bots are built in]
    #[arg(long)]
    resume: bool,
    /// Resume even if a bot's files have changed [default: begin anew]
    #[arg(long)]
    allow_changes: bool,
    /// Begin anew, and resume nothing
    #[arg(long, conflicts_with_all = ["resume", "allow_changes", "run"])]
    fresh: bool,
    /// The number of the stored run to resume or show [default: the latest]
    #[arg(long, value_name = "N")]
    pub run: Option<u64>,
}

impl ResumeArguments {
    pub fn resume(&self) -> Resume {
        let when = match self {
            Self { fresh: true, .. } => Resuming::Never,
            Self { allow_changes: true, .. } => Resuming::Always,
            Self { resume: true, .. } | Self { run: Some(_), .. } => Resuming::Unchanged,
            _ => Resuming::BuiltInBots,
        };
        Resume { when, number: self.run }
    }
}

/// A stored instant, to the minute in this machine's time zone.
pub(crate) fn local_time(instant: &str) -> String {
    let local = |time: jiff::Timestamp| {
        time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R").to_string()
    };
    instant.parse().map_or_else(|_| saltern_formats::files::printable(instant), local)
}

impl GameArguments {
    pub fn format(&self, default_players: usize) -> Outcome<Format> {
        let players =
            if self.players.is_empty() { vec![default_players] } else { self.players.clone() };
        let mut format = Format { players, sizes: self.sizes.clone(), ..Format::default() };
        let rules = &mut format.rules;
        if let Some(path) = &self.constants {
            rules.constants = constants::read(path).with_context(|| path.display().to_string())?;
        }
        if let Some(turns) = self.turns {
            rules.constants = rules.constants.with_turn_limit(turns);
        }
        rules.turn_timeout_ms = self.limits.limits().turn.map(|turn| turn.as_millis() as u64);
        Ok(format)
    }

    pub fn executor(&self, connect: Connect<'_>) -> Outcome<Box<dyn Executor>> {
        self.executor.connect(connect)
    }
}

impl ExecutorArguments {
    pub fn connect(&self, connect: Connect<'_>) -> Outcome<Box<dyn Executor>> {
        match (&self.cluster, self.jobs) {
            (Some(address), _) => connect(address).map_err(failure),
            (None, Some(jobs)) => Ok(Box::new(Threads::new(jobs.into()))),
            (None, None) => Ok(Box::new(Threads::default())),
        }
    }
}

pub(crate) fn named_bots(bots: &[String], rosters: &[PathBuf]) -> Result<Vec<NamedBot>, Error> {
    let mut all: Vec<_> = bots.iter().map(|bot| NamedBot::parse(bot)).collect::<Result<_, _>>()?;
    for roster in rosters {
        all.extend(NamedBot::roster(roster)?);
    }
    Ok(all)
}

/// The plain binary's answer to `--cluster`.
pub(crate) fn no_cluster(_address: &str) -> Result<Box<dyn Executor>, Error> {
    let advice = "--cluster needs Dask, which comes with the Python package: in Saltern's folder run \
                  `pip install '.[cluster]'`, and use the `saltern` that it installs";
    Err(Error::Input(advice.to_owned()))
}

pub(crate) fn failure(error: Error) -> Failure {
    match error {
        Error::Input(message) => Failure::input(message),
        other => Failure::run(other),
    }
}

/// A bar on a terminal, and an occasional line anywhere else.
pub(crate) struct Progress {
    bar: ProgressBar,
    interval: Duration,
    shown: Instant,
    faults: u32,
}

impl Progress {
    pub fn new(games: Option<u64>) -> Self {
        let (bar, template) = match games {
            Some(games) => (ProgressBar::new(games), "{bar:20} {pos}/{len} {eta} left  {wide_msg}"),
            None => (ProgressBar::no_length(), "{pos} games in {elapsed}  {wide_msg}"),
        };
        ProgressStyle::with_template(template).into_iter().for_each(|style| bar.set_style(style));
        let interval =
            if std::io::stderr().is_terminal() { Duration::from_millis(100) } else { LOG_INTERVAL };
        Self { bar, interval, shown: Instant::now(), faults: 0 }
    }

    pub fn show(&mut self, games: u64, score: impl FnOnce() -> String) {
        if self.shown.elapsed() < self.interval {
            return;
        }
        self.shown = Instant::now();
        if self.interval == LOG_INTERVAL {
            let total = self.bar.length().map(|total| format!(" of {total}")).unwrap_or_default();
            return note!("{games}{total} games, {}", score());
        }
        let is_first = self.bar.position() == 0;
        self.bar.set_message(score());
        self.bar.set_position(games);
        // The stored games of a resumed run say nothing of the speed.
        if is_first {
            self.bar.reset_eta();
        }
    }

    /// Prints a line above the bar.
    pub fn note(&self, line: &str) {
        self.bar.suspend(|| note!("{line}"));
    }

    pub fn fault(&mut self, game: u64, message: &str) {
        self.faults = self.faults.saturating_add(1);
        if self.faults <= SHOWN_FAULTS {
            self.bar.suspend(|| note!("game {game}: {message}"));
        } else if self.faults == SHOWN_FAULTS + 1 {
            self.bar.suspend(|| note!("Further faults are counted, but not shown"));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
