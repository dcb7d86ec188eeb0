//! The two programs, run as users run them.

mod arena;
mod commands;
mod conformance;
#[cfg(unix)]
mod faulty_bots;
mod looking_back;
mod round_trips;
#[cfg(unix)]
mod starters;
mod stats;
mod study;
mod support;
mod tune;
mod verdicts;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_bot;
