//! The seed and the result of a final.

use rusqlite::{Row, params};
use saltern_arena::Result;
use serde::{Deserialize, Serialize};

use super::database::Store;
use crate::{
    fixture::{FinalFormats, Rules},
    ids::{FinalId, VersionId},
};

pub(crate) struct StoredFinal {
    pub id: FinalId,
    pub seed: u64,
    /// From the last time that all of its games were there.
    pub result: Option<FinalResult>,
}

pub(crate) struct FinalResult {
    pub inputs: FinalInputs,
    /// A row for each of the inputs' versions: what it won from each, in eighths of a point.
    pub eighths: Vec<u16>,
}

/// It is stored as JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct FinalInputs {
    /// `None` if the maps follow from settings that are no longer known.
    pub settings: Option<FinalFormats>,
    /// The number of players and the size of each map.
    pub maps: Vec<(usize, usize)>,
    pub rules: Rules,
    pub versions: Vec<VersionId>,
}

impl Store {
    pub fn add_final(&self, seed: u64) -> Result<StoredFinal> {
        let sql = "INSERT INTO finals (seed) VALUES (?) RETURNING id";
        Ok(StoredFinal { id: self.sure_value(sql, [seed.to_string()])?, seed, result: None })
    }

    pub fn set_final_result(&self, id: FinalId, result: &FinalResult) -> Result {
        let points: Vec<u8> = result.eighths.iter().flat_map(|won| won.to_le_bytes()).collect();
        let values = params![serde_json::to_string(&result.inputs)?, points, id];
        self.execute("UPDATE finals SET inputs = ?, points = ? WHERE id = ?", values)
    }

    /// The final that was begun last.
    pub fn last_final(&self) -> Result<Option<StoredFinal>> {
        let read = |row: &Row<'_>| {
            let (seed, inputs): (String, Option<String>) = (row.get("seed")?, row.get("inputs")?);
            Ok((row.get("id")?, seed, inputs.zip(row.get::<_, Option<Vec<u8>>>("points")?)))
        };
        let found = self.rows("SELECT * FROM finals ORDER BY id DESC LIMIT 1", [], read)?.pop();
        let Some((id, seed, stored)) = found else { return Ok(None) };
        let damaged = || self.damaged("the final cannot be read");
        let mut result = None;
        if let Some((inputs, points)) = stored {
            let inputs: FinalInputs = serde_json::from_str(&inputs).map_err(|_| damaged())?;
            if points.len() != 2 * inputs.versions.len().pow(2) {
                return Err(damaged());
            }
            let eighths = points.chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]]));
            result = Some(FinalResult { inputs, eighths: eighths.collect() });
        }
        Ok(Some(StoredFinal { id, seed: seed.parse().map_err(|_| damaged())?, result }))
    }
}
