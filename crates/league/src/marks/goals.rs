//! The rules `solo` and `beat`, which have games of their own.

use std::collections::HashMap;

use saltern_arena::Result;

use super::mark::{Blank, Earned, MarkedGame};
use crate::{
    built_ins::{self, BuiltIns},
    context::Context,
    finals::points,
    fixture::{Fixture, Purpose, map_seed},
    ids::VersionId,
    settings::{Goal, MarkRule},
    store::{Entrant, Seat},
};

/// What the games of these rules depend on, apart from the student.
pub(super) struct Goals<'a> {
    context: &'a Context,
    /// The version of each house bot that is entered and up to date.
    house: HashMap<&'a str, VersionId>,
    practice_seed: u64,
    hidden_seed: Option<u64>,
}

impl<'a> Goals<'a> {
    pub fn new(context: &'a Context, entrants: &[Entrant]) -> Result<Self> {
        let Context { store, settings, .. } = context;
        let mut house = HashMap::new();
        for bot in settings.house.iter().map(|house| house.bot.as_str()) {
            let version =
                built_ins::named(entrants, bot).and_then(|entrant| entrant.playing.as_ref());
            if let Some(version) = version
                && !BuiltIns(context).has_changed_file(version)?
            {
                house.insert(bot, version.id);
            }
        }
        let (practice_seed, hidden_seed) = (store.practice_seed()?, store.hidden_seed()?);
        Ok(Self { context, house, practice_seed, hidden_seed })
    }

    /// The games by which `rule` judges a student. `None` while its opponent or its maps are not
    /// known, which the next run mends.
    pub fn games(&self, rule: &MarkRule, student: &Entrant) -> Option<Vec<Fixture>> {
        let Context { settings, calendar, .. } = self.context;
        let (version, rules) = (student.marked_version()?.id, settings.rules());
        let fixture = |purpose, versions, size, seed| Fixture {
            purpose,
            event: None,
            versions,
            size,
            seed,
            rules,
        };
        Some(match &rule.goal {
            Goal::Rank { .. } => Vec::new(),
            Goal::Solo { size, seeds, .. } => seeds
                .iter()
                .map(|&seed| fixture(Purpose::Solo, vec![version], *size, seed))
                .collect(),
            Goal::Beat { bot, games, .. } => {
                let (house, sizes) = (*self.house.get(bot.as_str())?, &settings.games.sizes);
                let (purpose, secret) = match calendar.is_closed_for(student) {
                    true => (Purpose::Mark, self.hidden_seed?),
                    false => (Purpose::Practice, self.practice_seed),
                };
                let game = |index: u64| {
                    let (map, mut seats) = (index / 2, vec![version, house]);
                    seats.rotate_left(index as usize % 2);
                    fixture(
                        purpose,
                        seats,
                        sizes[map as usize % sizes.len()],
                        map_seed(secret, map),
                    )
                };
                (0..*games).map(game).collect()
            }
        })
    }

    pub fn judge(
        &self,
        rule: &MarkRule,
        student: &Entrant,
        version: VersionId,
    ) -> Result<Result<Earned, Blank>> {
        let Some(fixtures) = self.games(rule, student) else { return Ok(Err(Blank::Games)) };
        let (store, count) = (&self.context.store, fixtures.len());
        let (mut won, mut games) = (0.0, Vec::new());
        for fixture in &fixtures {
            let Some(id) = store.played(fixture)? else { return Ok(Err(Blank::Games)) };
            let seats = store.seats(id)?;
            let (earned, text) = match rule.goal {
                Goal::Solo { score, .. } => solo(&seats[0], score, fixture.seed),
                _ => (points(&seats, version), outcome(&seats, version)),
            };
            won += earned;
            games.push(MarkedGame { id, text: format!("size {}, {text}", fixture.size) });
        }
        let (points, detail) = match &rule.goal {
            Goal::Beat { bot, win_rate, .. } => {
                let is_practice = fixtures[0].purpose == Purpose::Practice;
                let has_deadline = self.context.calendar.deadline.is_some();
                let maps = if is_practice && has_deadline { " on practice maps" } else { "" };
                let needed = (win_rate * 1e3).round() / 10.0;
                let detail =
                    format!("won {won} of {count} against {bot}{maps}, and needs {needed}%");
                (if won / count as f64 >= *win_rate { rule.points } else { 0.0 }, detail)
            }
            Goal::Solo { score, .. } => (
                rule.points * won / count as f64,
                format!("reached {score} on {won} of {count} maps"),
            ),
            Goal::Rank { .. } => unreachable!("a rank has no games of its own"),
        };
        Ok(Ok(Earned { points, detail, games }))
    }
}

fn solo(seat: &Seat, goal: i64, seed: u32) -> (f64, String) {
    let (earned, result) = match &seat.fault {
        Some(fault) => (0.0, fault.clone()),
        None if seat.score >= goal => (1.0, format!("{}, which reaches the goal", seat.score)),
        None => (0.0, format!("{}, which is {} short", seat.score, goal - seat.score)),
    };
    (earned, format!("seed {seed}: {result}"))
}

/// How a game went for `version`, with its own scores first.
pub(super) fn outcome(seats: &[Seat], version: VersionId) -> String {
    let scores = |is_own: bool| {
        let seats = seats.iter().filter(|seat| (seat.version == version) == is_own);
        let scores = seats.map(|seat| seat.fault.clone().unwrap_or(seat.score.to_string()));
        scores.collect::<Vec<_>>().join(" and ")
    };
    let result = match points(seats, version) {
        1.0 => "won".to_owned(),
        0.5 => "drew".to_owned(),
        0.0 => "lost".to_owned(),
        share => format!("won {share:.2}"),
    };
    format!("{result}: {} against {}", scores(true), scores(false))
}
