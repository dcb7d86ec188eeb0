//! The file of a trained model: named arrays, with what they are for and how they were made.
//!
//! It is a [safetensors](https://github.com/huggingface/safetensors) file of 32-bit floats, so
//! other tools open it. Its metadata holds `version`, `model`, `encoder`, the `sha256` of the
//! arrays in the order of their names, and as JSON `training` and any `rules`.

mod version_1;

use std::{collections::BTreeMap, fmt::Display, fs::File, io::Read, path::Path};

use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde_json::Value;
use sha2::{Digest, Sha256};

const VERSION: &str = "2";
const MAX_BYTES: u64 = 1 << 28;

/// Why weights were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WeightsError(String);

impl WeightsError {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self(format!("the weights are damaged: {cause}"))
    }

    pub(crate) fn bad_array(name: &str) -> Self {
        Self::damaged(format!("the array {name:?} is missing, misshapen or not finite"))
    }

    /// A bot was given two files for its one network of this `model`.
    pub fn repeated(model: &str) -> Self {
        Self(format!("an earlier file already holds the weights for {model:?}"))
    }

    fn foreign() -> Self {
        Self("this is not a file of Saltern's weights".to_owned())
    }
}

/// The contents of a weights file.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    model: String,
    encoder: String,
    training: Value,
    rules: Option<Value>,
    arrays: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

impl Weights {
    /// A file without arrays yet. `training` records how they were made.
    pub fn new(model: &str, encoder: &str, training: Value) -> Self {
        let (model, encoder) = (model.to_owned(), encoder.to_owned());
        Self { model, encoder, training, rules: None, arrays: BTreeMap::new() }
    }

    /// The same, with one more array.
    #[must_use]
    pub fn with(mut self, name: &str, shape: &[usize], values: Vec<f32>) -> Self {
        assert_eq!(shape.iter().product::<usize>(), values.len(), "the shape of {name}");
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
        // A safetensors file has eight bytes of length, and then a JSON object.
        if bytes.get(8) != Some(&b'{') {
            return version_1::move_model(bytes);
        }
        let (length, header) = SafeTensors::read_metadata(bytes).map_err(WeightsError::damaged)?;
        let metadata = header.metadata().as_ref().ok_or_else(WeightsError::foreign)?;
        let field = |key: &str| metadata.get(key).ok_or_else(WeightsError::foreign);
        let json = |text: &String| serde_json::from_str(text).map_err(WeightsError::damaged);
        let version = field("version")?;
        if !["1", VERSION].contains(&version.as_str()) {
            return Err(WeightsError(format!(
                "the weights have version {version:?}, and this Saltern reads 1 to {VERSION}"
            )));
        }

        let mut weights = Self::new(field("model")?, field("encoder")?, json(field("training")?)?);
        weights.rules = match version.as_str() {
            "1" => version_1::rules(&weights.training),
            _ => metadata.get("rules").map(json).transpose()?,
        };
        let (data, mut parts) = (&bytes[8 + length..], BTreeMap::new());
        for (name, info) in header.tensors() {
            let part = &data[info.data_offsets.0..info.data_offsets.1];
            let values: Vec<_> =
                part.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect();
            if info.dtype != Dtype::F32 || !values.iter().all(|value| value.is_finite()) {
                return Err(WeightsError::bad_array(&name));
            }
            weights = weights.with(&name, &info.shape, values);
            parts.insert(name, part);
        }
        let expected = field("sha256")?;
        let is_intact = match version.as_str() {
            "1" => version_1::has_checksum(data, &parts, expected),
            _ => checksum(parts.values()) == *expected,
        };
        if is_intact {
            Ok(weights)
        } else {
            Err(WeightsError::damaged("their checksum does not match"))
        }
    }

    /// The bytes of a file. Equal weights give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let parts = self.parts();
        let tensors = self.arrays.iter().zip(&parts).map(|((name, (shape, _)), part)| {
            (name, TensorView::new(Dtype::F32, shape.clone(), part).expect("`with` checks shapes"))
        });
        let metadata = [
            ("version", VERSION.to_owned()),
            ("model", self.model.clone()),
            ("encoder", self.encoder.clone()),
            ("sha256", checksum(&parts)),
            ("training", self.training.to_string()),
        ];
        let rules = self.rules.iter().map(|rules| ("rules", rules.to_string()));
        let metadata = metadata.into_iter().chain(rules).map(|(key, text)| (key.to_owned(), text));
        let mut bytes =
            safetensors::serialize(tensors, Some(metadata.collect())).expect("the header is small");
        // The library writes the metadata in the random order of a hash map.
        let mut header = header_of(&bytes).expect("the library wrote it");
        header.sort_all_objects();
        let sorted = header.to_string();
        bytes[8..][..sorted.len()].copy_from_slice(sorted.as_bytes());
        bytes
    }

    /// The SHA-256 of the arrays' bytes, in the order of their names. It identifies a network.
    pub fn sha256(&self) -> String {
        checksum(self.parts())
    }

    fn parts(&self) -> Vec<Vec<u8>> {
        let bytes = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.arrays.values().map(|(_, values)| bytes(values)).collect()
    }

    /// The kind of model, such as `unet`.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The name of the encoder that gives its inputs.
    pub fn encoder(&self) -> &str {
        &self.encoder
    }

    /// The settings, the data and the results of the training.
    pub fn training(&self) -> &Value {
        &self.training
    }

    /// The rules that the network was trained under, if it was trained by reinforcement.
    pub fn rules(&self) -> Option<&Value> {
        self.rules.as_ref()
    }

    /// The place of their encoder among `encoders`, if they are weights of `model`.
    pub fn check(&self, model: &str, encoders: &[&str]) -> Result<usize, WeightsError> {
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

    /// An array's shape and values. Its sides must be as in `sides`, where those are given.
    pub fn array<const N: usize>(
        &self,
        name: &str,
        sides: [Option<usize>; N],
    ) -> Result<([usize; N], &[f32]), WeightsError> {
        let fitting = self.arrays.get(name).and_then(|(shape, values)| {
            let shape = <[usize; N]>::try_from(&shape[..]).ok()?;
            let fits = |(&side, wanted): (&usize, Option<_>)| side == wanted.unwrap_or(side.max(1));
            shape.iter().zip(sides).all(fits).then_some((shape, &values[..]))
        });
        fitting.ok_or_else(|| WeightsError::bad_array(name))
    }

    /// Whether the file that begins with `head` holds weights of `model`.
    pub fn begins(head: &[u8], model: &str) -> bool {
        match header_of(head) {
            Some(header) => header["__metadata__"]["model"] == model,
            None => version_1::move_model(head).is_ok_and(|weights| weights.model == model),
        }
    }

    pub(crate) fn has_layer(&self, name: &str) -> bool {
        self.arrays.contains_key(&format!("{name}.weight"))
    }

    /// The layers `stem.0`, `stem.1` and so on, as far as there are any.
    pub(crate) fn numbered(&self, stem: &str) -> impl Iterator<Item = String> {
        (0..).map(move |index| format!("{stem}.{index}")).take_while(|name| self.has_layer(name))
    }
}

fn header_of(head: &[u8]) -> Option<Value> {
    let json = serde_json::Deserializer::from_slice(head.get(8..)?);
    json.into_iter::<Value>().next()?.ok().filter(Value::is_object)
}

/// The SHA-256 of `parts`, end to end, in hexadecimal.
pub fn checksum(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    format!("{:x}", parts.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize())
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
        assert!((0..20).all(|_| sample().to_bytes() == weights.to_bytes()));
        assert_eq!(weights.array("a", [None, Some(1)]), Ok(([2, 1], &[0.5, -2.0][..])));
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
                let intact = |array| sample().arrays.values().any(|original| original == array);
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
