//! Marks, by the rules in `league.toml`, for the versions at the deadline.

use std::collections::HashMap;

use saltern_stats::rating::share;

use crate::{
    League, Result, Role, Status,
    fixture::{Fixture, hidden_seed},
    settings::{Goal, MarkRule},
    standings::ranks,
    store::{Entrant, StoredSeat, Version},
};

pub(crate) struct Mark {
    /// With its versions at the deadline.
    pub entrant: Entrant,
    /// For each rule.
    pub parts: Vec<MarkPart>,
}

pub(crate) struct MarkPart {
    /// `None` until its games are played.
    pub points: Option<f64>,
    /// What earned them.
    pub detail: String,
}

impl Mark {
    pub fn total(&self) -> Option<f64> {
        self.parts.iter().map(|part| part.points).sum::<Option<f64>>().map(rounded)
    }
}

impl MarkPart {
    fn new(points: impl Into<Option<f64>>, detail: impl Into<String>) -> Self {
        let points = points.into().map(rounded);
        Self { points, detail: detail.into() }
    }
}

/// What the games of all marks depend on.
struct MarkContext {
    entrants: Vec<Entrant>,
    secret: u64,
}

impl League {
    fn context(&self) -> Result<MarkContext> {
        let entrants = self.store.entrants(self.settings.closing_time())?;
        Ok(MarkContext { entrants, secret: self.store.secret()?.into() })
    }

    /// The games by which `rule` judges `version`. Their keys hold all that decides them, so a
    /// changed rule plays only what is new.
    fn games_for(&self, rule: &MarkRule, version: &Version, context: &MarkContext) -> Vec<Fixture> {
        let games = &self.settings.games;
        let fixture = |versions: Vec<i64>, size, seed| {
            let key = Some(format!("mark/{versions:?}/{size}/{seed}/{}", games.turns.unwrap_or(0)));
            Fixture { key, versions, size, seed, turns: games.turns }
        };
        match &rule.goal {
            Goal::Rank { .. } => Vec::new(),
            Goal::Solo { size, seeds, .. } => {
                seeds.iter().map(|&seed| fixture(vec![version.id], *size, seed)).collect()
            }
            Goal::Beat { bot, games: count, .. } => {
                let house = context.entrants.iter().find(|entrant| entrant.name == *bot);
                let house = house.and_then(|it| it.playing.as_ref()).map_or(0, |it| it.id);
                let game = |index: u64| {
                    let (map, mut seats) = (index / 2, vec![version.id, house]);
                    seats.rotate_left(index as usize % 2);
                    let size = games.sizes[map as usize % games.sizes.len()];
                    fixture(seats, size, hidden_seed(context.secret, map))
                };
                (0..*count).map(game).collect()
            }
        }
    }

    fn result_of(&self, fixture: &Fixture) -> Result<Option<Vec<StoredSeat>>> {
        self.store.result(fixture.key.as_deref().unwrap_or_default())
    }

    pub(crate) fn unplayed_for_marks(&self) -> Result<Vec<Fixture>> {
        self.store.snapshot(|| {
            let (context, mut unplayed) = (self.context()?, Vec::new());
            let entrants = context.entrants.iter().filter(|it| it.role == Role::Entrant);
            for version in entrants.filter_map(Entrant::active) {
                let (first, rules) = (unplayed.len(), self.settings.marks.iter());
                for fixture in rules.flat_map(|rule| self.games_for(rule, version, &context)) {
                    // Two rules may share a game. A house bot has no version before it is entered.
                    let is_new =
                        !unplayed[first..].contains(&fixture) && !fixture.versions.contains(&0);
                    if is_new && self.result_of(&fixture)?.is_none() {
                        unplayed.push(fixture);
                    }
                }
            }
            Ok(unplayed)
        })
    }

    /// The marks of one entrant, or of all who are not withdrawn.
    pub(crate) fn marks(&self, only: Option<i64>) -> Result<Vec<Mark>> {
        self.store.snapshot(|| {
            let context = self.context()?;
            let entrants =
                || context.entrants.iter().filter(|it| it.role == Role::Entrant && !it.withdrawn);
            let ended = self.final_table()?;
            let places: HashMap<i64, usize> = match &ended {
                Some(table) => table.entrants.iter().map(|it| (it.id, it.rank)).collect(),
                None => {
                    let rated = entrants().filter(|it| it.games > 0).filter_map(Entrant::active);
                    let (ids, ratings): (Vec<_>, Vec<_>) =
                        rated.map(|it| (it.entrant, it.rating.mean)).unzip();
                    ids.into_iter().zip(ranks(&ratings)).collect()
                }
            };
            let part = |entrant: &Entrant, rule: &MarkRule| {
                let is_waiting =
                    entrant.latest.as_ref().is_some_and(|it| it.status == Status::Waiting);
                Ok(match (&rule.goal, &entrant.playing, places.get(&entrant.id)) {
                    _ if is_waiting => MarkPart::new(None, "its build is still to come"),
                    (_, None, _) => MarkPart::new(0.0, "no version that works"),
                    (Goal::Rank { .. }, _, None) if ended.is_some() => {
                        MarkPart::new(0.0, "not in the final")
                    }
                    (Goal::Rank { .. }, _, None) => MarkPart::new(None, "no ranked games yet"),
                    (Goal::Rank { last }, _, Some(&rank)) => {
                        let fall = (rank - 1) as f64 / (places.len() - 1).max(1) as f64;
                        let by = if ended.is_some() { "in the final" } else { "by rating" };
                        let detail = format!("rank {rank} of {} {by}", places.len());
                        MarkPart::new(rule.points - fall * (rule.points - last), detail)
                    }
                    (_, Some(version), _) => self.judge(rule, version, &context)?,
                })
            };
            let mark = |entrant: &Entrant| {
                let parts = self.settings.marks.iter().map(|rule| part(entrant, rule));
                Ok(Mark { entrant: entrant.clone(), parts: parts.collect::<Result<_>>()? })
            };
            entrants().filter(|it| only.is_none_or(|id| id == it.id)).map(mark).collect()
        })
    }

    fn judge(&self, rule: &MarkRule, version: &Version, context: &MarkContext) -> Result<MarkPart> {
        let games = self.games_for(rule, version, context);
        let results: Result<Option<Vec<_>>> = games.iter().map(|it| self.result_of(it)).collect();
        let Some(results) = results? else {
            return Ok(MarkPart::new(None, "its games are still to be played"));
        };
        let count = results.len();
        Ok(match rule.goal {
            Goal::Beat { win_rate, .. } => {
                let won = |seats: &Vec<StoredSeat>| {
                    let own = usize::from(seats[1].entrant == version.entrant);
                    share(seats[own].rank, seats[1 - own].rank)
                };
                let wins: f64 = results.iter().map(won).sum();
                let points = if wins / count as f64 >= win_rate { rule.points } else { 0.0 };
                MarkPart::new(
                    points,
                    format!(
                        "won {wins} of {count}, and needs {}%",
                        (win_rate * 1e3).round() / 10.0
                    ),
                )
            }
            Goal::Solo { score, .. } => {
                let reached =
                    results.iter().filter(|it| it[0].fault.is_none() && it[0].score >= score);
                let shown = |seats: &Vec<StoredSeat>| {
                    seats[0].fault.clone().unwrap_or(seats[0].score.to_string())
                };
                let scores: Vec<_> = results.iter().map(shown).collect();
                let detail = format!("{}; the goal is {score}", scores.join(", "));
                MarkPart::new(rule.points * reached.count() as f64 / count as f64, detail)
            }
            Goal::Rank { .. } => unreachable!("a rank has no games of its own"),
        })
    }
}

/// To hundredths, and never -0.
fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}
