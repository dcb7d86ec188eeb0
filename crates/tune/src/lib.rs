//! Searches over a Halite III bot's parameters, and the single-ship study.

mod study;
mod tuner;

pub use study::{Study, StudyResults};
pub use tuner::{
    Method, Objective, ParameterChoice, Tuner, Tuning, TuningEvent, TuningFiles, TuningOutputs,
    TuningResults,
};
