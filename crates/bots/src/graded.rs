//! The graded bots: a scale of opponents with measured ratings. Handicapped copies of some bots fill
//! the gaps between the others.

use std::ops::RangeInclusive;

use saltern_game::{Command, State};

use crate::{Bot, BuiltIn};

/// Elo ratings in duels on the contest's sizes, weakest first. `bench/ratings` measures them.
const RATINGS: &[(&str, f64)] = &[
    ("random", 120.0),
    ("quitter-3", 350.0),
    ("idle", 420.0),
    ("quitter-2", 580.0),
    ("quitter-1", 760.0),
    ("novice", 1000.0),
    ("apprentice", 1260.0),
    ("adept-late-20", 1370.0),
    ("adept", 1670.0),
    ("priority-late-15", 1770.0),
    ("priority", 2000.0),
    ("hpt-late-24", 2090.0),
    ("hpt-late-16", 2240.0),
    ("hpt-late-8", 2320.0),
    ("hpt", 2460.0),
    ("hungarian", 2540.0),
    ("fleet", 2630.0),
    ("unet", 2770.0),
    ("champion-late-36", 2980.0),
    ("champion-late-30", 3240.0),
    ("champion-late-24", 3490.0),
    ("champion-late-17", 3750.0),
    ("champion-late-11", 3970.0),
    ("champion-late-5", 4130.0),
    ("champion", 4260.0),
];

/// The graded bots that each mark a step in how a bot plays, weakest first.
const MILESTONES: [&str; 8] =
    ["random", "novice", "apprentice", "adept", "priority", "hpt", "hungarian", "champion"];

/// For each bot that builds dropoffs by a rule, the setting that stops it.
const NO_DROPOFFS: [(&str, &str, f64); 5] = [
    ("adept", "ships_per_structure", 200.0),
    ("priority", "most_structures", 1.0),
    ("hpt", "first_dropoff_ships", 200.0),
    ("hungarian", "dropoffs_until", 0.0),
    ("champion", "site_worth", 0.0),
];

#[derive(Clone)]
enum Handicap {
    /// It gives no orders in this many first turns.
    LateStart(u32),
    /// It gives no orders after a percentage of the game, which the map picks from this range. A
    /// weak bot nearly always beats a slightly weaker one, so only an uneven bot can measure both.
    Quits(RangeInclusive<i64>),
}

/// The name, revision and summary of each handicapped bot, the bot that it copies, and its handicap.
const HANDICAPPED: &[((&str, u32, &str), &str, Handicap)] = &[
    (("champion-late-5", 1, "champion, starting 5 turns late"), "champion", Handicap::LateStart(5)),
    (
        ("champion-late-11", 1, "champion, starting 11 turns late"),
        "champion",
        Handicap::LateStart(11),
    ),
    (
        ("champion-late-17", 1, "champion, starting 17 turns late"),
        "champion",
        Handicap::LateStart(17),
    ),
    (
        ("champion-late-24", 1, "champion, starting 24 turns late"),
        "champion",
        Handicap::LateStart(24),
    ),
    (
        ("champion-late-30", 1, "champion, starting 30 turns late"),
        "champion",
        Handicap::LateStart(30),
    ),
    (
        ("champion-late-36", 1, "champion, starting 36 turns late"),
        "champion",
        Handicap::LateStart(36),
    ),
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

/// Adds the handicapped copies of `bots`.
pub(crate) fn add_handicapped(bots: &mut Vec<BuiltIn>) {
    for (description, original, handicap) in HANDICAPPED {
        let original = bots.iter().find(|bot| bot.name() == *original);
        let original = original.expect("a built-in bot").clone();
        bots.push(BuiltIn::fixed(*description, move |state, me| {
            Box::new(Handicapped { bot: original.start(state, me), turns: handicap.turns(state) })
        }));
    }
}

impl BuiltIn {
    /// Every bot that has a [rating](Self::rating), weakest first.
    pub fn graded() -> impl Iterator<Item = Self> {
        RATINGS.iter().filter_map(|(name, _)| Self::named(name))
    }

    /// The few graded bots that each play better than the last in a way of their own, weakest first.
    pub fn milestones() -> impl Iterator<Item = Self> {
        MILESTONES.into_iter().filter_map(Self::named)
    }

    /// Its measured Elo rating in duels, on the scale where `novice` has 1,000. A bot whose
    /// parameters or weights are not the defaults has none.
    pub fn rating(&self) -> Option<f64> {
        let &(name, rating) = RATINGS.iter().find(|(name, _)| *name == self.name())?;
        (Self::named(name)?.to_toml() == self.to_toml()).then_some(rating)
    }

    /// The same bot, set to build no dropoffs, if it has such a setting.
    pub fn without_dropoffs(&self) -> Option<Self> {
        let &(_, parameter, value) = NO_DROPOFFS.iter().find(|(name, ..)| *name == self.name())?;
        let mut bot = self.clone();
        bot.set(parameter, value).expect("a test sets each");
        Some(bot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_step_of_the_scale_is_over_300() {
        let ratings: Vec<f64> = BuiltIn::graded().map(|bot| bot.rating().unwrap()).collect();
        assert_eq!(ratings.len(), RATINGS.len());
        assert!(ratings.windows(2).all(|pair| (0.0..=300.0).contains(&(pair[1] - pair[0]))));
        let milestones: Vec<_> = BuiltIn::milestones().map(|bot| bot.rating().unwrap()).collect();
        assert!(milestones.len() == MILESTONES.len() && milestones.is_sorted());
    }

    #[test]
    fn a_changed_bot_has_no_rating() {
        for (name, ..) in NO_DROPOFFS {
            let bot = BuiltIn::named(name).unwrap();
            assert!(bot.rating().is_some() && bot.without_dropoffs().unwrap().rating().is_none());
        }
    }
}
