//! The page that lists games.

use maud::Markup;
use saltern_formats::replay::Replay;
use saltern_game::Halite;
use serde::Serialize;

use crate::{
    game::players::players,
    html::{PAGE_GENERATOR, application, data_block},
};

/// A list of games that can be searched and sorted.
#[derive(Clone, Debug, Serialize)]
pub struct GameList {
    title: String,
    pub(crate) games: Vec<ListedGame>,
    /// One for each game in the list of a review, and otherwise none.
    pub(crate) summaries: Vec<GameSummary>,
}

impl GameList {
    /// The list of `games` under `title`.
    pub fn new(title: impl Into<String>, games: Vec<ListedGame>) -> Self {
        Self { title: title.into(), games, summaries: Vec::new() }
    }

    /// The page, without the games themselves.
    pub fn to_html(&self) -> String {
        application(PAGE_GENERATOR, &self.data_block())
    }

    pub(crate) fn data_block(&self) -> Markup {
        data_block("list", self)
    }
}

/// What a review adds to a row.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct GameSummary {
    /// The seat of the reviewed player.
    pub seat: usize,
    /// That player's chance of coming first in percent, at even steps through the game.
    pub chances: Vec<u8>,
    /// The title and cost of its top finding.
    pub finding: Option<(&'static str, Halite)>,
    /// The command that opens the game, if the page does not hold it.
    pub command: Option<String>,
}

/// One row of a [`GameList`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct ListedGame {
    /// What names it in an address, as `?game=ID`. It stays the same when other games come or go.
    pub id: String,
    /// Its place in the list, from 1.
    pub number: u64,
    /// What to call it, such as the name of its file.
    pub label: String,
    /// The width and height of its map.
    pub size: (usize, usize),
    /// The seed of its map.
    pub seed: u32,
    /// The players, by seat.
    pub players: Vec<ListedPlayer>,
    /// Why it cannot be opened, if it cannot.
    pub problem: Option<String>,
}

/// A seat of a [`ListedGame`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct ListedPlayer {
    /// The bot's name.
    pub name: String,
    /// Its rank, from 1.
    pub rank: u32,
    /// Its final halite.
    pub score: Halite,
    /// When or why it was terminated, if it was.
    pub fault: Option<String>,
}

impl ListedGame {
    /// The address of the list, scrolled to this game's row.
    pub fn back(id: &str) -> String {
        format!("?at={}", form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>())
    }

    /// The game in `replay`, with its number as its id.
    pub fn of(number: u64, label: String, replay: &Replay) -> Self {
        let torus = replay.production_map.torus();
        let players = players(replay).into_iter().map(|player| ListedPlayer {
            name: player.name.to_owned(),
            rank: player.rank,
            score: player.score,
            fault: player.terminated.map(|turn| format!("on turn {turn}")),
        });
        let (size, seed) = ((torus.width(), torus.height()), replay.map_generator_seed);
        let (id, players) = (number.to_string(), players.collect());
        Self { id, number, label, size, seed, players, problem: None }
    }
}
