//! One game between bots, in-process or as child processes: time limits, faults, logs and recording.
//!
//! ```
//! use saltern_formats::Opening;
//! use saltern_referee::{Entrant, Options, play};
//!
//! let bots = [Entrant::parse("random")?, Entrant::parse("idle")?];
//! let report = play(&Opening::standard(32, 2, 7)?, &bots, &Options::default(), &mut ())?;
//! assert_eq!(report.outcome.players[1].final_production, 5000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod entrant;
mod journal;
mod messages;
mod observer;
mod order;
mod process;
mod referee;
mod report;
mod rerun;
mod seat;

pub use entrant::Entrant;
pub use messages::bot_input;
pub use observer::{Level, LogLine, Observer};
pub use process::{
    Clock, Exit, InterruptGuard, Limits, Monitor, ShellCommand, Wrapper, defer_interrupts,
    is_interrupted, quote, run_command, split_words,
};
pub use referee::{Options, PlayError, play, play_on};
pub use report::{Elimination, Fault, FaultKind, FileStem, Report, SeatReport, Timing};
pub use rerun::{Answer, rerun};
