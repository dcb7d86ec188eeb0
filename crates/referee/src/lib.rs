//! One game between bots, in-process or as child processes: time limits, faults, logs and recording.
//!
//! ```
//! use saltern_formats::Opening;
//! use saltern_game::{Command, State};
//! use saltern_referee::{Contestant, GameOptions, play};
//!
//! #[derive(Clone)]
//! struct Spender;
//!
//! impl saltern_kit::Bot for Spender {
//!     fn play(&mut self, _state: &State) -> Vec<Command> {
//!         vec![Command::Spawn]
//!     }
//! }
//!
//! let bots = [Contestant::in_process("spender", |_state, _seat| Box::new(Spender))];
//! let report = play(&Opening::standard(32, 1, 7)?, &bots, &GameOptions::default(), &mut ())?;
//! assert_eq!(report.seats[0].name, "spender");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod contestant;
mod game;
mod log;
mod messages;
mod observer;
mod process;
mod report;
mod rerun;
mod seat;
mod session;

pub use contestant::{Contestant, StartBot};
pub use game::{GameOptions, PlayError, play, play_on};
pub use messages::{BOT_INPUT, bot_input};
pub use observer::{Level, LogLine, Observer};
pub use process::{
    Clock, Exit, InterruptGuard, Limits, Monitor, Sandbox, ShellCommand, Wrapper, defer_interrupts,
    is_interrupted, run_command, wait_for_starting_processes,
};
pub use report::{Elimination, Fault, FaultKind, FileStem, Report, SeatReport, Timing};
pub use rerun::{Answer, rerun};
pub use session::Session;
