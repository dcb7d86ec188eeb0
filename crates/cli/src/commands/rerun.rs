//! `saltern rerun`

use std::{ops::ControlFlow, path::PathBuf};

use anyhow::Context;
use saltern_analysis::{Decision, decisions};
use saltern_arena::{Program, Seating};
use saltern_formats::{
    Recording,
    flog::{Flog, Remark},
    output::Guard,
    replay::{Rejection, Replay},
};
use saltern_game::{PlayerId, ShipId};
use saltern_referee::{Answer, BOT_INPUT, Fault, GameOptions, PlayError};
use saltern_viewer::GamePage;
use serde_json::json;

use crate::{
    commands::view,
    failure::{Failure, Outcome},
    options::LimitArguments,
    output::printable,
    thoughts::{self, OwnFlog},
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
    /// The seat to show to the bot, from 0 [default: the owner of --ship]
    #[arg(long, value_name = "P", required_unless_present = "ship")]
    player: Option<u8>,
    /// Print the bot's decisions on this turn alone, with its remarks and its stderr
    #[arg(long, value_name = "T", requires = "bot", conflicts_with_all = ["first", "all"])]
    turn: Option<u32>,
    /// With --turn: print only the decision for this ship
    #[arg(long, value_name = "N", requires = "turn")]
    ship: Option<i64>,
    /// Write every byte that the seat was sent, to be a bot's stdin under a debugger
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Stop after the first turn that differs
    #[arg(long, requires = "bot")]
    first: bool,
    /// Print every difference, not only the first 20
    #[arg(long, requires = "bot")]
    all: bool,
    /// Print what the bot writes to stderr, with the turn
    #[arg(long, requires = "bot")]
    stderr: bool,
    /// Write the differences and the bot's remarks as an f-log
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

#[derive(Default)]
struct Comparison {
    /// The turns that the bot answered.
    turns: u32,
    /// With `--turn`, the decisions that were asked for. Otherwise those that differ.
    decisions: Vec<Decision>,
    /// What the bot wrote to stderr for `--turn`.
    stderr: String,
    flog: Flog,
    fault: Option<Fault>,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let name = || arguments.replay.display().to_string();
    let replay = Replay::read(&arguments.replay).with_context(name)?;
    let (recording, seat) = open(&replay, &arguments).with_context(name)?;
    let program = arguments.bot.as_deref().map(Program::parse).transpose()?;
    program.iter().try_for_each(|program| program.check_players(&[replay.players.len()]))?;
    let mut guard = Guard::new([&arguments.replay]);
    let mut claim = |file: &Option<PathBuf>, kind| {
        file.as_ref().map(|file| guard.claim(file, kind)).transpose()
    };
    let (input, flog) =
        (claim(&arguments.input, BOT_INPUT)?, claim(&arguments.flog, Flog::OUTPUT)?);
    if let Some(input) = input {
        input.write(&saltern_referee::bot_input(&recording, seat)).map_err(Failure::run)?;
    }
    let Some(program) = program else { return Ok(()) };
    let mut comparison = compare(&arguments, &recording, seat, &program)?;
    if let Some(fault) = &comparison.fault {
        note!("{fault}");
    }
    match arguments.turn {
        _ if arguments.json => comparison.print_json(&arguments),
        Some(turn) => comparison.print_turn(turn, arguments.ship),
        None => comparison.print_differences(arguments.all),
    }
    let differences = comparison.decisions.iter().filter(|decision| decision.differs());
    let is_same = differences.clone().next().is_none() && comparison.fault.is_none();
    for difference in differences.filter(|_| flog.is_some() || arguments.view) {
        let (turn, cell, message) = (difference.turn, difference.cell(), &difference.to_string());
        comparison.flog.add(Remark { turn, cell, message, colour: "#ff4d4d", topic: "difference" });
    }
    if let Some(flog) = flog {
        flog.write(&comparison.flog.to_bytes()).map_err(Failure::run)?;
    }
    if arguments.view {
        let mut page = GamePage::of_file(&replay, Some(&arguments.replay));
        page.flogs.push(comparison.flog);
        view::show(&page)?;
    }
    if is_same { Ok(()) } else { Err(Failure::Reported(1)) }
}

/// The game and the seat, which has any turn and ship that the arguments name.
fn open(replay: &Replay, arguments: &Arguments) -> anyhow::Result<(Recording, PlayerId)> {
    let (recording, rejection) = Recording::from_replay_prefix(replay)?;
    let frame = arguments.turn.and_then(|turn| replay.full_frames.get(turn as usize));
    let owner = arguments.ship.zip(frame).and_then(|(ship, frame)| frame.owner_of(ShipId(ship)));
    let (seat, seats) =
        (arguments.player.map(PlayerId).or(owner).unwrap_or_default(), replay.players.len());
    anyhow::ensure!(seat.index() < seats, PlayError::NoSuchSeat { seat, seats });
    match rejection {
        Some(mismatch @ Rejection::Mismatch { .. }) => Err(mismatch)?,
        Some(reason) => note!("warning: {}: {reason}", arguments.replay.display()),
        None => {}
    }
    let Some(turn) = arguments.turn else { return Ok((recording, seat)) };
    let last = recording.termination(seat).unwrap_or(recording.turns());
    anyhow::ensure!(last > 0, "player {seat} played no turn");
    anyhow::ensure!(
        (1..=last).contains(&turn),
        "--turn is {turn}, but the player has turns 1 to {last}"
    );
    match (arguments.ship, owner) {
        (Some(ship), None) => anyhow::bail!("there is no ship {ship} on turn {turn}"),
        (Some(ship), Some(owner)) if owner != seat => {
            anyhow::bail!("ship {ship} belongs to player {owner}")
        }
        _ => Ok((recording, seat)),
    }
}

fn compare(
    arguments: &Arguments,
    recording: &Recording,
    seat: PlayerId,
    program: &Program,
) -> Outcome<Comparison> {
    let keeps_remarks = arguments.view || arguments.flog.is_some() || arguments.turn.is_some();
    let mut options = GameOptions::default();
    (options.limits, options.thoughts) =
        (arguments.limits.limits(), keeps_remarks || arguments.stderr);
    let mut comparison = Comparison::default();
    comparison.flog.name = format!("{program} as player {seat}");
    (comparison.flog.seat, comparison.flog.is_rerun) = (Some(seat), true);
    let seating = Seating::new([program]).map_err(crate::runs::failure)?;
    let bot = &seating.contestants[0];
    let own_flog = OwnFlog::watch(bot, seat).filter(|_| keeps_remarks);
    let listen = |answer: Answer<'_>| comparison.add(arguments, seat, answer);
    comparison.fault =
        saltern_referee::rerun(recording, seat, bot, &options, listen).map_err(Failure::run)?;
    if let Some(own) = own_flog.and_then(OwnFlog::collect) {
        own.remarks().for_each(|remark| comparison.flog.add(remark));
    }
    Ok(comparison)
}

impl Comparison {
    fn add(
        &mut self,
        arguments: &Arguments,
        seat: PlayerId,
        answer: Answer<'_>,
    ) -> ControlFlow<()> {
        self.turns = answer.state.turn();
        if arguments.stderr {
            thoughts::print_stderr(seat, self.turns, answer.stderr);
        }
        thoughts::remarks(self.turns, answer.thoughts).for_each(|remark| self.flog.add(remark));
        let is_chosen_turn = arguments.turn == Some(self.turns);
        let is_wanted = |decision: &Decision| match (arguments.turn, arguments.ship) {
            (None, _) => decision.differs(),
            (_, None) => is_chosen_turn,
            (_, ship) => is_chosen_turn && (decision.ship == ship || decision.violation.is_some()),
        };
        let all = decisions(answer.state, seat, answer.recorded, answer.given);
        self.decisions.extend(all.into_iter().filter(is_wanted));
        if is_chosen_turn {
            self.stderr = answer.stderr.to_owned();
        }
        match is_chosen_turn || arguments.first && !self.decisions.is_empty() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    /// The bot's remarks on `turn`, or those of them that are about `ship`.
    fn remarks(&self, turn: u32, ship: Option<i64>) -> impl Iterator<Item = Remark<'_>> {
        let cell = self.decisions.iter().find(|decision| decision.ship == ship).map(Decision::cell);
        self.flog.remarks_on(turn).filter(move |remark| match ship.zip(cell) {
            Some((ship, cell)) => remark.is_about(ShipId(ship), cell),
            None => remark.is_listed(),
        })
    }

    fn print_json(&self, arguments: &Arguments) {
        let fault = self.fault.as_ref().map(|fault| {
            json!({ "turn": fault.turn, "kind": fault.kind.to_string(), "reason": fault.reason, "stderr": fault.stderr })
        });
        let differences: Vec<_> =
            self.decisions.iter().filter(|decision| decision.differs()).collect();
        let first_turn = differences.first().map(|difference| difference.turn);
        let mut object = json!({ "turns": self.turns, "first_turn": first_turn, "differences": differences, "fault": fault });
        if let Some(turn) = arguments.turn {
            let remarks = self.remarks(turn, arguments.ship).map(|Remark { cell, message, topic, .. }| {
                json!({ "x": cell.x, "y": cell.y, "message": message, "topic": topic })
            });
            (object["decisions"], object["remarks"]) = (json!(self.decisions), remarks.collect());
            object["stderr"] = json!(self.stderr);
        }
        say!("{object:#}");
    }

    fn print_turn(&self, turn: u32, ship: Option<i64>) {
        self.decisions.iter().for_each(|decision| say!("turn {turn}: {decision}"));
        for Remark { cell, message, .. } in self.remarks(turn, ship) {
            say!("remark at {cell}: {}", printable(&message.replace('\n', " ")));
        }
        self.stderr
            .lines()
            .for_each(|line| say!("stderr: {}", printable(&line.replace('\t', "    "))));
    }

    fn print_differences(&self, all: bool) {
        let Self { turns, decisions: differences, .. } = self;
        let shown = if all { differences.len() } else { SHOWN };
        differences
            .iter()
            .take(shown)
            .for_each(|difference| say!("turn {}: {difference}", difference.turn));
        if differences.len() > shown {
            say!("and {} more, which --all prints", differences.len() - shown);
        }
        let differing = differences.chunk_by(|a, b| a.turn == b.turn).count();
        match differences.first() {
            Some(first) => say!(
                "Differences in {differing} of {turns} turns, the first on turn {}",
                first.turn
            ),
            None => say!("No difference in {turns} turns"),
        }
    }
}
