//! The moments at which a player's chance of coming first fell most, and what happened then.

use std::ops::RangeInclusive;

use saltern_game::{Halite, PlayerId};
use serde::Serialize;

use super::{TurnEvaluation, reached_its_end, text::thousands};
use crate::log::{Collision, Exit, GameLog};

const MOST: usize = 3;
/// A fall is measured over at most this many turns, and must be at least this deep.
const WINDOW: usize = 20;
const LEAST_FALL: f32 = 0.1;

/// Some turns in which the chance of coming first fell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TurningPoint {
    /// The turn in which it fell fastest.
    pub turn: u32,
    /// The first of the turns.
    pub first_turn: u32,
    /// The last of them.
    pub last_turn: u32,
    /// The chance before them.
    pub before: f32,
    /// The chance after them.
    pub after: f32,
    /// What happened in them.
    pub why: String,
}

/// The deepest falls that do not overlap, in the order of the game.
pub(super) fn find(
    log: &GameLog,
    evaluation: &[TurnEvaluation],
    me: PlayerId,
    names: &[String],
) -> Vec<TurningPoint> {
    let fall = |&(from, to): &(usize, usize)| {
        evaluation[from].win_chance[me.index()] - evaluation[to].win_chance[me.index()]
    };
    let ends = |from: usize| (from + 1..evaluation.len()).take(WINDOW).map(move |to| (from, to));
    let mut spans: Vec<_> =
        (0..evaluation.len()).flat_map(ends).filter(|span| fall(span) >= LEAST_FALL).collect();
    // Of two falls that are nearly as deep, the shorter says more.
    let rank = |span: &(usize, usize)| fall(span) - 0.002 * (span.1 - span.0) as f32;
    let mut points = Vec::new();
    while let Some(&(from, to)) = spans.iter().max_by(|a, b| rank(a).total_cmp(&rank(b)))
        && points.len() < MOST
    {
        spans.retain(|&(start, end)| end + WINDOW / 2 <= from || to + WINDOW / 2 <= start);
        let (before, after) = (&evaluation[from], &evaluation[to]);
        let rise = |id: &PlayerId| after.win_chance[id.index()] - before.win_chance[id.index()];
        let rival = log.start.player_ids().max_by(|a, b| rise(a).total_cmp(&rise(b))).unwrap_or(me);
        let steps = (from..to).map(|step| (step, step + 1));
        let steepest =
            steps.max_by(|a, b| fall(a).total_cmp(&fall(b))).map_or(from, |(turn, _)| turn);
        points.push(TurningPoint {
            turn: evaluation[steepest].turn,
            first_turn: before.turn,
            last_turn: after.turn - 1,
            before: before.win_chance[me.index()],
            after: after.win_chance[me.index()],
            why: explain(log, before.turn..=after.turn - 1, me, rival, &names[rival.index()]),
        });
    }
    points.sort_by_key(|point| point.turn);
    points
}

/// What went worse for `me` than for the `rival` whose chance rose most.
fn explain(
    log: &GameLog,
    turns: RangeInclusive<u32>,
    me: PlayerId,
    rival: PlayerId,
    name: &str,
) -> String {
    match log.players[me.index()].exit {
        Some(Exit::Terminated(turn)) if turns.contains(&turn) => return "it was terminated".into(),
        Some(Exit::Eliminated(turn)) if turns.contains(&turn) => return "it was eliminated".into(),
        _ => {}
    }
    let both = |figure: &dyn Fn(PlayerId) -> Halite| (figure(me), figure(rival));
    let wrecks = |id| {
        let counts = move |wreck: &&Collision| !log.is_pile_up(wreck, id);
        log.collisions.iter().filter(|wreck| turns.contains(&wreck.turn)).filter(counts)
    };
    let lost = both(&|id| wrecks(id).map(|wreck| wreck.ships_of(id).count() as Halite).sum());
    let sunk = both(&|id| wrecks(id).map(|wreck| wreck.cargo_of(id)).sum());
    let player = |id: PlayerId| &log.players[id.index()];
    let during = |id| player(id).ship_turns().filter(|turn| turns.contains(&turn.turn));
    let gained = both(&|id| during(id).map(|turn| turn.gain - turn.fuel).sum());
    let bonus = both(&|id| during(id).map(|turn| turn.gain - turn.mined).sum());
    let bought = both(&|id| {
        player(id).spawns.iter().filter(|(turn, _)| turns.contains(turn)).count() as Halite
    });
    let built = |id| player(id).dropoffs.iter().find(|site| turns.contains(&site.turn));
    let afloat: Halite = player(me).survivors.iter().map(|ship| ship.cargo).sum();

    let (halite, mut reasons) = (|amount: Halite| thousands(amount as f32), Vec::new());
    if lost.0 > lost.1 || sunk.0 > sunk.1 {
        let ships = if lost.0 == 1 { "a ship".to_owned() } else { format!("{} ships", lost.0) };
        reasons.push(format!("it lost {ships} carrying {}", halite(sunk.0)));
    }
    if gained.1 > gained.0 {
        let lead = bonus.1 - bonus.0;
        let how = if 2 * lead > gained.1 - gained.0 { ", mostly by inspiration" } else { "" };
        reasons.push(format!(
            "{name} gained {} to its {}{how}",
            halite(gained.1),
            halite(gained.0)
        ));
    }
    let is_late = 2 * turns.start() > log.start.constants().max_turns;
    if bought.1 > bought.0 + 1 && !is_late || bought.0 > bought.1 && is_late {
        reasons.push(format!("ships bought: {} by it, {} by {name}", bought.0, bought.1));
    }
    reasons.extend(built(rival).map(|site| format!("{name} built a dropoff at {}", site.cell)));
    reasons.extend(built(me).map(|site| format!("it paid for a dropoff at {}", site.cell)));
    if reached_its_end(log) && turns.end() + WINDOW as u32 > log.turns && afloat > 0 {
        reasons.push(format!("{} of its cargo did not get home", halite(afloat)));
    }
    if reasons.is_empty() {
        reasons.push(format!("no one event explains it, but the position of {name} improved"));
    }
    reasons.join("; ")
}
