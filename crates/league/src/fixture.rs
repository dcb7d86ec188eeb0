//! A game that is to be played.

use std::sync::Arc;

use saltern_arena::{Job, Keep, NamedBot};
use sha2::{Digest, Sha256};

use crate::{Isolation, League, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fixture {
    /// What makes it the one game of its purpose. A ranked game has none.
    pub key: Option<String>,
    /// By seat.
    pub versions: Vec<i64>,
    pub size: usize,
    pub seed: u32,
    pub turns: Option<u32>,
}

/// The seed of map number `index`. Bots see their maps' seeds, and a hash tells them nothing simple
/// about the others.
pub(crate) fn hidden_seed(secret: u64, index: u64) -> u32 {
    let hash = Sha256::digest([secret.to_le_bytes(), index.to_le_bytes()].concat());
    // Several official kits read the seed into a signed 32-bit number.
    u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1
}

impl League {
    /// `None` while a version's build is missing.
    pub(crate) fn job(&self, fixture: &Fixture, isolation: Isolation) -> Result<Option<Job>> {
        let mut players = Vec::new();
        for &id in &fixture.versions {
            let version = self.store.version(id)?;
            if !self.is_built(&version, isolation) {
                return Ok(None);
            }
            let name = self.store.entrant(version.entrant)?.map(|it| it.name).unwrap_or_default();
            players.push(Arc::new(NamedBot::new(&name, self.bot(&version, isolation)?)));
        }
        let rules = Arc::new(self.settings.rules(fixture.turns));
        let mut job = Job::new(players, fixture.size, fixture.seed, rules);
        (job.keep, job.keep_logs, job.play_after_failed_start) = (vec![Keep::All], true, true);
        Ok(Some(job))
    }
}
