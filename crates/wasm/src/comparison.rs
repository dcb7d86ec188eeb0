//! The user's results, and the arena's statistics over many of them.

use saltern_formats::Recording;
use saltern_game::Halite;
use saltern_stats::{Estimate, Mean, margin};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{from_json, setup::USER, to_json};

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameResult {
    rank: u32,
    score: Halite,
    /// The mean over the other seats.
    rival_score: f64,
    margin: f64,
    pub fault: Option<Fault>,
}

/// Why the user's bot was terminated. Turn 0 is its start.
#[derive(Deserialize, Serialize)]
pub(crate) struct Fault {
    pub turn: u32,
    pub reason: String,
}

impl GameResult {
    pub fn new(recording: &Recording, fault: Option<Fault>) -> Self {
        let mut rivals = recording.game().outcome().players;
        let own = rivals.remove(USER.index());
        let total: Halite = rivals.iter().map(|rival| rival.final_production).sum();
        let rival_score = total as f64 / rivals.len().max(1) as f64;
        let score = own.final_production;
        let margin = margin(fault.is_none().then_some(score as f64), Some(rival_score));
        Self { rank: own.rank, score, rival_score, margin, fault }
    }
}

/// The statistics of a match, as JSON. `new` and `old` are JSON lists of two versions' results on
/// the same maps, one game a map. `old` is empty if only one version played.
#[wasm_bindgen]
pub fn summarise(new: &str, old: &str) -> Result<String, String> {
    let (new, old): (Vec<GameResult>, Vec<GameResult>) = (from_json(new)?, from_json(old)?);
    let gain = |value: fn(&GameResult) -> f64| {
        Mean::from_iter(new.iter().zip(&old).map(|(new, old)| value(new) - value(old))).estimate()
    };
    let margin = gain(|game| game.margin).percent();
    let gain = json!({
        "sign": margin.sign(),
        "margin": margin.signed(1),
        "score": gain(|game| game.score as f64).signed(0),
    });
    let sides: Vec<_> = [&new, &old].into_iter().filter(|games| !games.is_empty()).collect();
    let sides: Vec<_> = sides.into_iter().map(|games| standing(games)).collect();
    Ok(to_json(&json!({ "sides": sides, "gain": (!old.is_empty()).then_some(gain) })))
}

fn standing(games: &[GameResult]) -> Value {
    let of = |value: fn(&GameResult) -> f64| Mean::from_iter(games.iter().map(value));
    let margin: Estimate = of(|game| game.margin).estimate().percent();
    json!({
        "games": games.len(),
        "wins": games.iter().filter(|game| game.rank == 1).count(),
        "terminations": games.iter().filter(|game| game.fault.is_some()).count(),
        "winRate": of(|game| f64::from(game.rank == 1)).proportion().percent().with_range(0),
        "score": of(|game| game.score as f64).estimate().with_error(0),
        "margin": margin.signed(1),
        "sign": margin.sign(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn games(margins: &[f64]) -> String {
        let game = |&margin: &f64| GameResult {
            rank: if margin > 0.0 { 1 } else { 2 },
            score: (1000.0 * (1.0 + margin)).round() as Halite,
            rival_score: 1000.0,
            margin,
            fault: None,
        };
        to_json(&margins.iter().map(game).collect::<Vec<_>>())
    }

    #[test]
    fn versions_are_compared_map_by_map() {
        let summary = summarise(&games(&[0.59, -0.4, 0.11]), &games(&[0.5, -0.5, 0.0])).unwrap();
        let summary: Value = from_json(&summary).unwrap();
        // The gains are 9, 10 and 11, and Student's quantile for two degrees of freedom is 4.303.
        assert_eq!(
            summary["gain"],
            json!({"sign": 1, "margin": "+10.0 ± 2.5", "score": "+100 ± 25"})
        );
        assert_eq!(
            (&summary["sides"][0]["wins"], &summary["sides"][0]["sign"]),
            (&json!(2), &json!(0))
        );
    }
}
