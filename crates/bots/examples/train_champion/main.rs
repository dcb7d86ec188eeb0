//! Trains the champion's corrections, and tunes its terms for spawns and dropoffs in the same
//! games. `docs/champion.md` has the method.

mod checkpoint;
mod credit;
mod depletion;
mod episode;
mod learner;
#[path = "../sparring/pool.rs"]
mod pool;
mod terms;
#[cfg(test)]
mod tests;

use std::{path::PathBuf, sync::Arc, thread};

use anyhow::{Context, Result};
use clap::Parser;
use fastrand::Rng;
use saltern_bots::{BuiltIn, training::Corrections};
use saltern_game::{Setup, State};

use self::{checkpoint::Checkpoint, episode::Episode, learner::Learner, terms::Perturbation};

/// The games of a round share a map, so that they take about as long as each other.
const GAMES_PER_ROUND: u32 = 2;
const ROUNDS_PER_SAVE: u32 = 50;
/// Smaller seeds are left for evaluation.
const LEAST_SEED: u32 = 65_536;
const SIZES: [usize; 5] = [32, 40, 48, 56, 64];
/// In one round of so many, bots of the pool take every other seat.
const POOL_PERIOD: u32 = 3;

#[derive(Parser)]
struct Arguments {
    /// Where the run is kept. One that is there goes on
    folder: PathBuf,
    /// The games of the whole run, over which the rate falls to a tenth
    #[arg(long, default_value_t = 10_000)]
    games: u32,
    /// Multiplies how far the network and the terms move
    #[arg(long, default_value_t = 1.0)]
    rate: f32,
}

fn main() -> Result<()> {
    let Arguments { folder, games, rate } = Arguments::parse();
    let Checkpoint { mut round, policy, critic, mut champion } = Checkpoint::open(&folder)?;
    let (mut learner, rounds) = (Learner::new(policy, critic), games / GAMES_PER_ROUND);
    while round < rounds {
        let rate = rate * (1.0 - 0.9 * round as f32 / rounds as f32);
        play_round(round, rate, &mut learner, &mut champion)?;
        round += 1;
        if round.is_multiple_of(ROUNDS_PER_SAVE) || round == rounds {
            let (policy, critic) = (learner.mean_policy.clone(), learner.critic().clone());
            Checkpoint { round, policy, critic, champion: champion.clone() }.save(&folder)?;
            println!("{} games: {}", round * GAMES_PER_ROUND, learner.report());
        }
    }
    Ok(())
}

fn play_round(round: u32, rate: f32, learner: &mut Learner, champion: &mut BuiltIn) -> Result<()> {
    let mut rng = Rng::with_seed(round.into());
    let (players, size) = ([2, 4][round as usize % 2], SIZES[round as usize % SIZES.len()]);
    let state = State::new(Setup::standard(size, players, rng.u32(LEAST_SEED..))?)?;
    let network = Arc::new(Corrections(learner.policy().clone()));
    let has_pool = round.is_multiple_of(POOL_PERIOD);
    let play = |mut rng: Rng| {
        let seats: Vec<_> = (0..players).map(|_| Perturbation::draw(&mut rng)).collect();
        let bots: Vec<_> = seats.iter().map(|it| it.applied(champion, players)).collect();
        let episode = Episode::play(&state, &bots, &network, has_pool, &mut rng);
        (learner.study(&episode, &mut rng), seats, episode.scores)
    };
    let results: Option<Vec<_>> = thread::scope(|scope| {
        let forks = (0..GAMES_PER_ROUND).map(|_| rng.fork());
        let games: Vec<_> = forks.map(|rng| scope.spawn(move || play(rng))).collect();
        games.into_iter().map(|game| game.join().ok()).collect()
    });
    let mut lessons = Vec::new();
    for (lesson, seats, scores) in results.context("a game failed")? {
        lessons.push(lesson);
        if !has_pool {
            terms::update(champion, &seats, &scores, rate);
        }
    }
    learner.learn(lessons, rate, &mut rng);
    Ok(())
}
