//! The table of a league.

use std::{cmp::Ordering, collections::HashMap};

use saltern_arena::Result;
use serde::Serialize;

use crate::{
    class::Class,
    context::Context,
    finals::{FinalState, FinalTable, Finals},
    ids::EntrantId,
    ranks::ranks,
    store::{Entrant, Role, Status, Version},
};

/// The version of the JSON.
const FORMAT_VERSION: u32 = 1;

/// The table of a league, as the teacher sees it. Both of its lists have the best first.
#[derive(Clone, Debug, Serialize)]
pub struct Standings {
    format_version: u32,
    /// From `league.toml`.
    pub title: String,
    /// How many ranked games have been played.
    pub games: u64,
    /// All who were enrolled, added or invited.
    pub entrants: Vec<StandingsRow>,
    /// The house bots.
    pub house: Vec<StandingsRow>,
    /// The final, if it has all games of the marked versions under today's settings.
    #[serde(rename = "final")]
    pub final_table: Option<FinalTable>,
    /// Whether a final was begun, and lacks some of those games.
    pub final_is_pending: bool,
}

/// One row of the [`Standings`].
#[derive(Clone, Debug, Serialize)]
pub struct StandingsRow {
    /// Who it is.
    #[serde(skip)]
    pub entrant: EntrantId,
    /// Among students who play. Built-in bots have none.
    pub rank: Option<usize>,
    /// The real name, followed by the id if another entrant has the same.
    pub name: String,
    /// The id from the class list or the course site, or nothing.
    pub id: String,
    /// The public name.
    pub alias: String,
    /// Whether it is a student.
    pub role: Role,
    /// It is `Playing` while any of its versions works.
    pub status: Status,
    /// The number of the version that plays, or else of the latest.
    pub version: Option<u32>,
    /// The language of that version.
    pub language: String,
    /// The file of that version's hand-in that was taken as the bot.
    pub source: String,
    /// The ranked games of all its versions.
    pub games: u64,
    /// On the Elo scale, once it has played.
    pub rating: Option<f64>,
    /// The standard error of the rating.
    pub deviation: Option<f64>,
    /// Whether the latest hand-in came after the deadline, or the course site calls it late.
    pub late: bool,
    /// The latest version, if that does not play.
    pub problem: Option<Attempt>,
}

/// How the build and the check of a version went.
#[derive(Clone, Debug, Serialize)]
pub struct Attempt {
    /// The version's number.
    pub version: u32,
    /// The verdict, or `Waiting`.
    pub status: Status,
    /// Why it failed, or why the league's machine could not build it.
    pub reason: String,
}

impl From<&Version> for Attempt {
    fn from(version: &Version) -> Self {
        let reason =
            if version.status.is_failure() { &version.reason } else { &version.league_error };
        Self { version: version.number, status: version.status, reason: reason.clone() }
    }
}

impl StandingsRow {
    fn new(entrant: &Entrant, has_namesake: bool, context: &Context) -> Self {
        let shown = entrant.playing.as_ref().or(entrant.latest.as_ref());
        let rating = entrant.playing.as_ref().map(|version| version.rating);
        let rating = rating.filter(|rating| entrant.games > 0 || rating.deviation == 0.0);
        let has_problem = |version: &&Version| {
            version.status != Status::Playing || !version.league_error.is_empty()
        };
        let record = entrant.latest_record.as_ref().filter(|_| entrant.role == Role::Entrant);
        Self {
            entrant: entrant.id,
            rank: None,
            name: if has_namesake { entrant.name_and_id() } else { entrant.name.clone() },
            id: entrant.site_id().to_owned(),
            alias: entrant.alias.clone(),
            role: entrant.role,
            status: entrant.status(),
            version: shown.map(|version| version.number),
            language: shown.map(|version| version.language.clone()).unwrap_or_default(),
            source: shown.map(|version| version.source.clone()).unwrap_or_default(),
            games: entrant.games,
            rating: rating.map(|rating| rating.mean),
            deviation: rating.map(|rating| rating.deviation),
            late: record
                .is_some_and(|last| last.site_late || context.calendar.is_late(last, entrant)),
            problem: entrant.latest.as_ref().filter(has_problem).map(Attempt::from),
        }
    }

    /// The rating with its 95% interval, or a dash.
    pub fn rating_text(&self) -> String {
        match self.rating.zip(self.deviation) {
            Some((rating, 0.0)) => format!("{rating:.0} fixed"),
            Some((rating, deviation)) => format!("{rating:.0} ± {:.0}", 2.0 * deviation),
            None => "-".to_owned(),
        }
    }

    /// Ratings that are shown alike share a rank.
    fn shown_rating(&self) -> Option<f64> {
        self.rating.filter(|_| self.status == Status::Playing).map(f64::round)
    }

    fn order(&self, other: &Self) -> Ordering {
        let rating = |row: &Self| row.shown_rating().unwrap_or(f64::MIN);
        let rest = |row: &Self| (row.status != Status::Playing, row.name.to_lowercase());
        rating(other).total_cmp(&rating(self)).then_with(|| rest(self).cmp(&rest(other)))
    }
}

impl Standings {
    pub(crate) fn read(context: &Context) -> Result<Self> {
        let (entrants, games, state) = context.store.snapshot(|| {
            let entrants = Class(context).shared()?;
            let state = Finals(context).state(&entrants)?;
            Ok((entrants, context.store.ranked_games()?, state))
        })?;
        let shown = entrants.iter().filter(|one| one.role != Role::House || !one.withdrawn);
        let mut bearers = HashMap::<&str, usize>::new();
        entrants.iter().for_each(|entrant| *bearers.entry(&entrant.name).or_default() += 1);
        let row = |one: &Entrant| StandingsRow::new(one, bearers[&*one.name] > 1, context);
        let mut rows: Vec<_> = shown.map(row).collect();
        rows.sort_by(StandingsRow::order);
        let students = rows.iter_mut().filter(|row| row.role == Role::Entrant);
        let (ratings, ranked): (Vec<_>, Vec<_>) =
            students.filter_map(|row| Some((row.shown_rating()?, row))).unzip();
        ranked.into_iter().zip(ranks(&ratings)).for_each(|(row, rank)| row.rank = Some(rank));
        let (house, entrants) = rows.into_iter().partition(|row| row.role == Role::House);
        Ok(Self {
            format_version: FORMAT_VERSION,
            title: context.settings.title.clone(),
            games,
            entrants,
            house,
            final_is_pending: matches!(state, FinalState::Pending),
            final_table: if let FinalState::Over(table) = state { Some(table) } else { None },
        })
    }

    /// Entrants and house bots together, the best first.
    pub fn rows(&self) -> Vec<&StandingsRow> {
        let mut rows: Vec<_> = self.entrants.iter().chain(&self.house).collect();
        rows.sort_by(|a, b| a.order(b));
        rows
    }

    /// What anyone may know: those who play, under their aliases.
    pub fn public(mut self) -> Self {
        self.entrants.retain(|row| row.status == Status::Playing);
        for row in self.entrants.iter_mut().chain(&mut self.house) {
            row.name.clone_from(&row.alias);
            (row.id, row.source, row.late, row.problem) = Default::default();
        }
        self.entrants.sort_by(StandingsRow::order);
        if let Some(table) = &mut self.final_table {
            table.seed = None;
            for row in &mut table.entrants {
                (row.name, row.id) = (row.alias.clone(), String::new());
            }
        }
        self
    }
}
