//! What a tuning has found, and its JSON.

use saltern_stats::Series;
use serde_json::{Map, Value, json};

use super::{Tuner, check::Check, settings::TuningSettings, space::SearchSpace};

/// What a tuning has found, so far or in the end.
#[derive(Clone, Debug)]
pub struct TuningResults {
    pub(super) tuning: u64,
    pub(super) seed: u32,
    pub(super) settings: TuningSettings,
    pub(super) space: SearchSpace,
    pub(super) faults: u64,
    pub(super) latest: Progress,
    pub(super) history: Series<Progress>,
    pub(super) check: Check,
}

/// The state of the search after some rounds.
#[derive(Clone, Debug)]
pub(super) struct Progress {
    pub games: u64,
    pub values: Vec<f64>,
    /// How many steps chance alone moves each parameter, as a standard deviation.
    pub drifts: Vec<f64>,
    /// The candidates' mean fitness over the latest rounds.
    pub fitness: f64,
}

impl TuningResults {
    pub(super) fn new(Tuner { id, seed, settings, space, .. }: &Tuner) -> Self {
        let drifts = vec![0.0; space.dimensions.len()];
        Self {
            tuning: *id,
            seed: *seed,
            settings: settings.clone(),
            space: space.clone(),
            faults: 0,
            latest: Progress { games: 0, values: space.start(), drifts, fitness: 0.0 },
            history: Series::default(),
            check: Check::new(settings.objective),
        }
    }

    pub(super) fn add_round(
        &mut self,
        games: u64,
        values: Vec<f64>,
        drifts: Vec<f64>,
        fitness: f64,
    ) {
        let (total, before) = (self.latest.games + games, self.latest.fitness);
        // Smoothed over a twentieth of the tuning, since the maps differ far more than the rounds.
        let memory = (self.settings.games() / 20).min(total).max(games);
        let fitness = before + (fitness - before) * games as f64 / memory as f64;
        self.latest = Progress { games: total, values, drifts, fitness };
        self.history.offer(|| self.latest.clone());
    }

    /// The values that the search has arrived at.
    pub(super) fn found(&self) -> &[f64] {
        &self.latest.values
    }

    /// The values found, unless the check prefers the start.
    pub(super) fn answer(&self) -> Vec<f64> {
        if self.keeps_start() { self.space.start() } else { self.found().to_vec() }
    }

    pub(super) fn keeps_start(&self) -> bool {
        self.check.summary().is_some_and(|check| check.keeps_start)
    }

    /// The shell command with the answer in it, unless the bot is built in.
    pub(super) fn command(&self) -> Option<String> {
        let is_command = !self.space.bot.is_built_in();
        is_command.then(|| self.space.player(&self.answer()).program.to_string())
    }

    /// The output of `saltern tune --json`.
    pub fn to_json(&self) -> Value {
        let named = |values: &[f64], has_whole_numbers: bool| -> Map<String, Value> {
            let entries = self.space.dimensions.iter().zip(values).map(|(dimension, &value)| {
                let is_whole = has_whole_numbers && dimension.whole;
                (dimension.name.clone(), if is_whole { json!(value as i64) } else { json!(value) })
            });
            entries.collect()
        };
        json!({
            "tuning": self.tuning, "seed": self.seed, "method": self.settings.method,
            "objective": self.settings.objective, "games": self.latest.games, "faults": self.faults,
            "start": named(&self.space.start(), true), "parameters": named(&self.answer(), true),
            "found": named(self.found(), true), "evidence": named(&self.evidence(), false),
            "command": self.command(), "check": self.check.summary(),
        })
    }

    /// Each parameter's move from its start, over the drift that chance alone gives it.
    pub(super) fn evidence(&self) -> Vec<f64> {
        let Progress { values, drifts, .. } = &self.latest;
        let moves = self
            .space
            .dimensions
            .iter()
            .zip(values)
            .map(|(dimension, &value)| dimension.steps_to(value));
        // A start is moved by up to a hundredth of a step when it is rounded.
        moves.zip(drifts).map(|(steps, drift)| steps / drift.max(0.01)).collect()
    }
}
