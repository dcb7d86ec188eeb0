//! Self-contained HTML pages: one game, or a list of games.
//!
//! Everything that comes from users goes in as compressed JSON in base64, so no text of theirs is
//! ever part of the markup.

mod accounts;
mod chronicle;
mod library;
#[cfg(test)]
mod tests;
mod voyages;

use std::fmt::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use saltern_formats::replay::Replay;
use serde::Serialize;

use crate::Flog;
use chronicle::Chronicle;
pub use library::{Library, Listing};

/// Higher levels take twice as long to save a tenth.
const DEFLATE_LEVEL: u8 = 3;

/// Lists the modules in `web/`, each after those that it imports.
macro_rules! modules {
    ($($name:literal)*) => { concat!($(include_str!(concat!("../../web/", $name, ".js")),)*) };
}

const MODULES: &str = modules!(
    "dom" "numbers" "players" "game" "view" "camera" "ground" "pieces" "ships" "thoughts" "board"
    "gestures" "events" "charts" "inspector" "transport" "scoreboard" "waterfall" "controls" "share"
    "keys" "library" "main"
);

/// A game, packed for a page.
#[derive(Clone, Debug)]
pub struct Exhibit {
    game: String,
    thoughts: Option<String>,
}

impl Exhibit {
    /// Packs any readable replay; one that does not re-simulate gets a note for its ledger.
    /// `source` names it on the page, and in the command that plays on from one of its turns.
    pub fn new(replay: &Replay, source: &str, flogs: &[Flog]) -> Self {
        let torus = replay.production_map.torus();
        let flogs: Vec<_> = flogs.iter().map(|flog| flog.for_page(torus)).collect();
        Self {
            game: pack(&Chronicle::new(replay, source)),
            thoughts: (!flogs.is_empty()).then(|| pack(&flogs)),
        }
    }

    /// The page that shows it.
    pub fn to_html(&self) -> String {
        let mut parcels = String::new();
        self.write(&mut parcels, "");
        html(&parcels)
    }

    /// The bytes that it adds to a page.
    pub fn size(&self) -> usize {
        self.game.len() + self.thoughts.as_ref().map_or(0, String::len)
    }

    /// Thoughts are a parcel of their own, so that the first picture need not wait for them.
    fn write(&self, parcels: &mut String, suffix: &str) {
        write_parcel(parcels, &format!("game{suffix}"), &self.game);
        if let Some(thoughts) = &self.thoughts {
            write_parcel(parcels, &format!("thoughts{suffix}"), thoughts);
        }
    }
}

fn pack(data: &impl Serialize) -> String {
    let json = serde_json::to_vec(data).expect("page data has only numbers and strings as keys");
    BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, DEFLATE_LEVEL))
}

fn write_parcel(parcels: &mut String, name: &str, packed: &str) {
    let _ = writeln!(parcels, r#"<script type="text/plain" id="parcel-{name}">{packed}</script>"#);
}

fn html(parcels: &str) -> String {
    let style = format!("<style>\n{}</style>", include_str!("../../web/style.css"));
    let script = format!("{parcels}<script type=\"module\">\n{}</script>", joined_modules());
    include_str!("../../web/page.html")
        .replace("<!-- style -->", &style)
        .replace("<!-- script -->", &script)
}

/// The modules as one. They share a scope, so no two may use the same top-level name.
fn joined_modules() -> String {
    let (mut script, mut importing) = (String::new(), false);
    for line in MODULES.lines() {
        if importing || line.starts_with("import ") {
            importing = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script
}
