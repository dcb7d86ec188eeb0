//! A run's results for people and programs: JSON, text and a page.

mod conclusion;
mod page;
mod tables;

use std::collections::BTreeMap;

use saltern_analysis::Ledger;
use saltern_formats::files::printable;
use saltern_stats::{Estimate, Evidence, Verdict, rating::Rating};
use serde::Serialize;

use crate::{
    Tally,
    job::Fault,
    tally::{FormatResults, Loss},
};

/// The results of a run. It serialises as the output of `saltern arena --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    run: u64,
    seed: u32,
    games: u64,
    observations: u64,
    bots: Vec<BotSummary>,
    /// The first of `variants`.
    paired: Option<PairedDifference>,
    variants: Vec<PairedDifference>,
    sprt: Option<TestSummary>,
    worst_losses: Vec<Loss>,
    #[serde(skip)]
    tally: Tally,
}

/// A variant's results less the baseline's, map by map.
#[derive(Clone, Debug, Serialize)]
struct PairedDifference {
    bot: usize,
    maps: u64,
    ahead: Estimate,
    score: Estimate,
    relative_margin: Estimate,
}

#[derive(Clone, Debug, Serialize)]
struct TestSummary {
    #[serde(flatten)]
    evidence: Evidence,
    statistic: String,
    decided_by_faults: bool,
}

#[derive(Clone, Debug, Serialize)]
struct BotSummary {
    name: String,
    #[serde(flatten)]
    overall: Figures,
    rating: Rating,
    mean_turn_ms: f64,
    worst_turn_ms: f64,
    mean_game_ms: f64,
    faults: BTreeMap<&'static str, u64>,
    eliminations: u64,
    ledger: Ledger<f64>,
    formats: Vec<InFormat>,
    opponents: Vec<Against>,
    worst_losses: Vec<Loss>,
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

impl Figures {
    fn of(results: &FormatResults) -> Self {
        Self {
            games: results.games,
            wins: results.wins,
            mean_score: results.score.value(),
            win_rate: results.won.proportion(),
            par_win_rate: results.par_wins / results.games.max(1) as f64,
            rank: results.rank.estimate().within(results.last_rank.min(1.0), results.last_rank),
            score: results.score.estimate().within(0.0, f64::INFINITY),
            margin: results.margin.estimate(),
            relative_margin: results.relative_margin.estimate().within(-2.0, 2.0),
        }
    }
}

impl Tally {
    /// The running score, in one short line.
    pub fn headline(&self) -> String {
        let (bots, ratings) = (0..self.bots.len(), self.ratings());
        let leader = bots.max_by(|&a, &b| ratings[a].mean.total_cmp(&ratings[b].mean));
        let bot = leader.filter(|_| !self.settings.is_about_first_bot()).unwrap_or(0);
        let name: String = printable(&self.settings.names[bot]).chars().take(24).collect();
        let FormatResults { games, wins, score, relative_margin, .. } = self.overall(bot);
        let test = self.evidence.map(|evidence| format!(", LLR {:.2}", evidence.llr));
        if self.bots.len() == 1 {
            return format!("{name}: {:.0} halite", score.value());
        }
        let test = test.unwrap_or_default();
        if self.settings.baseline().is_some() {
            let gain = self.gains[0].relative_margin.value() * 100.0;
            return format!("{name}: {gain:+.1} points of margin{test}");
        }
        format!("{name}: won {wins} of {games}, {:+.1}%{test}", relative_margin.value() * 100.0)
    }

    pub(crate) fn summary(self) -> Summary {
        let variants = self.paired_differences();
        Summary {
            run: self.run,
            seed: self.seed,
            games: self.games,
            observations: self.groups,
            bots: self
                .ratings()
                .into_iter()
                .enumerate()
                .map(|(bot, rating)| self.of_bot(bot, rating))
                .collect(),
            paired: variants.first().cloned(),
            variants,
            sprt: self.evidence.map(|evidence| TestSummary {
                evidence,
                statistic: conclusion::statistic(&evidence),
                decided_by_faults: self.is_decided_by_faults(&evidence),
            }),
            worst_losses: self.bots[0].losses.clone(),
            tally: self,
        }
    }

    fn paired_differences(&self) -> Vec<PairedDifference> {
        let count = self.settings.baseline().unwrap_or(0);
        let played =
            self.gains.iter().enumerate().take(count).filter(|(_, gains)| gains.groups > 0);
        let differences = played.map(|(bot, gains)| PairedDifference {
            bot,
            maps: gains.groups,
            ahead: gains.ahead.estimate_among(count).within(-1.0, 1.0),
            score: gains.score.estimate_among(count),
            relative_margin: gains.relative_margin.estimate_among(count).within(-4.0, 4.0),
        });
        differences.collect()
    }

    /// Whether half of the maps had a termination, or the others point to the opposite verdict.
    fn is_decided_by_faults(&self, evidence: &Evidence) -> bool {
        let [low, high] = evidence.test.bounds.map(|gain| evidence.test.mean_at(gain));
        let others_pass = self.gains[0].without_faults.value() > low.midpoint(high);
        let (faulty, passed) = (self.gains[0].faulty_groups, evidence.verdict == Verdict::Passed);
        evidence.verdict != Verdict::Undecided
            && faulty > 0
            && (2 * faulty >= evidence.observations || others_pass != passed)
    }

    fn of_bot(&self, bot: usize, rating: Rating) -> BotSummary {
        let results = &self.bots[bot];
        let formats = results.formats.iter().filter(|(kind, _)| **kind != (None, None));
        let formats = formats.map(|(&(players, size), results)| InFormat {
            players,
            size,
            figures: Figures::of(results),
        });
        let opponents = self.pairs.range((bot, 0)..(bot + 1, 0));
        let opponents = opponents.map(|(&(_, bot), (games, ahead, margin))| Against {
            bot,
            games: *games,
            ahead: ahead.proportion(),
            relative_margin: margin.estimate().within(-2.0, 2.0),
        });
        let faults =
            Fault::KINDS.map(|kind| (kind, results.faults.get(kind).copied().unwrap_or(0)));
        BotSummary {
            name: self.settings.names[bot].clone(),
            overall: Figures::of(&self.overall(bot)),
            rating,
            mean_turn_ms: results.total_ms / results.turns.max(1) as f64,
            worst_turn_ms: results.worst_ms,
            mean_game_ms: results.total_ms / results.seats.max(1) as f64,
            faults: faults.into(),
            eliminations: results.eliminations,
            ledger: results.mean_ledger(),
            formats: formats.collect(),
            opponents: opponents.collect(),
            worst_losses: results.losses.clone(),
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
        let has_cross_table = self.bots.len() > 2 && self.tally.settings.format.players != [1];
        let tables = [self.standings(), breakdown]
            .into_iter()
            .chain(has_cross_table.then(|| self.cross_table()))
            .chain([self.times_and_faults(), self.ledgers(), self.paired_difference()]);
        let tables = tables.filter(|table| !table.is_empty()).map(|table| table.to_text());
        let sentences = self.notes().into_iter().chain([self.conclusion()]);
        let parts = [self.opening_line()].into_iter().chain(tables);
        parts.chain(sentences.map(|sentence| printable(&sentence))).collect::<Vec<_>>().join("\n\n")
    }
}
