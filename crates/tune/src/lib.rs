//! Searches over a Halite III bot's parameters, and the single-ship study.

mod study;
mod tuner;

pub use study::{Study, StudyResults};
pub use tuner::{
    Dimension, Method, Objective, ParameterChoice, Search, Spsa, Tuner, Tuning, TuningEvent,
    TuningFiles, TuningOutputs, TuningResults,
};
