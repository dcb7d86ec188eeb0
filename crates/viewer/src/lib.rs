//! Understanding a game: its ledger, and the pages that show it.
//!
//! ```
//! use saltern_game::{Command, Game, Setup, State};
//! use saltern_viewer::Books;
//!
//! let mut game = Game::new(State::new(Setup::standard(32, 2, 7)?)?, 7);
//! let mut books = Books::open(game.state());
//! game.step(&[vec![Command::Spawn], vec![]]);
//! books.record(&game);
//! let ledger = books.ledgers()[0];
//! assert_eq!((ledger.start, ledger.ships, ledger.bank), (5000, 1000, 4000));
//! assert!(ledger.balances());
//! # Ok::<(), saltern_game::SetupError>(())
//! ```

mod flog;
mod ledger;
mod page;

pub use flog::{Flog, FlogError, FlogWriter, Remark};
pub use ledger::{Books, Entry, Ledger, Means};
pub use page::{Exhibit, Library, Listing};
