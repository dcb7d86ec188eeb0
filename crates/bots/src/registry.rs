//! The list of built-in bots, and a bot together with its parameters and weights.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use saltern_formats::Recording;
use saltern_game::{PlayerId, State};
use saltern_models::{Weights, WeightsError, fleet::PolicyBot};

use crate::{
    Bot, Parameter, ParameterError,
    definition::{Definition, TrainedDefinition},
    parameters::{self, ParameterSet, file, migration},
};

/// Every built-in bot, the strongest first, then those for one ship, and then the handicapped.
static BOTS: LazyLock<Vec<BuiltIn>> = LazyLock::new(|| {
    let mut bots = vec![
        BuiltIn::trained::<crate::champion::Champion>(),
        BuiltIn::trained::<crate::unet::UnetBot>(),
        BuiltIn::trained::<PolicyBot>(),
        BuiltIn::of::<crate::hungarian::Hungarian>(),
        BuiltIn::of::<crate::hpt::Hpt>(),
        BuiltIn::of::<crate::priority::Priority>(),
        BuiltIn::of::<crate::novice::Adept>(),
        BuiltIn::of::<crate::novice::Apprentice>(),
        BuiltIn::of::<crate::novice::Novice>(),
        BuiltIn::of::<crate::random::Random>(),
        BuiltIn::of::<crate::idle::Idle>(),
        BuiltIn::of::<crate::sparring::Rammer>(),
        BuiltIn::of::<crate::sparring::Camper>(),
        BuiltIn::of::<crate::sparring::Squatter>(),
        BuiltIn::of::<crate::sparring::Mirror>(),
        BuiltIn::of::<crate::sparring::Kamikaze>(),
        BuiltIn::of::<crate::sparring::LateKamikaze>(),
        BuiltIn::of::<crate::single_ship::Planner>(),
        BuiltIn::trained::<crate::single_ship::Dqn>(),
        BuiltIn::of::<crate::single_ship::Genetic>(),
        BuiltIn::trained::<crate::single_ship::SvmBot>(),
        BuiltIn::of::<crate::single_ship::Greedy>(),
    ];
    for &((name, revision, summary), original, ref handicap) in crate::handicap::HANDICAPPED {
        let original =
            bots.iter().find(|bot| bot.name == original).expect("it is listed above").clone();
        let bot = BuiltIn::in_process(0, move |state, me| {
            handicap.apply(original.start(state, me), state)
        });
        bots.push(BuiltIn { name, revision, summary, parameters: Arc::new([]), ..bot });
    }
    bots
});

type Start = Arc<dyn Fn(&[Parameter], &State, PlayerId) -> Box<dyn Bot> + Send + Sync>;
type Plays = Arc<dyn Fn(usize) -> bool + Send + Sync>;
/// It reads at least one file's weights. An error comes with the place of the file at fault.
type Load = fn(&[Weights]) -> Result<(Start, Plays), (usize, WeightsError)>;

fn load<T: TrainedDefinition>(files: &[Weights]) -> Result<(Start, Plays), (usize, WeightsError)> {
    // Weights that were trained under rules of their own are played by those, and not by the bot's.
    if files[0].rules().is_some() && files[0].model() == T::NAME {
        return load_as::<PolicyBot>(files);
    }
    load_as::<T>(files)
}

fn load_as<T: TrainedDefinition>(
    files: &[Weights],
) -> Result<(Start, Plays), (usize, WeightsError)> {
    let mut model = T::model(&files[0]).map_err(|cause| (0, cause))?;
    for (place, weights) in files.iter().enumerate().skip(1) {
        model = T::add_weights(model, weights).map_err(|cause| (place, cause))?;
    }
    let model = Arc::new(model);
    let checked = model.clone();
    let start: Start = Arc::new(move |list, state, me| {
        Box::new(T::start(&T::Parameters::for_game(list, state), model.clone(), state, me))
    });
    Ok((start, Arc::new(move |players| T::plays(&checked, players))))
}

/// A built-in bot with values for its parameters, ready to start any number of games.
#[derive(Clone)]
pub struct BuiltIn {
    name: &'static str,
    revision: u32,
    summary: &'static str,
    parameters: Arc<[Parameter]>,
    start: Start,
    /// For a bot with weights, the shipped ones and the way to load others.
    model: Option<(&'static [u8], Load)>,
    /// The user's weights, and which numbers of players they can play.
    weights: Option<(Vec<PathBuf>, Plays)>,
}

impl BuiltIn {
    fn of<D: Definition>() -> Self {
        Self {
            name: D::NAME,
            revision: D::REVISION,
            summary: D::SUMMARY,
            parameters: D::Parameters::defaults().into(),
            start: Arc::new(|list, state, me| {
                Box::new(D::start(&D::Parameters::for_game(list, state), state, me))
            }),
            model: None,
            weights: None,
        }
    }

    fn trained<T: TrainedDefinition>() -> Self {
        // Listing the bots should not cost the reading of their weights.
        let shipped = LazyLock::new(|| {
            let loaded =
                Weights::from_bytes(T::WEIGHTS).ok().and_then(|file| load::<T>(&[file]).ok());
            loaded.expect("the tests play the shipped weights").0
        });
        Self {
            name: T::NAME,
            revision: T::REVISION,
            summary: T::SUMMARY,
            parameters: T::Parameters::defaults().into(),
            start: Arc::new(move |list, state, me| shipped(list, state, me)),
            model: Some((T::WEIGHTS, load::<T>)),
            weights: None,
        }
    }

    /// A bot of the caller's own, whose one parameter, `number`, tells it from others of its kind.
    pub fn in_process(
        number: u16,
        start: impl Fn(&State, PlayerId) -> Box<dyn Bot> + Send + Sync + 'static,
    ) -> Self {
        parameters! {
            #[expect(dead_code, reason = "only its list is used")]
            struct Parameters {
                /// Which of the caller's bots it is.
                number: u32 = 0, 0..=65_535;
            }
        }
        let mut parameters = Parameters::defaults();
        parameters[0].value = number.into();
        Self {
            name: "function",
            revision: 0,
            summary: "",
            parameters: parameters.into(),
            start: Arc::new(move |_, state, me| start(state, me)),
            model: None,
            weights: None,
        }
    }

    /// Every bot with its default parameters, the strongest first.
    pub fn all() -> impl Iterator<Item = Self> {
        BOTS.iter().cloned()
    }

    /// The bot called `name`, with its default parameters.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|bot| bot.name == name)
    }

    /// Reads `NAME` or `NAME@FILE` into the bot with its default parameters, and the file.
    pub fn split(text: &str) -> Option<(Self, Option<&Path>)> {
        let (name, file) =
            text.split_once('@').map_or((text, None), |(name, file)| (name, Some(file)));
        Some((Self::named(name)?, file.map(Path::new)))
    }

    /// The name by which users ask for it.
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

    /// What a stored parameter is called today, or `None` if it has been removed.
    pub fn current_name(&self, stored: &str) -> Option<String> {
        migration::current_key(self.name, stored)
    }

    /// Changes a parameter. A switch is 0 or 1.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), ParameterError> {
        let mut found = parameters::find(Arc::make_mut(&mut self.parameters), name)?;
        found.iter_mut().try_for_each(|parameter| parameter.set(value))
    }

    /// Changes what a TOML text names, or nothing if it has a fault.
    pub fn read_toml(&mut self, text: &str) -> Result<(), ParameterError> {
        self.apply(file::read(self.name, &self.parameters, text)?, Path::new(""))
    }

    /// As [`Self::read_toml`], for a table of another file, whose paths start from `folder`.
    pub fn read_table(&mut self, table: &toml::Table, folder: &Path) -> Result<(), ParameterError> {
        let contents = file::read(self.name, &self.parameters, &table.to_string());
        self.apply(contents.map_err(ParameterError::without_line)?, folder)
    }

    /// Reads a parameter file or, for a bot that has weights, a weights file. Any error names it.
    pub fn load(&mut self, path: &Path) -> Result<(), ParameterError> {
        let text = saltern_formats::files::read_settings(path);
        let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
            || text.as_ref().is_ok_and(|text| text.parse::<toml::Table>().is_ok());
        if self.model.is_some() && !is_toml {
            return self.load_weights(vec![path.to_owned()]);
        }
        text.map_err(ParameterError::new)
            .and_then(|text| file::read(self.name, &self.parameters, &text))
            .and_then(|contents| self.apply(contents, path.parent().unwrap_or(path)))
            .map_err(|error| error.in_file(path))
    }

    /// Loads the `FILE` of `NAME@FILE`, starting from `folder`. Unless a file has that whole name,
    /// commas separate the weights files of a bot with several networks.
    pub fn load_from(&mut self, folder: &Path, file: &Path) -> Result<(), ParameterError> {
        let (path, is_trained) = (folder.join(file), self.model.is_some());
        match file.to_str().filter(|text| is_trained && text.contains(',') && !path.exists()) {
            Some(list) => {
                self.load_weights(list.split(',').map(|file| folder.join(file)).collect())
            }
            None => self.load(&path),
        }
    }

    fn apply(&mut self, contents: file::Contents, folder: &Path) -> Result<(), ParameterError> {
        if !contents.weights.is_empty() {
            self.load_weights(contents.weights.iter().map(|file| folder.join(file)).collect())?;
        }
        self.parameters = contents.parameters.into();
        Ok(())
    }

    fn load_weights(&mut self, paths: Vec<PathBuf>) -> Result<(), ParameterError> {
        let (_, load) =
            self.model.ok_or(ParameterError::new(format!("{} has no weights", self.name)))?;
        let blame = |path: &Path, cause| ParameterError::new(cause).in_file(path);
        let files =
            paths.iter().map(|path| Weights::read(path).map_err(|cause| blame(path, cause)));
        let loaded = load(&files.collect::<Result<Vec<_>, _>>()?);
        let (start, plays) = loaded.map_err(|(place, cause)| blame(&paths[place], cause))?;
        (self.start, self.weights) = (start, Some((paths, plays)));
        Ok(())
    }

    /// The weights file that it ships with, if it has one.
    pub fn shipped_weights(&self) -> Option<&'static [u8]> {
        self.model.map(|(shipped, _)| shipped)
    }

    /// The files whose weights replace those that it ships with.
    pub fn weights_files(&self) -> &[PathBuf] {
        self.weights.as_ref().map_or(&[], |(files, _)| files)
    }

    /// Every parameter, and the weights file, as commented TOML that [`Self::load`] reads back.
    pub fn to_toml(&self) -> String {
        file::write(self.name, &self.parameters, self.model.map(|_| self.weights_files()))
    }

    /// Refuses a game of this many players if its weights were not trained for one.
    pub fn check_players(&self, players: usize) -> Result<(), ParameterError> {
        let Some((files, plays)) = self.weights.as_ref().filter(|(_, plays)| !plays(players))
        else {
            return Ok(());
        };
        let trained: Vec<_> =
            (1..=saltern_game::MAX_PLAYERS).filter(|&count| plays(count)).collect();
        let trained = trained.first().map_or("other".to_owned(), usize::to_string);
        let cause = format!("the weights are for {trained} players, and this game has {players}");
        Err(ParameterError::new(cause).in_file(&files[0]))
    }

    /// The bot for seat `me` of one game, which begins in `state` and has passed
    /// [`Self::check_players`].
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
