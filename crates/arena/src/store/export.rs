//! The games of a run as CSV or JSON.

use std::{ops::RangeInclusive, path::Path};

use saltern_analysis::Entry;
use saltern_formats::{files::spreadsheet_text, output::Kind};
use serde_json::{Value, json};

use super::{GameRecord, Run, Store};
use crate::{Error, error::Result};

/// The version of the JSON form.
const VERSION: u32 = 1;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const GAME_COLUMNS: [&str; 7] =
    ["game", "observation", "seed", "size", "players", "map_halite", "replay"];
const SEAT_COLUMNS: [&str; 9] =
    ["seat", "bot", "rank", "score", "turns", "total_ms", "worst_ms", "fault", "fault_turn"];

/// The form of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    /// A row for each seat of each game.
    Csv,
    /// One object, with a list of games.
    Json,
}

impl ExportFormat {
    /// How an earlier export in this form is known.
    pub fn kind(self) -> Kind {
        match self {
            Self::Csv => Kind { name: "CSV export", recognises: is_csv_export },
            Self::Json => Kind { name: "JSON export", recognises: is_json_export },
        }
    }

    /// The form that a file's ending asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "csv" => Ok(Self::Csv),
            Some(ending) if ending == "json" => Ok(Self::Json),
            _ => Err(Error::in_file(path, "the name of an export ends in .csv or .json")),
        }
    }
}

fn headings() -> impl Iterator<Item = &'static str> {
    GAME_COLUMNS.into_iter().chain(SEAT_COLUMNS).chain(Entry::ALL.iter().map(|entry| entry.key()))
}

/// A spreadsheet that saves it again ends its lines otherwise, or has added a column.
fn is_csv_export(head: &[u8]) -> bool {
    let first_line = headings().collect::<Vec<_>>().join(",") + "\n";
    head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).starts_with(first_line.as_bytes())
}

fn is_json_export(head: &[u8]) -> bool {
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    first_line.starts_with(br#"{"version":"#) && first_line.ends_with(br#","games":["#)
}

impl Store {
    pub(crate) fn export(
        &self,
        run: &Run,
        numbers: RangeInclusive<u64>,
        format: ExportFormat,
    ) -> Result<Vec<u8>> {
        match format {
            ExportFormat::Csv => self.to_csv(run, numbers),
            ExportFormat::Json => self.to_json(run, numbers).map(String::into_bytes),
        }
    }

    /// A game on each line, so that no tree of the whole run is ever held.
    fn to_json(&self, run: &Run, numbers: RangeInclusive<u64>) -> Result<String> {
        let (id, seed) = (run.id, run.seed);
        let mut text = format!(r#"{{"version":{VERSION},"run":{id},"seed":{seed},"games":["#);
        let mut separator = "";
        self.each_group(run, numbers, |group| {
            for game in &group {
                text += &format!("{separator}\n{}", describe(run, game));
                separator = ",";
            }
            Ok(())
        })?;
        Ok(text + "\n]}\n")
    }

    fn to_csv(&self, run: &Run, numbers: RangeInclusive<u64>) -> Result<Vec<u8>> {
        let failed = |cause: &dyn std::fmt::Display| Error::Run(format!("no CSV: {cause}"));
        let entries = || Entry::ALL.iter().map(|entry| entry.key());
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(headings()).map_err(|cause| failed(&cause))?;
        self.each_group(run, numbers, |group| {
            for game in group.iter().map(|game| describe(run, game)) {
                for seat in game["seats"].as_array().into_iter().flatten() {
                    let values = GAME_COLUMNS.iter().map(|&key| &game[key]);
                    let values = values.chain(SEAT_COLUMNS.iter().map(|&key| &seat[key]));
                    let values = values.chain(entries().map(|key| &seat["ledger"][key]));
                    csv.write_record(values.map(cell)).map_err(|cause| failed(&cause))?;
                }
            }
            Ok(())
        })?;
        let bytes = csv.into_inner().map_err(|cause| failed(&cause))?;
        // Excel needs the mark to read UTF-8, and scripts are better off without it.
        Ok(if bytes.is_ascii() { bytes } else { [BYTE_ORDER_MARK, &bytes].concat() })
    }
}

fn describe(run: &Run, game: &GameRecord) -> Value {
    let seats = game.seats().enumerate().map(|(seat, (entry, finish))| {
        let fault = finish.fault.as_ref();
        json!({
            "seat": seat, "bot": run.settings.names[entry], "rank": finish.rank,
            "score": finish.score, "ledger": finish.ledger, "turns": finish.turns,
            "total_ms": finish.total_ms, "worst_ms": finish.worst_ms,
            "fault": fault.map(|fault| &fault.kind), "fault_turn": fault.map(|fault| fault.turn),
            "fault_message": fault.map(|fault| &fault.message),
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
