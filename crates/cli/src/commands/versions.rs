//! `saltern versions`

use std::path::{Path, PathBuf};

use saltern_arena::{Archive, NamedBot, Program, Versions};
use saltern_formats::files::printable;
use saltern_report::text_table;
use serde_json::json;

use crate::{failure::Outcome, runs::failure};

const SHOWN_FILES: usize = 8;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The database whose games give the ratings [default: arena.db]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Freeze a bot's command and folder, to be played as saved:NAME
    Save {
        /// Letters, digits, `-`, `_` and `.`
        name: String,
        /// A shell command, NAME or NAME@PARAMETERS.toml
        bot: String,
        /// A further file or folder that the bot needs
        #[arg(long, value_name = "PATH")]
        with: Vec<PathBuf>,
        /// Replace a version of this name
        #[arg(long)]
        replace: bool,
    },
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let versions = Versions::near(Path::new(""));
    let Some(Action::Save { name, bot, with, replace }) = arguments.action else {
        return list(&versions, arguments.db, arguments.json);
    };
    let program = Program::parse(&bot).map_err(failure)?;
    let (files, installed) = versions.save(&name, &program, &with, replace).map_err(failure)?;
    say!("Saved {name}. Play it as saved:{name}");
    for (heading, paths) in [("It holds", files), ("It also needs, as installed here:", installed)]
    {
        let shown = paths.iter().take(SHOWN_FILES).map(|path| printable(&path.to_string_lossy()));
        let more =
            paths.len().checked_sub(SHOWN_FILES + 1).map(|more| format!("and {} more", more + 1));
        if !paths.is_empty() {
            note!("{heading} {}", shown.chain(more).collect::<Vec<_>>().join(", "));
        }
    }
    Ok(())
}

fn list(store: &Versions, database: Option<PathBuf>, json: bool) -> Outcome {
    let versions = store.list().map_err(failure)?;
    let bots = versions.iter().map(|version| NamedBot::parse(&format!("saved:{}", version.name)));
    let bots = bots.collect::<Result<Vec<_>, _>>().map_err(failure)?;
    let usual = Some(PathBuf::from(super::arena::DEFAULT_DATABASE)).filter(|path| path.exists());
    let ratings = match database.or(usual) {
        Some(path) => {
            Archive::open(&path).and_then(|games| games.ratings(&bots)).map_err(failure)?
        }
        None => vec![(0, None); bots.len()],
    };
    let rows = versions.iter().zip(ratings);
    if json {
        let rows = rows.map(|(version, (games, rating))| {
            json!({
                "name": version.name, "date": version.date, "command": version.command,
                "games": games, "rating": rating,
            })
        });
        say!("{:#}", json!({ "versions": rows.collect::<Vec<_>>() }));
    } else if versions.is_empty() {
        say!("There is no saved version yet. Make one with `saltern versions save NAME BOT`.");
    } else {
        let rows = rows.map(|(version, (games, rating))| {
            let rating = rating.map_or("-".to_owned(), |rating| rating.to_string());
            let date = crate::runs::local_time(&version.date);
            [version.name.clone(), date, games.to_string(), rating, printable(&version.command)]
        });
        let headings = ["name", "saved", "games", "rating", "command"].map(str::to_owned);
        say!("{}", text_table([headings].into_iter().chain(rows), &[0, 1, 4]));
    }
    Ok(())
}
