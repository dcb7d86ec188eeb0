//! The optimiser Shampoo (Gupta and others, 2018), with the power −1/2 on each side.
//!
//! Features that rise and fall together make Adam slow, since it scales each weight on its own. This
//! takes the correlations out of each layer's inputs and outputs, which suits few and noisy updates.

use saltern_models::{
    Weights, WeightsError,
    network::{Dense, LANES, Mlp},
};

use super::{Gradient, restore, store};

/// How far the running means move towards the latest gradient, and towards its products.
const MOMENTUM_GAIN: f32 = 0.1;
const PRODUCTS_GAIN: f32 = 0.02;
/// This share of the mean eigenvalue is added to each, so that no direction is scaled without bound.
const DAMPING: f32 = 1e-4;
/// Each brings a small eigenvalue 2.25 times nearer to 1.
const ITERATIONS: usize = 26;

/// A network that is being fitted.
#[derive(Clone, Debug)]
pub struct Shampoo {
    network: Mlp,
    /// For each layer, the running means of its gradient G, of G Gᵀ and of Gᵀ G. G has a row for
    /// each output, with the bias first.
    means: Vec<[Matrix; 3]>,
}

impl Shampoo {
    /// Starts from the weights of `network`.
    pub fn new(network: Mlp) -> Self {
        let means = network.layers().map(|layer| {
            let (rows, columns) = (layer.outputs(), 1 + layer.inputs());
            [(rows, columns), (rows, rows), (columns, columns)]
                .map(|(rows, columns)| Matrix::from_fn(rows, columns, |_, _| 0.0))
        });
        Self { means: means.collect(), network }
    }

    /// The network so far.
    pub fn network(&self) -> &Mlp {
        &self.network
    }

    /// One update. `rate` is the root mean square of the step that a steady gradient would cause.
    pub fn apply(&mut self, gradient: &Gradient, rate: f32) {
        let layers = self.network.layers_mut().zip(gradient.layers()).zip(&mut self.means);
        for ((layer, blocks), [momentum, left, right]) in layers {
            let (rows, columns) = (layer.outputs(), 1 + layer.inputs());
            let place = |row: usize, column| (row / LANES * columns + column) * LANES + row % LANES;
            let latest = Matrix::from_fn(rows, columns, |row, column| {
                blocks.as_flattened()[place(row, column)]
            });
            if latest.values.iter().all(|&value| value == 0.0) {
                continue;
            }
            momentum.approach(&latest, MOMENTUM_GAIN);
            left.approach(&latest.times(&latest.transposed()), PRODUCTS_GAIN);
            right.approach(&latest.transposed().times(&latest), PRODUCTS_GAIN);
            let (left, right) = (left.inverse_root(), right.inverse_root());
            let [step, latest] = [&*momentum, &latest].map(|it| left.times(it).times(&right));
            let square: f32 = latest.values.iter().map(|value| value * value).sum();
            let scale = rate / (square / latest.values.len() as f32).sqrt();
            let numbers = layer.blocks_mut().as_flattened_mut();
            for (index, step) in step.values.iter().enumerate() {
                numbers[place(index / columns, index % columns)] -= scale * step;
            }
        }
    }

    /// `file`, with the whole state added in arrays whose names begin with `name`.
    pub fn store(&self, file: Weights, name: &str) -> Weights {
        let file = store(file, name, super::numbers(&self.network));
        let means = self.means.iter().flatten().flat_map(|matrix| &matrix.values);
        store(file, &format!("{name}.means"), means)
    }

    /// Takes the state that [`Self::store`] added to `file`, for a network of the same shape.
    pub fn restore(&mut self, file: &Weights, name: &str) -> Result<(), WeightsError> {
        restore(file, name, super::numbers_mut(&mut self.network))?;
        let means = self.means.iter_mut().flatten().flat_map(|matrix| &mut matrix.values);
        restore(file, &format!("{name}.means"), means)
    }
}

/// Its products use the layers' kernel, so that every processor gets the same bits.
#[derive(Clone, Debug)]
struct Matrix {
    columns: usize,
    values: Vec<f32>,
}

impl Matrix {
    fn from_fn(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        Self { columns, values: cells.map(|(row, column)| value(row, column)).collect() }
    }

    fn at(&self, row: usize, column: usize) -> f32 {
        self.values[row * self.columns + column]
    }

    fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.values.len() / self.columns, |row, column| {
            self.at(column, row)
        })
    }

    fn times(&self, other: &Self) -> Self {
        let layer = Dense::new(self.columns, &vec![0.0; other.columns], |column, row| {
            other.at(row, column)
        });
        Self { columns: other.columns, values: layer.forward(&self.values) }
    }

    fn approach(&mut self, target: &Self, gain: f32) {
        let pairs = self.values.iter_mut().zip(&target.values);
        pairs.for_each(|(value, target)| *value += gain * (target - *value));
    }

    /// `factor` times this square matrix, plus `diagonal` times the identity.
    fn affine(&self, factor: f32, diagonal: f32) -> Self {
        Self::from_fn(self.columns, self.columns, |row, column| {
            factor * self.at(row, column) + if row == column { diagonal } else { 0.0 }
        })
    }

    /// A multiple of the inverse square root of a symmetric matrix, by the coupled Newton–Schulz
    /// iteration (Higham, 1997).
    fn inverse_root(&self) -> Self {
        let trace: f32 = (0..self.columns).map(|index| self.at(index, index)).sum();
        let mut root = self.affine(1.0 / trace, DAMPING / self.columns as f32);
        let mut inverse = self.affine(0.0, 1.0);
        for _ in 0..ITERATIONS {
            let step = inverse.times(&root).affine(-0.5, 1.5);
            (root, inverse) = (root.times(&step), step.times(&inverse));
        }
        inverse
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::{Adam, random};

    #[test]
    fn the_inverse_root_undoes_a_matrix() {
        let factor = Matrix::from_fn(3, 3, |row, column| {
            [[2.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 3.0, 1.0]][row][column]
        });
        let matrix = factor.times(&factor.transposed());
        let root = matrix.inverse_root();
        // The trace is 17.
        let error = root.times(&matrix).times(&root).affine(1.0 / 17.0, -1.0);
        assert!(error.values.iter().all(|value| value.abs() < 0.05), "{error:?}");
    }

    #[test]
    fn it_learns_the_difference_of_two_near_features_sooner_than_adam() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut adam, mut shampoo) =
            (Adam::new(random(&[2, 1], 1)), Shampoo::new(random(&[2, 1], 1)));
        for _ in 0..200 {
            let draws: Vec<_> =
                (0..16).map(|_| (rng.f32() - 0.5, 0.05 * (rng.f32() - 0.5))).collect();
            let batch: Vec<_> =
                draws.iter().flat_map(|&(shared, apart)| [shared + apart, shared]).collect();
            let gradient = |network: &Mlp| {
                let mut gradient = Gradient::zero(network);
                gradient.add(network, &batch, |outputs| {
                    outputs
                        .iter_mut()
                        .zip(&draws)
                        .for_each(|(output, draw)| *output -= 10.0 * draw.1);
                });
                gradient
            };
            adam.apply(&gradient(adam.network()), 0.1);
            shampoo.apply(&gradient(shampoo.network()), 0.1);
        }
        let error = |network: &Mlp| (network.head().at(0, 1) - 10.0).abs();
        let errors = [shampoo.network(), adam.network()].map(error);
        assert!(errors[0] < 0.5 * errors[1], "{errors:?}");
    }
}
