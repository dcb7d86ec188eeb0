//! Encoders, weights files, and the layers that run every network. Each encoder exists once, and
//! serves both training and play. Nothing is fitted here.

mod demonstration;
pub mod fleet;
pub mod moves;
pub mod network;
pub mod planes;
pub mod ship;
pub mod svm;
pub mod unet;
pub mod value;
mod weights;

pub use demonstration::Demonstration;
pub use weights::{Weights, WeightsError, checksum};
