//! A run: rounds of games, with a checkpoint now and then.

use std::path::Path;

use fastrand::Rng;
use rayon::prelude::*;
use saltern_bots::{
    BuiltIn,
    training::{Corrections, FEATURES},
};
use saltern_models::{Weights, checksum};
use serde_json::json;

use super::{
    checkpoint::{Folder, Point, Progress},
    episode::{Episode, Seat, is_of_pool},
    error::{Error, require},
    learner::{Batch, Learner},
    matches::{self, FIRST_FINAL_SEED, FIRST_VALIDATION_SEED, Match},
    player::Player,
    recipe::{FIRST_TRAINING_SEED, Recipe},
    terms::{self, Terms},
};
use crate::network::{random, with_zero_head};

/// A training that is kept in a folder. Its games are played on rayon's current pool, and its
/// result depends neither on the number of threads nor on where it was stopped.
pub struct Run {
    recipe: Recipe,
    folder: Folder,
    first: Player,
    own_moves: Option<Weights>,
    pool: Vec<BuiltIn>,
    learner: Learner,
    terms: Terms,
    /// It begins when the network is finished.
    retuning: Option<Terms>,
    progress: Progress,
}

impl Run {
    /// The run in `folder` at its last checkpoint, or a new one.
    pub fn open(recipe: Recipe, folder: &Path) -> Result<Self, Error> {
        let (first, own_moves) = Player::first(&recipe)?;
        let sizes = [&[FEATURES], &recipe.network.critic[..], &[2]].concat();
        let critic = with_zero_head(random(&sizes, recipe.seed.into()));
        let policy = first.policy().store(Corrections::empty_file(json!(null)));
        let networks = own_moves.iter().chain([&policy]).map(Weights::sha256);
        let start =
            checksum(first.bot.parameters().iter().map(ToString::to_string).chain(networks));
        // A mistake in these should not wait for the end of the training.
        require(!recipe.result.contains_key("weights"), "`result` can only set parameters")?;
        first.bot.clone().read_table(&recipe.result, Path::new("")).map_err(Error::input)?;
        Terms::of_retuning(&recipe, &first.bot)?;
        let mut run = Self {
            pool: recipe.training.pool_bots()?,
            learner: Learner::new(first.policy(), critic),
            terms: Terms::of_training(&recipe, &first.bot)?,
            retuning: None,
            folder: Folder::claim(folder, first.bot.weights_files())?,
            progress: Progress {
                inputs: json!({ "recipe": recipe, "start": start }),
                ..Progress::default()
            },
            recipe,
            first,
            own_moves,
        };
        if let Some((progress, file)) = run.folder.read()? {
            run.restore(progress, &file).map_err(|cause| run.folder.blame(cause))?;
            run.publish()?;
        }
        Ok(run)
    }

    fn restore(
        &mut self,
        progress: Progress,
        file: &Weights,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let training = &self.recipe.training;
        if progress.inputs != self.progress.inputs || progress.rounds > self.recipe.rounds() {
            let advice = "repeat its command, or choose another folder";
            return Err(
                format!("it was made with another recipe, length or start: {advice}").into()
            );
        }
        self.learner.restore(file, progress.examples)?;
        let (trained, games) =
            (progress.rounds.min(training.rounds()), training.games_per_round as usize);
        let rounds = (0..trained).filter(|&round| !training.has_pool(round));
        let formats: Vec<_> = rounds.map(|round| training.format(round)).collect();
        self.terms.restore(file, "margins", &formats, games)?;
        if progress.rounds > trained {
            let formats: Vec<_> =
                (trained..progress.rounds).map(|round| training.duel(round)).collect();
            let terms = Terms::of_retuning(&self.recipe, &self.trained().bot)?;
            self.retuning.insert(terms).restore(file, "retuning", &formats, games)?;
        }
        self.progress = progress;
        Ok(())
    }

    /// The figures of each checkpoint so far.
    pub fn curve(&self) -> &[Point] {
        &self.progress.curve
    }

    /// The parameter file that plays the result.
    pub fn parameter_file(&self) -> &Path {
        self.folder.parameter_file()
    }

    /// The hash of the corrections so far.
    pub fn sha256(&self) -> String {
        self.corrections().sha256()
    }

    /// Trains up to the next checkpoint and saves it, unless the run is complete. `on_round` is
    /// told the games so far.
    pub fn next_checkpoint(
        &mut self,
        mut on_round: impl FnMut(u32),
    ) -> Result<Option<Point>, Error> {
        let training = self.recipe.training.clone();
        let rounds = training.games_per_checkpoint.div_ceil(training.games_per_round);
        let end = self.progress.rounds.saturating_add(rounds).min(self.recipe.rounds());
        if self.progress.rounds == end {
            return Ok(None);
        }
        let (mut decisions, mut squares) = (0, 0.0);
        for round in self.progress.rounds..end {
            let batches = match round < training.rounds() {
                true => self.play_round(round)?,
                false => self.retune(round).map(|()| Vec::new())?,
            };
            for batch in batches {
                decisions += batch.decisions;
                squares += batch.squared_advantages;
            }
            on_round((round + 1).saturating_mul(training.games_per_round));
        }
        let duels = self.recipe.matches.validation_duels;
        let validation = Match::play(&self.result(), &training, 2, duels, FIRST_VALIDATION_SEED)?;
        let point = Point {
            games: end.saturating_mul(training.games_per_round),
            decisions,
            advantage_deviation: (squares / decisions.max(1) as f64).sqrt(),
            validation_wins: validation.wins.mean,
            validation_margin: validation.margin.mean,
        };
        (self.progress.rounds, self.progress.examples) = (end, self.learner.examples());
        self.progress.curve.push(point);
        let mut file = self.terms.store(self.progress.to_file(), "margins");
        if let Some(retuning) = &self.retuning {
            file = retuning.store(file, "retuning");
        }
        self.folder.save(&self.learner.store(file))?;
        self.publish().map(|()| Some(point))
    }

    /// The result against the shipped champion: in duels, and against three of it.
    pub fn final_matches(&self) -> Result<Vec<Match>, Error> {
        let Recipe { matches, training, .. } = &self.recipe;
        let formats = [(2, matches.final_duels), (4, matches.final_games_of_four)].into_iter();
        let play = |(players, games)| {
            Match::play(&self.result(), training, players, games, FIRST_FINAL_SEED)
        };
        formats.filter(|&(_, games)| games > 0).map(play).collect()
    }

    fn play_round(&mut self, round: u32) -> Result<Vec<Batch>, Error> {
        let training = &self.recipe.training;
        let mut rng = self.rng(round);
        let (format, has_pool) = (training.format(round), training.has_pool(round));
        let bots = match has_pool {
            true => vec![self.terms.best(&self.first.bot); 2 * training.games_per_round as usize],
            false => self.terms.ask(&self.first.bot, format),
        };
        let networks = self.first.clone().with_policy(self.learner.policy().clone()).networks;
        let play = |(sides, mut rng): (&[BuiltIn], Rng)| {
            let state = training.opening(format, rng.u32(FIRST_TRAINING_SEED..))?;
            let seats = state.player_ids().map(|id| {
                let bot = sides[terms::side(id.index())].clone();
                let player = Player { bot, networks: networks.clone() };
                match has_pool && is_of_pool(id) {
                    true => Seat::opponent(
                        &self.first,
                        (&self.pool, training.pool_share),
                        &state,
                        id,
                        &mut rng,
                    ),
                    false => Seat::learner(&player, &state, id, &mut rng),
                }
            });
            let seats = seats.collect();
            let episode = Episode::play(state, seats, has_pool);
            Ok((self.learner.batch(&episode, &mut rng), terms::margin(&episode.scores)))
        };
        let games: Vec<_> = bots.chunks(2).map(|sides| (sides, rng.fork())).collect();
        let results: Result<Vec<_>, Error> = games.into_par_iter().map(play).collect();
        let (batches, margins): (Vec<_>, Vec<_>) = results?.into_iter().unzip();
        if !has_pool {
            self.terms.tell(&margins);
        }
        let decay = 1.0 - 0.9 * round as f32 / training.rounds() as f32;
        self.learner.train(&batches, training, decay, &mut rng);
        if self.learner.is_finite() { Ok(batches) } else { Err(Error::Diverged) }
    }

    /// A round of duels without noise. The network has learned what its rewards ask, which is not
    /// quite what wins, and only the games' scores can make up the difference.
    fn retune(&mut self, round: u32) -> Result<(), Error> {
        let (Player { bot, networks }, mut rng) = (self.trained(), self.rng(round));
        let terms =
            self.retuning.take().map_or_else(|| Terms::of_retuning(&self.recipe, &bot), Ok)?;
        let (terms, training) = (self.retuning.insert(terms), &self.recipe.training);
        let bots = terms.ask(&bot, training.duel(round));
        let play = |(sides, seed): (&[BuiltIn], u32)| {
            let player =
                |side: usize| Player { bot: sides[side].clone(), networks: networks.clone() };
            let opening = training.opening(training.duel(round), seed)?;
            let results = matches::play(opening, &[&player(0), &player(1)]);
            Ok(terms::margin(&Vec::from_iter(results.iter().map(|it| it.final_production as f32))))
        };
        let games: Vec<_> =
            bots.chunks(2).map(|sides| (sides, rng.u32(FIRST_TRAINING_SEED..))).collect();
        terms.tell(&games.into_par_iter().map(play).collect::<Result<Vec<_>, Error>>()?);
        Ok(())
    }

    fn rng(&self, round: u32) -> Rng {
        Rng::with_seed(u64::from(self.recipe.seed) << 32 | u64::from(round))
    }

    /// The player so far, with the recipe's last changes.
    fn result(&self) -> Player {
        let mut player = self.trained();
        player.bot.read_table(&self.recipe.result, Path::new("")).expect("`open` has tried it");
        player
    }

    fn trained(&self) -> Player {
        let player = self.first.clone().with_policy(self.learner.mean_policy.clone());
        let searches = [&self.terms].into_iter().chain(&self.retuning);
        Player {
            bot: searches.fold(self.first.bot.clone(), |bot, terms| terms.best(&bot)),
            ..player
        }
    }

    fn corrections(&self) -> Weights {
        let Progress { inputs, curve, .. } = &self.progress;
        let record =
            json!({ "made_by": "saltern train champion", "inputs": inputs, "curve": curve });
        self.learner.mean_policy.store(Corrections::empty_file(record))
    }

    fn publish(&self) -> Result<(), Error> {
        let moves = self.own_moves.as_ref();
        self.folder.publish(&self.result().bot, &self.corrections(), moves, self.curve())
    }
}
