//! What the champion would order in each position of a recorded game.

use std::collections::BTreeMap;

use rayon::prelude::*;
use saltern_bots::BuiltIn;
use saltern_formats::{Recording, replay::Replay};
use saltern_game::{Command, PlayerId};
use saltern_kit::{Thought, Topic};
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
    /// Each change of plan: the ship's age, its role and its target cell.
    plans: Vec<(usize, String, usize)>,
}

/// Its orders in each of `seats`, and a sentence if some are missing.
pub(super) fn orders(replay: &Replay, seats: &[PlayerId]) -> (Vec<ChampionOrders>, Option<String>) {
    let missing = |cause: &str| (Vec::new(), Some(format!("The champion was not asked: {cause}.")));
    let turns = replay.full_frames.len() - 2;
    match seats.len() * turns * replay.production_map.values().len() {
        0 => return (Vec::new(), None),
        1..=MAX_WORK => {}
        _ => return missing("the game is over four times as large as any of the contest"),
    }
    match Recording::from_replay_prefix(replay) {
        Err(cause) => missing(&cause.to_string()),
        Ok((recording, cause)) => (
            seats.par_iter().map(|&seat| follow(&recording, seat)).collect(),
            cause.map(|it| {
                format!("The champion's orders end with turn {}: {it}.", recording.turns())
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
        let thoughts = bot.thoughts(state);
        let plans: BTreeMap<_, _> = thoughts
            .windows(2)
            .filter(|pair| [pair[0].topic, pair[1].topic] == [Topic::Ship, Topic::Target])
            .map(|pair| (pair[0].cell, (role(&pair[0]), state.torus().index(pair[1].cell))))
            .collect();
        all.spawns.push(if commands.contains(&Command::Spawn) { '1' } else { '0' });
        for ship in &state.player(seat).ships {
            let letter = commands.iter().find_map(|&command| match command {
                Command::Move(id, direction) if id == ship.id => Some(direction.letter()),
                Command::Construct(id) if id == ship.id => Some('c'),
                _ => None,
            });
            let so_far = all.ships.entry(recording.recorded_id(ship.id).0).or_default();
            let (role, target) = plans.get(&ship.cell).copied().unwrap_or_default();
            if so_far.plans.last().is_none_or(|last| (&*last.1, last.2) != (role, target)) {
                so_far.plans.push((so_far.orders.len(), role.to_owned(), target));
            }
            so_far.orders.push(letter.unwrap_or('o'));
        }
        cursor.advance();
    }
    all
}

/// The word `mining` of "ship 7: mining for 31 a turn, at (3, 4)".
fn role(thought: &Thought) -> &str {
    let (_, description) = thought.text.split_once(": ").unwrap_or_default();
    description.split([' ', ',']).next().unwrap_or_default()
}
