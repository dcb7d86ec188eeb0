//! The HTML around every page, and how a file is known to be one of ours.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The CSS that all pages share: the colours and controls, and then tables, plots and findings.
pub const STYLE: &str = concat!(include_str!("theme.css"), include_str!("page.css"));

const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Cpath d='M8 1l6 3.5v7L8 15l-6-3.5v-7z' fill='%234db8ff'/%3E%3C/svg%3E";

/// How far into a file its generator and title are looked for.
const START_BYTES: usize = 512;

/// What surrounds the body of a page.
#[derive(Clone, Debug)]
pub struct Shell<'a> {
    /// The kind of page, by which [`has_generator`] knows the file again.
    pub generator: &'a str,
    /// The text of the browser's tab.
    pub title: &'a str,
    /// Further elements of the head. They must bring in [`STYLE`].
    pub head: Markup,
    /// Whether the page is dark whatever the reader prefers, as a game's board needs.
    pub is_dark: bool,
}

impl Shell<'_> {
    /// The whole page.
    pub fn around(&self, body: &Markup) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" class=[self.is_dark.then_some("dark")] {
                head {
                    meta charset="utf-8";
                    meta name="generator" content=(self.generator);
                    title { (self.title) }
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href=(ICON);
                    (self.head)
                }
                body { (body) }
            }
        };
        page.into_string()
    }
}

/// A report that opens with its `conclusion`. It needs no other file, and runs no script.
pub fn page(title: &str, conclusion: &str, body: &Markup) -> String {
    let head = html! { style { (PreEscaped(STYLE)) } };
    Shell { generator: "Saltern report", title, head, is_dark: false }.around(&html! {
        header.page { strong { "Saltern" } }
        main.page {
            h1 { (title) }
            p.conclusion { (conclusion) }
            (body)
        }
    })
}

/// Whether a file that begins with `head` is a [`page`] whose title begins with `title`.
pub fn is_page(head: &[u8], title: &str) -> bool {
    start_contains(head, &format!("<title>{title}"))
}

/// Whether a file that begins with `head` came from a [`Shell`] with this `generator`.
pub fn has_generator(head: &[u8], generator: &str) -> bool {
    start_contains(head, &format!(r#"<meta name="generator" content="{generator}">"#))
}

fn start_contains(head: &[u8], text: &str) -> bool {
    let start = String::from_utf8_lossy(&head[..head.len().min(START_BYTES)]).to_lowercase();
    start.starts_with("<!doctype html>") && start.contains(&text.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_known_by_its_title_in_this_release_and_the_last() {
        let released = include_bytes!("../../../testdata/released/17d0f46/pages/arena-start.html");
        let today = page("Saltern arena: run 1", "", &html! {});
        for report in [released, today.as_bytes()] {
            assert!(is_page(report, "Saltern arena"));
            assert!(!is_page(report, "Saltern tuning"));
        }
        assert!(!is_page(b"My notes on <title>Saltern arena", "Saltern arena"));
    }
}
