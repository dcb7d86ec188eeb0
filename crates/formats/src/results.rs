//! The object that `--results-as-json` prints.

use std::{collections::BTreeMap, fmt::Write};

use saltern_game::Halite;
use serde::{Deserialize, Serialize};

/// The official results object. Maps are keyed by seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Results {
    /// The log files that were written.
    pub error_logs: BTreeMap<String, String>,
    /// The game's length in milliseconds.
    pub execution_time: u64,
    /// The last position.
    pub final_snapshot: String,
    /// The generator's name.
    pub map_generator: String,
    /// The map's height.
    pub map_height: usize,
    /// The map's seed.
    pub map_seed: u32,
    /// The halite that the generator put on the map.
    pub map_total_halite: Halite,
    /// The map's width.
    pub map_width: usize,
    /// The replay's path, if one was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// Ranks and scores.
    pub stats: BTreeMap<String, Placing>,
    /// Whether a player was terminated, for those with log output only.
    pub terminated: BTreeMap<String, bool>,
}

/// How one player finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placing {
    /// The place, from 1.
    pub rank: u32,
    /// The final bank.
    pub score: Halite,
}

impl Results {
    /// The official layout. It is pure ASCII, because the match managers decode it as that.
    pub fn to_json(&self) -> String {
        let mut json = Vec::new();
        let layout = serde_json::ser::PrettyFormatter::with_indent(b"    ");
        self.serialize(&mut serde_json::Serializer::with_formatter(&mut json, layout))
            .expect("keys are strings");
        let mut ascii = String::with_capacity(json.len());
        for unit in String::from_utf8_lossy(&json).encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
                _ => write!(ascii, "\\u{unit:04x}").expect("a string takes any text"),
            }
        }
        ascii
    }
}
