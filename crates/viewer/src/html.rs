//! The HTML around a page's data: its style, its scripts and its content security policy.
//!
//! The data goes in as compressed JSON in base64, so that no user's text is ever part of a script.

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{Markup, PreEscaped, html};
use saltern_formats::output::Kind;
use saltern_report::{STYLE, Shell, has_generator, is_page};
use serde::Serialize;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::modules::MODULES;

/// Higher levels take twice as long to save a tenth.
const DEFLATE_LEVEL: u8 = 3;

/// The page of a game or of a list of games.
pub const PAGE: Kind = Kind {
    name: "page of `saltern view`",
    recognises: |head| {
        // Release 7ac0e2e named no generator.
        has_generator(head, PAGE_GENERATOR)
            || is_page(head, "Saltern</title>\n<link rel=\"icon\" href=\"data:image/svg")
    },
};

/// The page of a review.
pub const REPORT: Kind =
    Kind { name: "review report", recognises: |head| has_generator(head, REPORT_GENERATOR) };

pub(crate) const PAGE_GENERATOR: &str = "Saltern viewer";
pub(crate) const REPORT_GENERATOR: &str = "Saltern review";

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

/// The `page` of a game, with the `nav` element of the site that it belongs to in its header.
pub fn with_navigation(page: &str, navigation: &Markup) -> String {
    page.replacen("</h1>", &format!("</h1>{}", navigation.0), 1)
}

/// The page that says why a game or a list cannot be shown, with a link to `back`.
#[cfg(feature = "native")]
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
    let head = html! {
        meta http-equiv="Content-Security-Policy" content=(policy);
        style nonce=(nonce) {
            (PreEscaped(STYLE))
            (PreEscaped(include_str!("../web/game.css")))
            (PreEscaped(include_str!("../web/list.css")))
        }
    };
    // The list of games makes the page light again, if the reader prefers that.
    Shell { generator, title: "Saltern", head, is_dark: true }.around(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guard_knows_our_pages_and_no_others() {
        let released = include_str!("../../../testdata/released/7ac0e2e/viewer-page-start.html");
        assert!((PAGE.recognises)(released.as_bytes()));
        let released = include_bytes!("../../../testdata/released/17d0f46/pages/view-start.html");
        assert!((PAGE.recognises)(released));
        let released = include_bytes!("../../../testdata/released/17d0f46/pages/review-start.html");
        assert!((REPORT.recognises)(released));
        assert!((PAGE.recognises)(application(PAGE_GENERATOR, &html! {}).as_bytes()));
        let report = application(REPORT_GENERATOR, &html! {});
        assert!((REPORT.recognises)(report.as_bytes()) && !(PAGE.recognises)(report.as_bytes()));
        assert!(!(PAGE.recognises)(b"<!doctype html>\n<title>Saltern</title>\n<p>My notes"));
    }
}
