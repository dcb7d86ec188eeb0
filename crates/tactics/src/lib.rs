//! Parts that Halite III bots share. None keeps a clock or a hash map, so all are deterministic.
//!
//! | Question | Part |
//! |---|---|
//! | Which cells are near this one? | [`Rings`] |
//! | How far is home? | [`Nearest`] |
//! | What is the cheapest way there? | [`Paths`] |
//! | How rich is the neighbourhood? | [`Kernel`], [`Blur`] |
//! | Who has more ships here? Would a ship be inspired? | [`count_nearby`], [`inspiration`] |
//! | Which ship takes which cell? | [`Targets`], made of [`Shortlist`] and [`Assignment`] |
//! | How do all ships move without meeting? | [`MoveSolver`] |
//! | When must a ship leave for the last time? | [`must_return`], [`queue_turns`] |
//!
//! ```
//! use saltern_game::{Cell, Command, Direction, PlayerId, Setup, ShipId};
//! use saltern_tactics::{MoveSolver, MoveCosts};
//!
//! let state = Setup::drawn_on(8, 8, 0, "A a:900 a:900").into_state();
//! let home = |cell: Cell| state.torus().distance(cell, Cell::new(0, 0)) as f32;
//! let ships = &state.player(PlayerId(0)).ships;
//! let costs: Vec<MoveCosts> = ships.iter().map(|ship| MoveCosts::by_cell(&state, ship, home)).collect();
//! let moves = MoveSolver::default().resolve(&state, &costs, None);
//! assert_eq!(moves.commands().last(), Some(Command::Move(ShipId(1), Direction::West)));
//! ```

mod assignment;
mod blur;
mod counts;
mod kernel;
mod moves;
mod nearest;
mod paths;
mod recall;
mod rings;
mod shortlist;
mod targets;

pub use assignment::Assignment;
pub use blur::Blur;
pub use counts::{count_nearby, enemies, inspiration};
pub use kernel::Kernel;
pub use moves::{MoveCosts, MoveSolver, Moves, Step};
pub use nearest::Nearest;
pub use paths::Paths;
pub use recall::{must_return, queue_turns};
pub use rings::Rings;
pub use shortlist::Shortlist;
pub use targets::Targets;
