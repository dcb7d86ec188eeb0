//! The list of built-in bots, and a bot together with its parameters.

use std::{fmt, path::Path};

use saltern_game::{PlayerId, State};

use crate::{
    Bot, Parameter, ParameterError,
    parameters::{ParameterSet, file},
};

/// Every built-in bot, the strongest first.
const BOTS: &[fn() -> BuiltIn] = &[
    BuiltIn::of::<crate::hungarian::Hungarian>,
    BuiltIn::of::<crate::hpt::Hpt>,
    BuiltIn::of::<crate::priority::Priority>,
    BuiltIn::of::<crate::random::Random>,
    BuiltIn::of::<crate::idle::Idle>,
];

/// What a bot tells the registry about itself.
pub(crate) trait Design: Bot + 'static {
    const NAME: &str;
    const SUMMARY: &str;
    type Parameters: ParameterSet;

    /// The bot for one game, which begins in `state`.
    fn start(parameters: &Self::Parameters, state: &State, me: PlayerId) -> Self;
}

/// A built-in bot with values for its parameters, ready to start any number of games.
#[derive(Clone)]
pub struct BuiltIn {
    name: &'static str,
    summary: &'static str,
    parameters: Vec<Parameter>,
    start: fn(&[Parameter], &State, PlayerId) -> Box<dyn Bot>,
}

impl BuiltIn {
    fn of<D: Design>() -> Self {
        Self {
            name: D::NAME,
            summary: D::SUMMARY,
            parameters: D::Parameters::default().list(),
            start: |parameters, state, me| {
                Box::new(D::start(&D::Parameters::from_list(parameters), state, me))
            },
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

    /// As [`Self::read_toml`], from a file, which any error names.
    pub fn load(&mut self, path: &Path) -> Result<(), ParameterError> {
        let text = saltern_formats::files::read_settings(path)
            .map_err(|cause| ParameterError::new(cause.to_string()));
        text.and_then(|text| self.read_toml(&text)).map_err(|error| error.in_file(path))
    }

    /// Every parameter as commented TOML, which [`Self::read_toml`] reads back.
    pub fn to_toml(&self) -> String {
        file::write(self.name, &self.parameters)
    }

    /// The bot for seat `me` of one game, which begins in `state`.
    pub fn start(&self, state: &State, me: PlayerId) -> Box<dyn Bot> {
        (self.start)(&self.parameters, state, me)
    }
}

impl fmt::Debug for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BuiltIn").field("name", &self.name).finish_non_exhaustive()
    }
}
