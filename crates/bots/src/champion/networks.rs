//! The champion's two networks.

use std::sync::Arc;

use saltern_models::{Weights, WeightsError, moves::MoveModel};

use super::corrections::Corrections;

/// The networks that replace the shipped ones.
#[derive(Clone, Debug, Default)]
pub struct Networks {
    /// The model of enemy moves.
    pub moves: Option<Arc<MoveModel>>,
    /// The corrections to the costs of moves.
    pub corrections: Option<Arc<Corrections>>,
}

impl Networks {
    /// Adds the network in `weights`, which may be of either kind.
    pub fn with(mut self, weights: &Weights) -> Result<Self, WeightsError> {
        let was_given = if Corrections::is_in(weights) {
            self.corrections.replace(Corrections::read(weights)?.into()).is_some()
        } else {
            self.moves.replace(MoveModel::new(weights)?.into()).is_some()
        };
        if was_given { Err(WeightsError::repeated(weights.model())) } else { Ok(self) }
    }

    pub(super) fn moves(&self) -> Arc<MoveModel> {
        self.moves.clone().unwrap_or_else(MoveModel::shipped)
    }

    /// The corrections that the champion plays with.
    pub fn corrections(&self) -> Arc<Corrections> {
        self.corrections.clone().unwrap_or_else(Corrections::shipped)
    }
}
