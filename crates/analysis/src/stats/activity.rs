//! What a player's ships did with their turns.

use saltern_game::{Halite, PlayerId, PlayerStatistics};
use serde::Serialize;

use crate::log::{GameLog, TimeUse};

/// One player's ship-turns, trips and collisions. With `f64` it is the mean of several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Activity<T = u64> {
    /// Turns in which a ship stayed and gained halite.
    pub mining_turns: T,
    /// Turns in which a ship moved.
    pub travelling_turns: T,
    /// Turns in which a ship gained next to nothing, because it was laden or its way was taken.
    pub blocked_turns: T,
    /// The other turns in which a ship gained next to nothing.
    pub idle_turns: T,
    /// Deliveries of cargo to a structure.
    pub trips: T,
    /// The mean cargo of a delivery.
    pub mean_load: f64,
    /// Ships sunk together with its own, apart from the pile-up at home at the end.
    pub self_collisions: T,
    /// Ships sunk by enemies alone.
    pub enemy_collisions: T,
    /// The official figure: halite credited to its structures, over halite taken from cells.
    pub mining_efficiency: f64,
}

impl Activity {
    pub(super) fn of(log: &GameLog, player: PlayerId, official: &PlayerStatistics) -> Self {
        let time = TimeUse::of(log, player);
        let accidents = log.collisions.iter().filter(|wreck| !log.is_pile_up(wreck, player));
        let ships = accidents.map(|wreck| wreck.ships_of(player).count() as u64);
        let lone = log.collisions.iter().filter(|wreck| wreck.ships_of(player).count() == 1);
        Self {
            mining_turns: time.mining,
            travelling_turns: time.travelling,
            blocked_turns: time.blocked,
            idle_turns: time.idle,
            trips: time.loads.len() as u64,
            mean_load: time.loads.iter().sum::<Halite>() as f64 / time.loads.len().max(1) as f64,
            self_collisions: ships.filter(|&count| count > 1).sum(),
            enemy_collisions: lone.count() as u64,
            mining_efficiency: official.mining_efficiency(),
        }
    }
}

impl Activity<f64> {
    /// The mean of `all`. The mean load is that of all their trips.
    pub(super) fn mean<'a>(all: impl ExactSizeIterator<Item = &'a Activity> + Clone) -> Self {
        let mean = |figure: fn(&Activity) -> f64| {
            all.clone().map(figure).sum::<f64>() / all.len().max(1) as f64
        };
        let trips = mean(|seat| seat.trips as f64);
        Self {
            mining_turns: mean(|seat| seat.mining_turns as f64),
            travelling_turns: mean(|seat| seat.travelling_turns as f64),
            blocked_turns: mean(|seat| seat.blocked_turns as f64),
            idle_turns: mean(|seat| seat.idle_turns as f64),
            trips,
            mean_load: mean(|seat| seat.mean_load * seat.trips as f64)
                / trips.max(f64::MIN_POSITIVE),
            self_collisions: mean(|seat| seat.self_collisions as f64),
            enemy_collisions: mean(|seat| seat.enemy_collisions as f64),
            mining_efficiency: mean(|seat| seat.mining_efficiency),
        }
    }

    /// Each figure with its key in JSON and CSV, and its shorter heading for a terminal.
    pub(super) fn figures(&self) -> [(&'static str, &'static str, f64); 9] {
        [
            ("mining_turns", "mining", self.mining_turns),
            ("travelling_turns", "travelling", self.travelling_turns),
            ("blocked_turns", "blocked", self.blocked_turns),
            ("idle_turns", "idle", self.idle_turns),
            ("trips", "trips", self.trips),
            ("mean_load", "load", self.mean_load),
            ("self_collisions", "sunk by own", self.self_collisions),
            ("enemy_collisions", "by enemies", self.enemy_collisions),
            ("mining_efficiency", "efficiency", self.mining_efficiency),
        ]
    }
}
