//! Parts that Halite III bots share. None keeps a clock or a hash map, so all are deterministic.
//!
//! | Question | Part |
//! |---|---|
//! | Which cells are near this one? | [`Rings`] |
//! | How far is home? | [`Nearest`] |
//! | What is the cheapest way there? | [`Paths`] |
//! | How rich is the neighbourhood? | [`Kernel`] |
//! | Who has more ships here? Would a ship be inspired? | [`census`], [`inspiration`] |
//! | Which ship takes which cell? | [`Targets`], made of [`Shortlist`] and [`Assignment`] |
//! | How do all ships move without meeting? | [`Traffic`] |
//! | When must a ship leave for the last time? | [`last_call`], [`queue_turns`] |
//!
//! ```
//! use saltern_game::{Cell, Command, Direction, PlayerId, Setup, ShipId};
//! use saltern_tactics::{Traffic, Wish};
//!
//! let state = Setup::drawn_on(8, 8, 0, "A a:900 a:900").into_state();
//! let home = |cell: Cell| state.torus().distance(cell, Cell::new(0, 0)) as f32;
//! let ships = &state.player(PlayerId(0)).ships;
//! let wishes: Vec<Wish> = ships.iter().map(|ship| Wish::by_cell(&state, ship, home)).collect();
//! let moves = Traffic::default().resolve(&state, &wishes, None);
//! assert_eq!(moves.commands().last(), Some(Command::Move(ShipId(1), Direction::West)));
//! ```

mod assignment;
mod census;
mod kernel;
mod nearest;
mod paths;
mod recall;
mod rings;
mod shortlist;
mod targets;
mod traffic;

pub use assignment::Assignment;
pub use census::{census, enemies, inspiration};
pub use kernel::Kernel;
pub use nearest::Nearest;
pub use paths::Paths;
pub use recall::{last_call, queue_turns};
pub use rings::Rings;
pub use shortlist::Shortlist;
pub use targets::Targets;
pub use traffic::{Moves, Step, Traffic, Wish};
