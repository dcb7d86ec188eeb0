//! The review of a student's latest games.

use maud::html;
use saltern_analysis::review::{GameReview, GameSource, ReviewTotals, thousands};
use saltern_game::PlayerId;
use saltern_report::ExampleLink;

use super::{
    address::Page,
    game_page::GameView,
    layout::count,
    memory::{Memory, StudentReview},
};
use crate::{Audience, Entrant, Error, Game, League, Result, Version};

pub(super) const REVIEWED_GAMES: usize = 5;
/// How far back they are looked for.
const SEARCHED_GAMES: u32 = 50;
const SHOWN_FINDINGS: usize = 3;

/// The games that a review would cover now, each with the student's seat.
///
/// A game of an earlier version would show faults that may be mended, and a solo game has no rival
/// to win against, so both are left out.
pub(super) fn reviewable(league: &League, version: &Version) -> Result<Vec<(Game, usize)>> {
    let student = version.entrant;
    let games =
        league.games().list(Audience::Student(student), Some(student), None, SEARCHED_GAMES)?;
    let with_seat = |game: Game| {
        let seat = game.seats.iter().position(|seat| seat.version == version.id)?;
        (game.has_replay && game.seats.len() > 1).then_some((game, seat))
    };
    Ok(games.into_iter().filter_map(with_seat).take(REVIEWED_GAMES).collect())
}

pub(super) fn review_latest_games(
    league: &League,
    memory: &Memory,
    student: &Entrant,
) -> Result<StudentReview> {
    let version = student.playing.as_ref().ok_or(Error::input("you have no version that plays"))?;
    let (mut totals, mut games) = (ReviewTotals::default(), Vec::new());
    for (game, seat) in reviewable(league, version)? {
        let Some(view) = GameView::open(league, game.id, Some(seat))? else { continue };
        let mut source = GameSource::new(format!("Game {}", game.id), games.len());
        source.errors = view.errors;
        let review = GameReview::new(&view.replay, PlayerId(seat as u8), &source);
        totals.add(&review.map_err(|cause| Error::Run(format!("game {}: {cause}", game.id)))?);
        games.push((game, seat));
    }
    let review = totals.review();
    let findings = &review.findings[..review.findings.len().min(SHOWN_FINDINGS)];
    let list = saltern_report::findings(findings, games.len(), |example| {
        let (game, seat) = &games[example.game];
        let address = Page::Game(game.id).address() + &memory.game_query(game.id, *seat);
        ExampleLink::to_game(example, &format!("Game {}", game.id), &address, *seat)
    });
    let html = html! {
        @if games.is_empty() { p { "Version " (version.number) " has no games to review yet." } } @else {
            p {
                "In its latest " (count(games.len() as u64, "game")) " against other bots, version "
                (version.number) " won " (review.wins) ", with " (thousands(review.mean_score as f32))
                " halite on average. "
                @if findings.is_empty() { "No fault costs it enough to list." }
                @else { "Each cost is an estimate of what mending that fault alone would add to the lead." }
            }
            (list)
        }
    };
    let top_finding = findings.first().map(|finding| finding.title.to_owned());
    Ok(StudentReview { version: version.id, games: games.len(), top_finding, html })
}
