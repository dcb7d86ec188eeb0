//! The tables of a run.

use std::{cmp::Ordering, collections::BTreeMap};

use maud::html;
use saltern_analysis::Entry;
use saltern_report::{Table, TableCell};

use super::{BotSummary, Figures, InFormat, PairedDifference, Summary};
use crate::{Pairing, job::Fault, tally::Loss};

/// The headings of [`Figures::cells`], and what they mean.
const FIGURES: [(&str, &str); 8] = [
    ("games", "Those it played in."),
    ("wins", "Those in which it, or a copy of it, came first."),
    ("win rate %", "Wins as a share of games."),
    ("par", "Its win rate if all seats were equally strong."),
    ("mean rank", "1 is first."),
    ("halite", "Its mean final score."),
    ("margin", "Its score less the mean score of the other bots."),
    ("margin %", "That margin over the mean of the two scores, so that every map weighs the same."),
];
const RATING: (&str, &str) =
    ("rating", "Its Elo rating, which allows for whom it met. The bots of a run average 1,000.");
const TERMINATIONS: &str = "Games in which it was terminated: it exited, was late, or gave an answer \
                            that is no command or is forbidden. A column shows only if it happened.";
const INTERVALS: (&str, &str) = ("± and ( )", "A 95% interval.");

impl Figures {
    /// A cell for each of [`FIGURES`].
    fn cells(&self) -> [String; 8] {
        [
            self.games.to_string(),
            self.wins.to_string(),
            self.win_rate.percent().with_range(1),
            format!("{:.0}", self.par_win_rate * 100.0),
            self.rank.with_error(2),
            self.score.with_error(0),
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
    let rows = rows
        .into_iter()
        .map(|(name, figures)| [name, figures.games.to_string(), figures.score.with_error(0)]);
    Table::new(title, [heading, "games", "halite"], rows).with_key([FIGURES[5], INTERVALS])
}

impl Summary {
    /// The bots that have played, the best first. Two bots stay as they were given.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.bots.len()).collect();
        order.retain(|&bot| self.bots[bot].overall.games > 0);
        if self.bots.len() > 2 {
            order.sort_by(|&a, &b| {
                self.merit(b).partial_cmp(&self.merit(a)).unwrap_or(Ordering::Equal)
            });
        }
        order
    }

    /// What the standings are sorted by. The margin breaks ties.
    fn merit(&self, bot: usize) -> (f64, f64) {
        let (BotSummary { overall, rating, opponents, .. }, settings) =
            (&self.bots[bot], &self.tally.settings);
        let merit = if settings.format.players == [1] {
            overall.mean_score
        } else if settings.pairing == Pairing::RoundRobin {
            let beaten: f64 =
                opponents.iter().map(|against| against.ahead.mean * against.games as f64).sum();
            let met: u64 = opponents.iter().map(|against| against.games).sum();
            (beaten / met.max(1) as f64 * 1e9).round()
        } else if settings.pairing == Pairing::Paired {
            overall.win_rate.mean
        } else {
            rating.mean
        };
        (merit, overall.relative_margin.mean)
    }

    pub(super) fn ranked(&self) -> impl Iterator<Item = &BotSummary> {
        self.order().into_iter().map(|bot| &self.bots[bot])
    }

    /// The variants of a paired run, the best first.
    pub(super) fn ranked_variants(&self) -> impl Iterator<Item = &PairedDifference> {
        let mut variants: Vec<_> = self.variants.iter().collect();
        variants.sort_by(|a, b| b.relative_margin.mean.total_cmp(&a.relative_margin.mean));
        variants.into_iter()
    }

    pub(super) fn paired_difference(&self) -> Table {
        let baseline = &self.bots[self.variants.len()].name;
        let rows = self.ranked_variants().map(|paired| {
            [
                format!("{} less {baseline}", self.bots[paired.bot].name),
                paired.maps.to_string(),
                paired.relative_margin.percent().signed(1),
                paired.score.signed(0),
                paired.ahead.percent().signed(1),
            ]
        });
        let headings = ["bots", "maps", "margin %", "halite", "opponents beaten %"];
        let meaning = "The bots played each map in the same seats against the same opponents. Each \
                       figure is the mean difference from the baseline, map by map. With several \
                       variants, all intervals of a column hold together 95% of the time.";
        Table::new("Paired difference", headings, rows).with_key([("paired", meaning), INTERVALS])
    }

    pub(super) fn standings(&self) -> Table {
        if let [bot] = &self.bots[..] {
            return scores("Standings", "bot", [(bot.name.clone(), bot.overall)]);
        }
        let rows = self.ranked().map(|bot| {
            row(&bot.name, bot.overall.cells().into_iter().chain([bot.rating.to_string()]))
        });
        let key = || FIGURES.into_iter().chain([RATING]);
        Table::new("Standings", ["bot"].into_iter().chain(key().map(|column| column.0)), rows)
            .with_key(key().chain([INTERVALS]))
    }

    /// Leaves out the kinds of game that only repeat another, as `2p` does if all games are.
    fn distinct_formats<'a>(&self, bot: &'a BotSummary) -> impl Iterator<Item = &'a InFormat> {
        let varies = |values: &[usize]| values.iter().any(|&value| value != values[0]);
        let format = &self.tally.settings.format;
        let (players, sizes) = (varies(&format.players), varies(&format.sizes));
        let is_new = move |kind: &&InFormat| {
            (players || kind.players.is_none()) && (sizes || kind.size.is_none())
        };
        bot.formats.iter().filter(is_new)
    }

    pub(super) fn breakdown(&self, bot: usize) -> Table {
        let bot = &self.bots[bot];
        let title = format!("{} by format", bot.name);
        if self.bots.len() == 1 {
            return scores(
                &title,
                "format",
                self.distinct_formats(bot).map(|kind| (kind.label(), kind.figures)),
            );
        }
        let rows = self.distinct_formats(bot).map(|kind| row(&kind.label(), kind.figures.cells()));
        Table::new(title, ["format"].into_iter().chain(FIGURES.map(|column| column.0)), rows)
    }

    /// One figure for each bot, by size and by player count.
    pub(super) fn formats(&self) -> Table {
        let all = self.bots.iter().flat_map(|bot| self.distinct_formats(bot));
        let mut kinds: Vec<_> = all.filter(|kind| kind.players.zip(kind.size).is_none()).collect();
        kinds.sort_by_key(|kind| (kind.players, kind.size));
        kinds.dedup_by_key(|kind| (kind.players, kind.size));
        let solo = self.tally.settings.format.players == [1];
        let cell = |bot: &BotSummary, kind: &InFormat| {
            let same =
                bot.formats.iter().find(|own| (own.players, own.size) == (kind.players, kind.size));
            same.map_or_else(String::new, |InFormat { figures, .. }| {
                if solo {
                    figures.score.with_error(0)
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

    pub(super) fn cross_table(&self) -> Table {
        let order = self.order();
        let cell = |bot: &BotSummary, other: usize| {
            let against = bot.opponents.iter().find(|against| against.bot == other);
            against.map_or("-".to_owned(), |against| {
                format!("{} of {}", against.ahead.percent().with_range(0), against.games)
            })
        };
        let bots = || order.iter().map(|&bot| &self.bots[bot]);
        let rows = bots().map(|bot| row(&bot.name, order.iter().map(|&other| cell(bot, other))));
        let meaning =
            "It finished ahead in 60% of their 80 games, with a 95% interval of 49% to 70%.";
        let title = "Cross table: % of games in which the row's bot finished ahead";
        Table::new(title, row("bot", bots().map(|bot| bot.name.clone())), rows)
            .with_key([("60 (49-70) of 80", meaning)])
    }

    /// Kinds of fault that no bot had are left out.
    pub(super) fn times_and_faults(&self) -> Table {
        let kinds = || {
            Fault::KINDS.into_iter().filter(|kind| self.bots.iter().any(|bot| bot.faults[kind] > 0))
        };
        let rows = self.ranked().map(|bot| {
            let times = [
                format!("{:.3}", bot.mean_turn_ms),
                format!("{:.1}", bot.worst_turn_ms),
                format!("{:.3}", bot.mean_game_ms / 1e3),
            ];
            let faults = kinds().map(|kind| bot.faults[kind].to_string());
            row(&bot.name, times.into_iter().chain(faults).chain([bot.eliminations.to_string()]))
        });
        let headings = ["bot", "mean turn ms", "worst turn ms", "s per game"];
        Table::new(
            "Time and faults",
            headings.into_iter().chain(kinds()).chain(["eliminated"]),
            rows,
        )
        .with_key([
            ("ms, s", "The time that it took to answer."),
            ("crashed, timed_out, garbled, illegal", TERMINATIONS),
            ("eliminated", "It had no ship, and too little halite for one."),
        ])
    }

    /// Entries that are 0 for every bot are left out.
    pub(super) fn ledgers(&self) -> Table {
        let is_used = |entry: &&Entry| self.bots.iter().any(|bot| bot.ledger[**entry] != 0.0);
        let entries: Vec<Entry> = Entry::ALL.iter().filter(is_used).copied().collect();
        let rows = self.ranked().map(|BotSummary { name, ledger, .. }| {
            let amounts = entries.iter().map(|&entry| ledger[entry] * f64::from(entry.sign()));
            row(
                name,
                amounts.chain([ledger.bank]).map(|amount| (amount.round() as i64).to_string()),
            )
        });
        let headings = ["bot"].into_iter().chain(entries.iter().map(|entry| entry.key()));
        let key = entries.iter().map(|entry| (entry.key(), entry.meaning()));
        Table::new("Mean ledger", headings.chain(["bank"]), rows)
            .with_key(key.chain([("bank", "The final score, which is the sum of the row.")]))
    }

    /// The losses that a report lists: ten of the bot that the run is about, and three of any other.
    pub(super) fn listed_losses(&self, bot: usize) -> impl Iterator<Item = &Loss> {
        let is_subject = bot == 0 && self.tally.settings.is_about_first_bot();
        self.bots[bot].worst_losses.iter().take(if is_subject { 10 } else { 3 })
    }

    pub(super) fn losses(&self, bot: usize, links: &BTreeMap<u64, String>) -> Table {
        let rows = self.listed_losses(bot).map(|loss| {
            let seats = loss.bots.iter().zip(&loss.scores);
            let seats: Vec<_> =
                seats.map(|(&bot, score)| format!("{} {score}", self.bots[bot].name)).collect();
            let game = format!("game {}", loss.game);
            let game = match links.get(&loss.game) {
                Some(address) => TableCell::rich(&game, html! { a href=(address) { (game) } }),
                None => game.into(),
            };
            let figures = [
                format!("{:+.1}", loss.relative_margin * 100.0),
                loss.size.to_string(),
                loss.seed.to_string(),
                seats.join(", "),
            ];
            [game].into_iter().chain(figures.map(TableCell::from))
        });
        let headings = ["game", "margin %", "size", "seed", "seats and scores"];
        Table::new(format!("The worst losses of {}", self.bots[bot].name), headings, rows).with_key(
            [
                ("game", "A link opens it in the viewer."),
                ("margin %", "Against the best other bot."),
            ],
        )
    }
}
