//! The network, and its file of weights.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::features::{Choices, ENCODER, FEATURES};

pub(super) const HIDDEN: usize = 32;
const VERSION: u32 = 1;
/// The rows after those of the features.
pub(super) const BIAS: usize = FEATURES;
pub(super) const OUTPUT: usize = FEATURES + 1;

pub(super) type Weights = [[f32; HIDDEN]; FEATURES + 2];

/// One hidden layer that scores a move.
#[derive(Clone, Debug, PartialEq)]
pub struct MoveModel {
    pub(super) weights: Weights,
}

/// Why a text is not weights that this Saltern can use.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum WeightsError {
    #[error("not the weights of a move model, or damaged ones: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error(
        "the weights have format {version} and encoder {encoder}; this Saltern has {VERSION} and {ENCODER}"
    )]
    Version { version: u32, encoder: u32 },
}

#[derive(Serialize, Deserialize)]
struct File<W> {
    version: u32,
    encoder: u32,
    made_by: String,
    weights: W,
}

impl MoveModel {
    /// The model that the champion uses.
    pub fn shipped() -> &'static Self {
        static MODEL: LazyLock<MoveModel> = LazyLock::new(|| {
            MoveModel::from_json(include_str!("../../data/moves.json")).expect("a test reads it")
        });
        &MODEL
    }

    /// Reads what [`Self::to_json`] wrote.
    pub fn from_json(text: &str) -> Result<Self, WeightsError> {
        let File { version, encoder, .. } =
            serde_json::from_str::<File<serde::de::IgnoredAny>>(text)?;
        if (version, encoder) != (VERSION, ENCODER) {
            return Err(WeightsError::Version { version, encoder });
        }
        Ok(Self { weights: serde_json::from_str::<File<Weights>>(text)?.weights })
    }

    /// The weights, with their versions and a note of how they were made.
    pub fn to_json(&self, made_by: &str) -> String {
        let file = File {
            version: VERSION,
            encoder: ENCODER,
            made_by: made_by.to_owned(),
            weights: self.weights,
        };
        serde_json::to_string(&file).expect("plain data").replace("],[", "],\n[") + "\n"
    }

    pub(super) fn hidden(&self, features: &[f32; FEATURES]) -> [f32; HIDDEN] {
        let mut sums = self.weights[BIAS];
        for (feature, row) in features.iter().zip(&self.weights) {
            for unit in 0..HIDDEN {
                sums[unit] += feature * row[unit];
            }
        }
        sums.map(|sum| sum.max(0.0))
    }

    pub(super) fn score(&self, hidden: &[f32; HIDDEN]) -> f32 {
        hidden.iter().zip(&self.weights[OUTPUT]).map(|(unit, weight)| unit * weight).sum()
    }

    pub(super) fn scores(&self, choices: &Choices) -> [f32; 5] {
        choices.each_ref().map(|features| self.score(&self.hidden(features)))
    }
}

pub(super) fn softmax(scores: [f32; 5]) -> [f32; 5] {
    let highest = scores.into_iter().fold(f32::MIN, f32::max);
    let odds = scores.map(|score| (score - highest).exp());
    let total: f32 = odds.iter().sum();
    odds.map(|odds| odds / total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_round_trip_and_others_are_refused() {
        let json = MoveModel::shipped().to_json("a test");
        assert_eq!(&MoveModel::from_json(&json).unwrap(), MoveModel::shipped());
        let error = |text: &str| MoveModel::from_json(text).unwrap_err().to_string();
        assert!(error(&json.replace("\"encoder\":1", "\"encoder\":2")).contains("encoder 2"));
        assert!(error(&json[..json.len() / 2]).contains("damaged"));
    }
}
