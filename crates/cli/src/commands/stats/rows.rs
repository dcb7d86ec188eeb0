//! Ledgers as rows: one for each player, or one for each group's mean.

use std::collections::BTreeMap;

use saltern_formats::files::spreadsheet_text;
use saltern_viewer::{Entry, Ledger, Means};
use serde_json::{Value, json};

use super::Game;
use crate::output::printable;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Key {
    Bot,
    Size,
    Players,
}

impl Key {
    pub const ALL: [Self; 3] = [Self::Bot, Self::Size, Self::Players];
}

/// What the seats of a group share. A part is `None` if they are not grouped by it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group<'a> {
    players: Option<usize>,
    size: Option<(usize, usize)>,
    bot: Option<&'a str>,
}

#[derive(Default)]
struct Tally {
    wins: u64,
    means: Means,
}

fn groups<'a>(games: &'a [Game], keys: &[Key]) -> BTreeMap<Group<'a>, Tally> {
    let mut groups = BTreeMap::<_, Tally>::new();
    for game in games {
        for player in &game.players {
            let group = Group {
                players: keys.contains(&Key::Players).then_some(game.players.len()),
                size: keys.contains(&Key::Size).then_some((game.width, game.height)),
                bot: keys.contains(&Key::Bot).then_some(&player.name),
            };
            let tally = groups.entry(group).or_default();
            tally.wins += u64::from(player.rank == 1);
            tally.means.add(&player.ledger);
        }
    }
    groups
}

pub(super) fn json(games: &[Game], keys: &[Key]) -> Vec<Value> {
    let object = |(Group { players, size, bot }, Tally { wins, means })| {
        json!({
            "bot": bot, "width": size.unzip().0, "height": size.unzip().1, "players": players,
            "seats": means.count(), "wins": wins, "ledger": means.mean(),
        })
    };
    groups(games, keys).into_iter().map(object).collect()
}

enum Field {
    Text(String),
    Number(u64),
}

struct Row {
    fields: Vec<(&'static str, Field)>,
    ledger: Ledger<f64>,
}

/// At least one row, all with the same fields.
pub(super) struct Table(Vec<Row>);

pub(super) fn means(games: &[Game], keys: &[Key]) -> Table {
    let row = |(Group { players, size, bot }, Tally { wins, means })| {
        let fields = [
            bot.map(|bot| ("bot", Field::Text(bot.to_owned()))),
            size.map(|(width, _)| ("width", Field::Number(width as u64))),
            size.map(|(_, height)| ("height", Field::Number(height as u64))),
            players.map(|players| ("players", Field::Number(players as u64))),
            Some(("seats", Field::Number(means.count()))),
            Some(("wins", Field::Number(wins))),
        ];
        Row { fields: fields.into_iter().flatten().collect(), ledger: means.mean() }
    };
    Table(groups(games, keys).into_iter().map(row).collect())
}

pub(super) fn each(games: &[Game]) -> Table {
    let rows = games.iter().flat_map(|game| {
        game.players.iter().map(|player| Row {
            fields: vec![
                ("path", Field::Text(game.path.clone())),
                ("bot", Field::Text(player.name.clone())),
                ("seat", Field::Number(player.seat as u64)),
                ("rank", Field::Number(player.rank.into())),
            ],
            ledger: Means::from_iter([&player.ledger]).mean(),
        })
    });
    Table(rows.collect())
}

impl Table {
    /// Every column, with amounts unsigned as in JSON.
    pub fn to_csv(&self) -> anyhow::Result<String> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let headings = self.0[0].fields.iter().map(|field| field.0);
        csv.write_record(
            headings.chain(Entry::ALL.iter().map(|entry| entry.key())).chain(["bank"]),
        )?;
        for Row { fields, ledger } in &self.0 {
            let fields = fields.iter().map(|(_, field)| match field {
                Field::Text(text) => spreadsheet_text(text),
                Field::Number(number) => number.to_string(),
            });
            let amounts = Entry::ALL.iter().map(|&entry| ledger[entry]).chain([ledger.bank]);
            csv.write_record(fields.chain(amounts.map(|amount| amount.to_string())))?;
        }
        Ok(String::from_utf8(csv.into_inner()?)?)
    }

    /// Amounts are signed, and entries that are 0 in every row are left out.
    pub fn to_text(&self) -> String {
        let columns = self.columns();
        let width =
            |cells: &[String]| cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let mut lines = vec![String::new(); self.0.len() + 1];
        for (is_text, cells) in &columns {
            let width = width(cells);
            for (line, cell) in lines.iter_mut().zip(cells) {
                *line += &if *is_text {
                    format!("{cell:<width$}  ")
                } else {
                    format!("{cell:>width$}  ")
                };
            }
        }
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }

    /// For each column, whether it holds text, and its cells from the heading down.
    fn columns(&self) -> Vec<(bool, Vec<String>)> {
        let column = |heading: &str, cell: &dyn Fn(&Row) -> String| -> Vec<String> {
            [heading.to_owned()].into_iter().chain(self.0.iter().map(cell)).collect()
        };
        let mut columns = Vec::new();
        for (place, (heading, first)) in self.0[0].fields.iter().enumerate() {
            let cells = column(heading, &|row| match &row.fields[place].1 {
                Field::Text(text) => printable(text),
                Field::Number(number) => number.to_string(),
            });
            if *heading != "path" || cells[1..].iter().any(|path| *path != cells[1]) {
                columns.push((matches!(first, Field::Text(_)), cells));
            }
        }
        for &entry in
            Entry::ALL.iter().filter(|&&entry| self.0.iter().any(|row| row.ledger[entry] != 0.0))
        {
            let signed = |row: &Row| {
                (row.ledger[entry].round() as i64 * i64::from(entry.sign())).to_string()
            };
            columns.push((false, column(entry.key(), &signed)));
        }
        columns.push((false, column("bank", &|row| row.ledger.bank.round().to_string())));
        columns
    }
}
