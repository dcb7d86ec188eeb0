//! Many single-ship games in step, for the DQN trainer.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use saltern_models::{
    Weights,
    ship::{QNetwork, ShipEncoder},
};

use crate::convert::{self, Array, Table, invalid};

#[pyclass(module = "_saltern.native")]
pub(crate) struct SingleShips(saltern_env::SingleShips);

#[pymethods]
impl SingleShips {
    #[new]
    fn new(seeds: Vec<u32>, size: usize, turns: u32, encoder: &str) -> PyResult<Self> {
        let known = ShipEncoder::ALL.into_iter().find(|known| known.name() == encoder);
        let encoder =
            known.ok_or_else(|| invalid(format!("there is no ship encoder {encoder:?}")))?;
        saltern_env::SingleShips::new(&seeds, size, turns, encoder).map(Self).map_err(invalid)
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        let (inputs, shape) = self.0.observe();
        convert::array(py, inputs, &shape)
    }

    fn step<'py>(&mut self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Table<'py>> {
        Ok(convert::table(actions.py(), self.0.step(actions.as_slice()?).map_err(invalid)?))
    }

    /// The Q-values as the bot works them out from a weights file.
    fn q_values(&self, weights: &[u8]) -> PyResult<Vec<[f32; 5]>> {
        let network = Weights::from_bytes(weights).and_then(|file| QNetwork::new(&file));
        let network = network.map_err(invalid)?;
        Ok(self
            .0
            .ships()
            .map(|(state, ship)| network.values(state, ship).map(|pair| pair.1))
            .collect())
    }
}
