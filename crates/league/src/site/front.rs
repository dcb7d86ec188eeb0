//! The front page: what the contest is, who leads, a game to watch, and how to enter.

use std::fmt::Write;

use maud::{Markup, html};
use saltern_analysis::review::thousands;
use saltern_formats::replay::Replay;

use super::{
    address::{Page, public_key},
    game_rows,
    layout::tile,
    pages::{Pages, entrant_link, is_too_close},
};
use crate::{Audience, Game, Purpose, Result, Role};

const LEADERS: usize = 7;
/// How many of the leader's latest games the game to watch is chosen from.
const CANDIDATES: u32 = 20;
/// The picture of a map shows this many levels of halite.
const SHADES: usize = 10;

const INTRODUCTION: &str = "A contest in Halite III. You write a program that steers a fleet of ships. \
    They mine halite from the sea and bring it home, and the fleet that ends with the most wins.";

pub(super) fn page(pages: &Pages<'_>) -> Result<String> {
    let (layout, settings) = (pages.layout, pages.league.settings());
    let description = Some(settings.description.trim()).filter(|text| !text.is_empty());
    let entrants = pages.standings.entrants.iter().filter(|row| row.role == Role::Entrant);
    let body = html! {
        section.hero #introduction data-live {
            h1 { (settings.title) }
            p { (description.unwrap_or(INTRODUCTION)) }
        }
        dl.tiles #figures data-live {
            (layout.deadline_tile(pages.league.calendar().deadline))
            (tile("Entrants", entrants.count(), "These have a bot that plays."))
            (tile("Ranked games", thousands(pages.standings.games as f32), formats(pages)))
        }
        div.halves {
            section #leaders data-live { (leaders(pages)) }
            section #featured data-live { @if let Some(game) = featured_game(pages)? { (featured(pages, &game)?) } }
        }
        h2 { "How to enter" }
        (how_to_enter(pages))
    };
    Ok(layout.page(&Page::Front, &settings.title, &body))
}

fn formats(pages: &Pages<'_>) -> String {
    let games = &pages.league.settings().games;
    let either = |numbers: &[usize]| {
        let mut words: Vec<_> = numbers.iter().map(usize::to_string).collect();
        let last = words.pop().unwrap_or_default();
        if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
    };
    format!("{} players, on maps {} cells wide.", either(&games.players), either(&games.sizes))
}

fn leaders(pages: &Pages<'_>) -> Markup {
    let final_table = pages.standings.final_table.as_ref();
    let rows: Vec<_> = match final_table {
        Some(table) => (table.entrants.iter().take(LEADERS))
            .map(|row| (row.rank, &row.alias, format!("{} points", row.points)))
            .collect(),
        None => (pages.ranked().take(LEADERS))
            .map(|row| (row.rank.unwrap_or_default(), &row.alias, row.rating_text()))
            .collect(),
    };
    let mut ranked = pages.ranked();
    let is_close = ranked.next().zip(ranked.next()).is_some_and(|(a, b)| is_too_close(a, b));
    html! {
        h2 {
            @if final_table.is_some() { "The final" } @else { "Leaders" }
            a href=(Page::Standings.address()) { "All standings" }
        }
        ol.card.leaders {
            @for (rank, alias, figure) in &rows {
                li data-entrant=(public_key(alias)) {
                    span.rank.first[*rank == 1] { (rank) } (entrant_link(alias)) span.score { (figure) }
                }
            }
            @if rows.is_empty() { li.quiet { "No one has a rank yet. Be the first." } }
        }
        @if is_close && final_table.is_none() { p.key { "First place is too close to call." } }
    }
}

/// The closest of the leader's latest ranked games in which no bot failed.
pub(super) fn featured_game(pages: &Pages<'_>) -> Result<Option<Game>> {
    let leader = pages.ranked().next().map(|row| row.entrant);
    let mut games = pages.league.games().list(Audience::Public, leader, None, CANDIDATES)?;
    games.retain(|game| {
        let is_whole = game.seats.iter().all(|seat| seat.fault.is_none());
        game.has_replay && is_whole && game.purpose == Purpose::Ranked
    });
    Ok(games.into_iter().max_by(|a, b| closeness(a).total_cmp(&closeness(b))))
}

/// The second highest score as a share of the highest.
fn closeness(game: &Game) -> f64 {
    let mut scores: Vec<_> = game.seats.iter().map(|seat| seat.score).collect();
    scores.sort_unstable();
    match scores[..] {
        [.., second, first] => second as f64 / first.max(1) as f64,
        _ => 0.0,
    }
}

fn featured(pages: &Pages<'_>, game: &Game) -> Result<Markup> {
    let draw = || {
        let stored = pages.league.games().replay(Audience::Public, game.id)?;
        Ok(stored.map(|(_, replay)| map_picture(&replay)).unwrap_or_default())
    };
    let picture = pages.memory.map_or_else(draw, |memory| memory.map_picture(game.id, draw))?;
    Ok(html! {
        h2 { "A game worth watching" a href=(Page::Games.address()) { "All games" } }
        div.card.featured {
            a.map href=(Page::Game(game.id).address()) aria-label={ "Watch game " (game.id) } { (picture) }
            div {
                p { "The leader's closest recent game" small { (game_rows::facts(pages, game)) } }
                (game_rows::seats(pages, game, None))
            }
        }
    })
}

/// The map at the start of the game, as one path for each shade, with the shipyards.
fn map_picture(replay: &Replay) -> Markup {
    let (map, mut paths) = (&replay.production_map, vec![String::new(); SHADES]);
    let richest = map.values().iter().copied().max().unwrap_or_default().max(1);
    for (y, row) in map.rows().enumerate() {
        for (x, &halite) in row.iter().enumerate() {
            let shade = (halite as f64 / richest as f64 * SHADES as f64) as usize;
            let _ = write!(paths[shade.min(SHADES - 1)], "M{x} {y}.5h1");
        }
    }
    html! {
        svg viewBox={ "0 0 " (map.torus().width()) " " (map.torus().height()) } aria-hidden="true" {
            @for (shade, path) in paths.iter().enumerate().skip(1) {
                path d=(path) opacity=(format!("{:.2}", shade as f64 / (SHADES - 1) as f64)) {}
            }
            @for player in &replay.players {
                @let yard = player.factory_location;
                circle cx={ (yard.x) ".5" } cy={ (yard.y) ".5" } r="2%" {}
            }
        }
    }
}

fn how_to_enter(pages: &Pages<'_>) -> Markup {
    let limits = &pages.league.settings().limits;
    html! {
        ol.steps {
            li.card {
                h3 { "Write a bot" }
                @if pages.layout.has_studio() {
                    "Open the " a href="studio/" { "studio" } " and start in your browser, or run "
                } @else { "Run " }
                code { "saltern new my-bot" } " for a bot that already plays. The official starter kits "
                "work too. A bot has " (thousands(limits.turn_ms as f32)) " ms for each turn, and "
                (thousands(limits.memory_mib as f32)) " MiB of memory."
            }
            li.card {
                h3 { "Hand it in" }
                @if pages.memory.is_some_and(|memory| memory.takes_uploads) {
                    "The teacher gives you a private link to your own page. Upload a zip of your bot's "
                    "folder there. The league builds it, and tells you if anything is wrong."
                } @else {
                    "Give a zip of your bot's folder to the teacher, who enters it in the league."
                }
            }
            li.card {
                h3 { "Make it better" }
                "Your bot plays against the others and gets a rating. Your page has its games, its logs "
                "and a review of what to mend. Your latest version that works is the one that plays."
            }
        }
    }
}
