//! One game of an environment, with learners in some seats and built-in bots in the others.

use saltern_bots::BuiltIn;
use saltern_formats::{Opening, Recording};
use saltern_game::{Command, Halite, PlayerId, Ship};
use saltern_models::planes::{Action, BoardEncoder, Side, Traces};

use super::rewards::{Reward, ShipReward};
use crate::{bots::Seated, state::action};

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub encoder: BoardEncoder,
    pub reward: Reward,
    pub ship_reward: ShipReward,
    /// Whether a row still holds what it was last shown. Then only the changes are written, since
    /// fetching whole rows from memory takes longer than playing the turn.
    pub reuses_buffers: bool,
}

/// One learner's part of the arrays.
pub(super) struct Row<'a> {
    pub planes: &'a mut [f32],
    pub mask: &'a mut [bool],
    pub ship_ids: &'a mut [i32],
    pub ship_rewards: &'a mut [f32],
    pub reward: &'a mut f64,
    /// The seed, the turn, the score, the rank or 0, the illegal actions, and 1 if it can spawn.
    pub facts: &'a mut [i64; FACTS],
}

pub(super) const FACTS: usize = 6;

pub(super) struct Table {
    pub episode: Recording,
    learners: Vec<Learner>,
    bots: Vec<(PlayerId, Seated)>,
    orders: Vec<Vec<Command>>,
}

/// A learner's seat, and what it had and did in the latest turn.
struct Learner {
    id: PlayerId,
    bank: Halite,
    fleet: Vec<Ship>,
    illegal: u32,
    shown: Option<Shown>,
}

/// Where a row was last written.
#[derive(Default)]
struct Shown {
    planes: Traces,
    /// The cells of the ships, before and after the turn.
    places: Vec<usize>,
}

impl Row<'_> {
    /// Leaves no ship in the mask, the ids and the rewards.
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

impl Table {
    pub fn new(opening: Opening, seats: &[Option<BuiltIn>]) -> Self {
        let (mut learners, mut bots) = (Vec::new(), Vec::new());
        let mut episode = Recording::new(opening);
        for (id, bot) in PlayerId::all(seats.len()).zip(seats) {
            match bot.clone().map(Seated::new) {
                Some(bot) => {
                    bot.name().clone_into(&mut episode.names[id.index()]);
                    bots.push((id, bot));
                }
                None => {
                    let bank = episode.state().player(id).bank;
                    learners.push(Learner { id, bank, fleet: Vec::new(), illegal: 0, shown: None });
                }
            }
        }
        Self { episode, learners, bots, orders: vec![Vec::new(); seats.len()] }
    }

    /// Plays a turn, with a plane of `moves` and one of `spawns` for each learner.
    pub fn step(&mut self, moves: &[i64], spawns: &[i64]) {
        let (state, torus) = (self.episode.state(), self.episode.state().torus());
        let actions = moves.chunks_exact(torus.area()).zip(spawns);
        for (learner, (moves, &spawn)) in self.learners.iter_mut().zip(actions) {
            let (side, commands) =
                (Side::of(state, learner.id), &mut self.orders[learner.id.index()]);
            commands.clear();
            learner.illegal =
                side.command(|at| action(moves[torus.index(at)]), spawn != 0, commands);
            learner.bank = state.player(learner.id).bank;
            side.ships().clone_into(&mut learner.fleet);
        }
        for (id, bot) in &mut self.bots {
            self.orders[id.index()] = bot.play(state, *id);
        }
        self.episode.step(&self.orders);
    }

    /// Overwrites each learner's row with the position, and with what the latest turn brought it.
    pub fn show(&mut self, settings: Settings, rows: &mut [Row<'_>]) {
        let (game, state) = (self.episode.game(), self.episode.state());
        let outcome = game.is_over().then(|| game.outcome());
        for (learner, row) in self.learners.iter_mut().zip(rows) {
            let Learner { id, bank, ref fleet, illegal, ref mut shown } = *learner;
            let Shown { planes, places } = match shown {
                Some(shown) if settings.reuses_buffers => shown,
                shown => {
                    row.clear();
                    shown.insert(Shown::default())
                }
            };
            let side = Side::of(state, id);
            let place = |ship: &Ship| side.orientation().index(ship.cell);
            places.drain(..).for_each(|place| row.clear_at(place));
            places.extend(fleet.iter().chain(side.ships()).map(place));

            settings.encoder.update(side, row.planes, planes);
            side.mask_ships(row.mask);
            side.ships().iter().for_each(|ship| row.ship_ids[place(ship)] = ship.id.0 as i32);
            let pay = |ship: &Ship, amount| row.ship_rewards[place(ship)] += amount as f32;
            settings.ship_reward.share(game, id, fleet, pay);

            let end = outcome.as_ref().map(|outcome| &outcome.players[id.index()]);
            *row.reward = settings.reward.of(game, id, bank, end.map(|end| end.rank));
            *row.facts = [
                self.episode.opening().seed.into(),
                state.turn().into(),
                end.map_or(state.player(id).bank, |end| end.final_production),
                end.map_or(0, |end| end.rank).into(),
                illegal.into(),
                side.can_spawn().into(),
            ];
        }
    }
}
