//! `saltern view`

mod browser;
mod database;
mod folder;
mod server;

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use anyhow::Context;
use indicatif::ProgressBar;
use rayon::prelude::*;
use saltern_arena::Archive;
use saltern_formats::replay::Replay;
use saltern_game::PlayerId;
use saltern_viewer::{Exhibit, Flog, Library, Listing};

use crate::{
    failure::{Failure, Outcome},
    output::{self, printable},
    thoughts,
};
pub(crate) use browser::show;

/// The most games in one written page, which is about 200 MB of contest games.
const MOST_GAMES: usize = 1000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A replay, a folder of replays, or an arena database
    path: PathBuf,
    /// Write the page to this file instead of opening it
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// An f-log to lay over the game; may be repeated [default: any REPLAY.SEAT.flog]
    #[arg(long, value_name = "FILE")]
    flog: Vec<PathBuf>,
    /// Show this game of a folder or database, by its number in the list
    #[arg(long, value_name = "N")]
    game: Option<u64>,
    /// The local port on which to serve a list [default: a free one]
    #[arg(long, value_name = "N", conflicts_with_all = ["output", "game"])]
    port: Option<u16>,
}

/// Games to choose from.
trait Shelf: Sync {
    /// The games that are there now. A game keeps its number.
    fn list(&self) -> anyhow::Result<Vec<Listing>>;

    /// A listed game.
    fn fetch(&self, number: u64) -> anyhow::Result<Found>;
}

/// A replay, and where it is from.
struct Found {
    replay: Replay,
    source: String,
    flogs: Vec<PathBuf>,
}

impl Found {
    fn read(path: &Path) -> anyhow::Result<Self> {
        let replay = Replay::read(path).with_context(|| path.display().to_string())?;
        Ok(Self::new(replay, Some(path)))
    }

    /// `file` is where the replay is kept, if it is.
    fn new(replay: Replay, file: Option<&Path>) -> Self {
        let beside = PlayerId::all(replay.players.len())
            .filter_map(|seat| Some(thoughts::beside(file?, seat)));
        let source = file.map(|file| file.display().to_string()).unwrap_or_default();
        Self { flogs: beside.filter(|path| path.is_file()).collect(), replay, source }
    }

    fn exhibit(&self) -> anyhow::Result<Exhibit> {
        let flogs = self
            .flogs
            .iter()
            .map(|path| self.read_flog(path).with_context(|| path.display().to_string()));
        Ok(Exhibit::new(&self.replay, &self.source, &flogs.collect::<Result<Vec<_>, _>>()?))
    }

    fn read_flog(&self, path: &Path) -> anyhow::Result<Flog> {
        let flog = Flog::read(path)?;
        let (torus, frames) = (self.replay.production_map.torus(), self.replay.full_frames.len());
        let strays = flog
            .remarks()
            .filter(|it| !torus.contains(it.cell) || it.turn as usize >= frames)
            .count();
        let strays =
            (strays > 0).then(|| format!("entries beyond this game's map or last turn: {strays}"));
        for warning in flog.warnings().iter().chain(&strays) {
            note!("warning: {}: {warning}", printable(&path.display().to_string()));
        }
        Ok(flog)
    }
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let Arguments { path, output, flog, game, port } = arguments;
    if let Some(file) = &output {
        output::check_file(file, flog.iter().chain([&path]))?;
        check_page(file)?;
    }
    let title = path.display().to_string();
    let mut found = match (shelf(&path), game) {
        (None, None) => Found::read(&path)?,
        (None, Some(_)) => {
            return Err(Failure::input(format!(
                "--game needs a folder or a database, and {title} is neither"
            )));
        }
        (Some(shelf), Some(number)) => shelf.list().and_then(|_| shelf.fetch(number))?,
        (Some(_), None) if !flog.is_empty() => {
            return Err(Failure::input("--flog needs one game: name a replay, or add --game"));
        }
        (Some(shelf), None) => {
            let games = shelf.list()?;
            return match &output {
                _ if games.is_empty() => {
                    Err(Failure::input(format!("there are no games in {title}")))
                }
                Some(file) => {
                    output::write_file(file, whole_library(&title, &*shelf, games)?.as_bytes())
                }
                None => server::serve(&title, &*shelf, port.unwrap_or(0)),
            };
        }
    };
    if !flog.is_empty() {
        found.flogs = flog;
    }
    let exhibit = found.exhibit()?;
    output.map_or_else(
        || show(&exhibit),
        |file| output::write_file(&file, exhibit.to_html().as_bytes()),
    )
}

/// A slip such as `-o *.hlt` must not cost a replay.
fn check_page(file: &Path) -> Outcome {
    let is_page = |end: &OsStr| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm");
    let has_data = file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    if has_data && !file.extension().is_some_and(is_page) {
        let name = file.display();
        return Err(Failure::input(format!("{name} is no page, and would be written over")));
    }
    Ok(())
}

fn shelf(path: &Path) -> Option<Box<dyn Shelf>> {
    if path.is_dir() {
        return Some(Box::new(folder::Folder::new(path)));
    }
    Archive::is_database(path).then(|| Box::new(database::Database::new(path)) as _)
}

/// One page with the list and every game in it.
fn whole_library(title: &str, shelf: &dyn Shelf, mut games: Vec<Listing>) -> Outcome<String> {
    let openable = games.iter().filter(|game| game.problem.is_none()).count();
    if openable > MOST_GAMES {
        return Err(Failure::input(format!(
            "{title} has {openable} games, and the limit for one page is {MOST_GAMES}; leave out -o to browse them, or choose one with --game"
        )));
    }
    let progress = ProgressBar::new(openable as u64);
    let pack = |game: &mut Listing| {
        let exhibit = shelf.fetch(game.number).and_then(|found| found.exhibit());
        progress.inc(1);
        Some((
            game.number,
            exhibit.map_err(|error| game.problem = Some(format!("{error:#}"))).ok()?,
        ))
    };
    let exhibits: Vec<_> =
        games.par_iter_mut().filter(|game| game.problem.is_none()).filter_map(pack).collect();
    progress.finish_and_clear();
    if exhibits.len() < games.len() {
        note!(
            "warning: {} of {} games cannot be opened; the list says why",
            games.len() - exhibits.len(),
            games.len()
        );
    }
    Ok(Library::new(title, &games).to_html(&exhibits))
}
