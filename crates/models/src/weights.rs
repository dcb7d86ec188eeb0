//! The file of a trained model: named arrays, with what they are for and how they were made.
//!
//! It is a [safetensors](https://github.com/huggingface/safetensors) file of 32-bit floats, so
//! other tools open it. Its metadata holds `version`, `model`, `encoder`, the `sha256` of the
//! arrays, and `training`, which is JSON.

use std::{collections::BTreeMap, fs::File, io::Read, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

const VERSION: &str = "1";
const MAX_BYTES: u64 = 1 << 28;

/// Why weights were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WeightsError(String);

impl WeightsError {
    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self(format!("the weights are damaged: {cause}"))
    }
}

/// The contents of a weights file.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    model: String,
    encoder: String,
    training: Value,
    arrays: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(rename = "__metadata__", default)]
    metadata: BTreeMap<String, String>,
    #[serde(flatten)]
    arrays: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [usize; 2],
}

impl Weights {
    pub(crate) fn new(model: &str, encoder: &str, training: Value) -> Self {
        let (model, encoder) = (model.to_owned(), encoder.to_owned());
        Self { model, encoder, training, arrays: BTreeMap::new() }
    }

    pub(crate) fn with(mut self, name: &str, shape: &[usize], values: Vec<f32>) -> Self {
        self.arrays.insert(name.to_owned(), (shape.to_vec(), values));
        self
    }

    /// Reads a file. The caller names it in an error.
    pub fn read(path: &Path) -> Result<Self, WeightsError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| WeightsError(cause.to_string()))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(WeightsError("the file is larger than the limit of 256 MiB".to_owned()));
        }
        Self::from_bytes(&bytes)
    }

    /// Reads the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let foreign = || WeightsError("this is not a file of Saltern's weights".to_owned());
        let Some((length, rest @ [b'{', ..])) = bytes.split_first_chunk() else {
            return Err(foreign());
        };
        let parts = usize::try_from(u64::from_le_bytes(*length)).ok();
        let parts = parts.and_then(|length| rest.split_at_checked(length));
        let (header, data) = parts.ok_or(WeightsError::damaged("the file is cut short"))?;
        let header: Header = serde_json::from_slice(header).map_err(WeightsError::damaged)?;
        let field = |key: &str| header.metadata.get(key).ok_or_else(foreign);
        if field("version")? != VERSION {
            return Err(WeightsError(format!(
                "the weights have version {:?}, and this Saltern reads only {VERSION}",
                field("version")?
            )));
        }
        if *field("sha256")? != checksum(data) {
            return Err(WeightsError::damaged("their checksum does not match"));
        }
        let training = serde_json::from_str(field("training")?).map_err(WeightsError::damaged)?;
        let mut weights = Self::new(field("model")?, field("encoder")?, training);
        let mut unread = data.len();
        for (name, entry) in &header.arrays {
            let values = entry.values(data, &mut unread).ok_or_else(|| unfit(name))?;
            weights = weights.with(name, &entry.shape, values);
        }
        Ok(weights)
    }

    /// The bytes of a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut data, mut arrays) = (Vec::new(), BTreeMap::new());
        for (name, (shape, values)) in &self.arrays {
            let start = data.len();
            data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            let (dtype, shape) = ("F32".to_owned(), shape.clone());
            arrays.insert(name.clone(), Entry { dtype, shape, data_offsets: [start, data.len()] });
        }
        let metadata = [
            ("version", VERSION.to_owned()),
            ("model", self.model.clone()),
            ("encoder", self.encoder.clone()),
            ("sha256", checksum(&data)),
            ("training", self.training.to_string()),
        ];
        let metadata = metadata.map(|(key, value)| (key.to_owned(), value)).into();
        let mut header = serde_json::to_vec(&Header { metadata, arrays }).expect("keys are text");
        header.resize(header.len().next_multiple_of(8), b' ');
        [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
    }

    /// The settings, the data and the results of the training.
    pub fn training(&self) -> &Value {
        &self.training
    }

    /// The place of their encoder among `encoders`, if they are weights of `model`.
    pub(crate) fn check(&self, model: &str, encoders: &[&str]) -> Result<usize, WeightsError> {
        if self.model != model {
            return Err(WeightsError(format!("the weights are for {:?}, not {model}", self.model)));
        }
        encoders.iter().position(|&name| name == self.encoder).ok_or_else(|| {
            let (found, known) = (&self.encoder, encoders.join(" or "));
            WeightsError(format!(
                "the weights are for the encoder {found:?}, and {model} has {known}"
            ))
        })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.arrays.contains_key(name)
    }

    /// An array's shape and values. Its sides must be as in `sides`, where those are given.
    pub(crate) fn array<const N: usize>(
        &self,
        name: &str,
        sides: [Option<usize>; N],
    ) -> Result<([usize; N], Vec<f32>), WeightsError> {
        let fitting = self.arrays.get(name).and_then(|(shape, values)| {
            let shape = <[usize; N]>::try_from(&shape[..]).ok()?;
            let fits = |(&side, wanted): (&usize, Option<_>)| side == wanted.unwrap_or(side.max(1));
            shape.iter().zip(sides).all(fits).then(|| (shape, values.clone()))
        });
        fitting.ok_or_else(|| unfit(name))
    }
}

impl Entry {
    /// Counting what is `unread` keeps overlapping arrays from filling the memory.
    fn values(&self, data: &[u8], unread: &mut usize) -> Option<Vec<f32>> {
        let bytes = data.get(self.data_offsets[0]..self.data_offsets[1])?;
        *unread = unread.checked_sub(bytes.len())?;
        let size = self.shape.iter().try_fold(4usize, |size, &side| size.checked_mul(side))?;
        let values: Vec<_> = bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
        (self.dtype == "F32" && size == bytes.len() && values.iter().all(|it| it.is_finite()))
            .then_some(values)
    }
}

pub(crate) fn unfit(name: &str) -> WeightsError {
    WeightsError::damaged(format!("the array {name:?} is missing, misshapen or not finite"))
}

pub(crate) fn checksum(data: &[u8]) -> String {
    format!("{:x}", Sha256::digest(data))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Weights {
        Weights::new("toy", "eye-v1", serde_json::json!({"seed": 3}))
            .with("a", &[2, 1], vec![0.5, -2.0])
            .with("b", &[1], vec![7.0])
    }

    #[test]
    fn weights_come_back_as_they_were_written() {
        let weights = Weights::from_bytes(&sample().to_bytes()).unwrap();
        assert_eq!(weights, sample());
        assert_eq!(weights.array("a", [None, Some(1)]), Ok(([2, 1], vec![0.5, -2.0])));
        assert!(
            weights.array("a", [None, Some(2)]).is_err() && weights.array("a", [None]).is_err()
        );
    }

    #[test]
    fn no_cut_and_no_flipped_bit_changes_an_array_unnoticed() {
        let bytes = sample().to_bytes();
        for place in 0..bytes.len() {
            assert!(Weights::from_bytes(&bytes[..place]).is_err());
            let mut flipped = bytes.clone();
            flipped[place] ^= 1;
            if let Ok(weights) = Weights::from_bytes(&flipped) {
                let intact = |array| sample().arrays.values().any(|it| it == array);
                assert!(weights.arrays.values().all(intact));
            }
        }
    }

    #[test]
    fn weights_for_something_else_are_refused_by_name() {
        let refusal = |model, encoder| sample().check(model, &[encoder]).unwrap_err().to_string();
        assert_eq!(refusal("svm", "eye-v1"), "the weights are for \"toy\", not svm");
        assert_eq!(
            refusal("toy", "eye-v2"),
            "the weights are for the encoder \"eye-v1\", and toy has eye-v2"
        );
        assert!(Weights::from_bytes(&sample().with("b", &[1], vec![f32::NAN]).to_bytes()).is_err());
    }
}
