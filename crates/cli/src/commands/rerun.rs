//! `saltern rerun`

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::Context;
use saltern_analysis::{OrderDifference, differences};
use saltern_arena::{Program, Seating};
use saltern_formats::{
    Recording,
    output::Guard,
    replay::{Rejection, Replay},
};
use saltern_game::PlayerId;
use saltern_referee::{BOT_INPUT, Fault, GameOptions, PlayError};
use saltern_viewer::{Flog, GamePage, Remark};
use serde_json::json;

use crate::{
    commands::view,
    failure::{Failure, Outcome},
    options::LimitArguments,
    output::printable,
    thoughts,
};

/// The differences that are printed without `--all`.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The recorded game
    replay: PathBuf,
    /// NAME, NAME@PARAMETERS.toml or a shell command
    #[arg(required_unless_present = "input")]
    bot: Option<String>,
    /// The seat to show to the bot, from 0
    #[arg(long, value_name = "P")]
    player: u8,
    /// Write every byte that the seat was sent, to be a bot's stdin under a debugger
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Stop after the first turn that differs
    #[arg(long, requires = "bot")]
    first: bool,
    /// Print every difference, not only the first 20
    #[arg(long, requires = "bot")]
    all: bool,
    /// Write the differences, and a built-in bot's thoughts, as an f-log
    #[arg(long, value_name = "FILE", requires = "bot")]
    flog: Option<PathBuf>,
    /// Open the game in the browser with that f-log over it
    #[arg(long, requires = "bot")]
    view: bool,
    #[command(flatten)]
    limits: LimitArguments,
    /// Print one JSON object
    #[arg(long, requires = "bot")]
    json: bool,
}

struct Comparison {
    turns: u32,
    differences: Vec<OrderDifference>,
    flog: Flog,
    fault: Option<Fault>,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let seat = PlayerId(arguments.player);
    let (replay, recording) = read(&arguments.replay, seat)?;
    let entrant = arguments.bot.as_deref().map(Program::parse).transpose()?;
    entrant.iter().try_for_each(|entrant| entrant.check_players(&[replay.players.len()]))?;
    let mut guard = Guard::new([&arguments.replay]);
    let mut claim =
        |file: &Option<PathBuf>, kind| file.as_ref().map(|it| guard.claim(it, kind)).transpose();
    let (input, flog) =
        (claim(&arguments.input, BOT_INPUT)?, claim(&arguments.flog, Flog::OUTPUT)?);
    if let Some(input) = input {
        input.write(&saltern_referee::bot_input(&recording, seat)).map_err(Failure::run)?;
    }
    let Some(entrant) = entrant else { return Ok(()) };
    let comparison = compare(&arguments, &recording, &entrant)?;
    if let Some(fault) = &comparison.fault {
        note!("{fault}");
    }
    if arguments.json {
        print_json(&comparison)
    } else {
        print_text(&comparison, arguments.all)
    }
    if let Some(flog) = flog {
        flog.write(&comparison.flog.to_bytes()).map_err(Failure::run)?;
    }
    if arguments.view {
        let mut page = GamePage::of_file(&replay, Some(&arguments.replay));
        page.flogs.push(comparison.flog);
        view::show(&page)?;
    }
    let same = comparison.differences.is_empty() && comparison.fault.is_none();
    if same { Ok(()) } else { Err(Failure::Reported(1)) }
}

fn read(path: &Path, seat: PlayerId) -> Outcome<(Replay, Recording)> {
    let name = || path.display().to_string();
    let replay = Replay::read(path).with_context(name)?;
    let (recording, rejection) = Recording::from_replay_prefix(&replay).with_context(name)?;
    let seats = replay.players.len();
    if seat.index() >= seats {
        return Err(PlayError::NoSuchSeat { seat, seats }).with_context(name)?;
    }
    match rejection {
        Some(mismatch @ Rejection::Mismatch { .. }) => Err(mismatch).with_context(name)?,
        Some(reason) => note!("warning: {}: {reason}", name()),
        None => {}
    }
    Ok((replay, recording))
}

fn compare(arguments: &Arguments, recording: &Recording, entrant: &Program) -> Outcome<Comparison> {
    let seat = PlayerId(arguments.player);
    let mut options = GameOptions::default();
    options.limits = arguments.limits.limits();
    options.thoughts = arguments.view || arguments.flog.is_some();
    let (mut turns, mut all) = (0, Vec::new());
    let mut flog = Flog::new(format!("{entrant} as player {seat}"));
    let seating = Seating::new([entrant]).map_err(crate::runs::failure)?;
    let fault =
        saltern_referee::rerun(recording, seat, &seating.contestants[0], &options, |answer| {
            turns = answer.state.turn();
            let found = differences(answer.state, seat, answer.recorded, answer.given);
            thoughts::remarks(turns, answer.thoughts).for_each(|remark| flog.add(remark));
            for difference in found.iter().filter(|_| options.thoughts) {
                let (cell, message) = (difference.cell(), &difference.to_string());
                flog.add(Remark {
                    turn: turns,
                    cell,
                    message,
                    colour: "#ff4d4d",
                    topic: "difference",
                });
            }
            all.extend(found);
            if arguments.first && !all.is_empty() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
    Ok(Comparison { turns, differences: all, flog, fault: fault.map_err(Failure::run)? })
}

fn print_json(Comparison { turns, differences, fault, .. }: &Comparison) {
    let fault = fault.as_ref().map(|fault| {
        json!({ "turn": fault.turn, "kind": fault.kind.to_string(), "reason": fault.reason, "stderr": fault.stderr })
    });
    let first_turn = differences.first().map(|difference| difference.turn);
    say!(
        "{:#}",
        json!({ "turns": turns, "first_turn": first_turn, "differences": differences, "fault": fault })
    );
}

fn print_text(Comparison { turns, differences, .. }: &Comparison, all: bool) {
    let shown = if all { differences.len() } else { SHOWN };
    for difference in differences.iter().take(shown) {
        say!("turn {}: {}", difference.turn, printable(&difference.to_string()));
    }
    if differences.len() > shown {
        say!("and {} more, which --all prints", differences.len() - shown);
    }
    let differing = differences.chunk_by(|a, b| a.turn == b.turn).count();
    match differences.first() {
        Some(first) => {
            say!("Differences in {differing} of {turns} turns, the first on turn {}", first.turn)
        }
        None => say!("No difference in {turns} turns"),
    }
}
