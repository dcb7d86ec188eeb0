//! The review of games, as the JSON and the text of `saltern review`.

use std::path::PathBuf;

use pyo3::prelude::*;
use saltern_review::ReviewGames;
use serde_json::json;

use crate::{convert::invalid, replay::Replay};

/// Each of `games` is a replay, or the path of a file, a folder or a database.
#[pyfunction]
pub(crate) fn review_games(
    py: Python<'_>,
    games: Vec<Bound<'_, PyAny>>,
    player: Option<&str>,
    run: Option<u64>,
) -> PyResult<(String, String)> {
    let mut all = ReviewGames::default();
    for game in games {
        all.append(match game.cast::<Replay>().map(Bound::get) {
            Ok(Replay { replay, path }) => ReviewGames::loaded(replay.clone(), path.clone()),
            Err(_) => ReviewGames::find(&[game.extract::<PathBuf>()?], run).map_err(invalid)?,
        });
    }
    Ok(py.detach(|| {
        let (mut games, mut omitted) = (Vec::new(), Vec::new());
        let review = all.review(player, |result| match result {
            Ok((game, _)) => games.push(json!(game)),
            Err(omission) => omitted.push(json!(omission)),
        });
        let mut results = json!(review);
        (results["games"], results["omitted"]) = (games.into(), omitted.into());
        (results.to_string(), review.to_string())
    }))
}
