//! What a running league reports.

use saltern_arena::Error;

use crate::store::Version;

/// Something that happened while a league ran.
#[derive(Clone, Copy, Debug)]
pub enum LeagueEvent<'a> {
    /// This student's version got its verdict, or has a `league_error`.
    Built(&'a str, &'a Version),
    /// A game ended. These are the counts of this run's games, ranked and other.
    Played(u64, u64),
    /// `league.toml` has this mistake, and the earlier settings still hold.
    BadSettings(&'a Error),
}

pub(crate) type Listener<'a> = &'a (dyn Fn(LeagueEvent<'_>) + Sync);
