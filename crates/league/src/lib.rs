//! A Halite III class or contest: hand-ins, builds, standings, marks and the site.
//!
//! ```
//! use saltern_arena::Threads;
//! use saltern_league::{Isolation, League, Until};
//!
//! let folder = tempfile::tempdir()?;
//! let league = League::create(folder.path())?;
//! league.add("idle".as_ref(), None, false)?;
//! league.run(Isolation::None, Until::Games(2), &mut Threads::new(1), &|_| {})?;
//! assert_eq!(league.standings()?.entrants[0].games, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! All that must last is in one SQLite file, and each change to it is one transaction. So any number
//! of commands can work on a league at once, and any can be killed. `builds/` can be made again.

mod build_queue;
mod builder;
mod entrants;
mod export;
mod finals;
mod fixture;
mod hand_in;
mod language;
mod league;
mod links;
mod marks;
mod matchmaking;
mod runner;
mod settings;
mod site;
mod standings;
mod store;

pub use builder::Isolation;
pub use entrants::{Added, Receipt};
pub use finals::{FinalTable, Finalist};
pub use league::League;
pub use runner::{LeagueEvent, Until};
pub use saltern_arena::Error;
use saltern_arena::{Result, require};
pub use site::Site;
pub use standings::{Attempt, Standings, StandingsRow};
pub use store::{Role, Status};
