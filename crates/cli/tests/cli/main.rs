//! The two programs, run as users run them.

mod arena;
mod built_in_bots;
mod changing_bots;
mod commands;
mod conformance;
#[cfg(unix)]
mod faulty_bots;
#[cfg(target_os = "linux")]
mod hand_ins;
mod kept_games;
#[cfg(target_os = "linux")]
mod league;
mod looking_back;
mod released_runs;
mod review;
mod round_trips;
#[cfg(unix)]
mod starters;
mod stats;
mod study;
mod support;
mod terminal_tools;
mod tune;
mod verdicts;
mod versions;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_bot;
