//! What happened in a game of Halite III: the ledger, the evaluation and the review.
//!
//! ```
//! use saltern_game::{Command, Game, Setup, State};
//! use saltern_analysis::LedgerRecorder;
//!
//! let mut game = Game::new(State::new(Setup::standard(32, 2, 7)?)?, 7);
//! let mut recorder = LedgerRecorder::new(game.state());
//! game.step(&[vec![Command::Spawn], vec![]]);
//! recorder.record(&game);
//! let ledger = recorder.ledgers()[0];
//! assert_eq!((ledger.start, ledger.ships, ledger.bank), (5000, 1000, 4000));
//! assert!(ledger.balances());
//! # Ok::<(), saltern_game::SetupError>(())
//! ```

mod board;
mod decisions;
pub mod evaluation;
mod ledger;
mod log;
pub mod review;
pub mod stats;

pub use board::{Board, BoardError, Focus, boards};
pub use decisions::{Decision, decisions};
pub use ledger::{Entry, Ledger, LedgerRecorder, MeanLedger};
pub use saltern_formats::timeline::{PositionError, positions};
