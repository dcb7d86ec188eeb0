//! The HTML around a page's data: its style, its scripts and its content security policy.
//!
//! The data goes in as compressed JSON in base64, so that no user's text is ever part of a script.

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

/// Higher levels take twice as long to save a tenth.
const DEFLATE_LEVEL: u8 = 3;

const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Cpath d='M8 1l6 3.5v7L8 15l-6-3.5v-7z' fill='%234db8ff'/%3E%3C/svg%3E";

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../web/", $name, ".js")))),*] };
}

/// The name and source of each module in `web/`.
const MODULES: &[(&str, &str)] = modules!(
    "board" "camera" "cells" "charts" "controls" "dom" "drawing" "events" "game" "gestures"
    "inspector" "keys" "list" "main" "numbers" "players" "scoreboard" "share" "ships" "thoughts"
    "timeline" "view" "waterfall"
);

/// Data that `unpack` in `web/main.js` finds under `name`.
pub(crate) fn data_block(name: &str, data: &impl Serialize) -> Markup {
    let json = serde_json::to_vec(data).expect("page data has only numbers and strings as keys");
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&json, DEFLATE_LEVEL);
    html! {
        script type="text/plain" id={ "data-" (name) } { (PreEscaped(BASE64_STANDARD.encode(packed))) }
    }
}

/// The page that shows `content`, which is data blocks.
pub(crate) fn application(content: &Markup) -> String {
    // A hash of the content cannot be guessed by whoever wrote part of it, and keeps pages reproducible.
    let nonce = BASE64_STANDARD.encode(&Sha256::digest(&content.0)[..18]);
    let body = html! {
        (PreEscaped(include_str!("../web/body.html")))
        (content)
        script type="importmap" nonce=(nonce) { (PreEscaped(import_map())) }
        script type="module" nonce=(nonce) { (PreEscaped(r##"import "#main";"##)) }
    };
    document(&nonce, &body)
}

/// Gives each module a `data:` address, so that the browser links them without a second file.
fn import_map() -> String {
    let entry = |(name, source): &(&str, &str)| {
        let encoded = BASE64_STANDARD.encode(format!("{source}//# sourceURL={name}.js"));
        (format!("#{name}"), format!("data:text/javascript;base64,{encoded}").into())
    };
    json!({ "imports": MODULES.iter().map(entry).collect::<Map<_, _>>() }).to_string()
}

fn document(nonce: &str, body: &Markup) -> String {
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; \
         base-uri 'none'"
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content="Saltern viewer";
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
