//! Built-in bots' thoughts as f-logs.

use std::collections::BTreeMap;

use saltern_bots::{Thought, Topic};
use saltern_game::PlayerId;
use saltern_referee::Observer;
use saltern_viewer::{Flog, Remark};

/// The f-logs of a game's built-in bots, by seat.
#[derive(Default)]
pub(crate) struct ThoughtRecorder(pub BTreeMap<PlayerId, Flog>);

impl Observer for ThoughtRecorder {
    fn thoughts(&mut self, seat: PlayerId, turn: u32, thoughts: &[Thought]) {
        for remark in remarks(turn, thoughts) {
            self.0.entry(seat).or_insert_with(|| Flog::new(format!("Player {seat}"))).add(remark);
        }
    }
}

pub(crate) fn remarks(turn: u32, thoughts: &[Thought]) -> impl Iterator<Item = Remark<'_>> {
    thoughts.iter().map(move |Thought { cell, topic, text, .. }| {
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
