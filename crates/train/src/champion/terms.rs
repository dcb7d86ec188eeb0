//! SPSA on the choices that are too few, and too slow to pay, for a ship's own rewards to judge.

use fastrand::Rng;
use saltern_bots::{BuiltIn, Kind};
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
    pub margins: Vec<f32>,
}

impl Terms {
    pub fn new(recipe: &Recipe, champion: &BuiltIn) -> Result<Self, Error> {
        let (training, mut dimensions) = (&recipe.training, Vec::new());
        let tables = [
            (2, &recipe.tuning.steps),
            (4, &recipe.tuning.steps),
            (4, &recipe.tuning.four_player_steps),
        ];
        for (players, steps) in tables.into_iter().filter(|it| training.players.contains(&it.0)) {
            for (stem, length) in steps {
                let name = format!("{stem}.{players}p");
                let mut parameters = champion.parameters().iter();
                let found = parameters.find(|key| key.name == name && key.kind == Kind::Real);
                let parameter = found.ok_or_else(|| {
                    Error::input(format!("the champion has no real parameter `{name}` to tune"))
                })?;
                let (low, high) = parameter.range.clone().into_inner();
                dimensions.push(Dimension {
                    name,
                    low,
                    high,
                    start: parameter.value,
                    step: length / (high - low),
                    chosen: true,
                    whole: false,
                    formats: training.sizes.iter().map(|&size| (players, size)).collect(),
                });
            }
        }
        let rounds = training.rounds() - training.rounds().div_ceil(training.pool_period);
        let search = Spsa::new(
            &dimensions,
            rounds.into(),
            training.games_per_round as usize,
            training.players.len() * training.sizes.len(),
            recipe.tuning.rate,
            Rng::with_seed(recipe.seed.into()),
        );
        Ok(Self { dimensions, search, margins: Vec::new() })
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

    /// Goes through a round of a resumed run again.
    pub fn replay(&mut self, format: (usize, usize), margins: &[f32]) {
        self.search.ask(format);
        self.tell(margins);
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
