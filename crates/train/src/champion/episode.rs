//! One game, as the decisions of all ships and what each earned by them.

use fastrand::Rng;
use saltern_bots::{Bot, BuiltIn, training::Trainable};
use saltern_env::harvest::{self, Harvest, INTEREST};
use saltern_game::{Command, Fate, Game, PlayerId, State, Torus};

use super::{
    exploration::{Decision, Exploration},
    player::Player,
    step::Step,
};
use crate::network::with_zero_head;

pub(super) struct Episode {
    pub torus: Torus,
    /// The steps of each turn, by seat and then by ship.
    pub turns: Vec<Vec<Step>>,
    /// For each turn, what a unit of halite grows to by the end, through the ships that it buys.
    pub growth: Vec<f32>,
    pub scores: Vec<f32>,
    pub has_pool: bool,
}

/// Whether a bot of the pool takes `seat`, in a game that has any. Nothing is learned from its
/// decisions, but the critic needs its positions.
pub(super) fn is_of_pool(seat: PlayerId) -> bool {
    seat.index().is_multiple_of(2)
}

/// A champion whose decisions are recorded.
pub(super) struct Seat {
    champion: Trainable,
    exploration: Exploration,
    /// Another bot that gives the commands in the champion's place.
    other: Option<Box<dyn Bot>>,
}

impl Seat {
    /// `player`, drawing its moves at random around their costs.
    pub fn learner(player: &Player, state: &State, id: PlayerId, rng: &mut Rng) -> Self {
        let exploration = Exploration::new(Some(rng.u64(..)));
        Self { champion: player.start(state, id), exploration, other: None }
    }

    /// With the chance `share` a bot of `pool`. Otherwise `player`, in half of the cases as it is,
    /// and else without corrections and with a random taste for collisions. In self-play alone the
    /// network grows wary, and forgets how to fight.
    pub fn opponent(
        player: &Player,
        (pool, share): (&[BuiltIn], f32),
        state: &State,
        id: PlayerId,
        rng: &mut Rng,
    ) -> Self {
        let mut twin = player.clone();
        if rng.bool() {
            twin = twin.with_policy(with_zero_head(player.policy()));
            let (boldness, trade_cost) = (0.3 + rng.f64(), f64::from(rng.i32(-150..200)));
            for (key, value) in [("boldness", boldness), ("trade_cost", trade_cost)] {
                twin.bot.set(key, value).expect("it is in range");
            }
        }
        let drawn = (!pool.is_empty() && rng.f32() < share).then(|| rng.usize(..pool.len()));
        let other = drawn.map(|index| pool[index].start(state, id));
        Self { champion: twin.start(state, id), exploration: Exploration::new(None), other }
    }

    fn play(&mut self, state: &State) -> Vec<Command> {
        let commands = self.champion.play(state, Some(&mut self.exploration));
        self.other.as_mut().map_or(commands, |bot| bot.play(state))
    }

    fn interest(&self) -> f32 {
        if self.exploration.wants_ship { INTEREST } else { 0.0 }
    }
}

impl Episode {
    pub fn play(start: State, mut seats: Vec<Seat>, has_pool: bool) -> Self {
        let (torus, players) = (start.torus(), seats.len());
        let (mut game, mut turns, mut interests) = (Game::new(start, 0), Vec::new(), Vec::new());
        while !game.is_over() {
            let orders: Vec<_> = seats.iter_mut().map(|seat| seat.play(game.state())).collect();
            interests.push(seats.iter().map(Seat::interest).sum::<f32>() / players as f32);
            game.step(&orders);
            let played = seats.iter_mut().zip(game.state().player_ids());
            let steps = played.flat_map(|(seat, id)| steps(seat, &game, id));
            turns.push(steps.collect::<Vec<_>>());
        }
        let growth = harvest::growth(&interests);
        let harvests = turns.iter().map(|steps| steps.iter().map(|step| step.harvest).collect());
        let costs =
            harvest::depletion(&Vec::from_iter(harvests), &growth, game.state().halite(), players);
        for (step, cost) in turns.iter_mut().flatten().zip(costs.iter().flatten()) {
            step.reward -= cost;
        }
        let scores = game.state().players().iter().map(|player| player.bank as f32).collect();
        Self { torus, turns, growth, scores, has_pool }
    }
}

fn steps(seat: &mut Seat, game: &Game, id: PlayerId) -> Vec<Step> {
    let (interest, decisions) = (seat.interest(), std::mem::take(&mut seat.exploration.decisions));
    let after = game.state();
    // The enemy's loss counts for us too, so this makes the two add up to the cost of a trade.
    let ship_value =
        seat.exploration.trade_cost * if after.players().len() > 2 { 1.5 } else { 0.5 };
    // Both go by id, and only a ship that was told to build has no decision.
    let mut fleet = game.last_turn().ships(id);
    let step = |decision: Decision| {
        let flows = fleet.find(|flows| flows.ship.id == decision.ship.id)?;
        let (harvest, has_sunk) = (Harvest::from(flows), flows.fate != Fate::Afloat);
        let stranded = after.player(id).ship(flows.ship.id).filter(|_| after.turns_left() == 0);
        let lost = flows.lost + stranded.map_or(0, |ship| ship.cargo);
        let lost = lost as f32 + if has_sunk { ship_value } else { 0.0 };
        let reward = harvest.earned - lost - interest * flows.ship.cargo as f32;
        Some(Step { decision, harvest, reward, has_sunk })
    };
    decisions.into_iter().filter_map(step).collect()
}
