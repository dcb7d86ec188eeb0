//! The games that a database can show without a replay file or a built-in bot to play them again.

use std::collections::HashSet;

use rusqlite::OptionalExtension;

use super::{Run, Store};
use crate::Result;

/// The most that a database spends on them. Past it, those of the oldest runs go.
const BUDGET_BYTES: u64 = 64 << 20;

impl Store {
    pub(crate) fn transcript(&self, run: &Run, game: u64) -> Result<Option<Vec<u8>>> {
        if self.version < 3 {
            return Ok(None);
        }
        let query = "SELECT commands FROM transcripts WHERE run = ? AND game = ?";
        self.read(|database| database.query_row(query, (run.id, game), |row| row.get(0)).optional())
    }

    /// The games of `run` that have a transcript.
    pub(crate) fn transcribed(&self, run: &Run) -> Result<HashSet<u64>> {
        if self.version < 3 {
            return Ok(HashSet::new());
        }
        let query = "SELECT game FROM transcripts WHERE run = ?";
        self.read(|database| {
            database.prepare(query)?.query_map([run.id], |row| row.get(0))?.collect()
        })
    }

    pub(crate) fn drop_transcripts(&self, run: &Run, games: Vec<u64>) -> Result {
        let run = run.id;
        self.write_soon(move |database| {
            let mut delete =
                database.prepare_cached("DELETE FROM transcripts WHERE run = ? AND game = ?")?;
            games.iter().try_for_each(|game| delete.execute((run, game)).map(drop))
        })
    }

    pub(crate) fn trim_transcripts(&self) -> Result {
        let delete = "DELETE FROM transcripts WHERE rowid IN (SELECT id FROM (
                          SELECT rowid AS id, sum(length(commands)) OVER (ORDER BY run DESC, game) AS total
                          FROM transcripts) WHERE total > ?)";
        self.write(|database| database.execute(delete, [BUDGET_BYTES]).map(drop))
    }
}
