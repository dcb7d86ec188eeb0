//! The rule `rank`: places in the final, or until there is one, by rating.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use saltern_arena::Result;
use saltern_stats::rating::fit_field;

use super::{
    goals::outcome,
    mark::{Blank, MarkedGame},
};
use crate::{
    context::Context,
    finals::{FinalState, Finals},
    fixture::Purpose,
    ids::{EntrantId, RulesId, VersionId},
    ranks::ranks,
    store::{Entrant, Role, Seat},
};

/// The place of each student who has a marked version, and what earned it.
pub(super) struct Places {
    pub by_student: HashMap<EntrantId, (usize, String)>,
    is_final: bool,
}

/// The last fit of the marked versions' ratings. A site's pages would else each wait for one.
#[derive(Default)]
pub(crate) struct RatingCache(Mutex<Option<(FitInputs, Vec<Option<f64>>)>>);

#[derive(PartialEq)]
struct FitInputs {
    versions: Vec<VersionId>,
    fixed: Vec<Option<f64>>,
    rules: RulesId,
    /// It stands for the games, and lags behind them only while a league is playing.
    fitted_games: u64,
}

impl Places {
    pub fn new(
        context: &Context,
        cache: &RatingCache,
        entrants: &[Entrant],
    ) -> Result<Result<Self, Blank>> {
        if entrants.iter().any(|entrant| entrant.awaited().is_some()) {
            return Ok(Err(Blank::RivalUnbuilt));
        }
        let students: Vec<_> =
            entrants.iter().filter(|one| one.marked_version().is_some()).collect();
        if let [only] = students[..] {
            let by_student = [(only.id, (1, "as the only student whose bot works".into()))].into();
            return Ok(Ok(Self { by_student, is_final: false }));
        }
        Ok(match Finals(context).state(entrants)? {
            FinalState::Pending => Err(Blank::Final),
            FinalState::Over(table) => {
                let rows = table.entrants.iter().map(|row| {
                    let how = format!(
                        "in the final, with {} points from {} games",
                        row.points, table.games
                    );
                    (row.entrant, (row.rank, how))
                });
                Ok(Self { by_student: rows.collect(), is_final: true })
            }
            FinalState::NotBegun => match ratings(context, cache, entrants, students.len())? {
                None if context.calendar.has_passed() => Err(Blank::NoFinal),
                None => Err(Blank::RankedGames),
                Some(ratings) => {
                    let places = ranks(&ratings).into_iter().zip(&ratings).map(|(rank, rating)| {
                        (rank, format!("by a rating of {rating:.0} among the marked versions"))
                    });
                    let by_student =
                        students.iter().map(|student| student.id).zip(places).collect();
                    Ok(Self { by_student, is_final: false })
                }
            },
        })
    }

    /// At most `most` of the games that gave a student's version its place.
    pub fn games(
        &self,
        context: &Context,
        entrants: &[Entrant],
        student: &Entrant,
        version: VersionId,
        most: usize,
    ) -> Result<Vec<MarkedGame>> {
        let store = &context.store;
        let aliases: HashMap<_, _> = entrants.iter().map(|one| (one.id, &*one.alias)).collect();
        let describe = |id, size, seats: &[Seat]| {
            let rivals = seats.iter().filter(|seat| seat.version != version);
            let mut rivals: Vec<_> =
                rivals.filter_map(|seat| aliases.get(&seat.entrant).copied()).collect();
            rivals.dedup();
            let text =
                format!("size {size}, with {}, {}", rivals.join(" and "), outcome(seats, version));
            MarkedGame { id, text }
        };
        let mut games = Vec::new();
        if let Some(plan) = Finals(context).plan(entrants)?.filter(|_| self.is_final) {
            let rivals = plan.inputs.versions.iter().filter(|&&rival| rival != version);
            let both_sides =
                |&rival| plan.games_of(version, rival).chain(plan.games_of(rival, version));
            for fixture in rivals.flat_map(both_sides).take(most) {
                if let Some(id) = store.played(&fixture)? {
                    games.push(describe(id, fixture.size, &store.seats(id)?));
                }
            }
            return Ok(games);
        }
        let (field, rules) = (field(entrants).0, store.rules_id(&context.settings.rules())?);
        let most = u32::try_from(most).unwrap_or(u32::MAX);
        for mut game in store.games(Some(student.id), &[Purpose::Ranked], None, most)? {
            game.seats.retain(|seat| field.contains(&seat.version));
            let is_own = game.seats.iter().any(|seat| seat.version == version);
            if game.purpose == Purpose::Ranked
                && Some(game.rules) == rules
                && is_own
                && game.seats.len() > 1
            {
                games.push(describe(game.id, game.size, &game.seats));
            }
        }
        Ok(games)
    }
}

/// The marked versions and then the built-in bots, each with its rating if that is fixed.
fn field(entrants: &[Entrant]) -> (Vec<VersionId>, Vec<Option<f64>>) {
    let built_in =
        entrants.iter().filter(|one| one.role != Role::Entrant).filter_map(Entrant::active);
    let versions = entrants.iter().filter_map(Entrant::marked_version).chain(built_in);
    versions.map(|one| (one.id, (one.rating.deviation == 0.0).then_some(one.rating.mean))).unzip()
}

/// The marked versions' whole ratings, from their ranked meetings with each other and with built-in
/// bots under today's rules. `None` if one has no such meeting.
fn ratings(
    context: &Context,
    cache: &RatingCache,
    entrants: &[Entrant],
    students: usize,
) -> Result<Option<Vec<f64>>> {
    let (store, (versions, fixed)) = (&context.store, field(entrants));
    let Some(rules) = store.rules_id(&context.settings.rules())? else { return Ok(None) };
    // Saltern 0.2.0 ranked by the standings' ratings. Its marks hold until the league goes on.
    if let Some(upgraded) = store.unplayed_since_upgrade(rules)? {
        let marked = entrants.iter().filter_map(|one| Some((one, one.marked_version()?)));
        let kept = marked.map(|(student, version)| {
            (student.games > 0 && version.at <= upgraded).then_some(version.rating.mean)
        });
        return Ok(kept.collect());
    }
    let inputs = FitInputs { versions, fixed, rules, fitted_games: store.fitted_games()? };
    let lock = || cache.0.lock().unwrap_or_else(PoisonError::into_inner);
    let marked = |ratings: &[Option<f64>]| ratings[..students].iter().copied().collect();
    if let Some((_, ratings)) = lock().as_ref().filter(|(cached, _)| *cached == inputs) {
        return Ok(marked(ratings));
    }
    let pairs = store.pairs(&inputs.versions, Some(rules))?;
    let (fitted, mut ratings) =
        (fit_field(&inputs.fixed, &pairs), vec![None; inputs.versions.len()]);
    for place in pairs.iter().flat_map(|pair| [pair.a, pair.b]) {
        ratings[place] = Some(fitted[place].mean.round() + 0.0);
    }
    let result = marked(&ratings);
    *lock() = Some((inputs, ratings));
    Ok(result)
}
