//! What a link shows to its holder. The script replaces the parts that are `data-live` as they
//! change, and asks more often while anything is `data-busy`.

use maud::{Markup, html};
use saltern_analysis::review::{GameReview, GameSource, ReviewTotals};
use saltern_game::PlayerId;

use super::{
    layout::badge,
    public::{LISTED_GAMES, Page, PublicPages},
};
use crate::{
    Audience, Entrant, Error, League, Result, Role, Seat as StoredSeat, StandingsRow, Status,
    Version,
};

const LISTED_VERSIONS: usize = 10;
const REVIEWED_GAMES: usize = 5;

fn points(points: Option<f64>) -> String {
    points.map_or("pending".to_owned(), |points| points.to_string())
}

/// `closed` is why there are no uploads, if there are none.
pub(super) fn entrant_page(
    pages: &PublicPages<'_>,
    entrant: &Entrant,
    closed: Option<String>,
) -> Result<Markup> {
    let (league, settings) = (pages.league, pages.league.settings());
    let versions = league.hand_ins().versions(entrant.id)?;
    let has_request = league.games().has_request(entrant.id)?;
    let mark = league
        .marks()
        .of(entrant.id, Audience::Student(entrant.id))?
        .filter(|_| !settings.marks.is_empty() && !versions.is_empty());
    Ok(html! {
        h1 { (entrant.name) }
        p #summary data-live {
            @if let Some(row) = pages.row(entrant.id) { (PublicPages::summary(row)) }
            " " a href=(Page::Entrant(entrant.id).address()) { "Your public page" }
        }
        p.faint { "Keep this page's address to yourself: whoever has it can hand in as you." }

        h2 { "Hand in" }
        @if let Some(reason) = closed { p { (reason) } } @else {
            p { "A zip of your bot's folder, with MyBot.py, MyBot.cpp, MyBot.java, MyBot.js or Cargo.toml in it." (pages.deadline()) }
            form #upload {
                input type="file" name="file" aria-label="Your bot" required;
                button { "Upload" }
                output {}
            }
        }
        ul.cards #versions data-live {
            @for version in versions.iter().take(LISTED_VERSIONS) { (version_card(league, entrant, version)?) }
        }

        section #marks data-live {
            @if let Some(mark) = mark {
                h2 { "Marks so far: " (points(mark.total())) }
                ul.cards {
                    @for (rule, part) in settings.marks.iter().zip(&mark.parts) {
                        li { strong { (rule.name) ": " (points(part.points.ok())) } " (out of " (rule.points) ")" " " span.faint { (part.detail) } }
                    }
                }
            }
        }

        h2 { "Review" }
        form #review { button { "Review my latest games" } output {} }
        div #findings {}

        h2 { "Your games" }
        @if !settings.house.is_empty() {
            form #request {
                select name="name" aria-label="Opponent" { @for house in &settings.house { option { (house.bot) } } }
                select name="size" aria-label="Size" {
                    @for size in &settings.games.sizes { option value=(size) { (size) " × " (size) } }
                }
                button { "Play unranked" }
                output {}
            }
        }
        section #games data-live {
            @if has_request { p data-busy { "Your requested game is under way." } }
            (pages.games(Some(entrant.id), None, LISTED_GAMES[0], true)?)
        }
    })
}

fn version_card(league: &League, entrant: &Entrant, version: &Version) -> Result<Markup> {
    let log = league.hand_ins().build_log(version.id)?;
    let plays = entrant.playing.as_ref().is_some_and(|it| it.id == version.id);
    Ok(html! {
        li data-busy[version.status == Status::Waiting] {
            strong { "Version " (version.number) } " "
            @match version.status {
                Status::Waiting => span.badge { "being built and checked" },
                Status::Playing if !plays => span.badge { "replaced" },
                status => (badge(status)),
            }
            " " small { (version.language) " " time { (league.calendar().show(version.at)) } }
            @if !version.reason.is_empty() { pre { (version.reason) } }
            @if !log.is_empty() { details { summary { "Build log" } pre { (log) } } }
        }
    })
}

pub(super) fn review(league: &League, entrant: &Entrant) -> Result<Markup> {
    let mut totals = ReviewTotals::default();
    let mut games = league.games().list(Audience::Public, Some(entrant.id), None, 50)?;
    // Games of an earlier version would show faults that may be mended.
    let is_current =
        |it: &StoredSeat| entrant.playing.as_ref().is_some_and(|own| own.id == it.version);
    games.retain(|game| game.has_replay && game.seats.iter().any(is_current));
    games.truncate(REVIEWED_GAMES);
    for (index, game) in games.iter().enumerate() {
        let seat = game.seats.iter().position(is_current).unwrap_or(0);
        let Some((_, replay)) = league.games().replay(Audience::Public, game.id)? else { continue };
        let source = GameSource::new(format!("Game {}", game.id), index);
        let review = GameReview::new(&replay, PlayerId(seat as u8), &source);
        totals.add(&review.map_err(|cause| Error::Run(format!("game {}: {cause}", game.id)))?);
    }
    let review = totals.review();
    Ok(html! {
        @if review.games_reviewed == 0 { p { "Your playing version has no games to review yet." } } @else {
            p {
                "In its latest " (review.games_reviewed) " games your bot won " (review.wins)
                ", with a mean of " (review.mean_score) " halite. "
                @if review.findings.is_empty() { "Nothing stands out." } @else { "What to mend first:" }
            }
            ul.cards {
                @for finding in &review.findings {
                    li {
                        strong { (finding.title) } " " small { "about " (finding.cost) " halite a game" }
                        p { (finding.summary) " " (finding.advice) }
                        @for example in finding.examples.iter().take(2) {
                            @let ship = example.ship.map(|id| format!("&ship={id}")).unwrap_or_default();
                            @let address = format!("{}#turn={}{ship}", Page::Game(games[example.game].id).address(), example.turn);
                            p { a href=(address) { (example.replay) ", turn " (example.turn) } ": " (example.text) }
                        }
                    }
                }
            }
        }
    })
}

pub(super) fn teacher_page(pages: &PublicPages<'_>) -> Result<Markup> {
    let (league, rules) = (pages.league, &pages.league.settings().marks);
    let marks = league.marks().all()?;
    let standings = league.standings()?;
    let entrants = standings.entrants.iter();
    let rows: Vec<_> =
        entrants.filter(|it| it.role == Role::Entrant && it.status != Status::Withdrawn).collect();
    let count = |status| rows.iter().filter(|row| row.status == status).count();
    let failure = |row: &&StandingsRow| {
        Some((row.entrant, row.problem.clone().filter(|it| it.status.is_failure())?))
    };
    let failures: Vec<_> = rows.iter().filter_map(failure).collect();
    let mut by_name: Vec<_> = marks
        .iter()
        .filter_map(|it| Some((*rows.iter().find(|row| row.entrant == it.entrant.id)?, it)))
        .collect();
    by_name.sort_by_key(|(row, _)| row.name.to_lowercase());
    Ok(html! {
        h1 { "The teacher's page" }
        p #summary data-live {
            (rows.len() - count(Status::Invited)) " of " (rows.len()) " have handed in, and "
            (count(Status::Playing)) " play." (pages.deadline())
        }
        section #missing data-live {
            @if count(Status::Invited) > 0 {
                h2 { "Nothing handed in" }
                p { (rows.iter().filter(|it| it.status == Status::Invited).map(|it| &*it.name).collect::<Vec<_>>().join(", ")) }
            }
        }
        section #failures data-live {
            @if !failures.is_empty() { h2 { "What fails" } }
            ul.cards {
                @for (id, problem) in &failures {
                    li {
                        (pages.link(*id)) ", version " (problem.version) " " (badge(problem.status))
                        details { summary { (problem.reason.lines().next().unwrap_or_default()) } pre { (problem.reason) } }
                    }
                }
            }
        }
        h2 { "Marks" }
        form #marks { button { "Download as CSV" } output {} }
        .scroll #table data-live tabindex="0" role="region" aria-label="Marks" {
            table {
                tr {
                    th { "Name" } th { "Mark" } @for rule in rules { th { (rule.name) } }
                    th { "Status" } th { "Marked version" } th { "Handed in" }
                }
                @for (row, mark) in by_name {
                    tr {
                        th scope="row" { (row.name) }
                        td { strong { (points(mark.total())) } }
                        @for part in &mark.parts { td title=(part.detail) { (points(part.points.ok())) } }
                        td { (badge(row.status)) }
                        @let marked = mark.version.as_ref();
                        td { @if let Some(version) = marked { (version.number) } }
                        td { @if let Some(version) = marked { (league.calendar().show(version.at)) } }
                    }
                }
            }
        }
    })
}
