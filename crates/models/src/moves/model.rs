//! The network that scores moves.

use std::sync::{Arc, LazyLock};

use saltern_formats::output::Kind;

use super::features::{ENCODER, FEATURES, MoveFeatures};
use crate::{Weights, WeightsError, network::Mlp};

/// The weights file that the champion ships with.
pub const SHIPPED: &[u8] = include_bytes!("../../data/moves.safetensors");
/// Its weights, as an output.
pub const OUTPUT: Kind =
    Kind { name: "move model", recognises: |head| Weights::begins(head, MODEL) };
const MODEL: &str = "moves";

/// A network that gives each of a ship's five moves a logit.
#[derive(Clone, Debug, PartialEq)]
pub struct MoveModel(Mlp);

impl MoveModel {
    /// The model in a weights file.
    pub fn new(weights: &Weights) -> Result<Self, WeightsError> {
        weights.check(MODEL, &[ENCODER])?;
        Mlp::read(weights, FEATURES, 1).map(Self)
    }

    /// A weights file of this kind without arrays, for [`Mlp::store`].
    pub fn empty_file(training: serde_json::Value) -> Weights {
        Weights::new(MODEL, ENCODER, training)
    }

    /// The model in [`SHIPPED`].
    pub fn shipped() -> Arc<Self> {
        static PARSED: LazyLock<Arc<MoveModel>> = LazyLock::new(|| {
            let model = Weights::from_bytes(SHIPPED).and_then(|file| MoveModel::new(&file));
            Arc::new(model.expect("the tests read it"))
        });
        PARSED.clone()
    }

    /// Five for each ship.
    pub(super) fn logits(&self, ships: &[MoveFeatures]) -> Vec<f32> {
        self.0.forward(ships.as_flattened().as_flattened())
    }
}
