//! The JavaScript modules of the page.

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../web/", $name, ".js")))),*] };
}

/// The name and source of each module in `web/`.
pub(crate) const MODULES: &[(&str, &str)] = modules!(
    "board" "camera" "cells" "champion" "chances" "charts" "controls" "data" "dom" "drawing" "events"
    "frame" "game" "gestures" "inspector" "keys" "list" "main" "numbers" "players" "review" "scoreboard"
    "search" "share" "ships" "thoughts" "timeline" "verdict" "view" "waterfall"
);
