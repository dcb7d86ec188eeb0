//! What is learned from games. Each encoder exists once, and serves both training and play.

pub mod moves;
pub mod planes;
mod recording;

pub use recording::Recording;
