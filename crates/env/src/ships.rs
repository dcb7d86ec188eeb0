//! Games with a row for each living ship of the learners: by game, then by seat, then by id.

use std::io;

use saltern_game::{Cell, PlayerId, Ship, State};
use saltern_models::{
    fleet::{FleetRules, on_map},
    planes::Action,
};

use crate::{Batch, Episode, ShipFlows};

/// The planes of a raw map.
pub const RAW_PLANES: usize = 4;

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
                let masks =
                    ships.map(|ship| Action::ALL.map(|action| action.is_legal(state, ship)));
                seen.push((learner.encoder.encode(state, learner.id), Vec::from_iter(masks)));
            }
            seen
        })?;
    let (bytes, masks): (Vec<_>, Vec<_>) = games.into_iter().flatten().unzip();
    Ok(Observations { bytes: bytes.concat(), masks: masks.concat() })
}

/// For each action as the observation of `ship` shows it, the action that it is on the map.
pub fn directions(state: &State, ship: &Ship) -> [Action; Action::ALL.len()] {
    let numbers = on_map(state, ship, Action::ALL.map(|seen| f32::from(seen as u8))).moves;
    let mut directions = Action::ALL;
    numbers.into_iter().zip(Action::MOVES).for_each(|(seen, way)| directions[seen as usize] = way);
    directions
}

/// Appends planes of `side` × `side`, with the map unturned in their top left corner: its halite,
/// the cargo of own ships and of enemies (-1 without a ship), and structures (1 own, -1 enemy).
pub fn add_raw_map(state: &State, me: PlayerId, side: usize, maps: &mut Vec<i32>) {
    let first = maps.len();
    [0, -1, -1, 0].into_iter().for_each(|empty| maps.resize(maps.len() + side * side, empty));
    let mut set = |plane: usize, cell: Cell, value: i64| {
        let index = first + (plane * side + usize::from(cell.y)) * side + usize::from(cell.x);
        maps[index] = value.try_into().unwrap_or(i32::MAX);
    };
    state.torus().cells().for_each(|cell| set(0, cell, state.halite()[cell]));
    state.ships().for_each(|ship| set(1 + usize::from(ship.owner != me), ship.cell, ship.cargo));
    for (id, player) in state.player_ids().zip(state.players()) {
        player.structures().for_each(|cell| set(3, cell, if id == me { 1 } else { -1 }));
    }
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
        let ships =
            episode.learners.iter().map(|learner| episode.state().player(learner.id).ships.len());
        let own = scores.split_off(..ships.sum::<usize>()).expect("a score for each ship");
        (own, spawns.map(|spawns| &spawns[place * episode.learners.len()..]), episode)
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
