//! `saltern view`

mod browser;
mod database;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Context;
use indicatif::ProgressBar;
use saltern_arena::Archive;
use saltern_formats::{
    files::printable,
    output::{Guard, Output},
};
use saltern_viewer::{GameCollection, GameList, ListServer, LoadedGame, PAGE, ReplayFolder};

use crate::failure::{Failure, Outcome};
pub(crate) use browser::show;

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
    /// Show this game alone: RUN:GAME of a database, or a file below a folder
    #[arg(long, value_name = "GAME")]
    game: Option<String>,
    /// The local port on which to serve a list [default: a free one]
    #[arg(long, value_name = "N", conflicts_with_all = ["output", "game"])]
    port: Option<u16>,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let Arguments { path, output, flog, game, port } = arguments;
    let mut guard = Guard::new(flog.iter().chain([&path]));
    let output = output.map(|file| guard.claim(&file, PAGE)).transpose()?;
    let title = path.display().to_string();
    let game = match (collection(&path), game) {
        (None, None) => LoadedGame::read(&path)?,
        (None, Some(_)) => {
            return Err(Failure::input(format!(
                "--game needs a folder or a database, and {title} is neither"
            )));
        }
        (Some(collection), Some(id)) => collection.load(&id)?,
        (Some(_), None) if !flog.is_empty() => {
            return Err(Failure::input("--flog needs one game: name a replay, or add --game"));
        }
        (Some(collection), None) => return list(title, collection, output, port.unwrap_or(0)),
    };
    let mut page = if flog.is_empty() { game.page() } else { game.bare_page() };
    for path in &flog {
        page.read_flog(path).with_context(|| path.display().to_string())?;
    }
    page.notes.iter().for_each(|note| note!("warning: {}", printable(note)));
    output.map_or_else(
        || show(&page),
        |file| file.write(page.to_html().as_bytes()).map_err(Failure::run),
    )
}

fn list(
    title: String,
    collection: Box<dyn GameCollection>,
    output: Option<Output>,
    port: u16,
) -> Outcome {
    let spinner = ProgressBar::new_spinner().with_message("Reading the games");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let games = collection.list()?;
    spinner.finish_and_clear();
    let count = games.len();
    if count == 0 {
        return Err(Failure::input(format!("there are no games in {title}")));
    }
    let Some(file) = output else { return serve(title, collection, port) };
    let (mut list, progress) = (GameList::new(&title, games), ProgressBar::new(count as u64));
    let page = list.to_html_with_games(&*collection, || progress.inc(1)).context(title)?;
    progress.finish_and_clear();
    if list.problems() > 0 {
        note!("warning: {} of {count} games cannot be opened; the list says why", list.problems());
    }
    file.write(page.as_bytes()).map_err(Failure::run)
}

fn serve(title: String, collection: Box<dyn GameCollection>, port: u16) -> Outcome {
    let server = ListServer::bind(title, collection, port)
        .map_err(|cause| Failure::run(format!("cannot listen on port {port}: {cause}")))?;
    let address = server.address();
    say!("{address}");
    note!("Reload the list to see new games. Ctrl-C stops.");
    browser::open(address.as_ref());
    server.run().map_err(Failure::run)
}

fn collection(path: &Path) -> Option<Box<dyn GameCollection>> {
    if path.is_dir() {
        return Some(Box::new(ReplayFolder::new(path)));
    }
    Archive::is_database(path).then(|| Box::new(database::Database(path.to_owned())) as _)
}
