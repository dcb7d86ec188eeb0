//! The U-Net as the bot runs it, for the trainers to check a file with.

use pyo3::prelude::*;
use saltern_models::Weights;

use crate::{
    convert::{self, invalid},
    state::State,
};

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct UNet(saltern_models::unet::UNet);

/// Each ship's scores, and from the heads each ship's site, the spawn and the value.
type Assessment = (Vec<[f32; 6]>, Option<(Vec<f32>, f32, f32)>);

#[pymethods]
impl UNet {
    #[new]
    fn new(weights: &[u8]) -> PyResult<Self> {
        let weights = Weights::from_bytes(weights).map_err(invalid)?;
        saltern_models::unet::UNet::new(&weights).map(Self).map_err(invalid)
    }

    fn assess(&self, state: &State, me: usize) -> PyResult<Option<Assessment>> {
        let assessment = self.0.assess(&state.0, convert::seat(state.0.players().len(), me)?);
        Ok(assessment.map(|it| (it.scores, it.heads.map(|it| (it.sites, it.spawn, it.value)))))
    }
}
