//! `halite`: the official engine's command line, log and files.

mod files;
mod flags;

use std::{ffi::OsString, fmt::Arguments, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use saltern_formats::{ENGINE_VERSION, Opening, constants, snapshot::Snapshot};
use saltern_game::{Constants, Generator, MAX_PLAYERS, MAX_TURNS, PlayerId, Torus, default_size};
use saltern_referee::{Contestant, GameOptions, Level, Limits, LogLine, Observer, ShellCommand};
use serde_json::Value;

use crate::output::printable;
use files::GameFiles;
use flags::{Flags, UsageError};

/// Returns 0 whatever the bots do, and 1 if there was no game or one of its files was lost.
pub(crate) fn run(arguments: Vec<OsString>) -> u8 {
    let words =
        match arguments.into_iter().map(OsString::into_string).collect::<Result<Vec<_>, _>>() {
            Ok(words) => words,
            Err(word) => {
                return refuse(UsageError {
                    argument: format!("Argument: {word:?}"),
                    reason: "It is not UTF-8.".to_owned(),
                });
            }
        };
    let mut words = words.into_iter();
    let program = words.next().unwrap_or_default();
    match Flags::parse(words) {
        Err(error) => return refuse(error),
        Ok(flags) if flags.has("--help") => say!("{}", flags::help()),
        Ok(flags) if flags.has("--version") => say!("\n{program}  version: {ENGINE_VERSION}\n"),
        Ok(flags) => {
            return play(&flags).unwrap_or_else(|error| {
                note!("{error}");
                1
            });
        }
    }
    0
}

fn refuse(UsageError { argument, reason }: UsageError) -> u8 {
    note!(
        "PARSE ERROR: {argument}\n             {reason}\n\n{}\nFor all flags: halite --help",
        flags::USAGE
    );
    1
}

fn play(flags: &Flags) -> Result<u8> {
    let mut log = Log::new(flags);
    let constants = match &flags.constants_file {
        Some(path) => constants::read_as_written(path)
            .map_err(|cause| anyhow!("{}: {cause}", path.display()))?,
        None => Constants::default(),
    };
    if flags.has("--print-constants") {
        say!("{}", Value::Object(constants::to_table(&constants)));
        return Ok(0);
    }
    let most = MAX_PLAYERS.min(constants.max_players as usize);
    if flags.bots.len() > most {
        Log { level: Some(Level::Error) }.say(
            Level::Error,
            None,
            format_args!("Too many players (max is {most})"),
        );
        return Ok(1);
    }
    let map = MapFlags::new(flags)?;
    let opening = open(flags, &map, constants, &log)?;
    log.say(Level::Info, None, format_args!("Map seed is {}", opening.seed));

    let interrupts = saltern_referee::defer_interrupts()?;
    let bots: Vec<_> = flags.bots.iter().map(ShellCommand::new).map(Contestant::Command).collect();
    let report = saltern_referee::play(&opening, &bots, &options(flags), &mut log)?;

    let mut results = report.results(&opening);
    // These follow the flags even when a snapshot decides the map.
    (results.map_width, results.map_height) = (map.torus.width(), map.torus.height());
    (results.map_seed, results.map_generator) = (map.seed, map.generator.to_string());
    let mut files = GameFiles::new(flags, &log, opening.seed);
    files.save_replay(&report, &mut results);
    for (id, (seat, player)) in report.seats.iter().zip(&report.outcome.players).enumerate() {
        let (name, rank, score) = (&seat.name, player.rank, player.final_production);
        log.say(
            Level::Info,
            None,
            format_args!("Player {id}, '{name}', was rank {rank} with {score} halite"),
        );
    }
    files.save_logs(&report, map.torus, &mut results);
    drop(interrupts);
    if flags.has("--results-as-json") {
        say!("{}", results.to_json());
    }
    Ok(files.lost_a_file.into())
}

/// The map that the flags ask for.
struct MapFlags {
    generator: Generator,
    torus: Torus,
    seed: u32,
}

impl MapFlags {
    fn new(flags: &Flags) -> Result<Self> {
        let name = flags.map_type.as_deref().unwrap_or("fractal");
        let generator = Generator::named(name).with_context(|| {
            format!("there is no map type `{name}`; the types are fractal, blur_tile and basic")
        })?;
        let seed = flags.seed.unwrap_or_else(|| fastrand::u32(..));
        let side = |given: Option<usize>| given.unwrap_or_else(|| default_size(seed));
        Ok(Self { generator, torus: Torus::new(side(flags.width), side(flags.height))?, seed })
    }
}

fn open(flags: &Flags, map: &MapFlags, mut constants: Constants, log: &Log) -> Result<Opening> {
    constants.strict_errors |= flags.has("--strict");
    if let Some(turns) = flags.turn_limit {
        ensure!(turns <= MAX_TURNS, "--turn-limit is {turns}, but must be at most {MAX_TURNS}");
        constants = constants.with_turn_limit(turns);
    }
    let bots = flags.bots.len();
    if flags.players.is_some_and(|players| players < bots) {
        log.say(Level::Warn, None, format_args!("Overriding the specified number of players"));
    }
    let opening = if let Some(text) = &flags.snapshot {
        let mut opening = text
            .parse::<Snapshot>()?
            .open(bots, constants)
            .map_err(|cause| anyhow!("could not load snapshot: {cause}"))?;
        let mut setup = opening.state.to_setup();
        // The default size follows the flags too.
        let size = default_size(map.seed) as u32;
        (setup.constants.default_map_width, setup.constants.default_map_height) = (size, size);
        opening.state = saltern_game::State::new(setup)?;
        opening
    } else {
        Opening::generate(
            map.generator,
            map.torus,
            flags.players.unwrap_or(0).max(bots),
            bots,
            map.seed,
            constants,
        )?
    };
    for complaint in unfairness(&opening) {
        log.say(Level::Error, None, format_args!("{complaint}"));
    }
    Ok(opening)
}

/// The official engine's complaints about a map that it cannot divide evenly, and plays all the same.
fn unfairness(opening: &Opening) -> Vec<String> {
    let (width, height, players) =
        (opening.state.torus().width(), opening.state.torus().height(), opening.map_players);
    let (columns, rows) = opening.generator.tiling(players);
    let uneven = !width.is_multiple_of(columns) || !height.is_multiple_of(rows);
    let (area, tile_width, tile_height) = (width * height, width / columns, height / rows);
    let complaints = match opening.generator {
        Generator::Fractal => [
            (columns * rows != players).then(|| format!(
                "We cannot create a game map for the specified number of players ({players}). \
                 Please try playing with 1, 2, 4, 8, or 16 players"
            )),
            uneven.then(|| format!(
                "We cannot create a symmetrical map of dimensions {width} x {height} for {players} players. \
                 Try using dimensions that are a power of 2 instead."
            )),
        ],
        Generator::BlurTile => [
            (!area.is_multiple_of(players)).then(|| format!(
                "The map size given must be evenly divisible by the number of players. \
                 A map size of {width} x {height} with area of {area} violates that for {players} players."
            )),
            uneven.then(|| format!(
                "Map must be able to be created by copying one tile over the whole map. \
                 For the given number of players we have a {tile_width} x {tile_height} tile, which cannot perfectly \
                 tile the given map size, {width}x{height}. Try using map dimensions that are powers of 2."
            )),
        ],
        Generator::Basic => [None, None],
    };
    complaints.into_iter().flatten().collect()
}

fn options(flags: &Flags) -> GameOptions {
    let mut options = GameOptions::default();
    options.record = !flags.has("--no-replay");
    options.names.clone_from(&flags.names);
    if flags.has("--no-timeout") {
        options.limits = Limits::NONE;
    } else if let Some(time) = flags.turn_timeout_ms {
        options.limits = Limits::with_turn(Duration::from_millis(time));
    }
    options
}

/// The log on stderr.
struct Log {
    /// The least grave lines that are printed.
    level: Option<Level>,
}

impl Log {
    fn new(flags: &Flags) -> Self {
        // Asking is what makes a console of Windows obey the log's colour codes.
        #[cfg(windows)]
        console::Term::stderr().features().colors_supported();
        let level = [Level::Info, Level::Error, Level::Warn, Level::Info, Level::Debug]
            [flags.verbosity.min(4)];
        Self { level: (!flags.has("--results-as-json")).then_some(level) }
    }

    fn say(&self, level: Level, player: Option<PlayerId>, text: Arguments<'_>) {
        self.print(LogLine { level, turn: None, player, text });
    }

    fn print(&self, line: LogLine<'_>) {
        if Some(line.level) <= self.level {
            // Names and quoted output are the bots' own text.
            let text = line.text.to_string();
            let parts: Vec<_> = text.trim_end_matches('\r').split('\t').map(printable).collect();
            note!("{}", LogLine { text: format_args!("{}", parts.join("\t")), ..line });
        }
    }
}

impl Observer for Log {
    fn log(&mut self, line: LogLine<'_>) {
        self.print(line);
    }
}
