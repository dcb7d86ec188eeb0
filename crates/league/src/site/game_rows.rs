//! Games as the rows of a list.

use maud::{Markup, html};
use saltern_analysis::review::thousands;

use super::{address::Page, pages::Pages};
use crate::{EntrantId, Game};

/// The list of `games`, with the seats of `own` in bold and `links` at the end of each row.
pub(super) fn list(
    pages: &Pages<'_>,
    games: &[Game],
    own: Option<EntrantId>,
    links: impl Fn(&Game) -> Markup,
) -> Markup {
    html! {
        ul.card.games {
            @for game in games {
                li {
                    div { "Game " (game.id) small { (facts(pages, game)) } }
                    (seats(pages, game, own))
                    div.actions { (links(game)) }
                }
            }
            @if games.is_empty() { li.quiet { "There are no games yet." } }
        }
    }
}

/// The link of a public game's row.
pub(super) fn watch(game: &Game) -> Markup {
    html! { @if game.has_replay { (watch_link(game, "")) } }
}

pub(super) fn watch_link(game: &Game, query: &str) -> Markup {
    let address = Page::Game(game.id).address();
    html! { a.button href={ (address) (query) } aria-label={ "Watch game " (game.id) } { "Watch" } }
}

pub(super) fn facts(pages: &Pages<'_>, game: &Game) -> Markup {
    html! { (game.size) " × " (game.size) " · " (game.purpose.label()) " · " (pages.layout.time(game.at)) }
}

/// The players with their results, the winner first.
pub(super) fn seats(pages: &Pages<'_>, game: &Game, own: Option<EntrantId>) -> Markup {
    let mut seats: Vec<_> = game.seats.iter().collect();
    seats.sort_by_key(|seat| seat.rank);
    html! {
        ol.seats {
            @for seat in seats {
                @let is_first = seat.rank == 1 && seat.fault.is_none() && game.seats.len() > 1;
                li {
                    span.rank.first[is_first] { (seat.rank) }
                    @if Some(seat.entrant) == own { strong { bdi { (pages.alias(seat.entrant)) } } }
                    @else { (pages.link(seat.entrant)) }
                    @match &seat.fault {
                        Some(fault) => span.bad { (fault) },
                        None => span.score { (thousands(seat.score as f32)) },
                    }
                }
            }
        }
    }
}
