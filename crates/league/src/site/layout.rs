//! What all pages share.

use maud::{DOCTYPE, Markup, html};

use crate::Status;

/// Marks the files of the site, so that an export can replace its own and no others.
pub(super) const GENERATOR: &str = "Saltern league";

pub(super) fn style() -> String {
    format!("/* {GENERATOR} */\n{}{}", saltern_report::STYLE, include_str!("style.css"))
}

pub(super) fn page(league: &str, title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="generator" content=(GENERATOR);
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (title) " · " (league) }
            link rel="icon" href="data:,";
            link rel="stylesheet" href="style.css";
            nav {
                strong { (league) }
                a href="index.html" { "Standings" }
                a href="games.html" { "Games" }
            }
            main { (body) }
        }
    };
    page.into_string()
}

pub(super) fn badge(status: Status) -> Markup {
    html! { span.badge.good[status == Status::Playing].bad[status.is_failure()] { (status.label()) } }
}
