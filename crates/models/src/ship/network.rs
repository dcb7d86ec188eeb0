//! Running the dueling Q-network that `python -m saltern.train dqn` trains.

use saltern_game::{Direction, Ship, State};

use super::{ACTIONS, ShipEncoder};
use crate::{
    Weights, WeightsError,
    network::{Dense, Mlp},
};

/// Convolutions, if any, and then dense layers, with a ReLU after all but the last. That one gives
/// the position's value and each action's advantage (Wang et al., 2016).
#[derive(Clone, Debug)]
pub struct QNetwork {
    encoder: ShipEncoder,
    convolutions: Vec<StridedConvolution>,
    layers: Mlp,
}

impl QNetwork {
    /// The network in a weights file.
    pub fn new(weights: &Weights) -> Result<Self, WeightsError> {
        let encoder = weights.check("dqn", &ShipEncoder::ALL.map(ShipEncoder::name))?;
        let encoder = ShipEncoder::ALL[encoder];
        let [mut planes, mut side, _] = encoder.shape();
        let mut convolutions = Vec::new();
        for name in weights.numbered("convolutions") {
            let convolution = StridedConvolution::new(weights, &name, planes, side)?;
            (planes, side) = (convolution.filters.outputs(), convolution.side_after());
            convolutions.push(convolution);
        }
        let layers = Mlp::read(weights, planes * side * side, 1 + ACTIONS.len())?;
        Ok(Self { encoder, convolutions, layers })
    }

    /// Each direction on the map with its Q-value, in the order of the network's actions.
    pub fn values(&self, state: &State, ship: &Ship) -> [(Direction, f32); 5] {
        let mut signal = Vec::new();
        self.encoder.encode(state, ship, &mut signal);
        let signal = self.convolutions.iter().fold(signal, |signal, layer| layer.forward(&signal));
        let signal = self.layers.forward(&signal);
        let (value, advantages) = (signal[0], &signal[1..]);
        let mean = advantages.iter().sum::<f32>() / advantages.len() as f32;
        let directions = self.encoder.directions(state, ship);
        std::array::from_fn(|action| (directions[action], value + advantages[action] - mean))
    }
}

/// Square filters, whose stride and padding are both half their side.
#[derive(Clone, Debug)]
struct StridedConvolution {
    filters: Dense,
    kernel: usize,
    /// The side of an input plane.
    side: usize,
}

impl StridedConvolution {
    fn new(file: &Weights, name: &str, planes: usize, side: usize) -> Result<Self, WeightsError> {
        let ([.., kernel], _) = file.array(&format!("{name}.weight"), [None; 4])?;
        Ok(Self { filters: Dense::convolution(file, name, planes, kernel.max(2))?, kernel, side })
    }

    fn side_after(&self) -> usize {
        let half = self.kernel / 2;
        (self.side + 2 * half - self.kernel) / half + 1
    }

    /// With a ReLU. Inputs and outputs go plane by plane.
    fn forward(&self, inputs: &[f32]) -> Vec<f32> {
        let (side, after, half) = (self.side, self.side_after(), self.kernel / 2);
        let span = |place: usize| {
            let padded = place * half..place * half + self.kernel;
            padded.map(move |padded| padded.checked_sub(half).filter(|&place| place < side))
        };
        let mut patches = Vec::new();
        for place in 0..after * after {
            for cell in span(place / after).flat_map(|y| span(place % after).map(move |x| y.zip(x)))
            {
                let input = |plane: &[f32]| cell.map_or(0.0, |(y, x)| plane[y * side + x]);
                patches.extend(inputs.chunks_exact(side * side).map(input));
            }
        }
        let (outputs, count) = (self.filters.relu(&patches), self.filters.outputs());
        (0..count).flat_map(|plane| outputs[plane..].iter().step_by(count)).copied().collect()
    }
}
