//! The tables and sentences of a run.

use saltern_analysis::Entry;

use super::{Figures, InFormat, Standing, Summary, Table};
use crate::{
    Measure,
    job::Fault,
    stats::{Evidence, Verdict},
};

const FIGURES: [&str; 8] =
    ["games", "wins", "win rate %", "par", "mean rank", "halite", "margin", "margin %"];

impl Figures {
    /// A cell for each of [`FIGURES`].
    fn cells(&self) -> [String; 8] {
        [
            self.games.to_string(),
            self.wins.to_string(),
            self.win_rate.percent().with_range(1),
            format!("{:.0}", self.par_win_rate * 100.0),
            self.rank.with_reach(2),
            self.score.with_reach(0),
            self.margin.signed(0),
            self.relative_margin.percent().signed(1),
        ]
    }
}

impl InFormat {
    fn label(&self) -> String {
        let players = self.players.map(|players| format!("{players}p"));
        let parts = players.into_iter().chain(self.size.map(|size| format!("{size}x{size}")));
        parts.collect::<Vec<_>>().join(" ")
    }
}

fn row(first: &str, rest: impl IntoIterator<Item = String>) -> Vec<String> {
    [first.to_owned()].into_iter().chain(rest).collect()
}

/// All that can be said of a bot with no rival.
fn scores(title: &str, heading: &str, rows: impl IntoIterator<Item = (String, Figures)>) -> Table {
    let rows =
        rows.into_iter().map(|(name, it)| [name, it.games.to_string(), it.score.with_reach(0)]);
    Table::new(title, [heading, "games", "halite"], rows)
}

impl Summary {
    pub(super) fn opening_line(&self) -> String {
        let Self { run, seed, games, observations, .. } = self;
        format!("Run {run}, seed {seed}: {games} games on {observations} maps. Intervals are 95%.")
    }

    /// The best rated first, or in solo games the richest. Two bots stay as they were given.
    pub(super) fn order(&self) -> Vec<usize> {
        let solo = self.tally.settings.format.players == [1];
        let merit = |bot: &Standing| if solo { bot.overall.mean_score } else { bot.rating.mean };
        let mut order: Vec<usize> = (0..self.bots.len()).collect();
        if order.len() > 2 {
            order.sort_by(|&a, &b| merit(&self.bots[b]).total_cmp(&merit(&self.bots[a])));
        }
        order
    }

    fn ranked(&self) -> impl Iterator<Item = &Standing> {
        self.order().into_iter().map(|bot| &self.bots[bot])
    }

    pub(super) fn standings(&self) -> Table {
        if let [bot] = &self.bots[..] {
            return scores("Standings", "bot", [(bot.name.clone(), bot.overall)]);
        }
        let rows = self.ranked().map(|bot| {
            let rating = format!("{:.1} σ {:.1}", bot.rating.mean, bot.rating.deviation);
            row(&bot.name, bot.overall.cells().into_iter().chain([rating]))
        });
        Table::new("Standings", ["bot"].into_iter().chain(FIGURES).chain(["rating"]), rows)
    }

    /// Leaves out the kinds of game that only repeat another, as `2p` does if all games are.
    fn distinct_formats<'a>(&self, bot: &'a Standing) -> impl Iterator<Item = &'a InFormat> {
        let varies = |values: &[usize]| values.iter().any(|&value| value != values[0]);
        let format = &self.tally.settings.format;
        let (players, sizes) = (varies(&format.players), varies(&format.sizes));
        let is_new =
            move |it: &&InFormat| (players || it.players.is_none()) && (sizes || it.size.is_none());
        bot.formats.iter().filter(is_new)
    }

    pub(super) fn breakdown(&self, bot: usize) -> Table {
        let bot = &self.bots[bot];
        let title = format!("{} by format", bot.name);
        if self.bots.len() == 1 {
            return scores(
                &title,
                "format",
                self.distinct_formats(bot).map(|it| (it.label(), it.figures)),
            );
        }
        let rows = self.distinct_formats(bot).map(|it| row(&it.label(), it.figures.cells()));
        Table::new(title, ["format"].into_iter().chain(FIGURES), rows)
    }

    /// One figure for each bot, by size and by player count.
    pub(super) fn formats(&self) -> Table {
        let all = self.bots.iter().flat_map(|bot| self.distinct_formats(bot));
        let mut kinds: Vec<_> = all.filter(|it| it.players.zip(it.size).is_none()).collect();
        kinds.sort_by_key(|it| (it.players, it.size));
        kinds.dedup_by_key(|it| (it.players, it.size));
        let solo = self.tally.settings.format.players == [1];
        let cell = |bot: &Standing, kind: &InFormat| {
            let same =
                bot.formats.iter().find(|it| (it.players, it.size) == (kind.players, kind.size));
            same.map_or_else(String::new, |InFormat { figures, .. }| {
                if solo {
                    figures.score.with_reach(0)
                } else {
                    figures.win_rate.percent().with_range(0)
                }
            })
        };
        let rows = self.ranked().filter(|_| !kinds.is_empty());
        let rows = rows.map(|bot| row(&bot.name, kinds.iter().map(|kind| cell(bot, kind))));
        let title = if solo { "Halite by format" } else { "Win rate % by format" };
        Table::new(title, row("bot", kinds.iter().map(|kind| kind.label())), rows)
    }

    /// With two bots the standings say it all.
    pub(super) fn cross_table(&self) -> Table {
        let is_idle = self.bots.len() <= 2 || self.tally.settings.format.players == [1];
        self.cross_table_of(&if is_idle { Vec::new() } else { self.order() })
    }

    pub(super) fn cross_table_of(&self, order: &[usize]) -> Table {
        let cell = |bot: &Standing, other: usize| {
            let against = bot.opponents.iter().find(|it| it.bot == other);
            against.map_or("-".to_owned(), |it| {
                format!("{} of {}", it.ahead.percent().with_range(0), it.games)
            })
        };
        let bots = || order.iter().map(|&bot| &self.bots[bot]);
        let rows = bots().map(|bot| row(&bot.name, order.iter().map(|&other| cell(bot, other))));
        let title = "Cross table: % of games in which the row's bot finished ahead";
        Table::new(title, row("bot", bots().map(|bot| bot.name.clone())), rows)
    }

    pub(super) fn conduct(&self) -> Table {
        let rows = self.ranked().map(|bot| {
            let times = [
                format!("{:.3}", bot.mean_turn_ms),
                format!("{:.1}", bot.worst_turn_ms),
                format!("{:.3}", bot.mean_game_ms / 1e3),
            ];
            let faults = Fault::KINDS.map(|kind| bot.faults[kind].to_string());
            row(&bot.name, times.into_iter().chain(faults))
        });
        let headings = ["bot", "mean turn ms", "worst turn ms", "s per game"];
        Table::new("Time and faults", headings.into_iter().chain(Fault::KINDS), rows)
    }

    /// Entries that are 0 for every bot are left out.
    pub(super) fn ledgers(&self) -> Table {
        let is_used = |entry: &&Entry| self.bots.iter().any(|bot| bot.ledger[**entry] != 0.0);
        let entries: Vec<Entry> = Entry::ALL.iter().filter(is_used).copied().collect();
        let rows = self.ranked().map(|Standing { name, ledger, .. }| {
            let amounts = entries.iter().map(|&entry| ledger[entry] * f64::from(entry.sign()));
            row(
                name,
                amounts.chain([ledger.bank]).map(|amount| (amount.round() as i64).to_string()),
            )
        });
        let headings = ["bot"].into_iter().chain(entries.iter().map(|entry| entry.key()));
        Table::new("Mean ledger", headings.chain(["bank"]), rows)
    }

    pub(super) fn losses(&self) -> Table {
        let rows = self.worst_losses.iter().map(|loss| {
            let seats = loss.bots.iter().zip(&loss.scores);
            let seats: Vec<_> =
                seats.map(|(&bot, score)| format!("{} {score}", self.bots[bot].name)).collect();
            [
                seats.join(", "),
                format!("{:+.1}", loss.relative_margin * 100.0),
                loss.game.to_string(),
                loss.size.to_string(),
                loss.seed.to_string(),
                loss.replay.clone().unwrap_or("-".to_owned()),
            ]
        });
        let headings = ["seats", "% against the best", "game", "size", "seed", "replay"];
        Table::new(format!("The worst losses of {}", self.bots[0].name), headings, rows)
    }

    pub(super) fn verdict(&self) -> Option<String> {
        let Evidence { test, observations, llr, verdict, .. } = self.sprt?;
        let ([low, high], [fail, pass]) = (test.bounds, test.thresholds());
        let unit = if test.measure == Measure::Wins { " Elo" } else { "%" };
        let name = super::printable(&self.bots[0].name);
        let finding = match verdict {
            Verdict::Passed => format!("passed: {name} gains more than {low}{unit}"),
            Verdict::Failed => format!("failed: {name} gains less than {high}{unit}"),
            Verdict::Undecided => format!("is undecided between gains of {low} and {high}{unit}"),
        };
        Some(format!(
            "SPRT {finding} (LLR {llr:.2}, limits {fail:.2} and {pass:.2}, {observations} maps)."
        ))
    }
}
