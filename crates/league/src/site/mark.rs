//! A student's mark, rule by rule.

use std::collections::HashMap;

use maud::{Markup, html};

use super::{layout::Layout, refusal::sentence};
use crate::{GameId, Mark, MarkPart};

/// The mark under a heading. Each game that it lists is followed by its entry in `links`.
pub(super) fn card(layout: Layout<'_>, mark: &Mark, links: &HashMap<GameId, Markup>) -> Markup {
    let out_of: f64 = mark.parts.iter().map(|part| part.out_of).sum();
    html! {
        h2 {
            @if mark.provisional { "Mark so far" } @else { "Mark" }
            span.score {
                @match mark.total() {
                    Some(total) => { (total) " of " ((out_of * 100.0).round() / 100.0) }
                    None => "not known yet",
                }
            }
        }
        ul.card.rows {
            @for part in &mark.parts { (rule(part, links)) }
            @for note in &mark.notes { li.warning { (sentence(note)) } }
        }
        p.key {
            @if let Some((version, time)) = mark.version.as_ref().zip(mark.handed_in) {
                "Version " (version.number) " is marked, as handed in on " (layout.time(time)) ". "
            }
            @if mark.provisional { "The mark can still change. " }
            "Only the student and the teacher see it."
        }
    }
}

fn rule(part: &MarkPart, links: &HashMap<GameId, Markup>) -> Markup {
    html! {
        li {
            h3 {
                (part.name)
                span.score { @match part.points { Ok(points) => (points), Err(_) => "?" } " of " (part.out_of) }
            }
            @if let Ok(points) = part.points {
                meter max=(part.out_of) value=(points) aria-label="The share of its points" {}
            }
            p { (sentence(&part.detail)) }
            ul.marked {
                @for game in &part.games {
                    li {
                        span { "Game " (game.id) ": " (game.text) "." }
                        @if let Some(links) = links.get(&game.id) { div.actions { (links) } }
                    }
                }
            }
        }
    }
}
