//! The layers that every network is run with. A batch is its rows, end to end in one slice.

mod dense;
mod kernel;

pub use dense::Dense;
pub(crate) use kernel::Rows;
pub use kernel::{LANES, Lanes};

use crate::{Weights, WeightsError};

/// Dense layers, with a ReLU after all but the last.
///
/// In a weights file they are `layers.0`, `layers.1` and so on, and then `head`, each as PyTorch
/// stores a `Linear`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mlp {
    hidden: Vec<Dense>,
    head: Dense,
}

impl Mlp {
    /// The network in a weights file, which must have so many inputs and outputs.
    pub fn read(file: &Weights, mut inputs: usize, outputs: usize) -> Result<Self, WeightsError> {
        let mut hidden = Vec::new();
        for name in file.numbered("layers") {
            let layer = Dense::linear(file, &name, inputs, None)?;
            inputs = layer.outputs();
            hidden.push(layer);
        }
        Ok(Self { hidden, head: Dense::linear(file, "head", inputs, Some(outputs))? })
    }

    /// A network of `hidden` layers and a `head`, each of which takes the outputs of the one before.
    pub fn new(hidden: Vec<Dense>, head: Dense) -> Self {
        Self { hidden, head }
    }

    /// The same network with more `inputs`, which it ignores.
    #[must_use]
    pub fn with_inputs(mut self, inputs: usize) -> Self {
        let first = self.hidden.first_mut().unwrap_or(&mut self.head);
        let biases: Vec<_> = (0..first.outputs()).map(|output| first.at(output, 0)).collect();
        *first = Dense::new(inputs, &biases, |output, input| match input < first.inputs() {
            true => first.at(output, 1 + input),
            false => 0.0,
        });
        self
    }

    /// `file`, with the arrays of this network added.
    pub fn store(&self, mut file: Weights) -> Weights {
        for (index, layer) in self.hidden.iter().enumerate() {
            file = layer.store(file, &format!("layers.{index}"));
        }
        self.head.store(file, "head")
    }

    /// The outputs for each row of `batch`.
    pub fn forward(&self, batch: &[f32]) -> Vec<f32> {
        self.head.forward(self.activations(batch).last().map_or(batch, Vec::as_slice))
    }

    /// The hidden layers, and then the head.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = &Dense> {
        self.hidden.iter().chain([&self.head])
    }

    /// As [`Self::layers`], to change their weights.
    pub fn layers_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Dense> {
        self.hidden.iter_mut().chain([&mut self.head])
    }

    /// The last layer.
    pub fn head(&self) -> &Dense {
        &self.head
    }

    /// The outputs of each hidden layer.
    pub fn activations(&self, batch: &[f32]) -> Vec<Vec<f32>> {
        let mut activations: Vec<Vec<f32>> = Vec::new();
        for layer in &self.hidden {
            activations.push(layer.relu(activations.last().map_or(batch, Vec::as_slice)));
        }
        activations
    }
}

/// The probabilities that `logits` stand for.
pub fn softmax<const N: usize>(logits: [f32; N]) -> [f32; N] {
    let highest = logits.into_iter().fold(f32::MIN, f32::max);
    let odds = logits.map(|logit| libm::expf(logit - highest));
    let total: f32 = odds.iter().sum();
    odds.map(|odds| odds / total)
}

/// The probability that a logit stands for.
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}
