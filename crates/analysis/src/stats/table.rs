//! The figures as a table, for a terminal or a spreadsheet.

use comfy_table::{CellAlignment, presets};
use saltern_formats::files::{printable, spreadsheet_text};

use super::{Activity, GameStats, GroupStats};
use crate::{Entry, Ledger, MeanLedger};

/// A value that says whose figures a row has.
enum Label {
    Text(String),
    Number(usize),
}

struct Row {
    labels: Vec<(&'static str, Label)>,
    ledger: Ledger<f64>,
    activity: Activity<f64>,
}

/// A row for each player or each group.
pub struct StatsTable(Vec<Row>);

impl StatsTable {
    /// A row for each group.
    pub fn of_groups(groups: &[GroupStats]) -> Self {
        let row = |group: &GroupStats| {
            let numbers = [
                ("width", group.width),
                ("height", group.height),
                ("players", group.players),
                ("seats", Some(group.seats)),
                ("wins", Some(group.wins)),
            ];
            let numbers =
                numbers.into_iter().filter_map(|(key, number)| Some((key, Label::Number(number?))));
            let bot = group.bot.clone().map(|bot| ("bot", Label::Text(bot)));
            Row {
                labels: bot.into_iter().chain(numbers).collect(),
                ledger: group.ledger,
                activity: group.activity,
            }
        };
        Self(groups.iter().map(row).collect())
    }

    /// A row for each player of each game.
    pub fn of_players(games: &[GameStats]) -> Self {
        let rows = games.iter().flat_map(|game| {
            game.players.iter().map(|player| Row {
                labels: vec![
                    ("path", Label::Text(game.path.clone())),
                    ("bot", Label::Text(player.name.clone())),
                    ("seat", Label::Number(player.seat)),
                    ("rank", Label::Number(player.rank as usize)),
                ],
                ledger: MeanLedger::from_iter([&player.ledger]).mean(),
                activity: Activity::mean([&player.activity].into_iter()),
            })
        });
        Self(rows.collect())
    }

    /// Every column, with amounts unsigned as in JSON. Text beyond ASCII gets a byte order mark,
    /// without which Excel misreads it.
    pub fn to_csv(&self) -> String {
        let entries = Entry::ALL.iter().map(|entry| entry.key());
        let headings = self.headings().chain(entries).chain(["bank"]);
        let figures = Activity::default().figures().map(|(key, ..)| key);
        let headings = headings.chain(figures).map(str::to_owned);
        let rows = self.0.iter().map(|row| {
            let labels = row
                .labels
                .iter()
                .map(|(_, label)| label.show(|text| spreadsheet_text(&printable(text))));
            let amounts =
                Entry::ALL.iter().map(|&entry| row.ledger[entry]).chain([row.ledger.bank]);
            let amounts = amounts.chain(row.activity.figures().map(|(.., value)| value));
            labels.chain(amounts.map(|amount| amount.to_string())).collect()
        });
        let mut csv = csv::Writer::from_writer(Vec::new());
        for record in [headings.collect::<Vec<_>>()].into_iter().chain(rows) {
            csv.write_record(record).expect("rows of one length, written to memory");
        }
        let bytes = csv.into_inner().expect("written to memory");
        let mark = if bytes.is_ascii() { "" } else { "\u{feff}" };
        format!("{mark}{}", String::from_utf8_lossy(&bytes))
    }

    /// The ledgers, and under them the activity.
    pub fn to_text(&self) -> String {
        let headings = Activity::default().figures().map(|(_, heading, _)| heading);
        let activity = self.text_with(headings.into_iter(), |row| {
            let [counts @ .., (.., efficiency)] = row.activity.figures();
            let counts = counts.map(|(.., count)| format!("{count:.0}"));
            counts.into_iter().chain([format!("{:.0}%", 100.0 * efficiency)]).collect()
        });
        format!("{}\n\n{activity}", self.ledgers_as_text())
    }

    /// Amounts are signed, and entries that are 0 in every row are left out.
    fn ledgers_as_text(&self) -> String {
        let is_used = |entry: &Entry| self.0.iter().any(|row| row.ledger[*entry] != 0.0);
        let entries: Vec<Entry> = Entry::ALL.iter().copied().filter(is_used).collect();
        let headings = entries.iter().map(|entry| entry.key()).chain(["bank"]);
        self.text_with(headings, |row| {
            let signed = entries.iter().map(|&entry| row.ledger[entry] * f64::from(entry.sign()));
            signed
                .chain([row.ledger.bank])
                .map(|amount| (amount.round() as i64).to_string())
                .collect()
        })
    }

    fn headings(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().take(1).flat_map(|row| row.labels.iter().map(|label| label.0))
    }

    /// The labels, and then `cells` under `headings`. The path of a single game is left out.
    fn text_with(
        &self,
        headings: impl Iterator<Item = &'static str>,
        cells: impl Fn(&Row) -> Vec<String>,
    ) -> String {
        let first = |row: &Row| row.labels[0].1.show(printable);
        let one_path = self.headings().next() == Some("path")
            && self.0.iter().all(|row| first(row) == first(&self.0[0]));
        let skipped = usize::from(one_path);
        let mut table = comfy_table::Table::new();
        table
            .load_style(presets::NOTHING)
            .set_header(self.headings().skip(skipped).chain(headings));
        for row in &self.0 {
            let labels = row.labels[skipped..].iter().map(|(_, label)| label.show(printable));
            table.add_row(labels.chain(cells(row)));
        }
        let is_text = |heading: &&str| matches!(*heading, "path" | "bot");
        let text_columns = self.headings().skip(skipped).filter(is_text).count();
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
            if column.index >= text_columns {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt()
    }
}

impl Label {
    fn show(&self, escape: impl Fn(&str) -> String) -> String {
        match self {
            Self::Text(text) => escape(text),
            Self::Number(number) => number.to_string(),
        }
    }
}
