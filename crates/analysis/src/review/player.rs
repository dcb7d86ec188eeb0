//! Whose games are reviewed.

use std::{cmp::Reverse, collections::BTreeMap};

use saltern_formats::replay::Replay;
use saltern_game::PlayerId;

/// Which seat of each game to review.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayerChoice {
    /// The one that came last.
    Loser,
    /// The player of this name, or else the seat of this number. A name also matches those that
    /// add a version, as in `teccles v4`, or a copy's number, as in `hpt #2`.
    Named(String),
}

impl PlayerChoice {
    /// Each seat's name and rank.
    pub fn players_of(replay: &Replay) -> Vec<(String, u32)> {
        let players = replay.players.iter().zip(&replay.game_statistics.player_statistics);
        players.map(|(player, result)| (player.name.clone(), result.rank)).collect()
    }

    /// The seat to review, if the game has it. Of several copies of a bot it is the worst placed.
    pub fn seat(&self, players: &[(String, u32)]) -> Option<PlayerId> {
        let seats = PlayerId::all(players.len());
        let rank = |id: &PlayerId| players[id.index()].1;
        let Self::Named(wanted) = self else { return seats.max_by_key(rank) };
        let name = |id: &PlayerId| players[id.index()].0.as_str();
        let is_version = |id: &PlayerId| {
            let ending = name(id).strip_prefix(wanted.as_str());
            let number =
                ending.and_then(|rest| rest.strip_prefix(" v").or(rest.strip_prefix(" #")));
            number.is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let exact = seats.clone().filter(|id| name(id) == wanted).max_by_key(rank);
        let version = || seats.clone().filter(is_version).max_by_key(rank);
        exact.or_else(version).or_else(|| seats.clone().find(|id| id.to_string() == *wanted))
    }
}

/// Counts the games of each name, to choose a player when the user names none.
#[derive(Clone, Debug, Default)]
pub struct PlayerCount {
    games: usize,
    /// For each name, its games and those of them that it did not win.
    names: BTreeMap<String, (usize, usize)>,
}

impl PlayerCount {
    /// Counts a game from its players' names and ranks.
    pub fn add(&mut self, players: &[(String, u32)]) {
        let mut has_won = BTreeMap::new();
        for (name, rank) in players {
            *has_won.entry(name).or_insert(false) |= *rank == 1;
        }
        self.games += 1;
        for (name, has_won) in has_won {
            let (games, losses) = self.names.entry(name.to_owned()).or_default();
            (*games, *losses) = (*games + 1, *losses + usize::from(!has_won));
        }
    }

    /// The names in most games, at most `count` of them.
    pub fn commonest(&self, count: usize) -> Vec<String> {
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_by_key(|(_, counts)| Reverse(**counts));
        names.into_iter().take(count).map(|(name, _)| name.clone()).collect()
    }

    /// The loser of a single game. Otherwise the bot in most games, and of equals, the one that
    /// lost most.
    pub fn choice(&self) -> PlayerChoice {
        let name = self.commonest(1).pop().filter(|_| self.games > 1);
        name.map_or(PlayerChoice::Loser, PlayerChoice::Named)
    }
}
