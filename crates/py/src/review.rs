//! The review of games, as the JSON and the text of `saltern review`.

use std::path::PathBuf;

use pyo3::prelude::*;
use saltern_analysis::review::{
    GameReview, GameSource, PlayerChoice, PlayerCount, Review, ReviewTotals,
};
use saltern_review::ReviewGames;
use serde_json::{Value, json};

use crate::{convert::invalid, replay::Replay};

#[pyfunction]
pub(crate) fn review_files(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    player: Option<&str>,
    run: Option<u64>,
) -> PyResult<(String, String)> {
    py.detach(|| {
        let (mut games, mut omitted) = (Vec::new(), Vec::new());
        let review =
            ReviewGames::find(&paths, run).map_err(invalid)?.review(player, |it| match it {
                Ok((game, _)) => games.push(json!(game)),
                Err(omission) => omitted.push(json!(omission)),
            });
        Ok(results(&review, games, omitted))
    })
}

#[pyfunction]
pub(crate) fn review_replays(
    py: Python<'_>,
    replays: Vec<Bound<'_, Replay>>,
    player: Option<String>,
) -> PyResult<(String, String)> {
    let replays: Vec<&Replay> = replays.iter().map(Bound::get).collect();
    py.detach(|| {
        let (mut count, mut totals, mut games) =
            (PlayerCount::default(), ReviewTotals::default(), Vec::new());
        replays.iter().for_each(|it| count.add(&PlayerChoice::players_of(&it.replay)));
        let choice = player.map_or_else(|| count.choice(), PlayerChoice::Named);
        for it in replays {
            let Some(seat) = choice.seat(&PlayerChoice::players_of(&it.replay)) else { continue };
            let source = GameSource::new(it.path.display().to_string(), games.len());
            let game =
                GameReview::new(&it.replay, seat, &source).map_err(|cause| it.error(cause))?;
            totals.add(&game);
            games.push(json!(game));
        }
        Ok(results(&totals.review(), games, Vec::new()))
    })
}

fn results(review: &Review, games: Vec<Value>, omitted: Vec<Value>) -> (String, String) {
    let mut all = json!(review);
    (all["games"], all["omitted"]) = (games.into(), omitted.into());
    (all.to_string(), review.to_string())
}
