//! Reading what other engines write differently. Only what a game is played from can refuse a replay.

use saltern_game::{Constants, PlayerId};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{GameStatistics, Replay, StatisticsRecord};
use crate::constants;

/// Constants that only shape the map and the turn limit, which a replay has in their final form.
const UNUSED_CONSTANTS: [&str; 12] = [
    "DEFAULT_MAP_HEIGHT",
    "DEFAULT_MAP_WIDTH",
    "DROPOFF_PENALTY_RATIO",
    "FACTOR_EXP_1",
    "FACTOR_EXP_2",
    "MAX_CELL_PRODUCTION",
    "MAX_PLAYERS",
    "MAX_TURN_THRESHOLD",
    "MIN_CELL_PRODUCTION",
    "MIN_TURNS",
    "MIN_TURN_THRESHOLD",
    "PERSISTENCE",
];

/// Reads `null`, which some engines write for an empty list.
pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

/// Reads any value, and gives the default for one of another type.
pub(super) fn any<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(input)?).unwrap_or_default())
}

/// Reads the figures that have the official types. A player without a score and a rank is left out.
pub(super) fn statistics<'de, D: Deserializer<'de>>(input: D) -> Result<GameStatistics, D::Error> {
    let written = Value::deserialize(input)?;
    let records = written["player_statistics"].as_array().into_iter().flatten();
    let records = records.map(readable_fields::<StatisticsRecord>).filter(|record| {
        ["final_production", "player_id", "rank"].iter().all(|&key| record.contains_key(key))
    });
    let mut readable = readable_fields::<GameStatistics>(&written);
    readable.insert("player_statistics".to_owned(), records.collect());
    let is_foreign = written.as_object() != Some(&readable);
    let statistics = GameStatistics::deserialize(readable).map_err(serde::de::Error::custom)?;
    Ok(GameStatistics { is_foreign, ..statistics })
}

/// The fields of `object` that `T` can read, where `T` has a default for every field.
fn readable_fields<T: DeserializeOwned>(object: &Value) -> Map<String, Value> {
    let fields = object.as_object().into_iter().flatten();
    let readable = fields.filter(|&(key, value)| T::deserialize(json!({ key: value })).is_ok());
    readable.map(|(key, value)| (key.clone(), value.clone())).collect()
}

impl Replay {
    /// Fills in what was missing or unreadable, from the rest of the replay.
    pub(super) fn complete(&mut self) {
        let defaults = constants::to_table(&Constants::default());
        for key in UNUSED_CONSTANTS {
            let alone =
                self.constants.get(key).map(|value| Map::from_iter([(key.into(), value.clone())]));
            if alone.is_none_or(|alone| constants::from_table(&alone).is_err()) {
                self.constants.insert(key.to_owned(), defaults[key].clone());
            }
        }
        let seats = PlayerId::all(self.players.len());
        self.number_of_players = self.number_of_players.max(seats.len());
        let statistics = &mut self.game_statistics;
        if statistics.number_turns == 0 {
            statistics.number_turns = self.full_frames.len().saturating_sub(1) as u32;
        }
        if !statistics.player_statistics.iter().map(|record| record.player_id).eq(seats.clone()) {
            let last = self.full_frames.last();
            let bank =
                |id: PlayerId| last.and_then(|frame| frame.energy.get(id.0)).copied().unwrap_or(0);
            let record = |player_id| StatisticsRecord {
                player_id,
                final_production: bank(player_id),
                rank: 1 + seats.clone().filter(|&other| bank(other) > bank(player_id)).count()
                    as u32,
                last_turn_alive: statistics.number_turns,
                ..StatisticsRecord::default()
            };
            statistics.player_statistics = seats.clone().map(record).collect();
            statistics.is_foreign = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use saltern_game::Command;

    use super::*;
    use crate::{Opening, Recording, replay::Rejection};

    /// The replay of a one-turn duel, with the value at `pointer` replaced.
    fn read_with(pointer: &str, value: Value) -> Replay {
        let mut recording = Recording::new(Opening::standard(8, 2, 1).unwrap());
        recording.step(&[&[Command::Spawn][..], &[]]);
        let mut replay = json!(recording.ended_here().to_replay(Duration::ZERO));
        *replay.pointer_mut(pointer).unwrap() = value;
        Replay::from_bytes(replay.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn no_field_that_the_game_does_not_need_refuses_a_replay() {
        let player = ["average_entity_distance", "halite_per_dropoff", "final_production", "rank"];
        let player = player.map(|key| format!("/game_statistics/player_statistics/0/{key}"));
        let others = [
            "/game_statistics",
            "/game_statistics/execution_time",
            "/game_statistics/player_statistics",
            "/GAME_CONSTANTS/PERSISTENCE",
            "/REPLAY_FILE_VERSION",
            "/number_of_players",
            "/players/0/entities",
        ];
        for pointer in player.iter().map(String::as_str).chain(others) {
            for value in [json!(1.5), json!({}), json!("x")] {
                let replay = read_with(pointer, value);
                assert_eq!(replay.verify(), Ok(()), "{pointer}");
                let records = replay.game_statistics.player_statistics;
                let placings = Vec::from_iter(
                    records.iter().map(|record| (record.rank, record.final_production)),
                );
                assert_eq!(placings, [(2, 4000), (1, 5000)], "{pointer}");
            }
        }
    }

    #[test]
    fn null_is_an_empty_list() {
        for key in ["cells", "deposited", "entities", "events", "moves"] {
            assert_eq!(read_with(&format!("/full_frames/0/{key}"), Value::Null).verify(), Ok(()));
        }
    }

    #[test]
    fn a_wrong_statistic_fails_verification_and_no_other_job() {
        let replay = read_with("/game_statistics/player_statistics/0/total_mined", json!(7));
        assert!(matches!(replay.verify(), Err(Rejection::Mismatch { .. })));
        assert_eq!(Recording::from_replay(&replay).unwrap().turns(), 1);
    }

    #[test]
    fn an_opening_that_cannot_be_played_is_not_merely_unsupported() {
        let replay = read_with("/GAME_CONSTANTS/EXTRACT_RATIO", json!(0));
        assert!(matches!(replay.verify(), Err(Rejection::Unplayable(_))));
    }
}
