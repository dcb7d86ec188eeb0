//! The final: a round robin in which every pair plays the same maps, from both sides.
//!
//! A final is its seed. Its games follow from that, today's settings and the marked versions, so
//! when any of those changes, only the games that are then missing have to be played.

use std::collections::HashMap;

use saltern_arena::Result;
use saltern_stats::rating::share;
use serde::Serialize;

use crate::{
    context::Context,
    fixture::{Event, Fixture, Purpose, map_seed},
    ids::{EntrantId, VersionId},
    ranks::ranks,
    store::{Entrant, FinalInputs, FinalResult, Seat, Store, StoredFinal},
};

pub(crate) struct Finals<'a>(pub &'a Context);

/// The result of a final.
#[derive(Clone, Debug, Serialize)]
pub struct FinalTable {
    /// What plays it again. The public is not told.
    pub seed: Option<u64>,
    /// How many games each entrant played.
    pub games: usize,
    /// The best first.
    pub entrants: Vec<Finalist>,
}

/// A row of a [`FinalTable`].
#[derive(Clone, Debug, Serialize)]
pub struct Finalist {
    /// Who it is.
    #[serde(skip)]
    pub entrant: EntrantId,
    /// Equal points share a rank.
    pub rank: usize,
    /// The real name.
    pub name: String,
    /// The id from the class list or the course site.
    pub id: String,
    /// The public name.
    pub alias: String,
    /// The number of the version that played.
    pub version: u32,
    /// 1 for each game won, and a half for a draw. With four players, a quarter for each time that
    /// one of its seats is ahead of a rival's.
    pub points: f64,
}

/// Whether a final can decide the ranks.
pub(crate) enum FinalState {
    NotBegun,
    /// It lacks games of the marked versions under today's settings.
    Pending,
    Over(FinalTable),
}

/// A final, with all that decides its games.
pub(crate) struct FinalPlan {
    pub stored: StoredFinal,
    pub inputs: FinalInputs,
}

impl FinalPlan {
    /// The games of two versions, with `a` in the first seat.
    pub fn games_of(&self, a: VersionId, b: VersionId) -> impl Iterator<Item = Fixture> {
        self.inputs.maps.iter().zip(0..).map(move |(&(players, size), map)| Fixture {
            purpose: Purpose::Final,
            event: Some(Event::Final(self.stored.id)),
            versions: [a, b, b, a][..players].to_vec(),
            size,
            seed: map_seed(self.stored.seed, map),
            rules: self.inputs.rules,
        })
    }

    /// The places in its list of versions of each pair, in both orders.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let count = self.inputs.versions.len();
        (0..count).flat_map(move |a| (0..count).map(move |b| (a, b))).filter(|(a, b)| a != b)
    }

    /// Returns the games that are missing. If there are none, it stores the result.
    pub fn count(self, store: &Store) -> Result<Vec<Fixture>> {
        let versions = &self.inputs.versions;
        let (mut eighths, mut missing) = (vec![0; versions.len().pow(2)], Vec::new());
        for (a, b) in self.pairs() {
            // A snapshot for each pair, so that a large final does not keep writers waiting.
            store.snapshot(|| {
                for fixture in self.games_of(versions[a], versions[b]) {
                    let Some(game) = store.played(&fixture)? else {
                        missing.push(fixture);
                        continue;
                    };
                    let won = (8.0 * points(&store.seats(game)?, versions[a])) as u16;
                    eighths[a * versions.len() + b] += won;
                    eighths[b * versions.len() + a] += 8 - won;
                }
                Ok(())
            })?;
        }
        if missing.is_empty() {
            store
                .set_final_result(self.stored.id, &FinalResult { inputs: self.inputs, eighths })?;
        }
        Ok(missing)
    }
}

/// What `version` won in a game of two versions, from 0 to 1.
pub(crate) fn points(seats: &[Seat], version: VersionId) -> f64 {
    let (own, rivals): (Vec<_>, Vec<_>) = seats.iter().partition(|seat| seat.version == version);
    let meetings = own.iter().flat_map(|a| rivals.iter().map(|b| share(a.rank, b.rank)));
    meetings.sum::<f64>() / (own.len() * rivals.len()).max(1) as f64
}

impl Finals<'_> {
    /// The last final as it must be for today's settings and these entrants' marked versions.
    pub fn plan(&self, entrants: &[Entrant]) -> Result<Option<FinalPlan>> {
        let Context { store, settings, .. } = self.0;
        let Some(stored) = store.last_final()? else { return Ok(None) };
        let today = settings.final_formats();
        let earlier = stored.result.as_ref().map(|result| &result.inputs);
        // A final of an earlier release keeps its maps until the settings change.
        let earlier = earlier.filter(|inputs| inputs.settings.as_ref() == Some(&today));
        let inputs = FinalInputs {
            maps: earlier.map_or_else(|| today.maps(), |inputs| inputs.maps.clone()),
            settings: Some(today),
            rules: settings.rules(),
            versions: entrants.iter().filter_map(|one| Some(one.marked_version()?.id)).collect(),
        };
        Ok(Some(FinalPlan { stored, inputs }))
    }

    /// As [`FinalPlan::count`], for the last final.
    pub fn count(&self, entrants: &[Entrant]) -> Result<Vec<Fixture>> {
        self.plan(entrants)?.map_or(Ok(Vec::new()), |plan| plan.count(&self.0.store))
    }

    pub fn state(&self, entrants: &[Entrant]) -> Result<FinalState> {
        let Some(plan) = self.plan(entrants)? else { return Ok(FinalState::NotBegun) };
        let is_awaited = entrants.iter().any(|entrant| entrant.awaited().is_some());
        let table = table(&plan, entrants).filter(|_| !is_awaited);
        Ok(table.map_or(FinalState::Pending, FinalState::Over))
    }
}

/// `None` unless the stored result has every game of the plan.
fn table(plan: &FinalPlan, entrants: &[Entrant]) -> Option<FinalTable> {
    let FinalResult { inputs, eighths } = plan.stored.result.as_ref()?;
    if inputs.maps != plan.inputs.maps || inputs.rules != plan.inputs.rules {
        return None;
    }
    let stored: HashMap<_, _> = inputs.versions.iter().zip(0..).collect();
    let places = plan.inputs.versions.iter().map(|version| stored.get(version).copied());
    let places: Vec<usize> = places.collect::<Option<_>>()?;
    let total = |&row: &usize| {
        let row = &eighths[row * stored.len()..];
        places.iter().map(|&rival| u32::from(row[rival])).sum::<u32>()
    };
    let points: Vec<_> = places.iter().map(|row| f64::from(total(row)) / 8.0).collect();
    let finalists = entrants.iter().filter_map(|one| Some((one, one.marked_version()?)));
    let rows =
        finalists.zip(ranks(&points)).zip(points).map(|(((student, version), rank), points)| {
            Finalist {
                entrant: student.id,
                rank,
                name: student.name.clone(),
                id: student.site_id().to_owned(),
                alias: student.alias.clone(),
                version: version.number,
                points,
            }
        });
    let mut entrants: Vec<_> = rows.collect();
    entrants.sort_by(|a, b| (a.rank, &a.alias).cmp(&(b.rank, &b.alias)));
    let games = 2 * inputs.maps.len() * places.len().saturating_sub(1);
    Some(FinalTable { seed: Some(plan.stored.seed), games, entrants })
}
