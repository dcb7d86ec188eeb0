//! How far a player is behind its opponents, and where the ledger says that the difference lies.

use saltern_formats::replay::Replay;
use saltern_game::{Halite, PlayerId};
use serde::Serialize;

use super::{Finding, text::thousands};
use crate::{Entry, Ledger, MeanLedger};

const MOST_DIFFERENCES: usize = 4;

/// The gap between a player and the mean of its opponents, in halite a game.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// Their score less its own. There is none in solo games.
    pub gap: Option<Halite>,
    /// If it is behind, the share of the gap that the findings' costs add up to, from 0 to 1.
    pub explained: Option<f64>,
    /// The lines of the ledger that differ most.
    pub ledger_differences: Vec<LedgerDifference>,
}

/// One line of the ledger, for a player and for the mean of its opponents.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LedgerDifference {
    /// The line's [`Entry::key`].
    pub entry: &'static str,
    /// The player's amount.
    pub bot: Halite,
    /// Its opponents'.
    pub opponents: Halite,
    /// What the difference adds to the player's lead.
    pub effect: Halite,
    #[serde(skip)]
    label: &'static str,
}

/// One game's part in a [`Gap`].
#[derive(Clone, Debug)]
pub(super) struct GameGap {
    seat: usize,
    scores: Vec<Halite>,
    /// By seat, if the game can be re-simulated.
    ledgers: Option<Vec<Ledger>>,
}

/// The sums behind a [`Gap`], over the games that had opponents.
#[derive(Clone, Debug, Default)]
pub(super) struct GapTotals {
    games: usize,
    sum: f64,
    own: MeanLedger,
    /// The sum of each game's mean of the opponents' ledgers.
    theirs: Ledger<f64>,
}

impl GameGap {
    pub fn new(replay: &Replay, seat: PlayerId, ledgers: Option<Vec<Ledger>>) -> Self {
        let results = replay.game_statistics.player_statistics.iter();
        Self {
            seat: seat.index(),
            scores: results.map(|result| result.final_production).collect(),
            ledgers,
        }
    }
}

impl GapTotals {
    pub fn add(&mut self, &GameGap { seat, ref scores, ref ledgers }: &GameGap) {
        let rivals = (0..scores.len()).filter(|&other| other != seat);
        if scores.len() < 2 {
            return;
        }
        self.games += 1;
        self.sum += rivals.clone().map(|other| (scores[other] - scores[seat]) as f64).sum::<f64>()
            / (scores.len() - 1) as f64;
        if let Some(ledgers) = ledgers {
            self.own.add(&ledgers[seat]);
            let theirs = MeanLedger::from_iter(rivals.map(|other| &ledgers[other])).mean();
            Entry::ALL.iter().for_each(|&entry| self.theirs[entry] += theirs[entry]);
        }
    }

    pub fn gap(&self, findings: &[Finding]) -> Gap {
        let gap = (self.games > 0).then(|| (self.sum / self.games as f64).round() as Halite);
        let costs: Halite = findings.iter().map(|finding| finding.cost).sum();
        let explained =
            |gap: Halite| (100.0 * costs as f64 / gap as f64).round().min(100.0) / 100.0;
        let (own, games) = (self.own.mean(), self.own.count().max(1) as f64);
        let line = |&entry: &Entry| {
            let [bot, opponents] =
                [own[entry], self.theirs[entry] / games].map(|mean| mean.round() as Halite);
            let effect = Halite::from(entry.sign()) * (bot - opponents);
            LedgerDifference { entry: entry.key(), bot, opponents, effect, label: entry.label() }
        };
        let mut lines: Vec<_> =
            Entry::ALL.iter().map(line).filter(|line| line.effect != 0).collect();
        lines.sort_by_key(|line| -line.effect.abs());
        lines.truncate(MOST_DIFFERENCES);
        Gap { gap, explained: gap.filter(|&gap| gap > 0).map(explained), ledger_differences: lines }
    }
}

impl Gap {
    /// The gap and the ledger's differences, in a few sentences.
    pub fn sentences(&self) -> Option<String> {
        let gap = self.gap?;
        let size = thousands(gap.abs() as f32);
        let mut text = match self.explained {
            None if gap == 0 => "It is level with its opponents.".to_owned(),
            None => format!("It is {size} ahead of its opponents, so there is no gap to explain."),
            Some(1.0..) => format!(
                "It is {size} behind its opponents. The findings are enough to explain that."
            ),
            Some(share) => format!(
                "It is {size} behind its opponents. The findings explain about {:.0}% of that.",
                100.0 * share
            ),
        };
        let lines = self.ledger_differences.iter().map(|line| {
            let [own, theirs] = [line.bot, line.opponents].map(|amount| thousands(amount as f32));
            format!("{} {own} against {theirs}", line.label.to_lowercase())
        });
        let lines = lines.collect::<Vec<_>>().join("; ");
        if !lines.is_empty() {
            text += &format!(" Its ledger differs most from theirs in: {lines}.");
        }
        Some(text)
    }
}
