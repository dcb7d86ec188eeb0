//! What all pages of the site share: the shell, the navigation, and small parts.
//!
//! The script fetches a served page again every few seconds, and replaces the parts that are
//! `data-live` and have changed. It does so more often while anything is `data-busy`.

use maud::{Markup, Render, html};
use saltern_analysis::review::thousands;
use saltern_report::{STYLE, Shell};

use super::{address::Page, studio};
use crate::{League, Status, Time};

/// Marks the files of the site, so that an export can replace its own and no others.
pub(super) const GENERATOR: &str = "Saltern league";
pub(super) const SCRIPT: &str = include_str!("site.js");

pub(super) fn style() -> String {
    format!("/* {GENERATOR} */\n{STYLE}{}", include_str!("style.css"))
}

#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub league: &'a League,
    /// Exported pages are not served. They have no script, no private page and no studio.
    pub is_served: bool,
}

impl<'a> Layout<'a> {
    pub fn served(league: &'a League) -> Self {
        Self { league, is_served: true }
    }

    pub fn has_studio(self) -> bool {
        self.is_served && matches!(studio::folder(self.league), Some(Ok(_)))
    }

    /// A whole page. The navigation marks `section` as the current one.
    pub fn page(self, section: &Page, title: &str, body: &Markup) -> String {
        let league = &self.league.settings().title;
        let head = html! {
            link rel="stylesheet" href="style.css";
            @if self.is_served { script type="module" src="site.js" {} }
        };
        let title = if title == league { title.to_owned() } else { format!("{title} · {league}") };
        Shell { generator: GENERATOR, title: &title, head, is_dark: false }.around(&html! {
            header.page {
                a.brand href=(Page::Front.address()) { (league) }
                (self.navigation(section))
            }
            p #status role="alert" hidden {}
            main.page {
                (body)
                @if !self.is_served {
                    p.key { "This is a copy of the league's site on " (self.time(Time::now())) "." }
                }
            }
        })
    }

    pub fn not_found(self, words: &str) -> String {
        self.page(
            &Page::Entrant(String::new()),
            "Not found",
            &html! { h1 { "Not found" } p { (words) } },
        )
    }

    pub fn navigation(self, section: &Page) -> Markup {
        let link = |page: Page, text: &str| {
            html! { a href=(page.address()) aria-current=[(page == *section).then_some("page")] { (text) } }
        };
        html! {
            nav aria-label="The league" {
                (link(Page::Front, "Home"))
                (link(Page::Standings, "Standings"))
                (link(Page::Games, "Games"))
                @if self.has_studio() { a href="studio/" { "Studio" } }
                @if self.is_served { (link(Page::Private, "Your page")) }
            }
        }
    }

    pub fn time(self, time: Time) -> Markup {
        html! { time { (self.league.calendar().show(time)) } }
    }

    /// The tile with the time left until `deadline`.
    pub fn deadline_tile(self, deadline: Option<Time>) -> Markup {
        let Some(deadline) = deadline else { return html! {} };
        let (left, when) = (deadline.millis() - Time::now().millis(), self.time(deadline));
        match u64::try_from(left) {
            Err(_) => tile("Deadline", "Passed", html! { "Hand-ins closed on " (when) "." }),
            Ok(left) if self.is_served => {
                tile("Time left", duration(left / 60_000), html! { "Until " (when) "." })
            }
            Ok(_) => tile("Deadline", when, ""),
        }
    }
}

/// A figure with its label above and a remark below, for a `dl.tiles`.
pub(super) fn tile(label: &str, figure: impl Render, remark: impl Render) -> Markup {
    html! { div.card { dt { (label) } dd { strong { (figure) } small { (remark) } } } }
}

/// Whether something is well, needs attention, or has failed.
#[derive(Clone, Copy)]
pub(super) enum Tone {
    Plain,
    Good,
    Warning,
    Bad,
}

pub(super) fn tag(tone: Tone, text: &str) -> Markup {
    let class = ["quiet", "good", "warning", "bad"][tone as usize];
    html! { span.tag.(class) { (text) } }
}

pub(super) fn status_tag(status: Status) -> Markup {
    let tone = match status {
        Status::Playing => Tone::Good,
        _ if status.is_failure() => Tone::Bad,
        _ => Tone::Plain,
    };
    tag(tone, status.label())
}

/// As in "1 game" and "1,200 games".
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number as f32), if number == 1 { "" } else { "s" })
}

/// The two largest units, rounded down, so that it never promises more time than there is.
fn duration(minutes: u64) -> String {
    let (days, hours, minutes) = (minutes / 1440, minutes / 60 % 24, minutes % 60);
    match (days, hours, minutes) {
        (0, 0, 0) => "Under a minute".to_owned(),
        (0, 0, _) => count(minutes, "minute"),
        (0, ..) => format!("{hours} h {minutes} min"),
        _ => format!("{} {hours} h", count(days, "day")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_is_rounded_down() {
        let shown = [0, 1, 59, 60, 1439, 1440, 4319].map(duration);
        let expected = [
            "Under a minute",
            "1 minute",
            "59 minutes",
            "1 h 0 min",
            "23 h 59 min",
            "1 day 0 h",
            "2 days 23 h",
        ];
        assert_eq!(shown, expected);
    }
}
