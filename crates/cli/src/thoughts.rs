//! What bots say besides their commands: f-logs and stderr.

use std::{collections::BTreeMap, path::PathBuf, time::SystemTime};

use saltern_bots::{Thought, Topic};
use saltern_formats::flog::{Flog, Remark};
use saltern_game::PlayerId;
use saltern_referee::{Contestant, Observer};

use crate::output::printable;

/// Listens to the bots of a game.
#[derive(Default)]
pub(crate) struct ThoughtRecorder {
    /// The f-logs so far, if they are wanted.
    pub flogs: Option<BTreeMap<PlayerId, Flog>>,
    pub prints_stderr: bool,
}

impl Observer for ThoughtRecorder {
    fn thoughts(&mut self, seat: PlayerId, turn: u32, thoughts: &[Thought]) {
        let Some(flogs) = &mut self.flogs else { return };
        for remark in remarks(turn, thoughts) {
            flogs.entry(seat).or_insert_with(|| Flog::of_seat(seat)).add(remark);
        }
    }

    fn stderr(&mut self, seat: PlayerId, turn: u32, text: &str) {
        if self.prints_stderr {
            print_stderr(seat, turn, text);
        }
    }
}

/// Passes on what a bot wrote to stderr for `turn`.
pub(crate) fn print_stderr(seat: PlayerId, turn: u32, text: &str) {
    for line in text.lines() {
        note!("[seat {seat}, turn {turn}] {}", printable(&line.replace('\t', "    ")));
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

/// The file `seat-N.flog` in the folder of a bot that is a program, as it was before a game.
pub(crate) struct OwnFlog {
    path: PathBuf,
    before: Option<SystemTime>,
}

impl OwnFlog {
    /// `None` for a built-in bot.
    pub fn watch(contestant: &Contestant, seat: PlayerId) -> Option<Self> {
        let Contestant::Command(command) = contestant else { return None };
        let path = command.folder.clone().unwrap_or_default().join(Flog::name_for_bot(seat));
        let unwatched = Self { path, before: None };
        Some(Self { before: unwatched.time_of_change(), ..unwatched })
    }

    /// The log, if the bot wrote it during the game. One that cannot be read gets a warning.
    pub fn collect(self) -> Option<Flog> {
        self.time_of_change().filter(|&time| Some(time) != self.before)?;
        let warn = |cause: &_| note!("warning: {} is left out: {cause}", self.path.display());
        Flog::read(&self.path).inspect_err(warn).ok()
    }

    fn time_of_change(&self) -> Option<SystemTime> {
        self.path.metadata().ok().filter(|file| file.is_file())?.modified().ok()
    }
}
