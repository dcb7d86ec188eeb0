//! Built-in bots' thoughts as f-logs.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use saltern_bots::{Thought, Topic};
use saltern_game::PlayerId;
use saltern_referee::Observer;
use saltern_viewer::{Flog, Remark};

/// The f-logs of a game's built-in bots, by seat.
#[derive(Default)]
pub(crate) struct Listener(pub BTreeMap<PlayerId, Flog>);

impl Observer for Listener {
    fn thoughts(&mut self, seat: PlayerId, turn: u32, thoughts: &[Thought]) {
        for remark in remarks(turn, thoughts) {
            self.0.entry(seat).or_insert_with(|| Flog::new(name(seat))).add(remark);
        }
    }
}

/// What the page calls a seat's log.
pub(crate) fn name(seat: PlayerId) -> String {
    format!("Player {seat}")
}

/// Where a seat's f-log lies beside a replay, and where `saltern view` looks for it.
pub(crate) fn beside(replay: &Path, seat: PlayerId) -> PathBuf {
    let mut path = replay.as_os_str().to_owned();
    path.push(format!(".{seat}.flog"));
    path.into()
}

pub(crate) fn remarks(turn: u32, thoughts: &[Thought]) -> impl Iterator<Item = Remark<'_>> {
    thoughts.iter().map(move |Thought { cell, topic, text }| {
        let (topic, colour) = match topic {
            Topic::Ship => ("ship", ""),
            Topic::Target => ("target", "#ffe066"),
            Topic::Path => ("path", "#e8eef7"),
            Topic::Dropoff => ("dropoff", "#7dffb0"),
            Topic::Danger => ("danger", "#d23c3c"),
            _ => ("", ""),
        };
        Remark { turn, cell: *cell, message: text, colour, topic }
    })
}
