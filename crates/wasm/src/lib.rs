//! Bindings for the browser. The page that calls them is in `studio/`.
//!
//! A [`LiveGame`] runs beside the user's bot, in a worker that may be ended at any moment. It hands
//! out each turn's commands, from which another worker makes the [`FinishedGame`].
//! Errors are sentences for the user, and structured values are JSON.

mod comparison;
mod finished;
mod live;
mod setup;

use saltern_bots::BuiltIn;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

pub use comparison::summarise;
pub use finished::FinishedGame;
pub use live::LiveGame;

/// The name and summary of each built-in bot, as JSON.
#[wasm_bindgen(js_name = builtInBots)]
pub fn built_in_bots() -> String {
    let entry = |bot: BuiltIn| json!({ "name": bot.name(), "summary": bot.summary() });
    to_json(&BuiltIn::all().map(entry).collect::<Vec<_>>())
}

/// The hash of a built-in bot's play, which is the same on every platform.
#[wasm_bindgen]
pub fn signature(name: &str) -> Result<String, String> {
    Ok(setup::built_in(name)?.signature())
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}
