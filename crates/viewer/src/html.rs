//! The HTML around a page's data: its style, its scripts and its content security policy.
//!
//! The data goes in as compressed JSON in base64, so that no user's text is ever part of a script.

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use saltern_formats::output::Kind;
use serde::Serialize;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

/// Higher levels take twice as long to save a tenth.
const DEFLATE_LEVEL: u8 = 3;

const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Cpath d='M8 1l6 3.5v7L8 15l-6-3.5v-7z' fill='%234db8ff'/%3E%3C/svg%3E";

/// The page of a game or of a list of games.
pub const PAGE: Kind = Kind {
    name: "page of `saltern view`",
    recognises: |head| {
        // Release 7ac0e2e named no generator.
        has_generator(head, PAGE_GENERATOR)
            || start_has(head, "<title>Saltern</title>\n<link rel=\"icon\" href=\"data:image/svg")
    },
};

/// The page of a review.
pub const REPORT: Kind =
    Kind { name: "review report", recognises: |head| has_generator(head, REPORT_GENERATOR) };

pub(crate) const PAGE_GENERATOR: &str = "Saltern viewer";
pub(crate) const REPORT_GENERATOR: &str = "Saltern review";

fn has_generator(head: &[u8], generator: &str) -> bool {
    start_has(head, &format!(r#"<meta name="generator" content="{generator}">"#))
}

fn start_has(head: &[u8], text: &str) -> bool {
    let start = String::from_utf8_lossy(&head[..head.len().min(512)]);
    start.to_ascii_lowercase().starts_with("<!doctype html>") && start.contains(text)
}

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../web/", $name, ".js")))),*] };
}

/// The name and source of each module in `web/`.
const MODULES: &[(&str, &str)] = modules!(
    "board" "camera" "cells" "champion" "chances" "charts" "controls" "data" "dom" "drawing" "events"
    "game" "gestures" "inspector" "keys" "list" "main" "numbers" "players" "review" "scoreboard"
    "search" "share" "ships" "thoughts" "timeline" "verdict" "view" "waterfall"
);

/// Data that `unpack` in `web/data.js` finds under `name`.
pub(crate) fn data_block(name: &str, data: &impl Serialize) -> Markup {
    html! { script type="text/plain" id={ "data-" (name) } { (PreEscaped(pack(data))) } }
}

/// A script that hands `data` to the page that loads it.
pub(crate) fn data_script(data: &impl Serialize) -> String {
    format!(r#"dispatchEvent(new CustomEvent("data", {{ detail: "{}" }}));"#, pack(data))
}

fn pack(data: &impl Serialize) -> String {
    let json = serde_json::to_vec(data).expect("page data has only numbers and strings as keys");
    BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, DEFLATE_LEVEL))
}

/// The page that shows `content`, which is mostly data blocks.
pub(crate) fn application(generator: &str, content: &Markup) -> String {
    let nonce = nonce_of(content);
    let body = html! {
        (PreEscaped(include_str!("../web/body.html")))
        (content)
        script type="importmap" nonce=(nonce) { (PreEscaped(import_map())) }
        script type="module" nonce=(nonce) { (PreEscaped(r##"import "#main";"##)) }
    };
    document(generator, &nonce, &body)
}

/// The page that says why a game or a list cannot be shown, with a link to `back`.
pub(crate) fn problem_page(reason: &str, back: &str) -> String {
    let body = html! {
        header { h1 { "Saltern" } a #back href=(back) { "All games" } }
        p #problem .card role="alert" { "This cannot be opened: " (reason) }
    };
    document(PAGE_GENERATOR, &nonce_of(&body), &body)
}

/// A hash cannot be foreseen by whoever wrote part of the content, and keeps pages reproducible.
fn nonce_of(content: &Markup) -> String {
    BASE64_STANDARD.encode(&Sha256::digest(&content.0)[..18])
}

/// Gives each module a `data:` address, so that the browser links them without a second file.
fn import_map() -> String {
    let entry = |(name, source): &(&str, &str)| {
        let encoded = BASE64_STANDARD.encode(format!("{source}//# sourceURL={name}.js"));
        (format!("#{name}"), format!("data:text/javascript;base64,{encoded}").into())
    };
    json!({ "imports": MODULES.iter().map(entry).collect::<Map<_, _>>() }).to_string()
}

fn document(generator: &str, nonce: &str, body: &Markup) -> String {
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; \
         base-uri 'none'"
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content=(generator);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { "Saltern" }
                link rel="icon" href=(ICON);
                style nonce=(nonce) { (PreEscaped(include_str!("../web/style.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guard_knows_our_pages_and_no_others() {
        let released = include_str!("../../../testdata/released/7ac0e2e/viewer-page-start.html");
        assert!((PAGE.recognises)(released.as_bytes()));
        assert!((PAGE.recognises)(application(PAGE_GENERATOR, &html! {}).as_bytes()));
        let report = application(REPORT_GENERATOR, &html! {});
        assert!((REPORT.recognises)(report.as_bytes()) && !(PAGE.recognises)(report.as_bytes()));
        assert!(!(PAGE.recognises)(b"<!doctype html>\n<title>Saltern</title>\n<p>My notes"));
    }
}
