//! `saltern review`

use std::path::PathBuf;

use indicatif::ProgressBar;
use saltern_analysis::review::Review;
use saltern_arena::{NamedBot, Program};
use saltern_formats::{files::printable, output::Guard};
use saltern_review::{Experiments, Omission, ReviewGames, Session};
use saltern_viewer::{REPORT, ReviewReport};
use serde_json::json;

use crate::{
    Connect,
    failure::{Failure, Outcome},
    runs::{GameArguments, Progress, failure},
};

/// So many games that cannot be reviewed are named on stderr.
const SHOWN_OMISSIONS: usize = 5;
/// The most games of the experiments, for each game that is reviewed.
const EXPERIMENTS_PER_GAME: usize = 16;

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
    /// With --json, leave out the games
    #[arg(long, requires = "json")]
    brief: bool,
    /// Write the review as one page, on which each example opens its game
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Play the games first, with this command or built-in bot, and then measure what it gains when the champion takes over each part of its play
    #[arg(long, value_name = "BOT", help_heading = "Games")]
    bot: Option<String>,
    /// Stop after the findings, with no experiments
    #[arg(long, conflicts_with = "paths", help_heading = "Games")]
    quick: bool,
    /// Its opponent [default: the weakest built-in bot that it does not beat]
    #[arg(long, value_name = "BOT", conflicts_with = "paths", help_heading = "Games")]
    against: Option<String>,
    /// The games against each opponent. The experiments take up to 16 times as many
    #[arg(
        long,
        value_name = "N",
        default_value_t = 10,
        conflicts_with = "paths",
        help_heading = "Games"
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    games: u32,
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
    let bot = arguments.bot.as_deref();
    let mut played = None;
    if let Some(bot) = bot {
        let opponent = arguments.against.as_deref().map(unwatched).transpose()?;
        let mut session = session(bot, &arguments.format, connect)?;
        let _interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
        let climb = session.climb(opponent, arguments.games as usize, &arguments.replays);
        played = Some((session, climb.map_err(failure)?));
    }
    let (games, standing) = match &played {
        Some((_, climb)) => {
            (climb.games(), arguments.against.is_none().then(|| climb.standing.clone()))
        }
        None => (ReviewGames::find(&arguments.paths, arguments.run).map_err(failure)?, None),
    };
    let player = bot.or(arguments.player.as_deref());
    let lists_games = arguments.json && !arguments.brief;
    let (review, omitted) =
        review(&games, player, lists_games, report.as_mut().map(|report| &mut report.1));
    if review.games_reviewed == 0 && omitted.is_empty() {
        return Err(nothing_to_review(&games, player, &arguments.paths));
    }
    if !arguments.json && review.games_reviewed > 0 {
        standing.iter().for_each(|standing| say!("{standing}\n"));
        say!("{}", review.to_string().trim_end());
    }

    // If the experiments are broken off, the findings are still delivered.
    let mut outcome = if omitted.is_empty() { Ok(()) } else { Err(Failure::Reported(2)) };
    let mut experiments = None;
    if let Some((mut session, climb)) = played.filter(|_| !arguments.quick) {
        let _interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
        match session.experiments(&climb, EXPERIMENTS_PER_GAME) {
            Ok(results) => experiments.insert(results).sort_in(&review.findings),
            Err(error) => outcome = Err(failure(error)),
        }
    }
    if arguments.json {
        let mut totals = json!(review);
        let Experiments { parts, notes, .. } = experiments.clone().unwrap_or_default();
        (totals["experiments"], totals["experiment_notes"]) = (json!(parts), json!(notes));
        (totals["standing"], totals["omitted"]) = (json!(standing), json!(omitted));
        let opening = match (lists_games, review.games_reviewed) {
            (false, _) => "{",
            (true, 0) => "{\"games\": [],",
            (true, _) => "],",
        };
        say!("{opening}{}", &format!("{totals:#}")[1..]);
    } else if let Some(experiments) = &experiments {
        say!("\n{}", experiments.to_text().trim());
    }
    if let Some((output, mut report)) = report.filter(|_| review.games_reviewed > 0) {
        if let Some(experiments) = &experiments {
            let section = experiments.to_html(|example| report.link(example));
            report.add_experiments(experiments.conclusion(), section, experiments.examples());
        }
        let standing = standing.map(|standing| standing.to_string());
        let page = report.to_html(&review, standing.as_deref(), |game| {
            Ok(ReviewGames::one(game.replay.as_ref(), game.stored_game.as_deref())?)
        });
        output.write(page.as_bytes()).map_err(Failure::run)?;
        note!("Report: {}", output.path().display());
    }
    outcome
}

/// With `lists_games`, it begins the JSON object and prints each game as it comes, so that none has to be kept.
fn review(
    games: &ReviewGames,
    player: Option<&str>,
    lists_games: bool,
    mut report: Option<&mut ReviewReport>,
) -> (Review, Vec<Omission>) {
    let progress = ProgressBar::new(games.files().count() as u64);
    let (mut omitted, mut opening) = (Vec::new(), "{\"games\": [");
    let review = games.review(player, |game| {
        progress.inc(1);
        match game {
            Ok((game, replay)) => {
                report.iter_mut().for_each(|report| report.add(game, replay));
                if lists_games {
                    let text = serde_json::to_string(game).expect("plain data");
                    progress.suspend(|| say!("{}{text}", std::mem::replace(&mut opening, ",")));
                }
            }
            Err(omission) => omitted.push(omission),
        }
    });
    progress.finish_and_clear();
    report_omissions(&omitted);
    (review, omitted)
}

/// No result is stored, so a bot may change its own files, and so may `tee`.
fn unwatched(bot: &str) -> Outcome<NamedBot> {
    Ok(NamedBot::new(bot, Program::parse(bot).map_err(failure)?))
}

/// The session of `bot`, which shows its progress on stderr.
pub(super) fn session(
    bot: &str,
    games: &GameArguments,
    connect: Connect<'_>,
) -> Outcome<Session<'static>> {
    let (bot, format) = (unwatched(bot)?, games.format(2)?);
    let seed = games.seed.unwrap_or_else(|| fastrand::u32(..));
    let mut session = Session::new(bot, format, seed, games.executor(connect)?).map_err(failure)?;
    note!("Playing with seed {seed}");
    let mut bar = None;
    session.on_progress(move |progress| {
        if progress.ended == 0 || progress.ended == progress.most {
            bar = None;
        }
        if progress.ended < progress.most {
            let bar = bar.get_or_insert_with(|| Progress::new(Some(progress.most)));
            bar.show(progress.ended, || printable(&progress.stage));
        }
    });
    Ok(session)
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
