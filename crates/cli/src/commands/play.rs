//! `saltern play`

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Context;
use saltern_arena::{NamedBot, Program, Seating};
use saltern_bots::BuiltIn;
use saltern_formats::{
    Opening, Recording, constants, files,
    flog::Flog,
    output::Guard,
    replay::{Encoding, Replay},
};
use saltern_game::{Constants, Generator, MAX_TURNS, Setup, Torus, default_size};
use saltern_referee::{FileStem, GameOptions, Report};
use saltern_viewer::GamePage;

use crate::{
    commands::view,
    failure::{Failure, Outcome},
    options::LimitArguments,
    output::printable,
    runs::failure,
    thoughts::{OwnFlog, ThoughtRecorder},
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
    /// The length of the whole game [default: 400 to 500, by the size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_TURNS)))]
    turns: Option<u32>,
    /// A JSON file of game constants, as for `halite -c`
    #[arg(long, value_name = "FILE")]
    constants: Option<PathBuf>,
    /// Start from the board that is drawn in this text file [default bots: the best built-in bot in all]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["size", "from"])]
    position: Option<PathBuf>,
    /// Play on from a position in this replay, with a bot for each seat [default: the best built-in bot in all]
    #[arg(long, value_name = "REPLAY", requires = "turn", conflicts_with_all = ["size", "seed", "constants"])]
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
    /// Keep the bots' remarks as f-logs beside the replay, for `view` and `show`
    #[arg(long)]
    thoughts: bool,
    /// Print what the bots write to stderr, with the seat and the turn
    #[arg(long)]
    stderr: bool,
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
    let past = arguments.from.as_deref().zip(arguments.turn);
    let past = past.map(|(path, turn)| read_past(path, turn, arguments.turns)).transpose()?;
    let given = match (&past, &arguments.position) {
        (Some((recording, _)), _) => Some(recording.opening().clone()),
        (_, Some(path)) => Some(read_position(path, &arguments)?),
        _ => None,
    };
    let entrants =
        entrants(&arguments.bots, given.as_ref().map(|given| given.state.players().len()))?;
    entrants.iter().try_for_each(|bot| bot.program.check_players(&[entrants.len()]))?;
    let opening = given.map_or_else(|| generate(&arguments, entrants.len()), Ok)?;
    if arguments.thoughts && arguments.no_replay && !arguments.view {
        return Err(Failure::input("--thoughts needs a replay or --view to show them with"));
    }
    let destination = arguments.replay.as_deref().unwrap_or(Path::new("."));
    if !arguments.no_replay {
        check_destination(destination)?;
    }
    let inputs = || {
        Guard::new(
            [&arguments.from, &arguments.constants, &arguments.position].into_iter().flatten(),
        )
    };
    if arguments.thoughts && !destination.is_dir() {
        for seat in opening.state.player_ids() {
            inputs().claim(&Flog::path_beside(destination, seat), Flog::OUTPUT)?;
        }
    }
    let mut options = GameOptions::default();
    (options.limits, options.thoughts) =
        (arguments.limits.limits(), arguments.thoughts || arguments.stderr);
    options.record = arguments.view || !arguments.no_replay;
    let interrupts = saltern_referee::defer_interrupts().map_err(Failure::run)?;
    let enclosed = arguments.sandbox.then(|| saltern_arena::enclose(&entrants)).transpose();
    let playing = enclosed.map_err(failure)?.unwrap_or_else(|| entrants.clone());
    let seating = Seating::new(playing.iter().map(|bot| &bot.program)).map_err(failure)?;
    let bots = &seating.contestants;
    let flogs = arguments.thoughts.then(BTreeMap::new);
    let mut listener = ThoughtRecorder { flogs, prints_stderr: arguments.stderr };
    let seats = opening.state.player_ids().zip(bots).filter(|_| arguments.thoughts);
    let own_flogs: Vec<_> = seats.map(|(seat, bot)| (seat, OwnFlog::watch(bot, seat))).collect();
    let report = match &past {
        Some((recording, turn)) => {
            saltern_referee::play_on(recording, *turn, bots, &options, &mut listener)
        }
        None => saltern_referee::play(&opening, bots, &options, &mut listener),
    };
    let mut flogs = listener.flogs.unwrap_or_default();
    flogs.extend(own_flogs.into_iter().filter_map(|(seat, own)| Some((seat, own?.collect()?))));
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
        for (&seat, flog) in &flogs {
            let file = inputs().claim(&Flog::path_beside(path, seat), Flog::OUTPUT);
            file.and_then(|file| file.write(&flog.to_bytes())).map_err(Failure::run)?;
        }
    }
    if let Some(replay) = report.replay.as_ref().filter(|_| arguments.view) {
        let mut page = GamePage::of_file(replay, path.as_deref());
        page.flogs.extend(flogs.into_values());
        view::show(&page)?;
    }
    match faults.iter().find(|fault| fault.turn == 0) {
        Some(fault) => {
            let advice = entrants[fault.seat.index()]
                .program
                .start_advice()
                .map(|advice| format!("\n{advice}"));
            Err(Failure::run(format!(
                "`{}` did not start{}",
                fault.command,
                advice.unwrap_or_default()
            )))
        }
        None => Ok(()),
    }
}

/// The game to play on from, checked to reach `turn`, and with the length `turns` if that is given.
fn read_past(path: &Path, turn: u32, turns: Option<u32>) -> Outcome<(Recording, u32)> {
    let name = || path.display().to_string();
    let (recording, rejection) =
        Recording::from_replay_prefix(&Replay::read(path).with_context(name)?)
            .with_context(name)?;
    let recording = match turns {
        Some(turns) if turns < turn => {
            let reason =
                format!("--turns is the length of the whole game, so it must be at least {turn}");
            return Err(Failure::input(reason));
        }
        Some(turns) => recording.with_turn_limit(turns),
        None => recording,
    };
    let last = recording.last_playable_turn();
    if (1..=last).contains(&turn) {
        return Ok((recording, turn));
    }
    let cause = rejection.map(|cause| format!(" ({cause})")).unwrap_or_default();
    Err(Failure::input(format!("{}: --turn is {turn}, but must be 1 to {last}{cause}", name())))
}

/// `seats` is set when a recorded game or a drawing has settled their number.
fn entrants(bots: &[String], seats: Option<usize>) -> Outcome<Vec<NamedBot>> {
    let best = |count| {
        BuiltIn::all().take(count).map(|bot| NamedBot::new(bot.name(), Program::BuiltIn(bot)))
    };
    match (bots.len(), seats) {
        (0, None) => Ok(best(2).collect()),
        (0, Some(seats)) => Ok((0..seats).flat_map(|_| best(1)).collect()),
        (count, Some(seats)) if count != seats => Err(Failure::input(format!(
            "the game needs a bot for each seat: it has {seats}, and the command names {count}"
        ))),
        _ => bots.iter().map(|bot| Ok(NamedBot::new(bot, Program::parse(bot)?))).collect(),
    }
}

fn constants_and_seed(arguments: &Arguments) -> Outcome<(Constants, u32)> {
    let read = |path: &Path| constants::read(path).with_context(|| path.display().to_string());
    let constants: Constants =
        arguments.constants.as_deref().map(read).transpose()?.unwrap_or_default();
    let constants = arguments.turns.map_or(constants, |turns| constants.with_turn_limit(turns));
    Ok((constants, arguments.seed.unwrap_or_else(|| fastrand::u32(..))))
}

fn read_position(path: &Path, arguments: &Arguments) -> Outcome<Opening> {
    let ((constants, seed), name) = (constants_and_seed(arguments)?, || path.display().to_string());
    let text = files::read_settings(path).with_context(name)?;
    let setup = Setup::from_drawing(&text, constants).with_context(name)?;
    let constants = constants.for_game(setup.halite.torus(), seed);
    Ok(Opening::from_position(Setup { constants, ..setup }, seed).with_context(name)?)
}

fn generate(arguments: &Arguments, players: usize) -> Outcome<Opening> {
    let (constants, seed) = constants_and_seed(arguments)?;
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
    let heading = ["rank", "seat", "halite", "ships bought", "dropoffs", "bot"].map(String::from);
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
