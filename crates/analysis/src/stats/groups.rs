//! Means over the seats that share a bot, a size or a number of players.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Activity, GameStats, PlayerStats};
use crate::{Ledger, MeanLedger};

/// What seats can be grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKey {
    /// The player's name.
    Bot,
    /// The width and height of the map.
    Size,
    /// The number of players.
    Players,
}

/// The means of a group. What it is not grouped by is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct GroupStats {
    /// The players' name.
    pub bot: Option<String>,
    /// The columns of the maps.
    pub width: Option<usize>,
    /// The rows of the maps.
    pub height: Option<usize>,
    /// The number of players in each game.
    pub players: Option<usize>,
    /// How many seats the means are over.
    pub seats: usize,
    /// How many of them came first.
    pub wins: usize,
    /// The mean ledger.
    pub ledger: Ledger<f64>,
    /// The mean activity.
    pub activity: Activity<f64>,
}

/// The means of `games` by `keys`, sorted by the number of players, the size and the name.
pub fn group(games: &[GameStats], keys: &[GroupKey]) -> Vec<GroupStats> {
    let mut groups = BTreeMap::<_, Vec<&PlayerStats>>::new();
    for game in games {
        for player in &game.players {
            let players = keys.contains(&GroupKey::Players).then_some(game.players.len());
            let size = keys.contains(&GroupKey::Size).then_some((game.width, game.height));
            let bot = keys.contains(&GroupKey::Bot).then_some(&player.name);
            groups.entry((players, size, bot)).or_default().push(player);
        }
    }
    let means = groups.into_iter().map(|((players, size, bot), seats)| GroupStats {
        bot: bot.cloned(),
        width: size.unzip().0,
        height: size.unzip().1,
        players,
        seats: seats.len(),
        wins: seats.iter().filter(|seat| seat.rank == 1).count(),
        ledger: seats.iter().map(|seat| &seat.ledger).collect::<MeanLedger>().mean(),
        activity: Activity::mean(seats.iter().map(|seat| &seat.activity)),
    });
    means.collect()
}
