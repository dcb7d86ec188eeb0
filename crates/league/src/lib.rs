//! A Halite III class or contest: hand-ins, builds, standings, marks and the site.
//!
//! ```
//! use saltern_arena::Threads;
//! use saltern_league::{Isolation, League, Until};
//!
//! let folder = tempfile::tempdir()?;
//! let league = League::create(folder.path())?;
//! league.hand_ins().add("idle".as_ref(), None, false)?;
//! league.runner(Isolation::None, &|_| {}).run(Until::Games(2), &mut Threads::new(1))?;
//! assert_eq!(league.standings()?.entrants[0].games, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`League`] hands out its parts: the [`Class`], its [`HandIns`], [`Links`], [`Games`], [`Marks`]
//! and [`Backups`], and the [`Runner`]. The site and the commands use only those.
//!
//! All that must last is in one SQLite file, and each change to it is one transaction. So any number
//! of commands can work on a league at once, and any can be killed. `builds/` can be made again.

mod alias;
mod backup;
mod builder;
mod builds;
mod built_ins;
mod calendar;
mod class;
mod class_list;
mod context;
mod downloads;
mod events;
mod export;
mod finals;
mod fixture;
mod games;
mod hand_in;
mod identity;
mod ids;
mod language;
mod league;
mod links;
mod marks;
mod matchmaking;
mod queue;
mod ranks;
mod records;
mod runner;
mod settings;
mod site;
mod standings;
mod store;
#[cfg(test)]
mod tests;
mod time;
mod upgrade;

pub use backup::Backups;
pub use builder::Isolation;
pub use calendar::Calendar;
pub use class::{Class, Enrolment};
pub use downloads::{Intake, IntakeRow};
pub use events::LeagueEvent;
pub use export::{Export, Gradebook};
pub use finals::{FinalTable, Finalist};
pub use fixture::Purpose;
pub use games::{Audience, Games};
pub use ids::{EntrantId, GameId, VersionId};
pub use league::League;
pub use links::{Account, DEFAULT_PORT, Links};
pub use marks::{Blank, Mark, MarkPart, MarkedGame, Marks};
pub use records::{Added, HandIns, Receipt, Record};
pub use runner::{Runner, Until};
pub use saltern_arena::Error;
use saltern_arena::Result;
pub use site::{Site, export_site};
pub use standings::{Attempt, Standings, StandingsRow};
pub use store::{Entrant, Game, Log, Origin, RatingPoint, Role, Seat, Status, Version};
pub use time::Time;
