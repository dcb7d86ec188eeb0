//! `saltern league`: a class or a contest.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use saltern_arena::Executor;
use saltern_formats::files::printable;
use saltern_league::{
    Added, Attempt, Error, FinalTable, Isolation, League, LeagueEvent, Receipt, Role, Site,
    Standings, Status, Until,
};
use saltern_referee::{Sandbox, defer_interrupts, is_interrupted};
use saltern_report::text_table;

use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::{ExecutorArguments, Progress},
};

/// How long `serve` waits before it tries games again after a failure of the system.
const RETRY: Duration = Duration::from_secs(30);

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Make a league's folder, with its settings in league.toml
    New(Folder),
    /// Take in hand-ins, and build and check them
    Add(AddArguments),
    /// Play games, and pick up new versions as they come
    Run {
        #[command(flatten)]
        games: GameArguments,
        /// Stop after N ranked games, and those that marks need [default: at Ctrl-C]
        #[arg(long = "games", value_name = "N")]
        count: Option<u64>,
    },
    /// Print the standings, and why hand-ins fail
    Table {
        #[command(flatten)]
        folder: Folder,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write the marks as a spreadsheet, or the public pages as a static site
    Export {
        #[command(flatten)]
        folder: Folder,
        /// FILE.csv for the marks, or a folder for the site
        #[arg(short, long, value_name = "PATH")]
        output: PathBuf,
    },
    /// Serve the site, and play the games behind it
    Serve {
        #[command(flatten)]
        games: GameArguments,
        /// The port, or 0 for a free one
        #[arg(long, value_name = "N", default_value_t = Site::DEFAULT_PORT)]
        port: u16,
        /// The address to listen on. The site has no TLS of its own: see docs/league.md
        #[arg(long, value_name = "H", default_value = "127.0.0.1")]
        host: String,
    },
    /// Print private links. A new link ends the one before it
    Invite(InviteArguments),
    /// Play a round robin of the versions at the deadline, or go on with one
    Final {
        #[command(flatten)]
        games: GameArguments,
        /// Begin anew with this seed, as to repeat a final [default: a secret random one]
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
    },
    /// Take an entrant out of games, ranks and marks
    Withdraw {
        #[command(flatten)]
        folder: Folder,
        /// The entrant
        name: String,
        /// Put it back in
        #[arg(long)]
        undo: bool,
    },
    /// Give an entrant another name
    Rename {
        #[command(flatten)]
        folder: Folder,
        /// The entrant
        name: String,
        /// Its new name
        new_name: String,
    },
    /// Put an entrant back to an earlier version
    Revert {
        #[command(flatten)]
        folder: Folder,
        /// The entrant
        name: String,
        /// The number of the version
        #[arg(id = "number", value_name = "VERSION")]
        version: u32,
        /// Let it count for marks and the final, though the deadline has passed
        #[arg(long)]
        on_time: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Folder {
    /// The league's folder
    #[arg(value_name = "DIR")]
    path: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct AddArguments {
    #[command(flatten)]
    folder: Folder,
    /// Folders, zips or source files, or built-in bots as yardsticks
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The entrant's name [default: the file's]. A name that is there gets a new version
    #[arg(long, value_name = "N", conflicts_with = "each")]
    name: Option<String>,
    /// Take everything in each PATH: a folder of hand-ins, or a course site's bulk download
    #[arg(long)]
    each: bool,
    /// Let them count for marks and the final, though the deadline has passed
    #[arg(long)]
    on_time: bool,
    /// Build and check them with your own rights
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(clap::Args)]
pub(crate) struct GameArguments {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    executor: ExecutorArguments,
    /// Build and run hand-ins with your own rights, and take no uploads
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(clap::Args)]
pub(crate) struct InviteArguments {
    #[command(flatten)]
    folder: Folder,
    /// Entrants, who are added if they are new
    #[arg(value_name = "NAME", required_unless_present_any = ["all", "teacher"])]
    names: Vec<String>,
    /// Also every entrant who has no link
    #[arg(long, conflicts_with = "revoke")]
    all: bool,
    /// Also the teacher
    #[arg(long)]
    teacher: bool,
    /// End their links, and make no new ones
    #[arg(long)]
    revoke: bool,
}

/// A command's failure, with the status that the league's error calls for.
struct Stop(Failure);

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let text = lines(&error.to_string());
        Self(if matches!(error, Error::Input(_)) {
            Failure::input(text)
        } else {
            Failure::run(text)
        })
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

pub(crate) fn run(action: Action, connect: Connect<'_>) -> Outcome {
    act(action, connect).map_err(|stop| stop.0)
}

fn act(action: Action, connect: Connect<'_>) -> Result<(), Stop> {
    match action {
        Action::New(Folder { path }) => {
            League::create(&path)?;
            say!("Made the league. Its settings are in {}", path.join("league.toml").display());
            Sandbox::check().unwrap_or_else(|cause| note!("note: {}", without_sandbox(&cause)));
        }
        Action::Add(arguments) => add(&arguments)?,
        Action::Run { games, count } => {
            let (league, isolation, mut executor) = games.open(connect)?;
            let _interrupts = defer_interrupts().map_err(Failure::run)?;
            let until = count.map_or(Until::Interrupted, Until::Games);
            match with_progress(count, |show| league.run(isolation, until, &mut *executor, show)) {
                Ok(()) | Err(Error::Interrupted) => print_standings(&league.standings()?),
                Err(error) => return Err(error.into()),
            }
        }
        Action::Table { folder, json } => {
            let standings = League::open(&folder.path)?.standings()?;
            if json {
                say!("{}", serde_json::json!(standings));
            } else {
                print_standings(&standings);
            }
        }
        Action::Export { folder, output } => export(&League::open(&folder.path)?, &output)?,
        Action::Serve { games, port, host } => serve(&games, &host, port, connect)?,
        Action::Invite(arguments) => invite(arguments)?,
        Action::Final { games, seed } => {
            let (league, isolation, mut executor) = games.open(connect)?;
            let _interrupts = defer_interrupts().map_err(Failure::run)?;
            match league.final_table()? {
                Some(table) if seed.is_none() && league.is_final_over()? => {
                    print_final(&table);
                    note!("That final was played earlier. --seed plays a new one.");
                }
                _ => print_final(&with_progress(None, |show| {
                    league.play_final(seed, isolation, &mut *executor, show)
                })?),
            }
        }
        Action::Withdraw { folder, name, undo } => {
            League::open(&folder.path)?.withdraw(&name, !undo)?
        }
        Action::Rename { folder, name, new_name } => {
            League::open(&folder.path)?.rename(&name, &new_name)?
        }
        Action::Revert { folder, name, version, on_time } => {
            if League::open(&folder.path)?.revert(&name, version, on_time)? {
                note!("{LATE}");
            }
        }
    }
    Ok(())
}

const LATE: &str = "The deadline has passed, so this counts for marks and the final only if you repeat it with --on-time.";

fn without_sandbox(cause: &str) -> String {
    format!(
        "{cause}. This league runs only with --no-sandbox, which gives hand-ins your own rights"
    )
}

fn isolation(no_sandbox: bool) -> Result<Isolation, String> {
    if no_sandbox {
        return Ok(Isolation::None);
    }
    Sandbox::check().map(|()| Isolation::Sandbox).map_err(|it| without_sandbox(&it))
}

impl GameArguments {
    fn open(&self, connect: Connect<'_>) -> Result<(League, Isolation, Box<dyn Executor>), Stop> {
        let league = League::open(&self.folder.path)?;
        Ok((
            league,
            isolation(self.no_sandbox).map_err(Failure::run)?,
            self.executor.connect(connect)?,
        ))
    }
}

fn add(arguments: &AddArguments) -> Result<(), Stop> {
    let AddArguments { folder, paths, name, each, on_time, no_sandbox } = arguments;
    if name.is_some() && paths.len() > 1 {
        return Err(Failure::input("--name needs one PATH").into());
    }
    let league = League::open(&folder.path)?;
    let mut receipts = Vec::new();
    for path in paths {
        match each {
            true => {
                receipts.extend(league.add_each(path, *on_time).unwrap_or_else(|it| vec![Err(it)]))
            }
            false => receipts.push(league.add(path, name.as_deref(), *on_time)),
        }
    }
    let mut is_complete = true;
    for receipt in &receipts {
        match receipt {
            Ok(Receipt { name, version, added: Added::Refused(reason), .. }) => {
                note!("{name}, version {version}: refused: {}", lines(reason));
                // In a class's hand-ins it is one entrant's result, like a failed build.
                is_complete &= each;
            }
            Ok(Receipt { name, version, added: Added::New, .. }) => {
                say!("{name}, version {version}: taken in")
            }
            Ok(Receipt { name, version, .. }) => say!("{name}, version {version}: unchanged"),
            Err(error) => {
                note!("error: {}", lines(&error.to_string()));
                is_complete = false;
            }
        }
    }
    if receipts.iter().flatten().any(|receipt| receipt.late) {
        note!("{LATE}");
    }
    match isolation(*no_sandbox) {
        Ok(isolation) => with_progress(None, |show| league.build_all(isolation, show))?,
        Err(cause) => note!("Nothing is built yet: {cause}"),
    }
    if is_complete { Ok(()) } else { Err(Failure::Reported(2).into()) }
}

fn export(league: &League, output: &Path) -> Result<(), Stop> {
    let name = output.display();
    match output.extension().filter(|_| !output.is_dir()) {
        None => say!("Wrote {} pages to {name}", league.export_site(output)?),
        Some(extension) if extension.eq_ignore_ascii_case("csv") => {
            let blank = league.export_marks(output)?;
            say!("Wrote the marks to {name}");
            if blank > 0 {
                note!(
                    "{blank} marks are blank, since their games are still to come: `saltern league run` plays them."
                );
            }
        }
        Some(_) => return Err(Failure::input(format!("{name}: give FILE.csv, or a folder")).into()),
    }
    Ok(())
}

fn serve(
    arguments: &GameArguments,
    host: &str,
    port: u16,
    connect: Connect<'_>,
) -> Result<(), Stop> {
    let (league, isolation, mut executor) = arguments.open(connect)?;
    let site = Site::bind(&league, host, port, isolation)?;
    let _interrupts = defer_interrupts().map_err(Failure::run)?;
    say!("http://{}/", site.address().map_err(Failure::run)?);
    std::thread::spawn(|| site.run().map_err(|cause| note!("error: the site stopped: {cause}")));
    while !is_interrupted() {
        let until = Until::InterruptedWithRests;
        let outcome =
            with_progress(None, |show| league.run(isolation, until, &mut *executor, show));
        if let Some(error) = outcome.err().filter(|_| !is_interrupted()) {
            note!("error: {}; games go on in {} s", lines(&error.to_string()), RETRY.as_secs());
        }
        let failed = Instant::now();
        while failed.elapsed() < RETRY && !is_interrupted() {
            std::thread::sleep(Duration::from_millis(100));
        }
    }
    Ok(())
}

fn invite(arguments: InviteArguments) -> Result<(), Stop> {
    let league = League::open(&arguments.folder.path)?;
    let give = |name: Option<&str>| {
        if arguments.revoke {
            return league.revoke(name);
        }
        league.invite(name).map(|link| say!("{}\t{link}", printable(name.unwrap_or("(teacher)"))))
    };
    arguments.names.iter().try_for_each(|name| give(Some(name)))?;
    if arguments.all {
        league.uninvited()?.iter().try_for_each(|name| give(Some(name)))?;
    }
    Ok(if arguments.teacher { give(None) } else { Ok(()) }?)
}

fn with_progress<T>(
    games: Option<u64>,
    work: impl FnOnce(&(dyn Fn(LeagueEvent<'_>) + Sync)) -> T,
) -> T {
    let progress = Mutex::new(Progress::new(games));
    work(&|event| {
        let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            LeagueEvent::Built(name, attempt) => progress.note(&describe(name, attempt)),
            LeagueEvent::Played(ranked, other) => {
                progress.show(ranked, || format!("and {other} unranked"))
            }
            LeagueEvent::BadSettings(error) => progress
                .note(&format!("{}\nThe earlier settings still hold.", lines(&error.to_string()))),
            LeagueEvent::BuilderStopped(_) => {}
        }
    })
}

/// Someone else's lines, with nothing in them that a terminal would obey.
fn lines(text: &str) -> String {
    let lines = text.lines().map(|line| printable(&line.replace('\t', "    ")));
    lines.collect::<Vec<_>>().join("\n")
}

fn describe(name: &str, attempt: &Attempt) -> String {
    let Attempt { version, status, reason } = attempt;
    let colon = if reason.is_empty() { "" } else { ": " };
    lines(&format!("{name}, version {version}: {}{colon}{reason}", status.label()))
}

fn print_standings(standings: &Standings) {
    let text = |value: Option<String>| value.unwrap_or_default();
    let rows = standings.rows().into_iter().map(|row| {
        let status = match row.role {
            Role::House => "house bot",
            Role::Yardstick if row.status == Status::Playing => "yardstick",
            _ => row.status.label(),
        };
        let (rank, version) =
            (row.rank.map(|it| it.to_string()), row.version.map(|it| it.to_string()));
        [
            text(rank),
            row.name.clone(),
            text(version),
            row.rating_text(),
            row.games.to_string(),
            status.to_owned(),
        ]
    });
    let heading = ["rank", "name", "version", "rating", "games", "status"].map(str::to_owned);
    say!("{}, after {} ranked games", printable(&standings.title), standings.games);
    say!("{}", text_table([heading].into_iter().chain(rows), &[1, 5]));
    for row in standings.entrants.iter().filter(|row| row.status != Status::Withdrawn) {
        if let Some(problem) = row.problem.as_ref().filter(|it| it.status.is_failure()) {
            say!("\n{}", describe(&row.name, problem));
        }
    }
    if let Some(table) = &standings.final_table {
        say!("");
        print_final(table);
    }
}

fn print_final(table: &FinalTable) {
    let rows = table.entrants.iter().map(|row| {
        [row.rank.to_string(), row.name.clone(), row.version.to_string(), row.points.to_string()]
    });
    let heading = ["rank", "name", "version", "points"].map(str::to_owned);
    say!("Final with seed {}, {} games each", table.seed, table.games);
    say!("{}", text_table([heading].into_iter().chain(rows), &[1]));
}
