//! The files of a training run: its recipe, and its outputs, which are written through the guard.

use std::path::PathBuf;

use pyo3::prelude::*;
use saltern_formats::output::{self, Guard, Kind};

use crate::convert::{file_error, output_error};

/// A long training record can push the rest of the metadata past what a kind is shown.
const WEIGHTS: Kind = Kind {
    name: "weights file",
    recognises: |head| [r#"{\"settings\":"#, r#"{\"curve\":"#].iter().any(|start| has(head, start)),
};
const CHECKPOINT: Kind = Kind {
    name: "checkpoint",
    recognises: |head| {
        head.starts_with(b"PK") && ["settings", "rounds", "curve"].iter().all(|key| has(head, key))
    },
};
const CURVES: Kind =
    Kind { name: "file of learning curves", recognises: |head| has(head, "cpu_seconds") };

const STAGES: Kind = Kind {
    name: "record of a recipe's stages",
    recognises: |head| head.starts_with(b"{\"stages_done\":"),
};

fn has(bytes: &[u8], word: &str) -> bool {
    bytes.windows(word.len()).any(|window| window == word.as_bytes())
}

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct Output(output::Output);

#[pymethods]
impl Output {
    /// The file's ending tells its kind.
    #[new]
    fn new(path: PathBuf, inputs: Vec<PathBuf>) -> PyResult<Self> {
        let kind = match path.extension().and_then(|ending| ending.to_str()) {
            Some("safetensors") => WEIGHTS,
            Some("json") => STAGES,
            Some("pt") => CHECKPOINT,
            _ => CURVES,
        };
        Guard::new(inputs).claim(&path, kind).map(Self).map_err(output_error)
    }

    fn write(&self, bytes: &[u8]) -> PyResult<()> {
        self.0.write(bytes).map_err(output_error)
    }
}

/// The text of a file that a user has typed, in UTF-8 or UTF-16.
#[pyfunction]
pub(crate) fn read_settings(path: PathBuf) -> PyResult<String> {
    saltern_formats::files::read_settings(&path).map_err(|cause| file_error(&path, &cause))
}
