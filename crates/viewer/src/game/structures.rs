//! The shipyards and dropoffs of a replay.

use saltern_formats::replay::{EventRecord, Replay};
use saltern_game::PlayerId;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Structure {
    pub owner: u8,
    pub cell: usize,
    /// The first moment at which it stands.
    pub since: usize,
    shipyard: bool,
}

/// The shipyards, and then the dropoffs by age.
pub(super) fn structures(replay: &Replay) -> Vec<Structure> {
    let torus = replay.production_map.torus();
    let structure = |owner: PlayerId, cell, since, shipyard| Structure {
        owner: owner.0,
        cell: torus.index(cell),
        since,
        shipyard,
    };
    let shipyards =
        replay.players.iter().map(|it| structure(it.player_id, it.factory_location, 0, true));
    let dropoffs = replay.full_frames.iter().enumerate().flat_map(|(turn, frame)| {
        frame.events.iter().filter_map(move |event| match *event {
            EventRecord::Construct { cell, owner, .. } => Some(structure(owner, cell, turn, false)),
            _ => None,
        })
    });
    shipyards.chain(dropoffs).collect()
}
