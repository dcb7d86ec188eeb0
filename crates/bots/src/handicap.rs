//! Handicapped copies of some bots, which fill the gaps of the rating scale.

use std::ops::RangeInclusive;

use saltern_game::{Command, State};

use crate::Bot;

pub(crate) enum Handicap {
    /// It gives no orders in this many first turns.
    LateStart(u32),
    /// It gives no orders after a percentage of the game, which the map picks from this range. A
    /// weak bot nearly always beats a slightly weaker one, so only an uneven bot can measure both.
    Quits(RangeInclusive<i64>),
}

/// The name, revision and summary of each handicapped bot, the bot that it copies, and its handicap.
pub(crate) const HANDICAPPED: &[((&str, u32, &str), &str, Handicap)] = &[
    (("champion-late-5", 2, "champion, starting 5 turns late"), "champion", Handicap::LateStart(5)),
    (
        ("champion-late-11", 2, "champion, starting 11 turns late"),
        "champion",
        Handicap::LateStart(11),
    ),
    (
        ("champion-late-17", 2, "champion, starting 17 turns late"),
        "champion",
        Handicap::LateStart(17),
    ),
    (
        ("champion-late-20", 1, "champion, starting 20 turns late"),
        "champion",
        Handicap::LateStart(20),
    ),
    (
        ("champion-late-24", 2, "champion, starting 24 turns late"),
        "champion",
        Handicap::LateStart(24),
    ),
    (
        ("champion-late-30", 2, "champion, starting 30 turns late"),
        "champion",
        Handicap::LateStart(30),
    ),
    (
        ("champion-late-36", 2, "champion, starting 36 turns late"),
        "champion",
        Handicap::LateStart(36),
    ),
    (("fleet-late-12", 1, "fleet, starting 12 turns late"), "fleet", Handicap::LateStart(12)),
    (("fleet-late-18", 1, "fleet, starting 18 turns late"), "fleet", Handicap::LateStart(18)),
    (("fleet-late-24", 1, "fleet, starting 24 turns late"), "fleet", Handicap::LateStart(24)),
    (("hpt-late-8", 1, "hpt, starting 8 turns late"), "hpt", Handicap::LateStart(8)),
    (("hpt-late-16", 1, "hpt, starting 16 turns late"), "hpt", Handicap::LateStart(16)),
    (("hpt-late-24", 1, "hpt, starting 24 turns late"), "hpt", Handicap::LateStart(24)),
    (
        ("priority-late-15", 1, "priority, starting 15 turns late"),
        "priority",
        Handicap::LateStart(15),
    ),
    (("adept-late-20", 1, "adept, starting 20 turns late"), "adept", Handicap::LateStart(20)),
    (("quitter-1", 1, "novice, giving up early on some maps"), "novice", Handicap::Quits(50..=140)),
    (("quitter-2", 1, "novice, giving up early on most maps"), "novice", Handicap::Quits(35..=105)),
    (("quitter-3", 1, "novice, giving up about halfway"), "novice", Handicap::Quits(25..=75)),
];

/// A bot that plays only some of the turns.
#[derive(Clone)]
struct Handicapped {
    bot: Box<dyn Bot>,
    turns: RangeInclusive<u32>,
}

impl Bot for Handicapped {
    fn play(&mut self, state: &State) -> Vec<Command> {
        if self.turns.contains(&state.turn()) { self.bot.play(state) } else { Vec::new() }
    }
}

impl Handicap {
    /// `bot` under this handicap, in the game that begins in `state`.
    pub fn apply(&self, bot: Box<dyn Bot>, state: &State) -> Box<dyn Bot> {
        Box::new(Handicapped { bot, turns: self.turns(state) })
    }

    /// The turns that are played of the game that begins in `state`.
    fn turns(&self, state: &State) -> RangeInclusive<u32> {
        match self {
            Self::LateStart(turns) => turns + 1..=u32::MAX,
            Self::Quits(range) => {
                let percent =
                    range.start() + state.halite_left() % (range.end() - range.start() + 1);
                1..=state.constants().max_turns * percent as u32 / 100
            }
        }
    }
}
