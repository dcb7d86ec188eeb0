//! The list of built-in bots, and a bot together with its parameters.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use saltern_formats::Recording;
use saltern_game::{PlayerId, State};
use saltern_models::{Weights, WeightsError};

use crate::{
    Bot, Parameter, ParameterError,
    parameters::{ParameterSet, file},
};

/// Every built-in bot, the strongest first, and then those for one ship.
const BOTS: &[fn() -> BuiltIn] = &[
    BuiltIn::of::<crate::champion::Champion>,
    BuiltIn::trained::<crate::unet::Learner>,
    BuiltIn::of::<crate::hungarian::Hungarian>,
    BuiltIn::of::<crate::hpt::Hpt>,
    BuiltIn::of::<crate::priority::Priority>,
    BuiltIn::of::<crate::random::Random>,
    BuiltIn::of::<crate::idle::Idle>,
    BuiltIn::of::<crate::single_ship::Planner>,
    BuiltIn::trained::<crate::single_ship::Dqn>,
    BuiltIn::of::<crate::single_ship::Genetic>,
    BuiltIn::trained::<crate::single_ship::Imitator>,
    BuiltIn::of::<crate::single_ship::Greedy>,
];

/// What a bot tells the registry about itself.
pub(crate) trait Design: Bot + 'static {
    const NAME: &str;
    /// See [`BuiltIn::revision`].
    const REVISION: u32;
    const SUMMARY: &str;
    type Parameters: ParameterSet;

    /// The bot for one game, which begins in `state`.
    fn start(parameters: &Self::Parameters, state: &State, me: PlayerId) -> Self;
}

/// As [`Design`], for a bot that also has weights.
pub(crate) trait Trained: Bot + 'static {
    const NAME: &str;
    const REVISION: u32;
    const SUMMARY: &str;
    /// The weights file that it ships with.
    const WEIGHTS: &[u8];
    type Parameters: ParameterSet;
    type Model: Send + Sync;

    fn model(weights: &Weights) -> Result<Self::Model, WeightsError>;

    /// Whether `model` can play a game of this many players.
    fn plays(_model: &Self::Model, _players: usize) -> bool {
        true
    }

    fn start(
        parameters: &Self::Parameters,
        model: Arc<Self::Model>,
        state: &State,
        me: PlayerId,
    ) -> Self;
}

type Start = Arc<dyn Fn(&[Parameter], &State, PlayerId) -> Box<dyn Bot> + Send + Sync>;
type Plays = Arc<dyn Fn(usize) -> bool + Send + Sync>;
type Learn = fn(&Weights) -> Result<(Start, Plays), WeightsError>;

fn learn<T: Trained>(weights: &Weights) -> Result<(Start, Plays), WeightsError> {
    let model = Arc::new(T::model(weights)?);
    let checked = model.clone();
    let start: Start = Arc::new(move |parameters, state, me| {
        Box::new(T::start(&T::Parameters::from_list(parameters), model.clone(), state, me))
    });
    Ok((start, Arc::new(move |players| T::plays(&checked, players))))
}

/// A built-in bot with values for its parameters, ready to start any number of games.
#[derive(Clone)]
pub struct BuiltIn {
    name: &'static str,
    revision: u32,
    summary: &'static str,
    parameters: Vec<Parameter>,
    start: Start,
    plays: Plays,
    /// Only a trained bot has this.
    learn: Option<Learn>,
    weights_file: Option<PathBuf>,
}

impl BuiltIn {
    fn of<D: Design>() -> Self {
        Self {
            name: D::NAME,
            revision: D::REVISION,
            summary: D::SUMMARY,
            parameters: D::Parameters::default().list(),
            start: Arc::new(|parameters, state, me| {
                Box::new(D::start(&D::Parameters::from_list(parameters), state, me))
            }),
            plays: Arc::new(|_| true),
            learn: None,
            weights_file: None,
        }
    }

    fn trained<T: Trained>() -> Self {
        // Listing the bots should not cost the reading of their weights.
        let shipped = LazyLock::new(|| {
            let start = Weights::from_bytes(T::WEIGHTS).and_then(|weights| learn::<T>(&weights));
            start.expect("the tests play the shipped weights").0
        });
        Self {
            name: T::NAME,
            revision: T::REVISION,
            summary: T::SUMMARY,
            parameters: T::Parameters::default().list(),
            start: Arc::new(move |parameters, state, me| shipped(parameters, state, me)),
            plays: Arc::new(|_| true),
            learn: Some(learn::<T>),
            weights_file: None,
        }
    }

    /// Every bot with its default parameters, the strongest first.
    pub fn all() -> impl Iterator<Item = Self> {
        BOTS.iter().map(|bot| bot())
    }

    /// The bot called `name`, with its default parameters.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|bot| bot.name == name)
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The version of its play. It rises whenever the same parameters give other commands, so
    /// results of one revision can be pooled. `tests/signatures.txt` guards it.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// One line about how it plays.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Its parameters, with their present values.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Changes one parameter. A switch is 0 or 1.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), ParameterError> {
        Parameter::find(&mut self.parameters, name)?.set(value)
    }

    /// Changes the parameters that a TOML text names, or none if it has a fault.
    pub fn read_toml(&mut self, text: &str) -> Result<(), ParameterError> {
        self.parameters = file::read(self.name, &self.parameters, text)?;
        Ok(())
    }

    /// As [`Self::read_toml`], from a file, which any error names. A trained bot reads any file
    /// but a `.toml` as its weights.
    pub fn load(&mut self, path: &Path) -> Result<(), ParameterError> {
        let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        if let Some(learn) = self.learn.filter(|_| !is_toml) {
            let start = Weights::read(path).and_then(|weights| learn(&weights));
            (self.start, self.plays) =
                start.map_err(|it| ParameterError::new(it.to_string()).in_file(path))?;
            self.weights_file = Some(path.to_owned());
            return Ok(());
        }
        let text = saltern_formats::files::read_settings(path)
            .map_err(|cause| ParameterError::new(cause.to_string()));
        text.and_then(|text| self.read_toml(&text)).map_err(|error| error.in_file(path))
    }

    /// The file whose weights replace those that it ships with.
    pub fn weights_file(&self) -> Option<&Path> {
        self.weights_file.as_deref()
    }

    /// Every parameter as commented TOML, which [`Self::read_toml`] reads back.
    pub fn to_toml(&self) -> String {
        file::write(self.name, &self.parameters)
    }

    /// Refuses a game of this many players if its weights were not made for one.
    pub fn check_players(&self, players: usize) -> Result<(), ParameterError> {
        match self.weights_file() {
            Some(file) if !(self.plays)(players) => Err(ParameterError::new(format!(
                "these weights were trained for another number of players, and cannot play a game of {players}"
            ))
            .in_file(file)),
            _ => Ok(()),
        }
    }

    /// The bot for seat `me` of one game, which begins in `state`.
    pub fn start(&self, state: &State, me: PlayerId) -> Box<dyn Bot> {
        (self.start)(&self.parameters, state, me)
    }

    /// The bot for seat `me` of a recorded game, shown the turns before `turn` as if it played them.
    pub fn take_over(&self, recording: &Recording, turn: u32, me: PlayerId) -> Box<dyn Bot> {
        let mut cursor = recording.seek(1);
        let mut bot = self.start(cursor.state(), me);
        while cursor.state().turn() < turn.min(recording.turns() + 1) {
            bot.play(cursor.state());
            cursor.advance();
        }
        bot
    }
}

impl fmt::Debug for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BuiltIn").field("name", &self.name).finish_non_exhaustive()
    }
}
