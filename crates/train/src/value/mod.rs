//! Fitting and testing the evaluation of positions.

mod calibration;
mod fit;
mod games;

pub use calibration::{Calibration, CalibrationBin, FormatCalibration};
pub use games::{SampledGame, fit, hold_out, practice_game};
