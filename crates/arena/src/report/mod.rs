//! A run's results for people and programs: JSON, text and a page.
#![allow(missing_docs)]

mod html;
mod page;
mod plot;
mod table;
mod tables;

use std::collections::BTreeMap;

pub use html::Document;
pub use plot::{Curve, Plot};
use saltern_analysis::Ledger;
use serde::Serialize;
pub use table::{Table, printable};

use crate::{
    Tally,
    job::Fault,
    stats::{Estimate, Evidence, Loss, Rating, Showing},
};

/// The results of a run. It serialises as the output of `saltern arena --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    run: u64,
    seed: u32,
    games: u64,
    observations: u64,
    bots: Vec<Standing>,
    sprt: Option<Evidence>,
    worst_losses: Vec<Loss>,
    #[serde(skip)]
    tally: Tally,
}

#[derive(Clone, Debug, Serialize)]
struct Standing {
    name: String,
    #[serde(flatten)]
    overall: Figures,
    rating: Rating,
    mean_turn_ms: f64,
    worst_turn_ms: f64,
    mean_game_ms: f64,
    faults: BTreeMap<&'static str, u64>,
    ledger: Ledger<f64>,
    formats: Vec<InFormat>,
    opponents: Vec<Against>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Figures {
    games: u64,
    wins: u64,
    mean_score: f64,
    win_rate: Estimate,
    par_win_rate: f64,
    rank: Estimate,
    score: Estimate,
    margin: Estimate,
    relative_margin: Estimate,
}

/// `None` stands for all.
#[derive(Clone, Copy, Debug, Serialize)]
struct InFormat {
    players: Option<usize>,
    size: Option<usize>,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Against {
    bot: usize,
    games: u64,
    ahead: Estimate,
    relative_margin: Estimate,
}

impl From<&Showing> for Figures {
    fn from(showing: &Showing) -> Self {
        Self {
            games: showing.games,
            wins: showing.wins,
            mean_score: showing.score.estimate().mean,
            win_rate: showing.won.proportion(),
            par_win_rate: showing.par_wins / showing.games.max(1) as f64,
            rank: showing.rank.estimate(),
            score: showing.score.estimate(),
            margin: showing.margin.estimate(),
            relative_margin: showing.relative_margin.estimate(),
        }
    }
}

impl Tally {
    /// The running score, in one short line.
    pub fn headline(&self) -> String {
        let bots = 0..self.records.len();
        let leader =
            bots.max_by(|&a, &b| self.ratings.of(a).mean.total_cmp(&self.ratings.of(b).mean));
        let bot = leader.filter(|_| !self.settings.is_about_first_bot()).unwrap_or(0);
        let name: String = printable(&self.settings.names[bot]).chars().take(24).collect();
        let Figures { games, wins, mean_score, relative_margin, .. } = (&self.overall(bot)).into();
        let test = self.evidence.map(|evidence| format!(", LLR {:.2}", evidence.llr));
        if self.records.len() == 1 {
            return format!("{name}: {mean_score:.0} halite");
        }
        let margin = relative_margin.mean * 100.0;
        format!("{name}: won {wins} of {games}, {margin:+.1}%{}", test.unwrap_or_default())
    }

    pub(crate) fn summary(self) -> Summary {
        Summary {
            run: self.run,
            seed: self.seed,
            games: self.games,
            observations: self.groups,
            bots: (0..self.records.len()).map(|bot| self.standing(bot)).collect(),
            sprt: self.evidence,
            worst_losses: self.losses.clone(),
            tally: self,
        }
    }

    fn standing(&self, bot: usize) -> Standing {
        let record = &self.records[bot];
        let formats = record.showings.iter().filter(|(kind, _)| **kind != (None, None));
        let formats =
            formats.map(|(&(players, size), it)| InFormat { players, size, figures: it.into() });
        let opponents = self.pairs.range((bot, 0)..(bot + 1, 0));
        let opponents = opponents.map(|(&(_, bot), (games, ahead, margin))| Against {
            bot,
            games: *games,
            ahead: ahead.proportion(),
            relative_margin: margin.estimate(),
        });
        let faults = Fault::KINDS.map(|kind| (kind, record.faults.get(kind).copied().unwrap_or(0)));
        Standing {
            name: self.settings.names[bot].clone(),
            overall: (&self.overall(bot)).into(),
            rating: self.ratings.of(bot),
            mean_turn_ms: record.total_ms / record.turns.max(1) as f64,
            worst_turn_ms: record.worst_ms,
            mean_game_ms: record.total_ms / record.seats.max(1) as f64,
            faults: faults.into(),
            ledger: record.mean_ledger(),
            formats: formats.collect(),
            opponents: opponents.collect(),
        }
    }
}

impl Summary {
    /// Tables for a terminal.
    pub fn to_text(&self) -> String {
        let breakdown = if self.tally.settings.is_about_first_bot() {
            self.breakdown(0)
        } else {
            self.formats()
        };
        let tables =
            [self.standings(), breakdown, self.cross_table(), self.conduct(), self.ledgers()];
        let tables = tables.iter().filter(|table| !table.is_empty()).map(Table::to_text);
        let parts: Vec<_> =
            [self.opening_line()].into_iter().chain(tables).chain(self.verdict()).collect();
        parts.join("\n\n")
    }
}
