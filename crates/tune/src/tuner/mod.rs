//! Tuning a bot's parameters by playing.

mod check;
mod files;
mod objective;
mod report;
mod results;
mod run;
mod schedule;
mod search;
mod settings;
mod space;

use std::{path::Path, sync::Arc};

pub use files::{TuningFiles, TuningOutputs};
pub use objective::Objective;
pub use results::TuningResults;
use run::TuningRun;
pub use search::{Search, Spsa};
use serde_json::json;
use settings::TuningSettings;
pub use settings::{Method, Tuning};
use space::SearchSpace;
pub use space::{Dimension, ParameterChoice};

use saltern_arena::{Error, Executor, NamedBot, Pipeline, Result, Resume, Trials, placeholders};

/// News from a tuning.
#[derive(Clone, Copy, Debug)]
pub enum TuningEvent<'a> {
    /// A bot was terminated.
    Fault {
        /// The number of the game.
        game: u64,
        /// Who, when and why, with its last stderr.
        message: &'a str,
    },
    /// A game has ended.
    Progress {
        /// The games that have ended.
        ended: u64,
        /// The answer so far.
        results: &'a TuningResults,
    },
}

/// A tuning that is ready to be played.
pub struct Tuner {
    trials: Trials,
    id: u64,
    seed: u32,
    settings: TuningSettings,
    space: SearchSpace,
    opponents: Vec<Arc<NamedBot>>,
    /// The maps of the check.
    check: u64,
    notes: Vec<String>,
    /// Tells it from the tunings of other databases.
    fingerprint: String,
}

impl Tuner {
    /// Takes up the tuning in `database` with the same settings and bots, if `resume` allows it,
    /// or else begins one.
    pub fn open(tuning: &Tuning, database: &Path, resume: Resume) -> Result<Self> {
        let space = SearchSpace::of(tuning)?;
        let settings = tuning.settings(&space)?;
        let everyone = [&tuning.bot].into_iter().chain(&tuning.opponents);
        everyone.clone().try_for_each(|bot| bot.program.check_players(&tuning.format.players))?;
        let described = serde_json::to_value(&settings).map_err(Error::input)?;

        let mut notes = Vec::new();
        let command = space.player(&space.start()).program.to_string();
        notes.extend(
            placeholders::first(&command)
                .map(|name| format!("{{{name}}} has no --param, and stays as it is")),
        );
        let trials =
            Trials::open(Some(database), "tuning", &described, tuning.seed, everyone, resume)?;
        let (id, seed, hashes) = (trials.id, trials.seed, &trials.hashes);
        notes.extend(trials.notes.iter().cloned());
        let fingerprint = files::checksum(&json!([described, seed, hashes]).to_string());
        let check = tuning.check.unwrap_or((settings.games() / 10).clamp(20, 500));
        Ok(Self {
            trials,
            id,
            seed,
            settings,
            space,
            opponents: saltern_arena::shared(&tuning.opponents),
            check,
            notes,
            fingerprint,
        })
    }

    /// The tuning's number in its database.
    pub fn number(&self) -> u64 {
        self.id
    }

    /// The games of the search and the check together.
    pub fn games(&self) -> u64 {
        self.settings.games() + self.check * if self.settings.par().is_some() { 1 } else { 2 }
    }

    /// What the user should know about how the tuning was found, such as that a bot has changed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Searches and checks, playing the games that are not stored yet.
    pub fn play(
        &mut self,
        executor: &mut dyn Executor,
        watch: &mut (dyn FnMut(TuningEvent<'_>) + Send),
    ) -> Result<TuningResults> {
        let mut run = TuningRun::new(self, watch);
        executor.execute(&mut Pipeline::new(&mut run))?;
        let results = run.results;
        self.trials.flush().map(|()| results)
    }
}
