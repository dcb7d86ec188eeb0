//! Running the dueling Q-network that `python -m saltern.train dqn` trains.

use saltern_game::{Direction, Ship, State};

use super::{ACTIONS, ShipEncoder};
use crate::{Weights, WeightsError, lanes};

/// Convolutions, if any, and then dense layers, with a ReLU after all but the last. That one gives
/// the position's value and each action's advantage (Wang et al., 2016).
#[derive(Clone, Debug)]
pub struct QNetwork {
    encoder: ShipEncoder,
    convolutions: Vec<Convolution>,
    layers: Vec<Dense>,
}

impl QNetwork {
    /// The network in a weights file.
    pub fn new(weights: &Weights) -> Result<Self, WeightsError> {
        let encoder = weights.check("dqn", &ShipEncoder::ALL.map(ShipEncoder::name))?;
        let encoder = ShipEncoder::ALL[encoder];
        let stack = |stem| {
            let names = (0..).map(move |index| format!("{stem}.{index}"));
            names.take_while(|name| weights.has(&format!("{name}.weight")))
        };
        let [mut planes, mut side, _] = encoder.shape();
        let mut convolutions = Vec::new();
        for name in stack("convolutions") {
            let convolution = Convolution::new(weights, &name, planes, side)?;
            (planes, side) = (convolution.filters.biases.len(), convolution.side_after());
            convolutions.push(convolution);
        }
        let (mut inputs, mut layers) = (planes * side * side, Vec::new());
        for name in stack("layers") {
            let layer = Dense::new(weights, &name, inputs, None)?;
            inputs = layer.biases.len();
            layers.push(layer);
        }
        layers.push(Dense::new(weights, "head", inputs, Some(1 + ACTIONS.len()))?);
        Ok(Self { encoder, convolutions, layers })
    }

    /// Each direction on the map with its Q-value, in the order of the network's actions.
    pub fn values(&self, state: &State, ship: &Ship) -> [(Direction, f32); 5] {
        let mut signal = Vec::new();
        self.encoder.encode(state, ship, &mut signal);
        for convolution in &self.convolutions {
            signal = convolution.apply(&signal);
        }
        for (layer, depth) in self.layers.iter().zip(1..) {
            let floor = if depth < self.layers.len() { 0.0 } else { f32::NEG_INFINITY };
            signal = layer.apply(&signal).map(|output| output.max(floor)).collect();
        }
        let (value, advantages) = (signal[0], &signal[1..]);
        let mean = advantages.iter().sum::<f32>() / advantages.len() as f32;
        let directions = self.encoder.directions(state, ship);
        std::array::from_fn(|action| (directions[action], value + advantages[action] - mean))
    }
}

#[derive(Clone, Debug)]
struct Dense {
    /// A row for each output.
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl Dense {
    fn new(
        file: &Weights,
        name: &str,
        inputs: usize,
        outputs: Option<usize>,
    ) -> Result<Self, WeightsError> {
        let ([outputs, _], weights) =
            file.array(&format!("{name}.weight"), [outputs, Some(inputs)])?;
        Ok(Self { weights, biases: file.array(&format!("{name}.bias"), [Some(outputs)])?.1 })
    }

    fn apply(&self, inputs: &[f32]) -> impl Iterator<Item = f32> {
        let rows = self.weights.chunks_exact(inputs.len()).zip(&self.biases);
        rows.map(|(row, bias)| bias + lanes::sum(row, inputs, |weight, input| weight * input))
    }
}

/// Square filters, whose stride and padding are both half their side.
#[derive(Clone, Debug)]
struct Convolution {
    filters: Dense,
    kernel: usize,
    /// The side of an input plane.
    side: usize,
}

impl Convolution {
    fn new(file: &Weights, name: &str, planes: usize, side: usize) -> Result<Self, WeightsError> {
        let array = format!("{name}.weight");
        let ([count, _, kernel, across], weights) =
            file.array(&array, [None, Some(planes), None, None])?;
        if kernel != across || kernel < 2 {
            return Err(crate::weights::unfit(&array));
        }
        let (_, biases) = file.array(&format!("{name}.bias"), [Some(count)])?;
        Ok(Self { filters: Dense { weights, biases }, kernel, side })
    }

    fn side_after(&self) -> usize {
        let half = self.kernel / 2;
        (self.side + 2 * half - self.kernel) / half + 1
    }

    fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let (side, after, half) = (self.side, self.side_after(), self.kernel / 2);
        let span = |place: usize| {
            let padded = place * half..place * half + self.kernel;
            padded.map(move |it| it.checked_sub(half).filter(|&it| it < side))
        };
        let mut outputs = vec![0.0; self.filters.biases.len() * after * after];
        let mut patch = Vec::new();
        for place in 0..after * after {
            patch.clear();
            for plane in inputs.chunks_exact(side * side) {
                for y in span(place / after) {
                    let input = |x| y.zip(x).map_or(0.0, |(y, x): (_, usize)| plane[y * side + x]);
                    patch.extend(span(place % after).map(input));
                }
            }
            for (filter, output) in self.filters.apply(&patch).enumerate() {
                outputs[filter * after * after + place] = output.max(0.0);
            }
        }
        outputs
    }
}
