//! A page that needs no other file, and runs no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The CSS for pages, tables and plots.
pub const STYLE: &str = include_str!("page.css");

/// A whole page, which opens with its `conclusion`.
pub fn page(title: &str, conclusion: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (title) }
            style { (PreEscaped(STYLE)) }
            main {
                h1 { (title) }
                p.conclusion { (conclusion) }
                (body)
            }
        }
    };
    page.into_string()
}

/// Whether a file that begins with `head` is a [`page`] whose title begins with `title`.
pub fn is_page(head: &[u8], title: &str) -> bool {
    let start = String::from_utf8_lossy(&head[..head.len().min(256)]).to_lowercase();
    start.starts_with("<!doctype html>")
        && start.contains(&format!("<title>{title}").to_lowercase())
}
