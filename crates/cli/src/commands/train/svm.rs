//! `saltern train svm`

use std::{collections::BTreeMap, path::PathBuf};

use indicatif::{ProgressBar, ProgressIterator};
use saltern_formats::replay::{self, Candidate, Replay};
use saltern_game::PlayerId;
use saltern_models::{
    Weights,
    svm::{Examples, Settings},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    failure::{Failure, Outcome},
    output::{self, printable},
};

/// For this many games to train on, one more is held out, whole, to judge the machine.
const HELD_OUT: u32 = 5;
const HELD_OUT_MOVES: usize = 2000;
/// The machine is fitted to an eighth of the moves, then a quarter, a half, and all.
const STAGES: [usize; 4] = [8, 4, 2, 1];

#[derive(clap::Args, Serialize)]
pub(crate) struct Arguments {
    /// At least two replays, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    #[serde(skip)]
    paths: Vec<PathBuf>,
    /// Where to write the weights, for svm@FILE; the same command resumes from them
    #[arg(short, long, value_name = "FILE")]
    #[serde(skip)]
    output: PathBuf,
    /// A player to imitate, with or without its version; repeat it for several [default: each
    /// game's winner]
    #[arg(long = "teacher", value_name = "NAME")]
    teachers: Vec<String>,
    /// The games to train on, in the order of their names
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    games: u32,
    /// The turns to use from the start of each
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = clap::value_parser!(u32).range(1..))]
    turns: u32,
    /// The moves to draw from them; the time grows with their square
    #[arg(long, value_name = "N", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(2..=100_000))]
    moves: u32,
    /// The cost of an error, C
    #[arg(long, value_name = "C", default_value_t = 1.0, value_parser = positive)]
    cost: f64,
    /// The kernel is exp(-G x distance²) [default: 1/78]
    #[arg(long, value_name = "G", default_value_t = 1.0 / 78.0, hide_default_value = true, value_parser = positive)]
    gamma: f64,
    /// How much all the stays weigh, beside all the moves in one direction; 1 balances the five
    #[arg(long, value_name = "W", default_value_t = 3.0, value_parser = positive)]
    stay_weight: f64,
    /// The seed of the draw
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    #[serde(skip)]
    json: bool,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let value = text.parse().ok().filter(|value| (1e-6..=1e6).contains(value));
    value.ok_or("it must be a number from 0.000001 to 1000000")
}

/// A point on the learning curve, measured on the held-out moves.
#[derive(Serialize, Deserialize)]
struct Stage {
    moves: usize,
    support_vectors: usize,
    accuracy: f64,
    balanced_accuracy: f64,
}

struct Lessons {
    training: Examples,
    held_out: Examples,
    /// The names of the training games.
    games: Vec<String>,
    /// How many seats of those games each teacher had.
    teachers: BTreeMap<String, u32>,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let file = &arguments.output;
    let candidates = replay::find(&arguments.paths)?;
    output::check_file(file, candidates.iter().filter(|it| it.expected).map(|it| &it.path))?;
    let Lessons { training, held_out, games, teachers } = gather(arguments, &candidates)?;
    let data = json!({
        "games": games, "teachers": teachers, "held_out_moves": held_out.count(),
        "sha256": training.fingerprint(),
    });
    let mut record = json!({ "settings": arguments, "data": data });
    let mut curve =
        Weights::read(file).ok().and_then(|it| resumed(&it, &record)).unwrap_or_default();
    if let Some(stage) = curve.last() {
        note!("{}: resuming after {} moves", file.display(), stage.moves);
    }

    let &Arguments { cost, gamma, stay_weight, .. } = arguments;
    let settings = Settings { cost, gamma, stay_weight };
    for moves in STAGES.map(|share| training.count() / share).into_iter().progress() {
        if curve.last().is_some_and(|stage| stage.moves >= moves) {
            continue;
        }
        let Some(machine) = training.fit(moves, settings) else { continue };
        let score = held_out.score(&machine);
        curve.push(Stage {
            moves,
            support_vectors: machine.support_vectors(),
            accuracy: score.accuracy,
            balanced_accuracy: score.balanced_accuracy,
        });
        record["curve"] = json!(curve);
        output::write_file(file, &machine.to_weights(record.clone()).to_bytes())?;
    }
    if curve.is_empty() {
        return Err(Failure::input("the teachers made only one kind of move"));
    }

    if arguments.json {
        say!("{:#}", json!({ "games": games.len(), "teachers": teachers, "curve": curve }));
    } else {
        say!("{} games, judged on {} moves of others", games.len(), held_out.count());
        say!(" moves  support vectors  accuracy %  balanced %");
        for Stage { moves, support_vectors, accuracy, balanced_accuracy } in curve {
            let (plain, balanced) = (100.0 * accuracy, 100.0 * balanced_accuracy);
            say!("{moves:6}  {support_vectors:15}  {plain:10.1}  {balanced:10.1}");
        }
    }
    Ok(())
}

/// The stages that are done, if `weights` come from the same settings and data.
fn resumed(weights: &Weights, record: &Value) -> Option<Vec<Stage>> {
    let earlier = weights.training();
    let same = ["settings", "data"].iter().all(|key| earlier[key] == record[key]);
    Vec::deserialize(&earlier["curve"]).ok().filter(|_| same)
}

fn gather(arguments: &Arguments, candidates: &[Candidate]) -> Outcome<Lessons> {
    let mut lessons = Lessons {
        training: Examples::new(arguments.moves as usize, arguments.seed),
        held_out: Examples::new(HELD_OUT_MOVES, arguments.seed),
        games: Vec::new(),
        teachers: BTreeMap::new(),
    };
    let (bar, mut used) = (ProgressBar::new(arguments.games.into()), 0);
    for candidate in candidates {
        if used > 1 && lessons.games.len() == arguments.games as usize {
            break;
        }
        let skip = |cause: &dyn std::fmt::Display| {
            let complaint = format!("{}: skipped: {cause}", candidate.path.display());
            bar.suspend(|| note!("{}", printable(&complaint)));
        };
        let Some(Ok(replay)) = candidate.read().map(|it| it.inspect_err(|cause| skip(cause)))
        else {
            continue;
        };
        let (seats, names): (Vec<_>, Vec<_>) = teachers_in(&replay, &arguments.teachers).unzip();
        let is_held_out = used % (HELD_OUT + 1) == 1;
        let examples = if is_held_out { &mut lessons.held_out } else { &mut lessons.training };
        if seats.is_empty() {
            continue;
        }
        if let Err(cause) = examples.add(&replay, &seats, arguments.turns) {
            skip(&cause);
            continue;
        }
        used += 1;
        if !is_held_out {
            let name = candidate.path.file_name().unwrap_or_default();
            lessons.games.push(name.to_string_lossy().into_owned());
            names.into_iter().for_each(|name| *lessons.teachers.entry(name).or_default() += 1);
            bar.inc(1);
        }
    }
    bar.finish_and_clear();
    let taught = |wanted: &&String| lessons.teachers.keys().any(|name| is_called(name, wanted));
    if let Some(absent) = arguments.teachers.iter().find(|wanted| !taught(wanted)) {
        return Err(Failure::input(format!("none of the training games has a player {absent:?}")));
    }
    if lessons.training.count() == 0 || lessons.held_out.count() == 0 {
        return Err(Failure::input("training needs at least two replays with moves of a teacher"));
    }
    Ok(lessons)
}

fn teachers_in(replay: &Replay, wanted: &[String]) -> impl Iterator<Item = (PlayerId, String)> {
    let winner = replay.game_statistics.player_statistics.iter().find(|it| it.rank == 1);
    let teachers = replay.players.iter().filter(move |player| match wanted {
        [] => winner.is_some_and(|winner| winner.player_id == player.player_id),
        _ => wanted.iter().any(|wanted| is_called(&player.name, wanted)),
    });
    teachers.map(|player| (player.player_id, player.name.clone()))
}

/// The ladder added a version to each name, as in `teccles v4`.
fn is_called(name: &str, wanted: &str) -> bool {
    let version = name.strip_prefix(wanted).and_then(|rest| rest.strip_prefix(" v"));
    name == wanted || version.is_some_and(|version| version.parse::<u32>().is_ok())
}
