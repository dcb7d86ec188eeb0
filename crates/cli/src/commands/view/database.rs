//! An arena database as a source of games.

use std::path::PathBuf;

use saltern_arena::{Archive, StoredGame, StoredSeat};
use saltern_viewer::{GameCollection, ListedGame, ListedPlayer, LoadedGame};

/// It is opened for each request, since a run may still be adding to it.
pub(super) struct Database(pub PathBuf);

impl GameCollection for Database {
    fn list(&self) -> anyhow::Result<Vec<ListedGame>> {
        Ok((1..).zip(Archive::open(&self.0)?.games()?).map(listed).collect())
    }

    fn load(&self, id: &str) -> anyhow::Result<LoadedGame> {
        let archive = Archive::open(&self.0)?;
        let game = archive.game(id)?;
        let replay = archive.replay(game.run, game.number)?;
        let errors = game.seats.into_iter().map(|seat| seat.fault).collect();
        Ok(LoadedGame { replay, errors, file: game.replay.filter(|file| file.is_file()) })
    }
}

fn listed((number, game): (u64, StoredGame)) -> ListedGame {
    let player =
        |StoredSeat { bot, rank, score, fault, .. }| ListedPlayer { name: bot, rank, score, fault };
    let saved = if game.replay.is_some() { ", saved" } else { "" };
    ListedGame {
        id: game.name(),
        number,
        label: format!("Run {}, game {}{saved}", game.run, game.number),
        size: (game.size, game.size),
        seed: game.seed,
        players: game.seats.into_iter().map(player).collect(),
        problem: game.problem,
    }
}
