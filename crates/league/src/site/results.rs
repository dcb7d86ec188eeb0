//! The public results: the standings, each entrant's page, and the list of games.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use maud::{Markup, html};
use saltern_report::{Curve, Plot, Stroke, Table, TableCell};
use saltern_stats::rating::share;

use super::{
    address::{Page, public_key},
    game_rows,
    layout::{Tone, count, tag, tile},
    pages::{Pages, entrant_link, is_too_close},
};
use crate::{Audience, EntrantId, FinalTable, GameId, Purpose, Result, Role, StandingsRow};

/// How many games an entrant's page lists.
pub(super) const ENTRANT_GAMES: u32 = 10;
/// How many games one page of the list holds.
pub(super) const LISTED_GAMES: u32 = 50;
/// How many of an entrant's latest games its results are counted from.
const COUNTED_GAMES: u32 = 1000;
const RATING_AXES: [&str; 2] = ["ranked games in the league", "rating"];

pub(super) fn standings(pages: &Pages<'_>) -> Result<String> {
    let mut curves = Vec::new();
    for (colour, row) in pages.ranked().take(Plot::MOST_CURVES).enumerate() {
        let history = pages.league.games().history(row.entrant)?;
        let points = history.iter().map(|point| (point.games as f64, point.rating.mean));
        curves.push(Curve::new(Stroke::Line, points).named(&row.alias, colour));
    }
    let body = html! {
        h1 { "Standings" button #find-me hidden { "Find your row" } }
        section #final data-live {
            @if let Some(table) = &pages.standings.final_table { (final_table(table)) h2 { "Ratings" } }
            @if pages.standings.final_is_pending { p.card.notice { "The final has begun, and still lacks games." } }
        }
        div.columns {
            section #standings data-live { (ratings(pages)) }
            div #history data-live {
                (Plot::new("The leaders' ratings over time", RATING_AXES, curves, ""))
            }
        }
    };
    Ok(pages.layout.page(&Page::Standings, "Standings", &body))
}

fn final_table(table: &FinalTable) -> Markup {
    html! {
        h2 { "The final" }
        table.card.list {
            tr { th aria-label="Rank" { "#" } th.text { "Name" } th { "Version" } th { "Points" } }
            @for row in &table.entrants {
                tr data-entrant=(public_key(&row.alias)) {
                    td { span.rank.first[row.rank == 1] { (row.rank) } }
                    td.text { (entrant_link(&row.alias)) } td { (row.version) } td { (row.points) }
                }
            }
        }
        p.key {
            "Each entrant played " (count(table.games as u64, "game")) ": against every other, on the "
            "same maps, from both sides. Equal points share a rank."
        }
    }
}

fn ratings(pages: &Pages<'_>) -> Markup {
    let rows = pages.standings.rows();
    let interval = |row: &StandingsRow| {
        let (mean, deviation) = row.rating.zip(row.deviation)?;
        Some((mean - 2.0 * deviation, mean + 2.0 * deviation))
    };
    let ends = rows.iter().filter_map(|row| interval(row));
    let (least, most) = ends
        .fold((f64::MAX, f64::MIN), |(least, most), (low, high)| (low.min(least), high.max(most)));
    let percent = |length: f64| 100.0 * length / (most - least).max(1.0);
    let pairs = pages.ranked().zip(pages.ranked().skip(1));
    let close: Vec<_> =
        pairs.filter(|(above, row)| is_too_close(above, row)).map(|(_, row)| row.entrant).collect();
    html! {
        table.card.list {
            tr {
                th aria-label="Rank" { "#" } th.text { "Name" } th { "Rating" }
                th.wide aria-label="The rating's interval" {} th.wide { "Language" } th.wide { "Games" }
            }
            @for row in rows {
                tr.quiet[row.role != Role::Entrant] data-entrant=(public_key(&row.alias)) {
                    td {
                        @if let Some(rank) = row.rank { span.rank.first[rank == 1] { (rank) } }
                        @if close.contains(&row.entrant) { abbr title="Too close to call" { "≈" } }
                    }
                    td.text {
                        (entrant_link(&row.alias))
                        @if row.role != Role::Entrant { " " (tag(Tone::Plain, "built-in")) }
                    }
                    td { (row.rating_text()) }
                    td.wide {
                        @if let Some((low, high)) = interval(row) {
                            @let (left, width) = (percent(low - least), percent(high - low));
                            div.interval { span style=(format!("left:{left:.1}%;width:{width:.1}%")) {} }
                        }
                    }
                    td.wide { @if row.role == Role::Entrant { (row.language) } }
                    td.wide { (row.games) }
                }
            }
        }
        p.key {
            "After " (count(pages.standings.games, "ranked game")) ". A lead of 200 points means finishing "
            "ahead in three games of four, and ± is twice the standard error."
            @if !close.is_empty() { " ≈ marks a rank that is too close to call against the one above it." }
        }
    }
}

/// The page of the entrant with this public key, if there is one.
pub(super) fn entrant(pages: &Pages<'_>, key: &str) -> Result<Option<String>> {
    let Some(row) = pages.row_with_key(key) else { return Ok(None) };
    let body = html! {
        h1 { bdi { (row.alias) } }
        dl.tiles #figures data-live {
            (pages.standing_tile(row.entrant))
            @if let Some(version) = row.version { (tile("Plays with", format!("Version {version}"), &row.language)) }
        }
        div.columns {
            section { h2 { "Latest games" } (game_list(pages, Some(row), None, ENTRANT_GAMES)?) }
            div { (history(pages, row.entrant)?) (records(pages, row.entrant)?) }
        }
    };
    Ok(Some(pages.layout.page(&Page::Standings, &row.alias, &body)))
}

fn history(pages: &Pages<'_>, entrant: EntrantId) -> Result<Markup> {
    let history = pages.league.games().history(entrant)?;
    let ratings = || history.iter().map(|point| (point.games as f64, point.rating));
    let band = Curve::band(ratings().map(|(games, rating)| {
        (games, (rating.mean - 2.0 * rating.deviation, rating.mean + 2.0 * rating.deviation))
    }));
    let line = Curve::new(Stroke::Line, ratings().map(|(games, rating)| (games, rating.mean)));
    let key = "The band is twice the standard error.";
    Ok(saltern_report::plots(
        "Rating",
        [Plot::new("Over time", RATING_AXES, vec![band, line], key)],
    ))
}

/// Meetings with a rival, and how many of them were won.
#[derive(Default)]
struct Record {
    met: u32,
    won: f64,
}

impl Record {
    fn cells(&self, name: TableCell) -> [TableCell; 3] {
        let ahead = format!("{:.0}%", 100.0 * self.won / f64::from(self.met));
        [name, self.met.to_string().into(), ahead.into()]
    }
}

/// The tables of results by format and by opponent.
fn records(pages: &Pages<'_>, entrant: EntrantId) -> Result<Markup> {
    let mut games =
        pages.league.games().list(Audience::Public, Some(entrant), None, COUNTED_GAMES)?;
    games.retain(|game| game.purpose == Purpose::Ranked);
    let mut by_format = BTreeMap::<_, Record>::new();
    let mut by_opponent = HashMap::<_, Record>::new();
    for game in &games {
        let (own, rivals): (Vec<_>, Vec<_>) =
            game.seats.iter().partition(|seat| seat.entrant == entrant);
        for rival in rivals {
            let format = by_format.entry((game.seats.len(), game.size)).or_default();
            for record in [format, by_opponent.entry(rival.entrant).or_default()] {
                record.met += 1;
                record.won += share(own[0].rank, rival.rank);
            }
        }
    }
    let formats = by_format.iter().map(|((players, size), record)| {
        record.cells(format!("{size} × {size}, {players} players").into())
    });
    let mut opponents: Vec<_> = by_opponent.iter().collect();
    opponents.sort_by_key(|&(&rival, record)| (Reverse(record.met), pages.alias(rival)));
    let opponents = opponents.into_iter().map(|(&rival, record)| {
        record.cells(TableCell::rich(pages.alias(rival), pages.link(rival)))
    });
    Ok(html! {
        (Table::new("By size", ["Game", "Rivals", "Ahead"], formats))
        @if !games.is_empty() {
            p.key { "How often it finished ahead of a rival, in its latest " (count(games.len() as u64, "ranked game")) "." }
        }
        (Table::new("By opponent", ["Opponent", "Games", "Ahead"], opponents))
    })
}

/// The page of the games before `before`: of the entrant with the public key `key`, or of all.
pub(super) fn games(
    pages: &Pages<'_>,
    key: Option<&str>,
    before: Option<GameId>,
) -> Result<Option<String>> {
    let row = key.and_then(|key| pages.row_with_key(key));
    if key.is_some() && row.is_none() {
        return Ok(None);
    }
    let body = html! {
        h1 { span { "Games" @if let Some(row) = row { " of " bdi { (row.alias) } } } }
        (game_list(pages, row, before, LISTED_GAMES)?)
    };
    Ok(Some(pages.layout.page(&Page::Games, "Games", &body)))
}

fn game_list(
    pages: &Pages<'_>,
    row: Option<&StandingsRow>,
    before: Option<GameId>,
    most: u32,
) -> Result<Markup> {
    let entrant = row.map(|row| row.entrant);
    let games = pages.league.games().list(Audience::Public, entrant, before, most)?;
    let last = games.get(most as usize - 1).filter(|_| pages.layout.is_served);
    let whose = row.map(|row| format!("&entrant={}", public_key(&row.alias))).unwrap_or_default();
    Ok(html! {
        (game_rows::list(pages, &games, entrant, game_rows::watch))
        @if let Some(last) = last {
            a.button.more href={ (Page::Games.address()) "?before=" (last.id) (whose) } { "Earlier games" }
        }
    })
}
