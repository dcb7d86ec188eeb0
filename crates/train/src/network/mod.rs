//! Fitting a small network without PyTorch.
//!
//! ```
//! use saltern_train::network::{Adam, random};
//!
//! // Least squares on y = |x|.
//! let (xs, mut adam) = ([-1.0, -0.5, 0.0, 0.5, 1.0_f32], Adam::new(random(&[1, 8, 1], 1)));
//! for _ in 0..500 {
//!     adam.step(&xs, 0.01, |ys| ys.iter_mut().zip(xs).for_each(|(y, x)| *y -= x.abs()));
//! }
//! assert!((adam.network().forward(&[-0.5])[0] - 0.5).abs() < 0.05);
//! ```

mod adam;
mod ensemble;
mod gradient;
mod shampoo;

pub use adam::Adam;
pub use ensemble::mean;
use fastrand::Rng;
pub use gradient::Gradient;
use saltern_models::{
    Weights, WeightsError,
    network::{Dense, Mlp},
};
pub use shampoo::Shampoo;

/// A network with random weights, whose `sizes` are its inputs, hidden layers and outputs.
///
/// # Panics
///
/// With fewer than two sizes.
pub fn random(sizes: &[usize], seed: u64) -> Mlp {
    let mut rng = Rng::with_seed(seed);
    let layer = |pair: &[usize]| {
        // The variance of He et al. (2015).
        let bound = (6.0 / pair[0] as f32).sqrt();
        Dense::new(pair[0], &vec![0.0; pair[1]], |_, _| bound * (2.0 * rng.f32() - 1.0))
    };
    let mut hidden: Vec<_> = sizes.windows(2).map(layer).collect();
    let head = hidden.pop().expect("a network has inputs and outputs");
    Mlp::new(hidden, head)
}

/// The same hidden layers under a head of zeros, so that every output is 0.
pub fn with_zero_head(mut network: Mlp) -> Mlp {
    network.layers_mut().rev().take(1).for_each(|head| head.blocks_mut().fill(Default::default()));
    network
}

/// `network` with hidden layers of these `sizes`, and the same outputs: the new units are random,
/// and nothing reads them yet. There is none if that would take away a unit or change the depth.
pub fn widened(network: &Mlp, sizes: &[usize], seed: u64) -> Option<Mlp> {
    let old: Vec<_> = network.layers().collect();
    let sizes = [&[old[0].inputs()], sizes, &[network.head().outputs()]].concat();
    let fits = |(layer, &size): (&&Dense, &usize)| layer.outputs() <= size;
    if sizes.len() != old.len() + 1 || !old.iter().zip(&sizes[1..]).all(fits) {
        return None;
    }
    let mut wider = random(&sizes, seed);
    for (layer, old) in wider.layers_mut().zip(old) {
        let number = |output, row| match (output < old.outputs(), row <= old.inputs()) {
            (true, true) => old.at(output, row),
            (true, false) => 0.0,
            (false, _) => layer.at(output, row),
        };
        let biases: Vec<_> = (0..layer.outputs()).map(|output| number(output, 0)).collect();
        *layer = Dense::new(layer.inputs(), &biases, |output, input| number(output, 1 + input));
    }
    Some(wider)
}

/// `file`, with `numbers` added as the array `name`.
pub(crate) fn store<'a>(
    file: Weights,
    name: &str,
    numbers: impl Iterator<Item = &'a f32>,
) -> Weights {
    let numbers: Vec<_> = numbers.copied().collect();
    file.with(name, &[numbers.len()], numbers)
}

/// Sets `numbers` to what [`store`] added.
pub(crate) fn restore<'a>(
    file: &Weights,
    name: &str,
    numbers: impl Iterator<Item = &'a mut f32>,
) -> Result<(), WeightsError> {
    let numbers: Vec<_> = numbers.collect();
    let (_, stored) = file.array(name, [Some(numbers.len())])?;
    numbers.into_iter().zip(stored).for_each(|(number, stored)| *number = *stored);
    Ok(())
}

/// Every weight and bias of `network`, in a fixed order.
pub fn numbers(network: &Mlp) -> impl Iterator<Item = &f32> {
    network.layers().flat_map(|layer| layer.blocks().as_flattened())
}

/// As [`numbers`], to change them.
pub fn numbers_mut(network: &mut Mlp) -> impl Iterator<Item = &mut f32> {
    network.layers_mut().flat_map(|layer| layer.blocks_mut().as_flattened_mut())
}
