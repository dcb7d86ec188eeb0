//! How well a model's chances and scores match the results of games.

use std::fmt;

use saltern_models::value::ValueModel;
use serde::Serialize;

use super::games::{SAMPLES, SampledGame};

const BINS: usize = 5;

/// The test of a model, for each number of players. It displays as text for a terminal.
#[derive(Clone, Debug, Serialize)]
pub struct Calibration(pub Vec<FormatCalibration>);

/// The test of a model on the games with one number of players.
#[derive(Clone, Debug, Serialize)]
pub struct FormatCalibration {
    /// The number of players.
    pub players: usize,
    /// The number of games.
    pub games: usize,
    /// At 25%, 50% and 75% of the game: the mean over seats of the squared error of the chance.
    pub brier: [f64; 3],
    /// At the same times: the mean error of the expected score, over the mean score.
    pub score_error: [f64; 3],
    /// All sampled chances, in fifths from the lowest.
    pub bins: [CalibrationBin; BINS],
}

/// The chances that fell in one range.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct CalibrationBin {
    /// How many there were.
    pub count: usize,
    /// Their mean.
    pub predicted: f64,
    /// The share of them whose player came first.
    pub observed: f64,
}

impl Calibration {
    /// Tests `model` on `games`.
    pub fn new(model: &ValueModel, games: &[SampledGame]) -> Self {
        Self::pooled(games.iter().map(|game| (model, game)).collect())
    }

    /// Tests each of the `real` games on a model that `fit` made from those of the other folds.
    pub fn by_folds(
        real: &[SampledGame],
        folds: usize,
        fit: impl Fn(&[SampledGame]) -> ValueModel,
    ) -> Self {
        let without = |fold: usize| {
            let others = real.iter().enumerate().filter(|(index, _)| index % folds != fold);
            fit(&others.map(|(_, game)| game.clone()).collect::<Vec<_>>())
        };
        let models: Vec<_> = (0..folds).map(without).collect();
        Self::pooled(models.iter().cycle().zip(real).collect())
    }

    fn pooled(mut tests: Vec<(&ValueModel, &SampledGame)>) -> Self {
        tests.sort_by_key(|(_, game)| game.scores.len());
        let formats = tests.chunk_by(|a, b| a.1.scores.len() == b.1.scores.len());
        Self(formats.map(FormatCalibration::new).collect())
    }
}

impl FormatCalibration {
    fn new(games: &[(&ValueModel, &SampledGame)]) -> Self {
        let mut bins = [CalibrationBin::default(); BINS];
        // For each quarter: the seats, their squared errors, their errors of score, their scores.
        let mut sums = [[0.0; 4]; 3];
        for (model, game) in games {
            for (example, step) in game.examples.iter().zip(&game.steps) {
                let evaluation = example.evaluate(model);
                let quarter = (1..=3).position(|quarter| 4 * step == quarter * SAMPLES);
                for (seat, &score) in game.scores.iter().enumerate() {
                    let chance = f64::from(evaluation.win_chance[seat]);
                    let won = f64::from(seat == game.winner);
                    let bin = &mut bins[((chance * BINS as f64) as usize).min(BINS - 1)];
                    bin.count += 1;
                    bin.predicted += (chance - bin.predicted) / bin.count as f64;
                    bin.observed += (won - bin.observed) / bin.count as f64;
                    let miss = (f64::from(evaluation.score[seat]) - score as f64).abs();
                    let terms = [1.0, (chance - won) * (chance - won), miss, score as f64];
                    if let Some(quarter) = quarter {
                        sums[quarter].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                    }
                }
            }
        }
        Self {
            players: games[0].1.scores.len(),
            games: games.len(),
            brier: sums.map(|[seats, errors, ..]| errors / f64::max(seats, 1.0)),
            score_error: sums.map(|[.., misses, scores]| misses / scores.max(1.0)),
            bins,
        }
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for FormatCalibration { players, games, brier, score_error, bins } in &self.0 {
            let percent = |share: f64| format!("{:.0}%", 100.0 * share);
            writeln!(f, "{games} games of {players}, at 25%, 50% and 75% of the game:")?;
            writeln!(f, "  error of the score  {}", score_error.map(percent).join("  "))?;
            if *players > 1 {
                writeln!(
                    f,
                    "  Brier score         {}",
                    brier.map(|score| format!("{score:.3}")).join("  ")
                )?;
                let bins = bins.iter().filter(|bin| bin.count > 0);
                let pairs =
                    bins.map(|bin| format!("{}/{}", percent(bin.predicted), percent(bin.observed)));
                writeln!(f, "  chance given/won    {}", pairs.collect::<Vec<_>>().join("  "))?;
            }
        }
        Ok(())
    }
}
