//! Weights for the trainers: those that they start from, and the U-Net as the bot runs it.

use std::path::Path;

use pyo3::prelude::*;
use saltern_bots::BuiltIn;
use saltern_models::Weights;

use crate::{
    convert::{self, invalid},
    state::State,
};

/// The file, the model, the encoder and the training of `FILE`, `BOT` or `BOT@FILE`.
#[pyfunction]
pub(crate) fn read_weights(text: &str) -> PyResult<(Vec<u8>, String, String, String)> {
    let weights = match BuiltIn::split(text).filter(|_| !Path::new(text).is_file()) {
        None => Weights::read(text.as_ref()),
        Some((_, Some(file))) => Weights::read(file),
        Some((bot, None)) => Weights::from_bytes(
            bot.shipped_weights().ok_or_else(|| invalid("this bot has no weights"))?,
        ),
    };
    let weights = weights.map_err(invalid)?;
    Ok((
        weights.to_bytes(),
        weights.model().into(),
        weights.encoder().into(),
        weights.training().to_string(),
    ))
}

/// The same weights in the bytes that Rust writes, which do not vary from run to run.
#[pyfunction]
pub(crate) fn canonical_weights(file: &[u8]) -> PyResult<Vec<u8>> {
    Ok(Weights::from_bytes(file).map_err(invalid)?.to_bytes())
}

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct UNet(saltern_models::unet::UNet);

/// Each ship's scores, and from the heads each ship's site and the spawn.
type Assessment = (Vec<[f32; 6]>, Option<(Vec<f32>, f32)>);

#[pymethods]
impl UNet {
    #[new]
    fn new(weights: &[u8]) -> PyResult<Self> {
        let weights = Weights::from_bytes(weights).map_err(invalid)?;
        saltern_models::unet::UNet::new(&weights).map(Self).map_err(invalid)
    }

    fn assess(&self, state: &State, me: usize) -> PyResult<Option<Assessment>> {
        let assessment = self.0.assess(&state.0, convert::seat(state.0.players().len(), me)?);
        Ok(assessment
            .map(|found| (found.scores, found.heads.map(|heads| (heads.sites, heads.spawn)))))
    }
}
