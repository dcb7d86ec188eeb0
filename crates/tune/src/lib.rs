//! Searches over a Halite III bot's parameters, and the single-ship study.

mod study;
mod tuner;

pub use study::{Comparison, Study};
pub use tuner::{Choice, Event, Findings, Method, Objective, Tuner, Tuning};
