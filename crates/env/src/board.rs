//! Games as planes of the whole map, with an action for each cell.

use saltern_game::{Halite, Ship};
use saltern_models::planes::{Action, BoardEncoder, SeatView};

use crate::{Batch, Episode, Reward, ShipReward};

/// What learners see, and what they are paid for.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the types explain the fields")]
pub struct Settings {
    pub encoder: BoardEncoder,
    pub reward: Reward,
    pub ship_reward: ShipReward,
}

/// The large arrays, with a row for each game and learner. A row is made of planes.
pub struct Buffers<'a> {
    /// The encoder's planes.
    pub planes: &'a mut [f32],
    /// A plane for each action: where it is legal.
    pub mask: &'a mut [bool],
    /// The learner's ship on each cell, or -1.
    pub ship_ids: &'a mut [i32],
    /// Each ship's reward, on the cell where it acted.
    pub ship_rewards: &'a mut [f32],
    /// Whether they still hold what the last call wrote. Then only the changes are written, since
    /// fetching whole rows from memory takes longer than playing the turn.
    pub are_unchanged: bool,
}

/// What else a learner is told.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// For the turn just played.
    pub reward: f64,
    /// The bank, and at the end the official score.
    pub score: Halite,
    /// Its place, once the game is over.
    pub rank: Option<u32>,
    /// How many of its actions were dropped.
    pub illegal: u32,
    /// Whether it can pay for a ship.
    pub can_spawn: bool,
}

/// Whether each is the number of an [`Action`]. Without a branch, it runs at the speed of memory.
pub fn are_actions(moves: &[i64]) -> bool {
    let last = Action::ALL.len() as i64 - 1;
    moves.iter().fold(0, |signs, &action| signs | action | last.wrapping_sub(action)) >= 0
}

/// Plays a turn in each game that `plays`, and describes all of them. Each row has a plane of
/// `moves`, and one of `spawns`.
///
/// # Panics
///
/// If the batch is empty, or an array does not fit it.
pub fn step(
    batch: &mut Batch,
    settings: Settings,
    plays: &[bool],
    (moves, spawns): (&[i64], &[i64]),
    buffers: Buffers<'_>,
) -> std::io::Result<Vec<Info>> {
    let games = batch.episodes.len();
    let actions = moves.chunks(moves.len() / games).zip(spawns.chunks(batch.learners.len()));
    let tasks = batch.episodes.iter_mut().zip(plays).zip(actions).zip(buffers.split(games));
    let infos = batch.threads.map(tasks.collect(), |(((episode, &plays), actions), buffers)| {
        if plays {
            act(episode, actions);
        }
        describe(episode, settings, plays, buffers)
    })?;
    batch.threads.stay_awake();
    Ok(infos.concat())
}

fn act(episode: &mut Episode, (moves, spawns): (&[i64], &[i64])) {
    let state = episode.recording.state();
    let actions = moves.chunks_exact(state.torus().area()).zip(spawns);
    for (learner, (moves, &spawn)) in episode.learners.iter_mut().zip(actions) {
        let action = |cell| Action::numbered(moves[state.torus().index(cell)]);
        let commands = &mut episode.orders[learner.id.index()];
        learner.illegal = SeatView::of(state, learner.id).command(action, spawn != 0, commands);
    }
    episode.step();
}

/// Rewards are 0 unless a turn was just `played`.
fn describe(
    episode: &mut Episode,
    settings: Settings,
    played: bool,
    rows: Buffers<'_>,
) -> Vec<Info> {
    let (game, state) = (episode.recording.game(), episode.recording.state());
    let outcome = game.is_over().then(|| game.outcome());
    let rows = rows.split(episode.learners.len());
    let infos = episode.learners.iter_mut().zip(rows).map(|(learner, mut row)| {
        let (planes, places) = match &mut learner.shown {
            Some(shown) if row.are_unchanged => shown,
            shown => {
                row.clear();
                shown.insert(Default::default())
            }
        };
        let (id, fleet) = (learner.id, if played { &learner.before.ships[..] } else { &[] });
        let view = SeatView::of(state, id);
        let place = |ship: &Ship| view.orientation().index(ship.cell);
        places.drain(..).for_each(|place| row.clear_at(place));
        places.extend(fleet.iter().chain(view.ships()).map(place));

        settings.encoder.update(view, row.planes, planes);
        view.mask_ships(row.mask);
        view.ships().iter().for_each(|ship| row.ship_ids[place(ship)] = ship.id.0 as i32);
        for (ship, flows) in fleet.iter().zip(game.last_turn().ships(id)) {
            row.ship_rewards[place(ship)] = settings.ship_reward.of(flows) as f32;
        }
        let end = outcome.as_ref().map(|outcome| &outcome.players[id.index()]);
        let rank = end.map(|end| end.rank);
        Info {
            reward: if played {
                settings.reward.of(game, id, learner.before.bank, rank)
            } else {
                0.0
            },
            score: end.map_or(state.player(id).bank, |end| end.final_production),
            rank,
            illegal: learner.illegal,
            can_spawn: view.can_spawn(),
        }
    });
    infos.collect()
}

impl Buffers<'_> {
    fn split(self, parts: usize) -> impl Iterator<Item = Self> {
        let Self { planes, mask, ship_ids, ship_rewards, are_unchanged } = self;
        let ships = crate::split(ship_ids, parts).zip(crate::split(ship_rewards, parts));
        crate::split(planes, parts).zip(crate::split(mask, parts)).zip(ships).map(
            move |((planes, mask), (ship_ids, ship_rewards))| Self {
                planes,
                mask,
                ship_ids,
                ship_rewards,
                are_unchanged,
            },
        )
    }

    /// Leaves no ship in the mask, the ids and the rewards of one row.
    fn clear(&mut self) {
        let (stay, others) = self.mask.split_at_mut(self.ship_ids.len());
        stay.fill(true);
        others.fill(false);
        self.ship_ids.fill(-1);
        self.ship_rewards.fill(0.0);
    }

    /// The same for one cell.
    fn clear_at(&mut self, place: usize) {
        let area = self.ship_ids.len();
        (1..Action::ALL.len()).for_each(|action| self.mask[action * area + place] = false);
        (self.ship_ids[place], self.ship_rewards[place]) = (-1, 0.0);
    }
}
