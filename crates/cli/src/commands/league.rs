//! `saltern league`: a class or a contest.

mod arguments;
mod print;

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

pub(crate) use arguments::Action;
use arguments::{AddArguments, CourseSite, Folder, GameArguments, InviteArguments, Student};
use print::lines;
use saltern_arena::Executor;
use saltern_formats::files::printable;
use saltern_league::{
    Added, Audience, Error, Gradebook, Intake, Isolation, League, LeagueEvent, Runner, Site, Until,
    export_site,
};
use saltern_referee::{Sandbox, defer_interrupts, is_interrupted};

use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::Progress,
};

/// How long `serve` waits before it tries games again after a failure of the system.
const RETRY: Duration = Duration::from_secs(30);
/// How often `serve` looks whether the day has its backup.
const BACKUP_CHECK: Duration = Duration::from_secs(600);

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
        Action::Enrol { folder, list } => {
            let enrolment = folder.open()?.class().enrol(&list)?;
            let (added, known) = (enrolment.added, enrolment.known);
            say!("The list has {} students: {added} new, and {known} known", added + known);
            print::attention(&enrolment.notes);
        }
        Action::Add(arguments) => add(&arguments)?,
        Action::Run { games, count } => {
            let (league, isolation, mut executor) = games.open(connect)?;
            let _interrupts = defer_interrupts().map_err(Failure::run)?;
            let until = count.map_or(Until::Interrupted, Until::Games);
            match with_runner(&league, isolation, count, |runner| runner.run(until, &mut *executor))
            {
                Ok(()) | Err(Error::Interrupted) => print::standings(&league.standings()?),
                Err(error) => return Err(error.into()),
            }
        }
        Action::Table { folder, json: true } => {
            say!("{}", serde_json::json!(folder.open()?.standings()?))
        }
        Action::Table { folder, .. } => print::standings(&folder.open()?.standings()?),
        Action::Export { folder, output, site } => export(&folder, &output, site)?,
        Action::Explain(Student { folder, name }) => {
            let league = folder.open()?;
            let student = league.class().find(&name)?;
            let mark = league.marks().explain(student.id)?;
            print::explanation(&league, &student, mark.as_ref(), &folder.path)?;
        }
        Action::Fetch { student, version, output } => fetch(&student, version, output)?,
        Action::Backup { folder, output } => {
            let left_out = folder.open()?.backups().write(&output)?;
            say!("Wrote the backup to {}", output.display());
            for file in left_out {
                note!("{} is outside the league's folder: keep a copy of it too", file.display());
            }
        }
        Action::Restore { folder, backup } => {
            League::restore(&folder.path, &backup)?;
            say!("Restored the league in {}", folder.path.display());
            if let Err(error) = League::open(&folder.path) {
                note!("Its settings need a change on this machine: {}", lines(&error.to_string()));
            }
        }
        Action::Serve { games, port, host } => serve(&games, &host, port, connect)?,
        Action::Invite(arguments) => invite(arguments)?,
        Action::Final { games, seed } => {
            let (league, isolation, mut executor) = games.open(connect)?;
            let _interrupts = defer_interrupts().map_err(Failure::run)?;
            let (table, played) = with_runner(&league, isolation, None, |runner| {
                runner.play_final(seed, &mut *executor)
            })?;
            print::final_table(&table);
            match played {
                0 => note!("Its games were all played earlier. --seed plays a new final."),
                _ => note!("Played {played} games."),
            }
        }
        Action::Withdraw { student: Student { folder, name }, undo } => {
            folder.open()?.class().withdraw(&name, !undo)?
        }
        Action::Rename { student: Student { folder, name }, alias } => {
            folder.open()?.class().rename(&name, &alias)?
        }
        Action::Extend { student: Student { folder, name }, until, .. } => {
            let league = folder.open()?;
            if let Some(time) = league.class().extend(&name, until.as_deref())? {
                print::extension(&league, &league.class().find(&name)?, time)?;
            }
        }
        Action::Merge { student: Student { folder, name }, into } => {
            folder.open()?.class().merge(&name, &into)?
        }
        Action::Pick { student: Student { folder, name }, file, version, no_sandbox } => {
            let league = folder.open()?;
            let receipt = league.hand_ins().pick(&name, version, &file)?;
            say!("{}, version {}: taken in", receipt.name, receipt.version);
            build(&league, no_sandbox)?;
        }
        Action::Revert { student: Student { folder, name }, version, on_time } => {
            print::cautions(&folder.open()?.hand_ins().revert(&name, version, on_time)?)
        }
    }
    Ok(())
}

fn without_sandbox(cause: &str) -> String {
    format!(
        "{cause}. This league runs only with --no-sandbox, which gives hand-ins your own rights"
    )
}

fn isolation(no_sandbox: bool) -> Result<Isolation, String> {
    if no_sandbox {
        return Ok(Isolation::None);
    }
    Sandbox::check().map(|()| Isolation::Sandbox).map_err(|cause| without_sandbox(&cause))
}

impl Folder {
    fn open(&self) -> Result<League, Error> {
        League::open(&self.path)
    }
}

impl GameArguments {
    fn open(&self, connect: Connect<'_>) -> Result<(League, Isolation, Box<dyn Executor>), Stop> {
        let league = self.folder.open()?;
        let isolation = isolation(self.no_sandbox).map_err(Failure::run)?;
        Ok((league, isolation, self.executor.connect(connect)?))
    }
}

fn add(arguments: &AddArguments) -> Result<(), Stop> {
    let AddArguments { folder, paths, name, each, on_time, no_sandbox } = arguments;
    if name.is_some() && paths.len() > 1 {
        return Err(Failure::input("--name needs one PATH").into());
    }
    let (league, mut intakes, mut is_complete) = (folder.open()?, Vec::<Intake>::new(), true);
    for path in paths {
        let outcome = if *each {
            // A refusal in a class's hand-ins is one student's verdict, like a failed build.
            league.add_each(path, *on_time).map(|intake| {
                is_complete &= intake.errors.is_empty();
                intakes.push(intake);
            })
        } else {
            league.hand_ins().add(path, name.as_deref(), *on_time).map(|receipt| {
                is_complete &= !matches!(receipt.added, Added::Refused(_));
                print::receipt(&receipt);
            })
        };
        match outcome {
            Err(Error::Input(cause)) => {
                note!("error: {}", lines(&cause));
                is_complete = false;
            }
            outcome => outcome?,
        }
    }
    let built = build(&league, *no_sandbox);
    intakes.iter().try_for_each(|intake| print::intake(&league, intake, *on_time))?;
    built?;
    if is_complete { Ok(()) } else { Err(Failure::Reported(2).into()) }
}

fn build(league: &League, no_sandbox: bool) -> Result<(), Error> {
    match isolation(no_sandbox) {
        Ok(isolation) => with_runner(league, isolation, None, |runner| runner.build_all())?,
        Err(cause) => note!("Nothing is built yet: {cause}"),
    }
    Ok(())
}

fn export(folder: &Folder, output: &Path, site: Option<CourseSite>) -> Result<(), Stop> {
    let (league, name) = (folder.open()?, output.display());
    let gradebook = match site {
        None => Gradebook::Plain,
        Some(CourseSite::Canvas) => Gradebook::Canvas,
        Some(CourseSite::Moodle) => Gradebook::Moodle,
    };
    match output.extension().filter(|_| !output.is_dir()) {
        Some(extension) if extension.eq_ignore_ascii_case("csv") => {
            let export = league.marks().export(gradebook, output)?;
            say!("Wrote the marks to {name}");
            print::export(&export, &folder.path);
        }
        _ if site.is_some() => {
            return Err(Failure::input(format!("{name}: --for needs FILE.csv")).into());
        }
        None => say!("Wrote {} pages to {name}", export_site(&league, output)?),
        Some(_) => return Err(Failure::input(format!("{name}: give FILE.csv, or a folder")).into()),
    }
    Ok(())
}

fn fetch(student: &Student, number: Option<u32>, output: Option<PathBuf>) -> Result<(), Stop> {
    let league = student.folder.open()?;
    let student = league.class().find(&student.name)?;
    let version = league.hand_ins().numbered(&student, number)?;
    let target = output.unwrap_or_else(|| {
        let name = format!("{} v{}", student.name_and_id(), version.number);
        let words = name.split(|letter: char| !letter.is_alphanumeric());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").into()
    });
    league.hand_ins().fetch(&version, &target)?;
    say!("Wrote version {} of {} to {}", version.number, student.name_and_id(), target.display());
    let marked = league.marks().of(student.id, Audience::Teacher)?;
    if let Some(marked) = marked.and_then(|mark| mark.version).filter(|one| one.id != version.id) {
        note!("The marked version is {}.", marked.number);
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
    say!("http://{}/", site.address());
    thread::spawn(|| site.run().map_err(|cause| note!("error: the site stopped: {cause}")));
    let own = league.reopen()?;
    thread::spawn(|| keep_backups(own));
    while !is_interrupted() {
        let run = |runner: Runner<'_>| runner.run(Until::InterruptedWithRests, &mut *executor);
        if let Some(error) =
            with_runner(&league, isolation, None, run).err().filter(|_| !is_interrupted())
        {
            note!("error: {}; games go on in {} s", lines(&error.to_string()), RETRY.as_secs());
        }
        let failed = Instant::now();
        while failed.elapsed() < RETRY && !is_interrupted() {
            thread::sleep(Duration::from_millis(100));
        }
    }
    Ok(())
}

fn keep_backups(mut league: League) {
    loop {
        // The games report a mistake in the settings.
        let _ = league.reload();
        if let Err(error) = league.backups().keep_daily() {
            note!("error: there is no backup of today: {}", lines(&error.to_string()));
        }
        thread::sleep(BACKUP_CHECK);
    }
}

fn invite(arguments: InviteArguments) -> Result<(), Stop> {
    let league = arguments.folder.open()?;
    let give = |name: Option<&str>| {
        if arguments.revoke {
            return league.links().revoke(name);
        }
        let link = league.links().invite(name)?;
        say!("{}\t{link}", printable(name.unwrap_or("(teacher)")));
        Ok(())
    };
    arguments.names.iter().try_for_each(|name| give(Some(name)))?;
    if arguments.all {
        let everyone = league.class().all()?;
        for (student, link) in league.links().invite_all()? {
            let namesakes = everyone.iter().filter(|other| other.name == student.name).count();
            say!("{}\t{link}", if namesakes > 1 { student.name_and_id() } else { student.name });
        }
    }
    Ok(if arguments.teacher { give(None) } else { Ok(()) }?)
}

/// Shows the progress of `work`, which plays up to this many ranked `games`.
fn with_runner<T>(
    league: &League,
    isolation: Isolation,
    games: Option<u64>,
    work: impl FnOnce(Runner<'_>) -> T,
) -> T {
    let progress = Mutex::new(Progress::new(games));
    work(league.runner(isolation, &|event| {
        let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            LeagueEvent::Built(name, version) => progress.note(&print::verdict(name, version)),
            LeagueEvent::Played(ranked, other) => {
                progress.show(ranked, || format!("and {other} unranked"))
            }
            LeagueEvent::BadSettings(error) => progress
                .note(&format!("{}\nThe earlier settings still hold.", lines(&error.to_string()))),
        }
    }))
}
