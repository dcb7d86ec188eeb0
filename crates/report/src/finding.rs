//! The findings of a review as HTML.

use maud::{Markup, html};
use saltern_analysis::review::{Example, Finding, thousands};

/// Where an example of a finding leads.
#[derive(Clone, Debug)]
pub struct ExampleLink {
    /// Names the place, such as "Game 3, turn 120".
    pub label: String,
    /// The address that shows it.
    pub href: String,
}

impl ExampleLink {
    /// The link to the example's turn, ship and cell on the page at `address`, which shows the
    /// review of `seat` in the game called `game`.
    pub fn to_game(example: &Example, game: &str, address: &str, seat: usize) -> Self {
        let Example { turn, x, y, ship, text, .. } = example;
        let note: String = form_urlencoded::byte_serialize(text.as_bytes()).collect();
        let ship = ship.map(|id| format!("&ship={id}")).unwrap_or_default();
        Self {
            label: format!("{game}, turn {turn}"),
            href: format!("{address}#turn={turn}&review={seat}{ship}&cell={x},{y}&note={note}"),
        }
    }
}

/// The numbered list of `findings` from a review of `games` games, each with its cost, its advice
/// and an `a.example` for each of its examples.
pub fn findings(
    findings: &[Finding],
    games: usize,
    link: impl Fn(&Example) -> ExampleLink,
) -> Markup {
    let highest_cost = findings.iter().map(|finding| finding.cost).max().unwrap_or_default();
    html! {
        ol.findings {
            @for (index, finding) in findings.iter().enumerate() {
                li.finding data-kind=(finding.kind.key()) {
                    h3 {
                        span.pin { (index + 1) }
                        (finding.title)
                        span.cost title="An estimate of what mending it would add to the lead" { "about " (thousands(finding.cost as f32)) @if games > 1 { " a game" } }
                    }
                    meter max=(highest_cost) value=(finding.cost) aria-label="Its cost beside the highest" {}
                    p {
                        (finding.summary)
                        @if games > 1 { " It cost halite in " (finding.games) " of " (games) " games." }
                    }
                    p.advice { (finding.advice) }
                    @for example in &finding.examples {
                        @let ExampleLink { label, href } = link(example);
                        a.example href=(href) { span.quiet { (label) } (example.text) }
                    }
                }
            }
        }
    }
}
