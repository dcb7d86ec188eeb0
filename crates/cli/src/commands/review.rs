//! `saltern review`

use std::path::PathBuf;

use indicatif::ProgressBar;
use saltern_arena::ArenaEvent;
use saltern_formats::{files::printable, output::Guard};
use saltern_review::{Climb, ClimbResult, OPPONENTS, Omission, ReviewGames};
use saltern_viewer::{REPORT, ReviewReport};
use serde_json::json;

use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::{GameArguments, Progress, failure},
};

/// So many games that cannot be reviewed are named on stderr.
const SHOWN_OMISSIONS: usize = 5;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").args(["paths", "bot"]).required(true))]
pub(crate) struct Arguments {
    /// Replays, folders to search for them, or arena databases
    #[arg(value_name = "PATH", conflicts_with = "GameArguments")]
    paths: Vec<PathBuf>,
    /// Whom to review [default: the loser of one game, or the bot that is in most of several]
    #[arg(long, value_name = "NAME|SEAT", conflicts_with = "bot")]
    player: Option<String>,
    /// The run of a database [default: the latest]
    #[arg(long, value_name = "N", conflicts_with = "bot")]
    run: Option<u64>,
    /// Print one JSON object, with the findings and the evaluation of every game
    #[arg(long)]
    json: bool,
    /// Write the review as one page, on which each example opens its game
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Play the games first, with this command or built-in bot
    #[arg(long, value_name = "BOT", help_heading = "Games")]
    bot: Option<String>,
    /// Its opponent [default: the weakest built-in bot that it does not beat]
    #[arg(long, value_name = "BOT", conflicts_with = "paths", help_heading = "Games")]
    against: Option<String>,
    /// The games against each opponent
    #[arg(
        long,
        value_name = "N",
        default_value_t = 10,
        conflicts_with = "paths",
        help_heading = "Games"
    )]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// The folder for the reviewed games
    #[arg(long, value_name = "DIR", default_value = "replays", conflicts_with = "paths")]
    #[arg(help_heading = "Games")]
    replays: PathBuf,
    #[command(flatten)]
    format: GameArguments,
}

pub(crate) fn run(arguments: Arguments, connect: Connect<'_>) -> Outcome {
    let mut guard = Guard::new(&arguments.paths);
    let output = arguments.report.as_ref().map(|path| guard.claim(path, REPORT)).transpose()?;
    let mut report = output.map(|output| (output, ReviewReport::default()));
    let (standing, games) = match &arguments.bot {
        Some(bot) => play(bot, &arguments, connect)?,
        None => (None, ReviewGames::find(&arguments.paths, arguments.run).map_err(failure)?),
    };
    let player = arguments.bot.as_deref().or(arguments.player.as_deref());
    let progress = ProgressBar::new(games.files().count() as u64);
    // The games are printed as they come, so that none has to be kept.
    let (mut omitted, mut opening) = (Vec::new(), "{\"games\": [");
    let review = games.review(player, |game| {
        progress.inc(1);
        if let (Ok((game, replay)), Some((_, report))) = (&game, &mut report) {
            report.add(game, replay);
        }
        match game {
            Ok((game, _)) if arguments.json => {
                let text = serde_json::to_string(game).expect("plain data");
                progress.suspend(|| say!("{}{text}", std::mem::replace(&mut opening, ",")));
            }
            Ok(_) => {}
            Err(omission) => omitted.push(omission),
        }
    });
    progress.finish_and_clear();
    report_omissions(&omitted);
    if review.games_reviewed == 0 && omitted.is_empty() {
        return Err(nothing_to_review(&games, player, &arguments.paths));
    }
    if arguments.json {
        let mut totals = json!(review);
        (totals["standing"], totals["omitted"]) = (json!(standing), json!(omitted));
        let totals = format!("{totals:#}");
        say!("{}],{}", opening.trim_start_matches(','), &totals[1..]);
    } else if review.games_reviewed > 0 {
        standing.iter().for_each(|standing| say!("{standing}\n"));
        say!("{}", review.to_string().trim_end());
    }
    if let Some((output, report)) = report.filter(|_| review.games_reviewed > 0) {
        let standing = standing.map(|standing| standing.to_string());
        let page = report.to_html(&review, standing.as_deref(), |game| {
            Ok(ReviewGames::one(game.replay.as_ref(), game.stored_game)?)
        });
        output.write(page.as_bytes()).map_err(Failure::run)?;
        note!("Report: {}", output.path().display());
    }
    if omitted.is_empty() { Ok(()) } else { Err(Failure::Reported(2)) }
}

fn play(
    bot: &str,
    arguments: &Arguments,
    connect: Connect<'_>,
) -> Outcome<(Option<ClimbResult>, ReviewGames)> {
    let format = arguments.format.format(2)?;
    if format.players.contains(&1) {
        return Err(Failure::input("--bot needs opponents: --players must be 2 or 4"));
    }
    let climb = Climb {
        bot: bot.to_owned(),
        opponents: arguments
            .against
            .clone()
            .map_or(OPPONENTS.map(String::from).into(), |it| vec![it]),
        format,
        games: arguments.games,
        seed: arguments.format.seed.unwrap_or_else(|| fastrand::u32(..)),
        replays: arguments.replays.clone(),
    };
    let mut executor = arguments.format.executor(connect)?;
    let _interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
    note!("Playing with seed {}", climb.seed);
    let mut progress = Progress::new(Some(climb.games));
    let played = climb.play(&mut *executor, &mut |opponent, event| {
        if let ArenaEvent::Progress { ended, .. } = event {
            progress.show(ended, || format!("against {}", printable(opponent)));
        }
    });
    let (standing, games) = played.map_err(failure)?;
    Ok((arguments.against.is_none().then_some(standing), games))
}

fn report_omissions(omitted: &[Omission]) {
    for Omission { path, reason } in omitted.iter().take(SHOWN_OMISSIONS) {
        let reason = reason.strip_prefix(&format!("{path}: ")).unwrap_or(reason);
        note!("{}", printable(&format!("{path}: not reviewed: {reason}")));
    }
    if omitted.len() > SHOWN_OMISSIONS {
        note!("{} games in all were not reviewed", omitted.len());
    }
}

fn nothing_to_review(games: &ReviewGames, player: Option<&str>, paths: &[PathBuf]) -> Failure {
    let names = games.count_players().commonest(10).join(", ");
    match player {
        Some(player) if !names.is_empty() => Failure::input(printable(&format!(
            "no game has a player `{player}`; they have {names}"
        ))),
        _ => saltern_formats::replay::none_in(paths).into(),
    }
}
