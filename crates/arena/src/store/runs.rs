//! The runs in a database.

use rusqlite::{Connection, params};

use super::{Sql, Store, from_json, to_json};
use crate::{error::Result, plan::RunSettings};

#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub id: u64,
    pub settings: RunSettings,
    pub seed: u32,
    pub finished: bool,
    /// The id of each entry's bot.
    pub bots: Vec<u64>,
}

impl Store {
    /// Every run, the latest first.
    pub(crate) fn runs(&self) -> Result<Vec<Run>> {
        let query = "SELECT id, settings, seed, finished,
                     (SELECT json_group_array(bot ORDER BY entry) FROM entries WHERE run = runs.id) AS bots
                     FROM runs ORDER BY id DESC";
        self.read(|database| {
            let mut statement = database.prepare(query)?;
            let runs = statement.query_map([], |row| {
                let (id, seed, finished) = (row.get("id")?, row.get("seed")?, row.get("finished")?);
                Ok(Run {
                    id,
                    settings: from_json(row, "settings")?,
                    seed,
                    finished,
                    bots: from_json(row, "bots")?,
                })
            })?;
            runs.collect()
        })
    }

    /// The run with this id, or the latest.
    pub(crate) fn run(&self, id: Option<u64>) -> Result<Run> {
        let run = self.runs()?.into_iter().find(|run| id.is_none_or(|id| id == run.id));
        let which = id.map(|id| format!(" {id}")).unwrap_or_default();
        run.ok_or_else(|| self.refusal(format!("it has no run{which}")))
    }

    pub(crate) fn begin_run(
        &self,
        settings: RunSettings,
        seed: u32,
        bots: Vec<u64>,
    ) -> Result<Run> {
        let insert = "INSERT INTO runs (saltern, settings, seed) VALUES (?, ?, ?) RETURNING id";
        self.write(|database| {
            let values = params![env!("CARGO_PKG_VERSION"), to_json(&settings), seed];
            let id = database.query_row(insert, values, |row| row.get(0))?;
            let run = Run { id, settings, seed, finished: false, bots };
            enter(database, &run).map(|()| run)
        })
    }

    /// Stores its bots and whether it is finished.
    pub(crate) fn update_run(&self, run: &Run) -> Result {
        self.write(|database| {
            database
                .execute("UPDATE runs SET finished = ? WHERE id = ?", (run.finished, run.id))?;
            enter(database, run)
        })
    }
}

fn enter(database: &Connection, run: &Run) -> Sql {
    let mut insert = database.prepare("REPLACE INTO entries VALUES (?, ?, ?)")?;
    let mut entries = run.bots.iter().enumerate();
    entries.try_for_each(|(entry, bot)| insert.execute((run.id, entry, bot)).map(drop))
}
