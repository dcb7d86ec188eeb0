//! SPSA on the choices that are too few, and too slow to pay, for a ship's own rewards to judge.

use std::collections::BTreeMap;

use fastrand::Rng;
use saltern_bots::{BuiltIn, Kind};
use saltern_models::{Weights, WeightsError};
use saltern_stats::relative_margin;
use saltern_tune::{Dimension, Search, Spsa};

use super::{error::Error, recipe::Recipe};

/// A rout says no more about the parameters than this margin does.
const LARGEST_MARGIN: f64 = 0.3;

/// Each game of a round tries a perturbation in half of its seats, and the opposite in the others.
pub(super) struct Terms {
    dimensions: Vec<Dimension>,
    search: Spsa,
    /// The margin of every game so far. The search is restored by telling it these again.
    margins: Vec<f32>,
}

impl Terms {
    /// The search that shares the games in which the network learns.
    pub fn of_training(recipe: &Recipe, champion: &BuiltIn) -> Result<Self, Error> {
        let Recipe { training, tuning, .. } = recipe;
        let tables = [(2, &tuning.steps), (4, &tuning.steps), (4, &tuning.four_player_steps)];
        let mut dimensions = Vec::new();
        for (players, steps) in tables.into_iter().filter(|it| training.players.contains(&it.0)) {
            dimensions.extend(Self::dimensions(champion, steps, players, &training.sizes)?);
        }
        let rounds = training.rounds() - training.rounds().div_ceil(training.pool_period);
        let formats = training.players.len() * training.sizes.len();
        Ok(Self::new(recipe, dimensions, rounds, formats, tuning.rate))
    }

    /// The search in duels, once the network is finished.
    pub fn of_retuning(recipe: &Recipe, champion: &BuiltIn) -> Result<Self, Error> {
        let (retuning, sizes) = (&recipe.retuning, &recipe.training.sizes);
        let dimensions = Self::dimensions(champion, &retuning.steps, 2, sizes)?;
        let rounds = recipe.rounds() - recipe.training.rounds();
        Ok(Self::new(recipe, dimensions, rounds, sizes.len(), retuning.rate))
    }

    fn new(
        recipe: &Recipe,
        dimensions: Vec<Dimension>,
        rounds: u32,
        formats: usize,
        rate: f64,
    ) -> Self {
        let (pairs, rng) =
            (recipe.training.games_per_round as usize, Rng::with_seed(recipe.seed.into()));
        let search = Spsa::new(&dimensions, rounds.into(), pairs, formats, rate, rng);
        Self { dimensions, search, margins: Vec::new() }
    }

    fn dimensions(
        champion: &BuiltIn,
        steps: &BTreeMap<String, f64>,
        players: usize,
        sizes: &[usize],
    ) -> Result<Vec<Dimension>, Error> {
        let dimension = |(stem, length): (&String, &f64)| {
            let name = format!("{stem}.{players}p");
            let mut parameters = champion.parameters().iter();
            let found = parameters.find(|key| key.name == name && key.kind == Kind::Real);
            let parameter = found.ok_or_else(|| {
                Error::input(format!("the champion has no real parameter `{name}` to tune"))
            })?;
            let (low, high) = parameter.range.clone().into_inner();
            Ok(Dimension {
                name,
                low,
                high,
                start: parameter.value,
                step: length / (high - low),
                chosen: true,
                whole: false,
                formats: sizes.iter().map(|&size| (players, size)).collect(),
            })
        };
        steps.iter().map(dimension).collect()
    }

    /// Two opposite bots for each game of a round.
    pub fn ask(&mut self, champion: &BuiltIn, format: (usize, usize)) -> Vec<BuiltIn> {
        self.search.ask(format).iter().map(|point| self.bot_at(champion, point)).collect()
    }

    /// Takes the [`margin`] of each game of the round.
    pub fn tell(&mut self, margins: &[f32]) {
        self.search.tell(&Vec::from_iter(margins.iter().flat_map(|&margin| [margin.into(), 0.0])));
        self.margins.extend(margins);
    }

    /// Goes through the rounds of a resumed run again, whose `margins` are the array `name`.
    pub fn restore(
        &mut self,
        file: &Weights,
        name: &str,
        formats: &[(usize, usize)],
        games: usize,
    ) -> Result<(), WeightsError> {
        let (_, margins) = file.array(name, [Some(formats.len() * games)])?;
        for (&format, margins) in formats.iter().zip(margins.chunks(games)) {
            self.search.ask(format);
            self.tell(margins);
        }
        Ok(())
    }

    /// `file`, with all that [`Self::restore`] needs added as the array `name`.
    pub fn store(&self, file: Weights, name: &str) -> Weights {
        file.with(name, &[self.margins.len()], self.margins.clone())
    }

    /// `champion`, with the best values so far.
    pub fn best(&self, champion: &BuiltIn) -> BuiltIn {
        self.bot_at(champion, &self.search.best())
    }

    fn bot_at(&self, champion: &BuiltIn, point: &[f64]) -> BuiltIn {
        let mut bot = champion.clone();
        for (Dimension { name, low, high, .. }, value) in self.dimensions.iter().zip(point) {
            let rounded = (value * 1e5).round() / 1e5;
            bot.set(name, rounded.clamp(*low, *high)).expect("it is in range");
        }
        bot
    }
}

/// Which of a game's two bots takes `seat`. With four players, each has a diagonal of the map.
pub(super) fn side(seat: usize) -> usize {
    usize::from(matches!(seat, 1 | 2))
}

/// The lead of the first of a game's two bots.
pub(super) fn margin(scores: &[f32]) -> f32 {
    let mut totals = [0.0; 2];
    scores.iter().enumerate().for_each(|(seat, &score)| totals[side(seat)] += f64::from(score));
    relative_margin(totals[0], totals[1]).clamp(-LARGEST_MARGIN, LARGEST_MARGIN) as f32
}
