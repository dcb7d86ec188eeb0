//! The tables of version 1, which Saltern 0.2.0 wrote, into those of version 2.

use rusqlite::{Row, named_params};
use saltern_arena::Result;
use serde::Deserialize;

use super::database::{SCHEMA, SCHEMA_VERSION, Store};
use crate::{fixture::Rules, ids::VersionId, time::Time};

const CHANGED_TABLES: [&str; 7] =
    ["league", "entrants", "versions", "choices", "games", "pairs", "finals"];

/// The last final that ended, as version 1 stored it.
#[derive(Deserialize)]
pub(crate) struct OldFinal {
    pub versions: Vec<VersionId>,
    pub maps: Vec<(usize, usize)>,
    pub turns: Option<u32>,
}

impl Store {
    pub fn needs_upgrade(&self) -> Result<bool> {
        Ok(self.schema_version()? < SCHEMA_VERSION)
    }

    /// Converts the tables and then calls `finish`, all in one transaction. Version 1 did not store
    /// limits, so its games and verdicts are taken to be under those that hold now.
    pub fn upgrade(
        &self,
        rules: &Rules,
        build_rules: &str,
        deadline: Option<Time>,
        finish: impl FnOnce(Option<OldFinal>) -> Result,
    ) -> Result {
        // The tables that others refer to are made anew.
        self.connection.pragma_update(None, "foreign_keys", false)?;
        let outcome = self.transaction(|| {
            // Another command may have got there first.
            if !self.needs_upgrade()? {
                return Ok(());
            }
            let batch =
                |sql: &str| self.connection.execute_batch(sql).map_err(|cause| self.error(cause));
            for table in CHANGED_TABLES {
                batch(&format!("CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}"))?;
                batch(&format!("DROP TABLE {table}"))?;
            }
            batch("ALTER TABLE logs ADD COLUMN error TEXT")?;
            batch(SCHEMA)?;
            batch("CREATE TEMP TABLE today (rules, build_rules, deadline, now)")?;
            let values = named_params! {
                ":rules": self.add_rules(rules)?,
                ":build_rules": build_rules,
                ":deadline": deadline,
                ":now": Time::now(),
            };
            self.execute(
                "INSERT INTO today VALUES (:rules, :build_rules, :deadline, :now)",
                values,
            )?;
            batch(include_str!("upgrade.sql"))?;
            self.connection.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            let query = "SELECT plan FROM old_finals
                WHERE result NOT NULL AND id = (SELECT max(id) FROM finals)";
            let plan = self.rows(query, [], |row: &Row<'_>| row.get::<_, String>("plan"))?.pop();
            finish(plan.map(|plan| serde_json::from_str(&plan)).transpose()?)
        });
        self.connection.pragma_update(None, "foreign_keys", true)?;
        outcome
    }
}
