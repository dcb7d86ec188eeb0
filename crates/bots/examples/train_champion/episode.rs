//! One game, as the decisions of all ships and what each earned by them.

use std::sync::Arc;

use fastrand::Rng;
use saltern_bots::{
    Bot, BuiltIn,
    training::{Corrections, Decision, ExploredTurn, Explorer},
};
use saltern_game::{Command, Game, PlayerId, Ship, State, Torus};

use crate::{depletion, pool};

/// While money buys ships, cargo loses this share of its worth with each turn afloat. It is the
/// rate at which fleets grow.
const INTEREST: f32 = 0.015;

pub struct Step {
    pub decision: Decision,
    /// The halite that the ship took off its cell.
    pub mined: f32,
    /// That with any bonus, less fuel.
    pub earned: f32,
    /// What the turn added to its player's lead. Cargo counts as soon as it is mined.
    pub reward: f32,
    pub has_sunk: bool,
}

pub struct Episode {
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
pub fn is_of_pool(seat: PlayerId) -> bool {
    seat.index().is_multiple_of(2)
}

/// An explorer, and any other bot that gives the commands in its place.
type Seat = (Explorer, Option<Box<dyn Bot>>);

impl Episode {
    /// `bots` has the parameters of each seat.
    pub fn play(
        start: &State,
        bots: &[BuiltIn],
        network: &Arc<Corrections>,
        has_pool: bool,
        rng: &mut Rng,
    ) -> Self {
        let seat = |(id, bot)| match has_pool && is_of_pool(id) {
            true => from_pool(start, id, network, rng),
            false => (Explorer::new(bot, network.clone(), start, id, Some(rng.u64(..))), None),
        };
        let mut seats: Vec<Seat> = start.player_ids().zip(bots).map(seat).collect();
        let (mut game, mut turns) = (Game::new(start.clone(), 0), Vec::<Vec<_>>::new());
        let mut growth = Vec::new();
        while !game.is_over() {
            let before = game.state().clone();
            let play = |(explorer, other): &mut Seat| {
                let mut turn = explorer.play(&before);
                if let Some(bot) = other {
                    turn.commands = bot.play(&before);
                }
                turn
            };
            let played: Vec<_> = seats.iter_mut().map(play).collect();
            growth.push(1.0 + played.iter().map(interest).sum::<f32>() / bots.len() as f32);
            game.step(&played.iter().map(|it| &it.commands).collect::<Vec<_>>());
            turns
                .push(played.into_iter().flat_map(|it| steps(it, &before, game.state())).collect());
        }
        (1..growth.len()).rev().for_each(|turn| growth[turn - 1] *= growth[turn]);
        depletion::charge(&mut turns, &growth, game.state().halite(), bots.len());
        let scores = game.state().players().iter().map(|it| it.bank as f32).collect();
        Self { torus: start.torus(), turns, growth, scores, has_pool }
    }
}

/// Mostly the champion without corrections, with any taste for collisions, since the network grows
/// wary in self-play and then forgets how to fight. Else a sparring bot that mines, or a published one.
fn from_pool(state: &State, seat: PlayerId, network: &Corrections, rng: &mut Rng) -> Seat {
    let mut twin = BuiltIn::named("champion").expect("it is built in");
    let (boldness, trade_cost) = (0.3 + rng.f64(), f64::from(rng.i32(-150..200)));
    for (key, value) in [("boldness", boldness), ("trade_cost", trade_cost)] {
        twin.set(key, value).expect("it is in range");
    }
    let other =
        ["rammer", "camper", "hpt", "hungarian"].get(rng.usize(..20)).map(|&name| match pool::BOTS
            .iter()
            .find(|bot| bot.0 == name)
        {
            Some((_, start)) => start(state, seat),
            None => BuiltIn::named(name).expect("the others are built in").start(state, seat),
        });
    let none = Arc::new(Corrections(network.0.clone().with_zero_head()));
    (Explorer::new(&twin, none, state, seat, None), other)
}

fn interest(turn: &ExploredTurn) -> f32 {
    if turn.wants_ship { INTEREST } else { 0.0 }
}

fn steps(turn: ExploredTurn, before: &State, after: &State) -> Vec<Step> {
    let interest = interest(&turn);
    let ExploredTurn { commands, decisions, trade_cost, .. } = turn;
    // The enemy's loss counts for us too, so this makes the two add up to the cost of a trade.
    let ship_value = trade_cost * if before.players().len() > 2 { 1.5 } else { 0.5 };
    let command = |ship: &Ship| commands.iter().find(|it| it.ship() == Some(ship.id));
    let step = |decision: Decision| {
        let (ship, cargo) = (decision.ship, decision.ship.cargo as f32);
        let is_home = |cell| after.structure_at(cell) == Some(ship.owner);
        let next = after.player(ship.owner).ship(ship.id);
        let earned = next.map_or(0.0, |next| match is_home(next.cell) {
            true => -before.move_cost(&ship) as f32,
            false => next.cargo as f32 - cargo,
        });
        let stayed = next.is_some_and(|next| next.cell == ship.cell);
        let mined = if stayed { before.halite()[ship.cell] - after.halite()[ship.cell] } else { 0 };
        let lost = match next {
            Some(next) if after.turns_left() == 0 => next.cargo as f32,
            Some(_) => 0.0,
            None => {
                let cell = match command(&ship) {
                    Some(&Command::Move(_, way)) => before.torus().step(ship.cell, way),
                    _ => ship.cell,
                };
                ship_value + if is_home(cell) { 0.0 } else { cargo }
            }
        };
        let reward = earned - lost - interest * cargo;
        Step { decision, mined: mined as f32, earned, reward, has_sunk: next.is_none() }
    };
    decisions.into_iter().map(step).collect()
}
