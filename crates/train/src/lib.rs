//! All fitting that is done in Rust. `saltern_models` runs the results, and `docs/training.md`
//! describes the commands.

pub mod champion;
pub mod moves;
pub mod network;
pub mod svm;
pub mod value;
