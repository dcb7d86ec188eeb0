//! A page that lists games.

use saltern_formats::replay::Replay;
use serde::Serialize;

use super::{Exhibit, html, pack, write_parcel};

/// A list of games. Each links to `?game=NUMBER`.
#[derive(Clone, Debug, Serialize)]
pub struct Library<'a> {
    title: &'a str,
    games: &'a [Listing],
}

impl<'a> Library<'a> {
    /// The list of `games` under `title`.
    pub fn new(title: &'a str, games: &'a [Listing]) -> Self {
        Self { title, games }
    }

    /// The page. It shows the games among `exhibits` itself, and leaves any others to a server.
    pub fn to_html(&self, exhibits: &[(u64, Exhibit)]) -> String {
        let mut parcels = String::new();
        write_parcel(&mut parcels, "library", &pack(self));
        for (number, exhibit) in exhibits {
            exhibit.write(&mut parcels, &format!("-{number}"));
        }
        html(&parcels)
    }
}

/// One game in a [`Library`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// Its number in the list.
    pub number: u64,
    /// What to call it, such as the name of its file.
    pub label: String,
    /// The width and height of its map.
    pub size: (usize, usize),
    /// The seed of its map.
    pub seed: u32,
    /// The name, rank and score in each seat.
    pub players: Vec<(String, u32, i64)>,
    /// Why it cannot be opened, if it cannot.
    pub problem: Option<String>,
}

impl Listing {
    /// A game of which nothing more is known yet.
    pub fn new(number: u64, label: String) -> Self {
        Self { number, label, ..Self::default() }
    }

    /// The game in `replay`.
    pub fn of(number: u64, label: String, replay: &Replay) -> Self {
        let torus = replay.production_map.torus();
        let players = replay.players.iter().zip(&replay.game_statistics.player_statistics);
        Self {
            size: (torus.width(), torus.height()),
            seed: replay.map_generator_seed,
            players: players
                .map(|(player, result)| (player.name.clone(), result.rank, result.final_production))
                .collect(),
            ..Self::new(number, label)
        }
    }
}
