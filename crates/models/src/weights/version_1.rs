//! How files of version 1 differ.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Weights, WeightsError, checksum};

/// The layers of the PyTorch trainers, in the order in which they were written.
const LAYERS: [&str; 13] = [
    "convolutions",
    "layers",
    "head",
    "mean",
    "scale",
    "stem",
    "down",
    "up",
    "ship",
    "actions",
    "site",
    "board",
    "verdict",
];

/// The checksum followed the file's layout, which is lost when another tool saves it again.
pub(super) fn has_checksum(data: &[u8], parts: &BTreeMap<String, &[u8]>, expected: &str) -> bool {
    let mut names: Vec<_> = parts.keys().collect();
    names.sort_by_cached_key(|name| {
        let layer = LAYERS.iter().position(|&layer| name.split('.').next() == Some(layer));
        let numbers: Vec<u32> = name.split('.').filter_map(|part| part.parse().ok()).collect();
        (layer, numbers, name.ends_with(".bias"))
    });
    checksum([data]) == expected || checksum(names.into_iter().map(|name| parts[name])) == expected
}

/// Self-play stored its two rules only among its settings.
pub(super) fn rules(training: &Value) -> Option<Value> {
    let settings = &training["settings"];
    Some(json!({
        "ships": settings.get("ships")?, "spawn_until": settings.get("spawn_until")?,
        "spawn_halite": 0, "dropoff_ships": 0, "dropoff_halite": 0, "avoid_collisions": false,
    }))
}

/// The move model was JSON, with a row for each feature, one of biases and one of output weights.
pub(super) fn move_model(bytes: &[u8]) -> Result<Weights, WeightsError> {
    #[derive(Deserialize)]
    struct File {
        version: u32,
        encoder: u32,
        made_by: String,
        weights: [[f32; 32]; 30],
    }
    let Ok(File { version: 1, encoder: 1, made_by, weights }) = serde_json::from_slice(bytes)
    else {
        return Err(WeightsError::foreign());
    };
    if !weights.as_flattened().iter().all(|weight| weight.is_finite()) {
        return Err(WeightsError::bad_array("weights"));
    }
    let by_unit = (0..32).flat_map(|unit| weights[..28].iter().map(move |row| row[unit]));
    Ok(Weights::new("moves", "moves-v1", json!({ "command": made_by }))
        .with("layers.0.weight", &[32, 28], by_unit.collect())
        .with("layers.0.bias", &[32], weights[28].into())
        .with("head.weight", &[1, 32], weights[29].into())
        .with("head.bias", &[1], vec![0.0]))
}
