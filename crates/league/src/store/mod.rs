//! `league.db`. It keeps SQLite's rollback journal, which also works on a shared file system.

mod columns;
mod database;
mod entrants;
mod finals;
mod games;
mod ratings;
mod records;
mod upgrade;
mod versions;

pub(crate) use database::{Revision, Store, StoredDeadline, random_seed};
pub use entrants::{Entrant, Role};
pub(crate) use finals::{FinalInputs, FinalResult, StoredFinal};
pub use games::{Game, Log, Seat};
pub use ratings::RatingPoint;
pub use records::Origin;
pub(crate) use records::StoredRecord;
pub(crate) use upgrade::OldFinal;
pub(crate) use versions::BUILT_IN;
pub use versions::{Status, Version};
