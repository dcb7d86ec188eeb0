//! Finding the first field in which a recorded frame differs from a simulated one.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use serde_json::{Value, json};

use super::{CellRecord, EventRecord, Frame, GameStatistics, Keyed, Rejection, ShipRecord, record};

pub(super) struct Difference {
    field: String,
    recorded: String,
    simulated: String,
}

impl Difference {
    pub fn on(self, turn: usize) -> Rejection {
        Rejection::Mismatch {
            turn,
            field: self.field,
            recorded: self.recorded,
            simulated: self.simulated,
        }
    }
}

type Comparison = Result<(), Difference>;

pub(super) fn value<T: PartialEq + Display>(field: &str, recorded: T, simulated: T) -> Comparison {
    if recorded == simulated {
        return Ok(());
    }
    Err(Difference {
        field: field.to_owned(),
        recorded: recorded.to_string(),
        simulated: simulated.to_string(),
    })
}

pub(super) fn ships(
    recorded: &Keyed<Keyed<ShipRecord>>,
    simulated: &Keyed<Keyed<ShipRecord>>,
) -> Comparison {
    trees("entities", &json!(recorded), &json!(simulated))
}

pub(super) fn banks(recorded: &Frame, simulated: &Frame) -> Comparison {
    if (&recorded.energy, &recorded.deposited) == (&simulated.energy, &simulated.deposited) {
        return Ok(());
    }
    trees("energy", &json!(recorded.energy), &json!(simulated.energy))?;
    // Not every engine records this total.
    if recorded.deposited.iter().len() == 0 {
        return Ok(());
    }
    trees("deposited", &json!(recorded.deposited), &json!(simulated.deposited))
}

/// Cells are compared as sets, since their order is an accident of the official engine's build.
pub(super) fn cells(mut recorded: Vec<CellRecord>, simulated: &[CellRecord]) -> Comparison {
    recorded.sort_unstable_by_key(CellRecord::cell);
    if recorded == simulated {
        return Ok(());
    }
    let by_cell = |cells: &[CellRecord]| {
        let entry = |record: &CellRecord| {
            (record.cell().to_string(), json!({ "production": record.production }))
        };
        json!(cells.iter().map(entry).collect::<BTreeMap<_, _>>())
    };
    trees("cells", &by_cell(&recorded), &by_cell(simulated))
}

/// So are events, and the ships in a wreck.
pub(super) fn events(
    mut recorded: Vec<EventRecord>,
    mut simulated: Vec<EventRecord>,
) -> Comparison {
    for events in [&mut recorded, &mut simulated] {
        for event in events.iter_mut() {
            if let EventRecord::Shipwreck { ships, .. } = event {
                ships.sort_unstable();
            }
        }
        events.sort_unstable();
    }
    let Some(index) =
        (0..recorded.len().max(simulated.len())).find(|&i| recorded.get(i) != simulated.get(i))
    else {
        return Ok(());
    };
    value("events", shown(&json!(recorded.get(index))), shown(&json!(simulated.get(index))))
}

pub(super) fn statistics(recorded: &GameStatistics, simulated: &GameStatistics) -> Comparison {
    let mut recorded = recorded.clone();
    for player in &mut recorded.player_statistics {
        player.halite_per_dropoff = record::sorted(&player.halite_per_dropoff);
    }
    trees("game_statistics", &json!(recorded), &json!(simulated))
}

/// Only the scores of those who lasted to the end, on which all engines agree.
pub(super) fn scores(recorded: &GameStatistics, simulated: &GameStatistics) -> Comparison {
    let pairs = recorded.player_statistics.iter().zip(&simulated.player_statistics);
    pairs.filter(|(_, ours)| ours.last_turn_alive == simulated.number_turns).try_for_each(
        |(theirs, ours)| {
            let field =
                format!("game_statistics.player_statistics.{}.final_production", ours.player_id);
            value(&field, theirs.final_production, ours.final_production)
        },
    )
}

fn trees(path: &str, recorded: &Value, simulated: &Value) -> Comparison {
    match (recorded, simulated) {
        _ if recorded == simulated => Ok(()),
        (Value::Object(theirs), Value::Object(ours)) => {
            let keys: BTreeSet<&String> = theirs.keys().chain(ours.keys()).collect();
            keys.into_iter().try_for_each(|key| {
                trees(&format!("{path}.{key}"), &recorded[key], &simulated[key])
            })
        }
        (Value::Array(theirs), Value::Array(ours)) => (0..theirs.len().max(ours.len()))
            .try_for_each(|index| {
                trees(&format!("{path}.{index}"), &recorded[index], &simulated[index])
            }),
        _ => value(path, shown(recorded), shown(simulated)),
    }
}

fn shown(value: &Value) -> String {
    if value.is_null() { "nothing".to_owned() } else { value.to_string() }
}
