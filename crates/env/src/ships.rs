//! Games with a row for each living ship of the learners: by game, then by seat, then by id.

use std::io;

use saltern_models::{
    fleet::{FleetRules, on_map},
    planes::Action,
};

use crate::{Batch, Episode, ShipFlows};

/// What the ships see.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    /// Those of [`saltern_models::fleet::Encoder`].
    pub bytes: Vec<u8>,
    /// Which actions are legal, each taken alone.
    pub masks: Vec<[bool; Action::ALL.len()]>,
}

/// The ships as they stand.
pub fn observe(batch: &mut Batch) -> io::Result<Observations> {
    let games =
        batch.threads.map(batch.episodes.iter_mut().collect(), |episode: &mut Episode| {
            let (state, mut seen) = (episode.recording.state(), Vec::new());
            for learner in &mut episode.learners {
                let ships = state.player(learner.id).ships.iter();
                let masks = ships.map(|ship| Action::ALL.map(|it| it.is_legal(state, ship)));
                seen.push((learner.encoder.encode(state, learner.id), Vec::from_iter(masks)));
            }
            seen
        })?;
    let (bytes, masks): (Vec<_>, Vec<_>) = games.into_iter().flatten().unzip();
    Ok(Observations { bytes: bytes.concat(), masks: masks.concat() })
}

/// Plays a turn in every game, with a score for each ship's actions as its observation shows them.
/// With `spawns`, one for each game and learner, the purchases are the learners' and not the rules'.
///
/// # Panics
///
/// If there are too few scores or spawns.
pub fn step(
    batch: &mut Batch,
    rules: &FleetRules,
    mut scores: &[[f32; Action::ALL.len()]],
    spawns: Option<&[bool]>,
) -> io::Result<Vec<ShipFlows>> {
    let tasks = batch.episodes.iter_mut().enumerate().map(|(place, episode)| {
        let ships = episode.learners.iter().map(|it| episode.state().player(it.id).ships.len());
        let own = scores.split_off(..ships.sum::<usize>()).expect("a score for each ship");
        (own, spawns.map(|it| &it[place * episode.learners.len()..]), episode)
    });
    let flows = batch.threads.map(tasks.collect(), |(seen, spawns, episode)| {
        let (state, mut seen) = (episode.recording.state(), seen.iter());
        for (index, learner) in episode.learners.iter_mut().enumerate() {
            learner.encoder.follow(state, learner.id);
            let ships = state.player(learner.id).ships.iter().zip(&mut seen);
            let scores: Vec<_> = ships.map(|(ship, &seen)| on_map(state, ship, seen)).collect();
            let spawn = spawns.map(|spawns| spawns[index]);
            episode.orders[learner.id.index()] = rules.commands(state, learner.id, &scores, spawn);
        }
        episode.step();
        let (game, learners) = (episode.recording.game(), episode.learners.iter());
        Vec::from_iter(learners.flat_map(|learner| game.last_turn().ships(learner.id)))
    })?;
    batch.threads.stay_awake();
    Ok(flows.concat())
}
