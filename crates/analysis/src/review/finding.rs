//! What a review reports, and how measured causes become findings.

use saltern_game::{Cell, Halite, ShipId};
use serde::Serialize;

use super::cause::{Cause, FindingKind};

/// The most examples of a finding.
const EXAMPLES: usize = 3;
/// A finding is listed if it costs this share of the score, and [`LEAST_COST`].
const LEAST_SHARE: f32 = 0.02;
const LEAST_COST: f32 = 200.0;

/// A fault, and an estimate of what mending it alone would gain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Which fault it is.
    pub kind: FindingKind,
    /// Its name for people.
    pub title: &'static str,
    /// The estimated gain in the lead over the opponents, in halite a game.
    pub cost: Halite,
    /// How often it happens in a game.
    pub per_game: f64,
    /// In how many games it cost something.
    pub games: usize,
    /// What happens, and how often.
    pub summary: String,
    /// How strong bots avoid it.
    pub advice: &'static str,
    /// The worst cases, worst first.
    pub examples: Vec<Example>,
}

/// One case of a fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// The game's [`GameSource::replay`](super::GameSource::replay).
    pub replay: String,
    /// The game's [`GameSource::index`](super::GameSource::index).
    pub game: usize,
    /// The turn in which the order was given, from 1.
    pub turn: u32,
    /// The column of the cell.
    pub x: u8,
    /// The row of the cell.
    pub y: u8,
    /// The replay's id of the ship, if the case concerns one.
    pub ship: Option<i64>,
    /// About what this case alone cost.
    pub cost: Halite,
    /// What happened.
    pub text: String,
    /// The command that draws it in a terminal.
    pub command: String,
}

impl Example {
    /// An example that has yet to be told its game.
    pub(super) fn new(
        turn: u32,
        cell: Cell,
        ship: Option<ShipId>,
        cost: f32,
        text: String,
    ) -> Self {
        let (Cell { x, y }, ship, cost) = (cell, ship.map(|ship| ship.0), cost.round() as Halite);
        Self { turn, x, y, ship, cost, text, ..Self::default() }
    }
}

/// The totals of one cause, over one game or many.
#[derive(Clone, Debug)]
pub(super) struct Measurement {
    pub cause: Cause,
    /// It is negative where the player did better than its opponents, so that luck averages out.
    pub cost: f32,
    /// What these two count depends on the cause: see [`Cause::describe`].
    pub count: f32,
    pub amount: f32,
    pub games: usize,
    pub examples: Vec<Example>,
}

impl Measurement {
    /// The totals of one game, with a case for each of `examples`.
    pub fn new(cause: Cause, cost: f32, amount: f32, examples: Vec<Example>) -> Self {
        let (count, games) = (examples.len() as f32, usize::from(cost > 0.0));
        Self { cause, cost, count, amount, games, examples: worst(examples) }
    }

    /// Applies the weight of its kind.
    pub fn weigh(&mut self) {
        let weight = self.cause.kind().weight();
        self.cost *= weight;
        self.examples
            .iter_mut()
            .for_each(|example| example.cost = (weight * example.cost as f32) as Halite);
    }

    pub fn add(&mut self, other: &Self) {
        self.cost += other.cost;
        self.count += other.count;
        self.amount += other.amount;
        self.games += other.games;
        self.examples = worst([&self.examples[..], &other.examples].concat());
    }
}

fn worst(mut examples: Vec<Example>) -> Vec<Example> {
    examples.sort_by_key(|example| -example.cost);
    examples.truncate(EXAMPLES);
    examples.shrink_to_fit();
    examples
}

/// The findings worth listing, by falling cost, from the totals of `games` with this mean `score`.
pub(super) fn findings(measurements: &[Measurement], games: usize, score: f32) -> Vec<Finding> {
    let mut sorted: Vec<_> = measurements.iter().filter(|measured| measured.cost > 0.0).collect();
    sorted.sort_by(|a, b| a.cause.kind().cmp(&b.cause.kind()).then(b.cost.total_cmp(&a.cost)));
    let kinds = sorted.chunk_by(|a, b| a.cause.kind() == b.cause.kind());
    let mut findings: Vec<_> = kinds.map(|causes| finding(causes, games as f32)).collect();
    let least = LEAST_COST.max(LEAST_SHARE * score);
    let is_fatal = |kind| matches!(kind, FindingKind::Terminated | FindingKind::Eliminated);
    findings.retain(|finding| finding.cost as f32 >= least || is_fatal(finding.kind));
    findings.sort_by_key(|finding| -finding.cost);
    findings
}

/// `causes` share a kind, and come by falling cost. Only those that matter are described.
fn finding(causes: &[&Measurement], games: f32) -> Finding {
    let (main, cost) = (causes[0], causes.iter().map(|measured| measured.cost).sum::<f32>());
    let described = causes.iter().filter(|measured| measured.cost >= 0.25 * cost);
    let sentences = described
        .clone()
        .map(|measured| measured.cause.describe(measured.count / games, measured.amount / games));
    let per_game = described.map(|measured| f64::from(measured.count / games)).sum::<f64>();
    Finding {
        kind: main.cause.kind(),
        title: main.cause.kind().title(),
        cost: (cost / games).round() as Halite,
        per_game: (per_game * 100.0).round() / 100.0,
        games: causes.iter().map(|measured| measured.games).max().unwrap_or(0),
        summary: sentences.collect::<Vec<_>>().join(" "),
        advice: main.cause.advice(),
        examples: main.examples.clone(),
    }
}
