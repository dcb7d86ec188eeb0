//! `saltern play`

use std::path::{Path, PathBuf};

use anyhow::Context;
use saltern_arena::{NamedBot, Program, Seating};
use saltern_bots::BuiltIn;
use saltern_formats::{
    Opening, Recording, constants, files,
    output::Guard,
    replay::{Encoding, Replay},
};
use saltern_game::{Constants, Generator, MAX_TURNS, Torus, default_size};
use saltern_referee::{FileStem, GameOptions, Report};
use saltern_viewer::{Flog, GamePage};

use crate::{
    commands::view,
    failure::{Failure, Outcome},
    options::LimitArguments,
    output::printable,
    runs::failure,
    thoughts::ThoughtRecorder,
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// 1 to 16 bots: NAME, NAME@PARAMETERS.toml or a shell command [default: the best two built-in bots]
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// The side of the map [default: 32 to 64, by the seed]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// The seed of the map [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u32>,
    /// The length of the game [default: 400 to 500, by the size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_TURNS)))]
    turns: Option<u32>,
    /// A JSON file of game constants, as for `halite -c`
    #[arg(long, value_name = "FILE")]
    constants: Option<PathBuf>,
    /// Play on from a position in this replay, with a bot for each seat [default: the best built-in bot in all]
    #[arg(long, value_name = "REPLAY", requires = "turn", conflicts_with_all = ["size", "seed", "turns", "constants"])]
    from: Option<PathBuf>,
    /// With --from: the first turn that the bots play
    #[arg(long, value_name = "T", requires = "from")]
    turn: Option<u32>,
    /// A new file for the replay, plain if it ends in .json, or a folder [default: this folder]
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Write no replay
    #[arg(long, conflicts_with = "replay")]
    no_replay: bool,
    /// Open the game in the browser
    #[arg(long)]
    view: bool,
    /// Keep what built-in bots were thinking, as f-logs beside the replay, for the viewer
    #[arg(long)]
    thoughts: bool,
    #[command(flatten)]
    limits: LimitArguments,
    /// Run shell commands in a sandbox, which shows each only its own files (Linux)
    #[arg(long)]
    sandbox: bool,
    /// Print the official results object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let past = arguments.from.as_deref().zip(arguments.turn).map(read_past).transpose()?;
    let seats = past.as_ref().map(|(recording, _)| recording.opening().state.players().len());
    let entrants = entrants(&arguments.bots, seats)?;
    entrants.iter().try_for_each(|bot| bot.program.check_players(&[entrants.len()]))?;
    let opening = match &past {
        Some((recording, _)) => recording.opening().clone(),
        None => opening(&arguments, entrants.len())?,
    };
    if arguments.thoughts && arguments.no_replay && !arguments.view {
        return Err(Failure::input("--thoughts needs a replay or --view to show them with"));
    }
    let destination = arguments.replay.as_deref().unwrap_or(Path::new("."));
    if !arguments.no_replay {
        check_destination(destination)?;
    }
    let inputs = || Guard::new(arguments.from.iter().chain(&arguments.constants));
    if arguments.thoughts && !destination.is_dir() {
        for seat in opening.state.player_ids() {
            inputs().claim(&Flog::path_beside(destination, seat), Flog::OUTPUT)?;
        }
    }
    let mut options = GameOptions::default();
    (options.limits, options.thoughts) = (arguments.limits.limits(), arguments.thoughts);
    options.record = arguments.view || !arguments.no_replay;
    let interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
    let enclosed = arguments.sandbox.then(|| saltern_arena::enclose(&entrants)).transpose();
    let playing = enclosed.map_err(failure)?.unwrap_or_else(|| entrants.clone());
    let seating = Seating::new(playing.iter().map(|bot| &bot.program)).map_err(failure)?;
    let bots = &seating.contestants;
    let mut listener = ThoughtRecorder::default();
    let report = match &past {
        Some((recording, turn)) => {
            saltern_referee::play_on(recording, *turn, bots, &options, &mut listener)
        }
        None => saltern_referee::play(&opening, bots, &options, &mut listener),
    };
    drop((seating, playing));
    drop(interrupts);
    let mut report = report.map_err(Failure::run)?;
    let players = report.replay.iter_mut().flat_map(|replay| &mut replay.players);
    for (player, seat) in players.zip(&report.seats) {
        player.error = seat.fault.as_ref().map(ToString::to_string);
    }

    let faults: Vec<_> = report.seats.iter().filter_map(|seat| seat.fault.as_ref()).collect();
    faults.iter().for_each(|fault| note!("{fault}"));
    let kept = report.replay.as_ref().filter(|_| !arguments.no_replay);
    let saved = kept.map(|replay| save(replay, destination)).transpose();
    let replay = saved.as_ref().ok().and_then(Option::as_deref);
    if arguments.json {
        let mut results = report.results(&opening);
        results.replay = replay.map(|path| path.display().to_string());
        say!("{}", results.to_json());
    } else {
        print_table(&opening, &report, replay);
    }
    let path = saved?;
    if let Some(path) = &path {
        for (&seat, flog) in &listener.0 {
            let file = inputs().claim(&Flog::path_beside(path, seat), Flog::OUTPUT);
            file.and_then(|file| file.write(&flog.to_bytes())).map_err(Failure::run)?;
        }
    }
    if let Some(replay) = report.replay.as_ref().filter(|_| arguments.view) {
        let mut page = GamePage::of_file(replay, path.as_deref());
        page.flogs.extend(listener.0.into_values());
        view::show(&page)?;
    }
    match faults.iter().find(|fault| fault.turn == 0) {
        Some(fault) => {
            let advice =
                entrants[fault.seat.index()].program.start_advice().map(|it| format!("\n{it}"));
            Err(Failure::run(format!(
                "`{}` did not start{}",
                fault.command,
                advice.unwrap_or_default()
            )))
        }
        None => Ok(()),
    }
}

/// The game to play on from, checked to reach `turn`.
fn read_past((path, turn): (&Path, u32)) -> Outcome<(Recording, u32)> {
    let name = || path.display().to_string();
    let (recording, rejection) =
        Recording::from_replay_prefix(&Replay::read(path).with_context(name)?)
            .with_context(name)?;
    let last = recording.last_playable_turn();
    if (1..=last).contains(&turn) {
        return Ok((recording, turn));
    }
    let cause = rejection.map(|cause| format!(" ({cause})")).unwrap_or_default();
    Err(Failure::input(format!("{}: --turn is {turn}, but must be 1 to {last}{cause}", name())))
}

/// `seats` is set when a recorded game has settled their number.
fn entrants(bots: &[String], seats: Option<usize>) -> Outcome<Vec<NamedBot>> {
    let best = |count| {
        BuiltIn::all().take(count).map(|bot| NamedBot::new(bot.name(), Program::BuiltIn(bot)))
    };
    match (bots.len(), seats) {
        (0, None) => Ok(best(2).collect()),
        (0, Some(seats)) => Ok((0..seats).flat_map(|_| best(1)).collect()),
        (count, Some(seats)) if count != seats => Err(Failure::input(format!(
            "the replay needs a bot for each seat: it has {seats}, and the command names {count}"
        ))),
        _ => bots.iter().map(|bot| Ok(NamedBot::new(bot, Program::parse(bot)?))).collect(),
    }
}

fn opening(arguments: &Arguments, players: usize) -> Outcome<Opening> {
    let read = |path: &Path| constants::read(path).with_context(|| path.display().to_string());
    let mut constants: Constants =
        arguments.constants.as_deref().map(read).transpose()?.unwrap_or_default();
    if let Some(turns) = arguments.turns {
        constants = constants.with_turn_limit(turns);
    }
    let seed = arguments.seed.unwrap_or_else(|| fastrand::u32(..));
    let size = arguments.size.unwrap_or_else(|| default_size(seed));
    Ok(Opening::generate(
        Generator::Fractal,
        Torus::new(size, size)?,
        players,
        players,
        seed,
        constants,
    )?)
}

/// Refuses before the game what would lose its replay afterwards.
fn check_destination(path: &Path) -> Outcome {
    let name = path.display();
    if !path.is_dir() && path.symlink_metadata().is_ok() {
        let reason = format!("{name} exists already, and a replay is never written over another");
        return Err(Failure::input(reason));
    }
    let file = if path.is_dir() { &path.join("replay") } else { path };
    Ok(files::check_creatable(file)
        .with_context(|| format!("cannot write the replay to {name}"))?)
}

fn save(replay: &Replay, destination: &Path) -> Outcome<PathBuf> {
    let file = (!destination.is_dir()).then_some(destination);
    let plain =
        file.and_then(Path::extension).is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let stem = FileStem::now(replay.map_generator_seed);
    // If the file appeared during the game, the replay goes beside it under the official name.
    let official =
        stem.replay(file.map_or(destination, files::folder_of), replay.production_map.torus());
    let bytes = replay.to_bytes(if plain { Encoding::Json } else { Encoding::Zstd });
    files::create(file.map(Path::to_owned).into_iter().chain(official), &bytes).map_err(|cause| {
        Failure::run(format!("cannot write the replay to {}: {cause}", destination.display()))
    })
}

fn print_table(opening: &Opening, report: &Report, replay: Option<&Path>) {
    let torus = opening.state.torus();
    say!(
        "Seed {}, {} x {}, {} turns",
        opening.seed,
        torus.width(),
        torus.height(),
        report.outcome.number_turns - 1
    );
    let mut seats: Vec<_> = report.outcome.players.iter().zip(&report.seats).enumerate().collect();
    seats.sort_by_key(|(_, (player, _))| player.rank);
    let rows = seats.into_iter().map(|(index, (player, seat))| {
        let fault = seat.fault.as_ref().map(|fault| format!(" ({})", fault.kind));
        [
            player.rank.to_string(),
            index.to_string(),
            player.final_production.to_string(),
            player.ships_spawned.to_string(),
            player.number_dropoffs.to_string(),
            format!("{}{}", seat.name, fault.unwrap_or_default()),
        ]
    });
    let heading = ["rank", "seat", "halite", "ships", "dropoffs", "bot"].map(String::from);
    say!("{}", saltern_report::text_table([heading].into_iter().chain(rows), &[5]));
    for (index, seat) in report.seats.iter().enumerate() {
        if let Some(elimination) = &seat.eliminated {
            say!("Seat {index}, {}, {elimination}", printable(&seat.name));
        }
    }
    if let Some(path) = replay {
        say!("Replay: {}", path.display());
    }
}
