//! What the champion would order in each position of a recorded game.

use std::collections::BTreeMap;

use rayon::prelude::*;
use saltern_bots::BuiltIn;
use saltern_formats::{
    Recording,
    replay::{MoveRecord, Replay},
};
use saltern_game::{Command, PlayerId, ShipId};
use saltern_kit::{Role, Topic};
use serde::Serialize;

/// Cells times turns times seats. It is four times the largest contest game.
const MAX_WORK: usize = 4 * (64 * 64 * 500 * 4);

/// The champion's orders in one seat.
#[derive(Default, Serialize)]
pub(super) struct ChampionOrders {
    seat: u8,
    /// For each moment, `1` if it would spawn and `0` if not.
    spawns: String,
    /// By the replay's ship id.
    ships: BTreeMap<i64, ShipOrders>,
}

#[derive(Default, Serialize)]
struct ShipOrders {
    /// The protocol's letter for each moment of the ship's life.
    orders: String,
    /// Each change of plan, with the ship's age.
    plans: Vec<(usize, Plan)>,
}

/// The words that explain an order.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
struct Plan {
    /// Why the order does not lead to the target, or why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    /// What the target is for, and its cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<(&'static str, usize)>,
}

/// Its orders in each of `seats`, and a sentence if some are missing.
pub(super) fn orders(replay: &Replay, seats: &[PlayerId]) -> (Vec<ChampionOrders>, Option<String>) {
    let missing = |cause: &str| (Vec::new(), Some(format!("The champion was not asked: {cause}.")));
    let turns = replay.turns() as usize;
    match seats.len() * turns * replay.production_map.values().len() {
        0 => return (Vec::new(), None),
        1..=MAX_WORK => {}
        _ => return missing("the game is over four times as large as any of the contest"),
    }
    match Recording::from_replay_prefix(replay) {
        Err(cause) => missing(&cause.to_string()),
        Ok((recording, cause)) => (
            seats.par_iter().map(|&seat| follow(&recording, seat)).collect(),
            cause.map(|cause| {
                format!("The champion's orders end with turn {}: {cause}.", recording.turns())
            }),
        ),
    }
}

/// Shows the champion every position in turn. The game goes on as recorded, whatever it answers.
fn follow(recording: &Recording, seat: PlayerId) -> ChampionOrders {
    let mut cursor = recording.seek(1);
    let champion = BuiltIn::named("champion").expect("it is built in");
    let mut bot = champion.start(cursor.state(), seat);
    let mut all = ChampionOrders { seat: seat.0, ..ChampionOrders::default() };
    for _ in (1..=recording.turns()).take_while(|&turn| !recording.is_terminated_by(seat, turn - 1))
    {
        let state = cursor.state();
        let commands = bot.play(state);
        let ships = &state.player(seat).ships;
        let place = |id: Option<ShipId>| ships.binary_search_by_key(&id?, |ship| ship.id).ok();
        let mut decisions = vec![('o', Plan::default()); ships.len()];
        for &command in &commands {
            if let Some(place) = place(command.ship()) {
                decisions[place].0 = MoveRecord::Command(command).letter();
            }
        }
        for thought in bot.thoughts(state).iter().filter(|thought| thought.role.is_some()) {
            let Some((_, plan)) = place(thought.ship).map(|place| &mut decisions[place]) else {
                continue;
            };
            let words = thought.role.map(Role::words);
            if thought.topic == Topic::Target {
                plan.target = words.map(|words| (words, state.torus().index(thought.cell)));
                plan.reason = plan.reason.filter(|_| plan.reason != words);
            } else {
                plan.reason = words;
            }
        }
        all.spawns.push(if commands.contains(&Command::Spawn) { '1' } else { '0' });
        for (ship, (letter, plan)) in ships.iter().zip(decisions) {
            let so_far = all.ships.entry(recording.recorded_id(ship.id).0).or_default();
            if so_far.plans.last().is_none_or(|&(_, last)| last != plan) {
                so_far.plans.push((so_far.orders.len(), plan));
            }
            so_far.orders.push(letter);
        }
        cursor.advance();
    }
    all
}
