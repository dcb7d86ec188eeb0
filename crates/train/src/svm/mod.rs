//! Fitting the support vector machine of the bot `svm` to ever more moves of recorded games.

mod examples;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use saltern_formats::replay::{Rejection, Replay};
use saltern_models::Weights;
use serde::Deserialize;
use serde_json::{Value, json};

use self::examples::Examples;
pub use self::settings::{Settings, Stage};

/// For this many games to train on, one more is held out, whole, to judge the machine.
const HELD_OUT: u32 = 5;
const HELD_OUT_MOVES: usize = 2000;
/// The machine is fitted to an eighth of the moves, then a quarter, a half, and all.
const STAGES: [usize; 4] = [8, 4, 2, 1];

/// Add games until it is full, and then fit stages until there is no next one.
#[derive(Clone, Debug)]
pub struct Training {
    settings: Settings,
    training: Examples,
    held_out: Examples,
    /// The games of both kinds.
    added: u32,
    /// The names of the training games.
    pub games: Vec<String>,
    /// How many seats of those games each teacher had.
    pub teachers: BTreeMap<String, u32>,
    /// The stages so far.
    pub curve: Vec<Stage>,
}

impl Training {
    /// A training without games.
    pub fn new(settings: Settings) -> Self {
        Self {
            training: Examples::new(settings.moves as usize, settings.seed),
            held_out: Examples::new(HELD_OUT_MOVES, settings.seed),
            settings,
            added: 0,
            games: Vec::new(),
            teachers: BTreeMap::new(),
            curve: Vec::new(),
        }
    }

    /// Whether it has all the games that it wants.
    pub fn is_full(&self) -> bool {
        self.added > 1 && self.games.len() == self.settings.games as usize
    }

    /// The moves that judge the machine.
    pub fn held_out_moves(&self) -> usize {
        self.held_out.count()
    }

    /// Adds the game called `name`, if a teacher played in it.
    pub fn add(&mut self, name: &str, replay: &Replay) -> Result<(), Rejection> {
        let winner =
            replay.game_statistics.player_statistics.iter().find(|player| player.rank == 1);
        let teachers = replay.players.iter().filter(|player| match &self.settings.teachers[..] {
            [] => winner.is_some_and(|winner| winner.player_id == player.player_id),
            wanted => wanted.iter().any(|wanted| is_called(&player.name, wanted)),
        });
        let (seats, names): (Vec<_>, Vec<_>) =
            teachers.map(|player| (player.player_id, &player.name)).unzip();
        if seats.is_empty() {
            return Ok(());
        }
        let is_held_out = self.added % (HELD_OUT + 1) == 1;
        let examples = if is_held_out { &mut self.held_out } else { &mut self.training };
        examples.add(replay, &seats, self.settings.turns)?;
        self.added += 1;
        if !is_held_out {
            self.games.push(name.to_owned());
            names.into_iter().for_each(|name| *self.teachers.entry(name.clone()).or_default() += 1);
        }
        Ok(())
    }

    /// Fails with what the games lack.
    pub fn check(&self) -> Result<(), String> {
        let taught = |wanted: &&String| self.teachers.keys().any(|name| is_called(name, wanted));
        if let Some(absent) = self.settings.teachers.iter().find(|wanted| !taught(wanted)) {
            Err(format!("none of the training games has a player {absent:?}"))
        } else if self.training.count() == 0 || self.held_out.count() == 0 {
            Err("training needs at least two replays with moves of a teacher".to_owned())
        } else {
            Ok(())
        }
    }

    /// Takes over the stages of `weights`, if they come from the same settings and games.
    pub fn resume(&mut self, weights: &Weights) {
        let (earlier, record) = (weights.training(), self.record());
        if ["settings", "data"].iter().all(|key| earlier[key] == record[key]) {
            self.curve = Vec::deserialize(&earlier["curve"]).unwrap_or_default();
        }
    }

    /// Fits the next stage that has more than one kind of move, if there is one.
    pub fn next_stage(&mut self) -> Option<Weights> {
        let done = self.curve.last().map_or(0, |stage| stage.moves);
        let sizes = STAGES.map(|share| self.training.count() / share);
        let fit = |moves| Some((self.training.fit(moves, &self.settings)?, moves));
        let (machine, moves) = sizes.into_iter().filter(|&moves| moves > done).find_map(fit)?;
        self.curve.push(self.held_out.score(&machine, moves));
        Some(machine.to_weights(self.record()))
    }

    fn record(&self) -> Value {
        let data = json!({
            "games": self.games, "teachers": self.teachers, "held_out_moves": self.held_out.count(),
            "sha256": self.training.fingerprint(),
        });
        json!({ "settings": self.settings, "data": data, "curve": self.curve })
    }
}

/// The ladder added a version to each name, as in `teccles v4`.
fn is_called(name: &str, wanted: &str) -> bool {
    let version = name.strip_prefix(wanted).and_then(|rest| rest.strip_prefix(" v"));
    name == wanted || version.is_some_and(|version| version.parse::<u32>().is_ok())
}
