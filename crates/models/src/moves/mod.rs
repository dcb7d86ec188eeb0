//! A small model of where a ship near its enemies moves next.
//!
//! A network scores each of the five moves from a few dozen features, and a softmax makes the
//! scores probabilities. A [`Forecaster`] runs it during a game.

mod features;
mod forecast;
mod model;

pub use features::{FEATURES, MoveEncoder, MoveFeatures};
pub use forecast::Forecaster;
pub use model::{MoveModel, OUTPUT, SHIPPED};
