//! The games of a run as CSV or JSON.

use std::{ops::RangeInclusive, path::Path};

use saltern_analysis::Entry;
use saltern_formats::files::{self, spreadsheet_text};
use serde_json::{Value, json};

use super::{GameRecord, Run, Store};
use crate::{Error, error::Result};

/// The version of the JSON form.
const VERSION: u32 = 1;
const GAME_COLUMNS: [&str; 7] =
    ["game", "observation", "seed", "size", "players", "map_halite", "replay"];
const SEAT_COLUMNS: [&str; 9] =
    ["seat", "bot", "rank", "score", "turns", "total_ms", "worst_ms", "fault", "fault_turn"];

/// The form of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// A row for each seat of each game.
    Csv,
    /// One object, with a list of games.
    Json,
}

impl ExportFormat {
    /// The form that a file's ending asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "csv" => Ok(Self::Csv),
            Some(ending) if ending == "json" => Ok(Self::Json),
            _ => Err(Error::in_file(path, "the name of an export ends in .csv or .json")),
        }
    }
}

impl Store {
    pub(crate) fn export(
        &self,
        run: &Run,
        numbers: RangeInclusive<u64>,
        format: ExportFormat,
        path: &Path,
    ) -> Result {
        let bytes = match format {
            ExportFormat::Csv => self.to_csv(run, numbers)?,
            ExportFormat::Json => self.to_json(run, numbers)?.into_bytes(),
        };
        files::replace(path, &bytes).map_err(|cause| Error::writing(path, cause))
    }

    /// A game on each line, so that no tree of the whole run is ever held.
    fn to_json(&self, run: &Run, numbers: RangeInclusive<u64>) -> Result<String> {
        let (id, seed) = (run.id, run.seed);
        let mut text = format!(r#"{{"version":{VERSION},"run":{id},"seed":{seed},"games":["#);
        let mut separator = "";
        self.each_game(run, numbers, |game| {
            text += &format!("{separator}\n{}", describe(run, &game));
            separator = ",";
            Ok(())
        })?;
        Ok(text + "\n]}\n")
    }

    fn to_csv(&self, run: &Run, numbers: RangeInclusive<u64>) -> Result<Vec<u8>> {
        let failed = |cause: &dyn std::fmt::Display| Error::Run(format!("no CSV: {cause}"));
        let entries = || Entry::ALL.iter().map(|entry| entry.key());
        let mut csv = csv::Writer::from_writer(Vec::new());
        let headings = GAME_COLUMNS.into_iter().chain(SEAT_COLUMNS).chain(entries());
        csv.write_record(headings).map_err(|cause| failed(&cause))?;
        self.each_game(run, numbers, |game| {
            let game = describe(run, &game);
            for seat in game["seats"].as_array().into_iter().flatten() {
                let values = GAME_COLUMNS.iter().map(|&key| &game[key]);
                let values = values.chain(SEAT_COLUMNS.iter().map(|&key| &seat[key]));
                let values = values.chain(entries().map(|key| &seat["ledger"][key]));
                csv.write_record(values.map(cell)).map_err(|cause| failed(&cause))?;
            }
            Ok(())
        })?;
        csv.into_inner().map_err(|cause| failed(&cause))
    }
}

fn describe(run: &Run, game: &GameRecord) -> Value {
    let seats = game.seats().enumerate().map(|(seat, (entry, finish))| {
        let fault = finish.fault.as_ref();
        json!({
            "seat": seat, "bot": run.settings.names[entry], "rank": finish.rank,
            "score": finish.score, "ledger": finish.ledger, "turns": finish.turns,
            "total_ms": finish.total_ms, "worst_ms": finish.worst_ms,
            "fault": fault.map(|it| &it.kind), "fault_turn": fault.map(|it| it.turn),
            "fault_message": fault.map(|it| &it.message),
        })
    });
    json!({
        "game": game.number, "observation": game.fixture.group, "seed": game.fixture.seed,
        "size": game.fixture.size, "players": game.finishes.len(), "map_halite": game.map_halite,
        "replay": game.replay.as_ref().map(|path| path.to_string_lossy()),
        "seats": seats.collect::<Vec<_>>(),
    })
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => spreadsheet_text(text),
        number => number.to_string(),
    }
}
