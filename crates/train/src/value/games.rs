//! The games that the evaluation is fitted to and tested on.

use fastrand::Rng;
use saltern_analysis::{PositionError, positions};
use saltern_bots::{Bot, BuiltIn, Kind};
use saltern_formats::replay::Replay;
use saltern_game::{Game, Halite, Setup, State};
use saltern_models::value::ValueModel;

use super::fit::{self, ValueExample};

/// A game is sampled at this many even steps, which include its quarters.
pub(super) const SAMPLES: u32 = 20;

/// The bots of practice games, weakest first, each with how often it is drawn. The slow ones are rare.
const BOTS: [(&str, usize); 9] = [
    ("random", 1),
    ("novice", 10),
    ("apprentice", 10),
    ("adept", 10),
    ("priority", 10),
    ("hpt", 2),
    ("fleet", 6),
    ("hungarian", 1),
    ("champion", 5),
];

/// In one seat of this many, another bot takes over on a random turn. Real bots are good at some
/// stages and poor at others, so a model that expects steady play is too sure.
const TAKEOVER_RARITY: u32 = 2;

/// The practice games that a real one counts as.
const REAL_WEIGHT: usize = 3;

/// Some positions of a game, with its result.
#[derive(Clone, Debug)]
pub struct SampledGame {
    /// The positions, in order.
    pub(super) examples: Vec<ValueExample>,
    /// For each, the step of the game that it stands at, out of [`SAMPLES`].
    pub(super) steps: Vec<u32>,
    pub(super) winner: usize,
    pub(super) scores: Vec<Halite>,
}

impl SampledGame {
    /// Samples a replay of any engine.
    pub fn of(replay: &Replay) -> Result<Self, PositionError> {
        let (mut game, mut is_whole) = (Self::new(), false);
        for state in positions(replay) {
            let state = state?;
            game.sample(&state, 0.0);
            is_whole = state.turns_left() == 0;
        }
        let results = replay.game_statistics.player_statistics.iter();
        Ok(game.finish(results.map(|result| (result.rank, result.final_production)), is_whole))
    }

    fn new() -> Self {
        Self { examples: Vec::new(), steps: Vec::new(), winner: 0, scores: Vec::new() }
    }

    /// Keeps `state` if it is the first at or past the next step, shifted by `offset` of a step.
    fn sample(&mut self, state: &State, offset: f32) {
        let played = (state.turn() - 1) * SAMPLES;
        let step = played as f32 / state.constants().max_turns.max(1) as f32 - offset;
        if state.turns_left() > 0
            && step >= self.steps.last().map_or(0.0, |last| *last as f32 + 1.0)
        {
            self.examples.push(ValueExample::new(state));
            self.steps.push(step as u32);
        }
    }

    /// `results` are each seat's rank and score.
    fn finish(mut self, results: impl Iterator<Item = (u32, Halite)>, is_whole: bool) -> Self {
        let ranks: Vec<u32>;
        (ranks, self.scores) = results.unzip();
        self.winner = ranks.iter().position(|&rank| rank == 1).unwrap_or(0);
        let scores = is_whole.then_some(&self.scores[..]);
        self.examples.iter_mut().for_each(|example| example.set_result(self.winner, scores));
        self
    }
}

/// Takes one game in ten from `games`, to test a model on.
pub fn hold_out(games: &mut Vec<SampledGame>) -> Vec<SampledGame> {
    let mut numbers = 0..;
    games.extract_if(.., |_| numbers.next().is_some_and(|number| number % 10 == 1)).collect()
}

/// Fits a model to `real` and `practice` games, in `epochs` passes. Real games are scarce, so each
/// counts several times, and one of four players also counts as six duels.
pub fn fit(real: &[SampledGame], practice: &[SampledGame], epochs: u32, seed: u32) -> ValueModel {
    let copies = if practice.is_empty() { 1 } else { REAL_WEIGHT };
    let mut examples: Vec<_> = practice.iter().flat_map(|game| &game.examples).cloned().collect();
    for example in real.iter().flat_map(|game| &game.examples) {
        examples.extend(std::iter::repeat_n(example, copies).cloned().chain(example.duels()));
    }
    fit::fit(&examples, epochs, seed.into())
}

/// Plays the practice game that `seed` and `number` determine: a format, a map, and built-in bots with varied
/// parameters. Most opponents are of about equal strength, since close games teach most.
pub fn practice_game(seed: u32, number: u32) -> SampledGame {
    let rng = &mut Rng::with_seed(u64::from(seed) << 32 | u64::from(number));
    let players = [1, 2, 2, 2, 2, 2, 2, 2, 4, 4, 4, 4][rng.usize(..12)];
    let size = [16, 24, 32, 32, 32, 32, 40, 40, 40, 48, 48, 56, 56, 64, 64][rng.usize(..15)];
    let setup = Setup::standard(size, players, rng.u32(..)).and_then(State::new);
    let mut game = Game::new(setup.expect("a contest format"), seed);
    let draws: Vec<_> = (0..BOTS.len()).flat_map(|bot| vec![bot; BOTS[bot].1]).collect();
    let level = rng.usize(..draws.len());
    let mut draw = |state: &State, id| {
        let reach = [0, 6, 12, draws.len()][rng.usize(..4)];
        let draw = rng.usize(level.saturating_sub(reach)..(level + reach + 1).min(draws.len()));
        let last_turn = rng.u32(..TAKEOVER_RARITY * state.constants().max_turns);
        (varied(BOTS[draws[draw]].0, rng).start(state, id), last_turn)
    };
    let first = game.state().clone();
    let seats = first.player_ids().map(|id| [draw(&first, id), draw(&first, id)]);
    let mut seats: Vec<_> = seats.collect();
    let (mut sampled, offset) =
        (SampledGame::new(), if rng.u8(..8) == 0 { 0.0 } else { rng.f32() });
    while !game.is_over() {
        sampled.sample(game.state(), offset);
        let play = |[(first, last_turn), (second, _)]: &mut [(Box<dyn Bot>, u32); 2]| {
            if game.state().turn() <= *last_turn { first } else { second }.play(game.state())
        };
        let orders: Vec<_> = seats.iter_mut().map(play).collect();
        game.step(&orders);
    }
    let results =
        game.outcome().players.into_iter().map(|result| (result.rank, result.final_production));
    sampled.finish(results, game.state().turns_left() == 0)
}

/// The bot `name`, with each number scaled by a random factor of up to about two.
fn varied(name: &str, rng: &mut Rng) -> BuiltIn {
    let mut bot = BuiltIn::named(name).expect("a built-in bot");
    let spread = rng.f64() * 0.7;
    for parameter in bot.parameters().to_vec() {
        let value = parameter.value * libm::exp(spread * (rng.f64() - rng.f64()));
        let value = value.clamp(*parameter.range.start(), *parameter.range.end());
        if parameter.is_tunable() {
            let value = if parameter.kind == Kind::Real { value } else { value.round() };
            bot.set(&parameter.name, value).expect("a value in its range");
        }
    }
    bot
}
