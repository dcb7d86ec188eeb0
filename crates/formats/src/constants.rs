//! Constants as JSON: in constants files, in the greeting to a bot and in replays.

use saltern_game::{Constants, SetupError};
use serde_json::{Map, Value};

/// Constants under their official keys. It lists them in byte order, as the official engine does.
pub type Table = Map<String, Value>;

/// Why constants cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum ConstantsError {
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    #[error("not a JSON object of constants: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("{} missing; a constants file needs all 29, which `halite --print-constants x` lists", list(.0))]
    Missing(Vec<String>),
    #[error("{key} is {value}, but must be {expected}")]
    WrongType { key: String, value: String, expected: &'static str },
    #[error(transparent)]
    Unplayable(#[from] SetupError),
}

fn list(keys: &[String]) -> String {
    match keys {
        [key] => format!("{key} is"),
        [_, _] | [_, _, _] => format!("{} are", keys.join(", ")),
        _ => format!("{} and {} more are", keys[..2].join(", "), keys.len() - 2),
    }
}

/// Reads a constants file, in which MAX_TURNS bounds the length of a game on every map.
#[cfg(feature = "files")]
pub fn read(path: &std::path::Path) -> Result<Constants, ConstantsError> {
    read_as_written(path).map(Constants::capped_by_max_turns)
}

/// Reads a constants file as the official engine does. It needs every key, and others are ignored.
#[cfg(feature = "files")]
pub fn read_as_written(path: &std::path::Path) -> Result<Constants, ConstantsError> {
    let table: Table = serde_json::from_str(&crate::files::read_settings(path)?)?;
    let constants = from_table(&table)?;
    let missing = missing_from(&table);
    if !missing.is_empty() {
        return Err(ConstantsError::Missing(missing));
    }
    constants.check()?;
    Ok(constants)
}

/// The official keys that `table` lacks.
#[cfg(feature = "files")]
pub(crate) fn missing_from(table: &Table) -> Vec<String> {
    to_table(&Constants::default())
        .into_iter()
        .map(|(key, _)| key)
        .filter(|key| !table.contains_key(key))
        .collect()
}

macro_rules! convert {
    ($($field:ident)*) => {
        /// The constants under their official keys.
        pub fn to_table(constants: &Constants) -> Table {
            Table::from_iter([$((stringify!($field).to_uppercase(), Value::from(constants.$field))),*])
        }

        /// The constants in `table`, with the defaults for those that it lacks.
        pub fn from_table(table: &Table) -> Result<Constants, ConstantsError> {
            let defaults = Constants::default();
            Ok(Constants { $($field: look_up(table, stringify!($field))?.unwrap_or(defaults.$field)),* })
        }
    };
}

convert! {
    capture_enabled capture_radius default_map_height default_map_width dropoff_cost dropoff_penalty_ratio
    extract_ratio factor_exp_1 factor_exp_2 initial_energy inspiration_enabled inspiration_radius
    inspiration_ship_count inspired_bonus_multiplier inspired_extract_ratio inspired_move_cost_ratio
    max_cell_production max_energy max_players max_turns max_turn_threshold min_cell_production min_turns
    min_turn_threshold move_cost_ratio new_entity_energy_cost persistence ships_above_for_capture strict_errors
}

fn look_up<T: Constant>(table: &Table, field: &str) -> Result<Option<T>, ConstantsError> {
    let key = field.to_uppercase();
    let Some(value) = table.get(&key) else { return Ok(None) };
    let wrong_type =
        || ConstantsError::WrongType { key, value: value.to_string(), expected: T::EXPECTED };
    T::from_json(value).map(Some).ok_or_else(wrong_type)
}

trait Constant: Sized {
    const EXPECTED: &str;
    fn from_json(value: &Value) -> Option<Self>;
}

impl Constant for bool {
    const EXPECTED: &str = "true or false";
    fn from_json(value: &Value) -> Option<Self> {
        value.as_bool()
    }
}

impl Constant for f64 {
    const EXPECTED: &str = "a number";
    fn from_json(value: &Value) -> Option<Self> {
        value.as_f64()
    }
}

impl Constant for i64 {
    const EXPECTED: &str = "a whole number";
    /// Scripts often write 1000 as 1000.0, which the official engine takes.
    fn from_json(value: &Value) -> Option<Self> {
        value
            .as_i64()
            .or_else(|| value.as_f64().filter(|real| real.fract() == 0.0).map(|real| real as Self))
    }
}

impl Constant for u32 {
    const EXPECTED: &str = "a whole number from 0 to 4294967295";
    fn from_json(value: &Value) -> Option<Self> {
        i64::from_json(value)?.try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read_with(change: impl Fn(&mut Table)) -> Result<Constants, String> {
        let mut table = to_table(&Constants::default());
        change(&mut table);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\u{feff}{:#}\r\n", Value::Object(table))).unwrap();
        read(file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn whole_reals_and_extra_keys_are_accepted() {
        let read = read_with(|table| {
            table.extend([("MAX_ENERGY".into(), json!(2000.0)), ("x".into(), json!([]))])
        });
        assert_eq!(read, Ok(Constants { max_energy: 2000, ..Constants::default() }));
    }

    #[test]
    fn max_turns_bounds_a_game_on_the_smallest_map_too() {
        let constants = read_with(|table| table["MAX_TURNS"] = json!(50)).unwrap();
        assert_eq!(constants, Constants::default().with_turn_limit(50));
    }

    #[test]
    fn faults_are_named() {
        for (key, value, message) in [
            ("MOVE_COST_RATIO", json!(0), "MOVE_COST_RATIO is 0, but must be 1 to 1000000000"),
            ("MAX_ENERGY", json!("9"), "MAX_ENERGY is \"9\", but must be a whole number"),
            ("MAX_TURNS", json!(100_001), "MAX_TURNS is 100001, but must be 0 to 100000"),
        ] {
            assert_eq!(read_with(|table| table[key] = value.clone()), Err(message.to_owned()));
        }
        assert!(
            read_with(|table| drop(table.remove("PERSISTENCE")))
                .unwrap_err()
                .starts_with("PERSISTENCE is missing")
        );
    }
}
