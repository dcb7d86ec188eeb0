//! The files of a training run, written through the guard.

use std::path::PathBuf;

use pyo3::prelude::*;
use saltern_formats::output::{self, Guard, Kind};
use saltern_models::Weights;

use crate::convert::output_error;

const CHECKPOINT: Kind = Kind {
    name: "checkpoint",
    recognises: |head| head.starts_with(b"PK") && has(head, "best_weights"),
};
const CURVES: Kind =
    Kind { name: "file of learning curves", recognises: |head| has(head, "cpu_seconds") };

fn has(bytes: &[u8], word: &str) -> bool {
    bytes.windows(word.len()).any(|it| it == word.as_bytes())
}

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct Output(output::Output);

#[pymethods]
impl Output {
    /// The file's ending tells its kind.
    #[new]
    fn new(path: PathBuf, inputs: Vec<PathBuf>) -> PyResult<Self> {
        let kind = match path.extension().and_then(|it| it.to_str()) {
            Some("safetensors") => Weights::OUTPUT,
            Some("pt") => CHECKPOINT,
            _ => CURVES,
        };
        Guard::new(inputs).claim(&path, kind).map(Self).map_err(output_error)
    }

    fn write(&self, bytes: &[u8]) -> PyResult<()> {
        self.0.write(bytes).map_err(output_error)
    }
}
