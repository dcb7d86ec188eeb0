//! What is learned from games. Each encoder exists once, and serves both training and play.

mod lanes;
pub mod moves;
pub mod planes;
mod recording;
pub mod ship;
pub mod svm;
pub mod unet;
mod weights;

pub use recording::Recording;
pub use weights::{Weights, WeightsError};
