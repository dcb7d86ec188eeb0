//! What a tuning is asked to do, and the same with every default worked out.

use fastrand::Rng;
use serde::Serialize;

use super::{
    Objective, ParameterChoice,
    search::{Cmaes, Genetic, Search, Spsa},
    space::{Dimension, SearchSpace},
};
use saltern_arena::{Format, NamedBot, Result, require};

const MOST_GAMES: u64 = 1_000_000_000;
const MOST_CHECK_MAPS: u64 = 1_000_000;
const LARGEST_POPULATION: usize = 10_000;

/// How a tuning searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Simultaneous perturbation: for many parameters and noisy games.
    Spsa,
    /// Covariance matrix adaptation: for a few parameters that interact.
    Cmaes,
    /// A genetic algorithm: for searching whole ranges.
    Genetic,
}

/// What a tuning is asked to do. Where a field is `None`, a default follows from the others.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// A built-in bot, or a shell command with `{name}` or `{name:int}` for each parameter.
    pub bot: NamedBot,
    /// What to tune. None at all means every number of a built-in bot.
    pub parameters: Vec<ParameterChoice>,
    /// Names, as in a [`ParameterChoice`], to leave alone.
    pub except: Vec<String>,
    /// The opponents. With none, the bot plays itself.
    pub opponents: Vec<NamedBot>,
    /// The kinds of game. Opponents fill the seats in turn, whatever its `fill`.
    pub format: Format,
    /// How to search.
    pub method: Method,
    /// What to make large.
    pub objective: Option<Objective>,
    /// The games of the search, unless `generations` is given.
    pub games: u64,
    /// The rounds of the search.
    pub generations: Option<u64>,
    /// The candidates in a generation of CMA-ES or the genetic algorithm.
    pub population: Option<usize>,
    /// The games of each candidate.
    pub games_each: Option<u64>,
    /// How far SPSA and CMA-ES first look, as a share of a parameter's range.
    pub step: f64,
    /// Multiplies how far SPSA moves.
    pub rate: Option<f64>,
    /// The chance that the genetic algorithm mutates a gene.
    pub mutation: Option<f64>,
    /// The fresh maps on which the answer is checked.
    pub check: Option<u64>,
    /// Decides the maps and the search. `None` is that of the tuning to be resumed, or a random one.
    pub seed: Option<u32>,
}

impl Tuning {
    /// SPSA on all of the bot's numbers, over 2,000 two-player games against itself.
    pub fn new(bot: NamedBot) -> Self {
        Self {
            bot,
            parameters: Vec::new(),
            except: Vec::new(),
            opponents: Vec::new(),
            format: Format::default(),
            method: Method::Spsa,
            objective: None,
            games: 2000,
            generations: None,
            population: None,
            games_each: None,
            step: 0.1,
            rate: None,
            mutation: None,
            check: None,
            seed: None,
        }
    }

    pub(super) fn settings(&self, space: &SearchSpace) -> Result<TuningSettings> {
        self.check_options()?;
        let count = space.dimensions.len() as f64;
        let has_solo = self.format.players.contains(&1);
        let objective =
            self.objective.unwrap_or(if has_solo { Objective::Share } else { Objective::Margin });
        let message = "a solo game has no margin and no rank: tune for halite or share";
        require(!has_solo || objective.par().is_none(), message)?;
        let (population, maps) = match self.method {
            Method::Spsa => (2, 1),
            Method::Cmaes => ((4 + (3.0 * count.ln()) as usize).max(8), 5),
            Method::Genetic => (20, 5),
        };
        let mut settings = TuningSettings {
            method: self.method,
            objective,
            format: self.format.clone(),
            dimensions: space.dimensions.clone(),
            opponents: self.opponents.len(),
            population: self.population.unwrap_or(population),
            maps_per_round: self.games_each.unwrap_or(maps),
            rounds: 0,
            rate: self.rate.unwrap_or(1.0),
            mutation: self.mutation.unwrap_or((1.0 / count).clamp(0.05, 0.5)),
            has_bystanders: false,
        };
        if settings.is_duel() {
            // Copies of a candidate would learn to help each other, so none gets a second seat.
            settings.population =
                self.format.players.iter().min().map_or(2, |&players| players / 2 * 2);
            settings.has_bystanders =
                self.format.players.iter().any(|&players| players > settings.population);
        }
        let round = settings.games_per_round();
        settings.rounds = self.generations.unwrap_or(self.games / round);
        require(settings.rounds > 0, format!("one generation takes {round} games"))?;
        let is_bounded = settings.rounds.saturating_mul(round) <= MOST_GAMES;
        require(is_bounded, format!("a tuning has at most {MOST_GAMES} games")).map(|()| settings)
    }

    fn check_options(&self) -> Result {
        self.format.check()?;
        let is_spsa = self.method == Method::Spsa;
        require(!is_spsa || self.population.is_none(), "SPSA has no population")?;
        require(is_spsa || self.rate.is_none(), "only SPSA has a rate")?;
        let mutates = self.method == Method::Genetic;
        require(mutates || self.mutation.is_none(), "only the genetic algorithm mutates")?;
        require(
            self.population.is_none_or(|size| (4..=LARGEST_POPULATION).contains(&size)),
            format!("a population is 4 to {LARGEST_POPULATION}"),
        )?;
        require(
            self.games_each.is_none_or(|games| (1..=MOST_GAMES).contains(&games)),
            format!("a candidate plays 1 to {MOST_GAMES} games"),
        )?;
        require(
            self.check.is_none_or(|maps| maps <= MOST_CHECK_MAPS),
            format!("a check has at most {MOST_CHECK_MAPS} maps"),
        )?;
        require(
            self.rate.is_none_or(|rate| rate > 0.0 && rate <= 100.0),
            "a rate is above 0, up to 100",
        )?;
        require(
            self.mutation.is_none_or(|chance| (0.0..=1.0).contains(&chance)),
            "a chance is 0 to 1",
        )
    }
}

/// What two commands must share to be the same tuning. It is stored as JSON, and compared whole.
#[derive(Clone, Debug, Serialize)]
pub(super) struct TuningSettings {
    pub method: Method,
    pub objective: Objective,
    pub format: Format,
    pub dimensions: Vec<Dimension>,
    pub opponents: usize,
    pub population: usize,
    pub maps_per_round: u64,
    pub rounds: u64,
    pub rate: f64,
    pub mutation: f64,
    /// Whether the bot as it started fills the seats that the candidates of a duel leave.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_bystanders: bool,
}

impl TuningSettings {
    /// The fitness of the bot as it started, if that is known without playing.
    pub fn par(&self) -> Option<f64> {
        self.objective.par().filter(|_| self.opponents == 0)
    }

    /// Whether SPSA's candidates play each other, which takes one game for all of them.
    pub fn is_duel(&self) -> bool {
        self.method == Method::Spsa && self.par().is_some()
    }

    pub fn games_per_round(&self) -> u64 {
        self.maps_per_round * if self.is_duel() { 1 } else { self.population as u64 }
    }

    pub fn games(&self) -> u64 {
        self.rounds * self.games_per_round()
    }

    pub fn search(&self, seed: u64) -> Box<dyn Search> {
        let (mut dimensions, rng) = (self.dimensions.clone(), Rng::with_seed(seed));
        let Format { players, sizes, .. } = &self.format;
        if self.maps_per_round > 1 {
            // A round then mixes formats, so any parameter may count in it.
            let all: Vec<_> = super::space::formats(&self.format).collect();
            dimensions.iter_mut().for_each(|dimension| dimension.formats.clone_from(&all));
        }
        match self.method {
            Method::Spsa => {
                let (pairs, formats) = (self.population / 2, players.len() * sizes.len());
                Box::new(Spsa::new(&dimensions, self.rounds, pairs, formats, self.rate, rng))
            }
            Method::Cmaes => Box::new(Cmaes::new(&dimensions, self.population, rng)),
            Method::Genetic => {
                Box::new(Genetic::new(&dimensions, self.population, self.mutation, rng))
            }
        }
    }
}
