//! A support vector machine that imitates the moves in recorded games.

mod features;

pub use features::{FEATURES, Features, encode};
use saltern_formats::output::Kind;
use saltern_game::{Direction, Ship, State};
use serde_json::Value;

use crate::{Weights, WeightsError, ship::Symmetry};

/// Its weights, as an output.
pub const OUTPUT: Kind =
    Kind { name: "file of svm's weights", recognises: |head| Weights::begins(head, MODEL) };
const MODEL: &str = "svm";

/// A classifier with an RBF kernel for each pair of moves, laid out as in LIBSVM.
#[derive(Clone, Debug)]
pub struct Svm {
    /// The kernel is exp(-`gamma` × distance²).
    pub gamma: f32,
    /// Each move that it knows, with the number of its support vectors.
    pub classes: Vec<(Direction, usize)>,
    /// The support vectors, class after class.
    pub vectors: Vec<f32>,
    /// For each vector, its weight against each other class.
    pub coefficients: Vec<f32>,
    /// The decision threshold of each pair of classes.
    pub thresholds: Vec<f32>,
}

impl Svm {
    /// The machine in a weights file.
    pub fn new(weights: &Weights) -> Result<Self, WeightsError> {
        weights.check(MODEL, &[features::NAME])?;
        let (_, classes) = weights.array("classes", [None, Some(2)])?;
        let class =
            |row: &[f32]| Some((*Direction::ALL.get(row[0] as usize)?, row[1] as u32 as usize));
        let classes: Option<Vec<_>> = classes.chunks(2).map(class).collect();
        let classes = classes
            .filter(|classes| (2..=5).contains(&classes.len()))
            .ok_or(WeightsError::bad_array("classes"))?;
        let (count, vectors) =
            (classes.len(), Some(classes.iter().map(|&(_, vectors)| vectors).sum()));
        Ok(Self {
            gamma: weights.array("gamma", [Some(1)])?.1[0],
            classes,
            vectors: weights.array("vectors", [vectors, Some(FEATURES)])?.1.into(),
            coefficients: weights.array("coefficients", [vectors, Some(count - 1)])?.1.into(),
            thresholds: weights.array("thresholds", [Some(count * (count - 1) / 2)])?.1.into(),
        })
    }

    /// Its weights file, which records `training`.
    pub fn to_weights(&self, training: Value) -> Weights {
        let classes = self.classes.iter().flat_map(|&(way, count)| [way as usize, count]);
        let (count, vectors) = (self.classes.len(), self.support_vectors());
        Weights::new(MODEL, features::NAME, training)
            .with("gamma", &[1], vec![self.gamma])
            .with("classes", &[count, 2], classes.map(|number| number as f32).collect())
            .with("vectors", &[vectors, FEATURES], self.vectors.clone())
            .with("coefficients", &[vectors, count - 1], self.coefficients.clone())
            .with("thresholds", &[self.thresholds.len()], self.thresholds.clone())
    }

    /// How many examples it keeps.
    pub fn support_vectors(&self) -> usize {
        self.vectors.len() / FEATURES
    }

    /// The move that it expects of `ship`.
    pub fn choose(&self, state: &State, ship: &Ship) -> Direction {
        self.classify(&encode(state, ship, Symmetry::IDENTITY))
    }

    /// The class that wins the most of its pairs.
    pub fn classify(&self, features: &Features) -> Direction {
        let count = self.classes.len();
        let mut rows = self.vectors.chunks(FEATURES).zip(self.coefficients.chunks(count - 1));
        let mut sums = [[0.0; 4]; 5];
        for (&(_, vectors), sums) in self.classes.iter().zip(&mut sums) {
            for (vector, coefficients) in rows.by_ref().take(vectors) {
                let kernel = libm::expf(-self.gamma * squared_distance(vector, features));
                sums.iter_mut().zip(coefficients).for_each(|(sum, weight)| *sum += weight * kernel);
            }
        }
        let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let mut votes = [0; 5];
        for ((a, b), &threshold) in pairs.zip(&self.thresholds) {
            votes[if sums[a][b - 1] + sums[b][a] > threshold { a } else { b }] += 1;
        }
        let winner = self.classes.iter().zip(votes).max_by_key(|&(_, votes)| votes);
        winner.map_or(Direction::Still, |(class, _)| class.0)
    }
}

/// Summed in lanes, which the compiler can vectorise, and in one order, so every build agrees.
fn squared_distance(left: &[f32], right: &Features) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let (square, mut sums) = (|a: f32, b: f32| (a - b) * (a - b), [0.0; 8]);
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + square(left[lane], right[lane]));
    }
    sums.into_iter().chain(left_rest.iter().zip(right_rest).map(|(&a, &b)| square(a, b))).sum()
}
